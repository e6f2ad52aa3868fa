"""A rule: one named idea, with its points and its reason in plain words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .change import Change

Tier = Literal["material", "uncertain", "cosmetic", "likely equivalent"]
Test = Callable[[Change], object]


@dataclass(frozen=True)
class Rule:
    name: str
    points: int
    reason: str
    applies: Test


class Rules(list[Rule]):
    """Rules in order of precedence. Each is a function whose docstring is its reason."""

    def rule(self, points: int) -> Callable[[Test], Test]:
        def register(test: Test) -> Test:
            reason = " ".join((test.__doc__ or "").split())
            self.append(Rule(test.__name__.replace("_", "-"), points, reason, test))
            return test

        return register

    def first(self, change: Change) -> Rule | None:
        return next((rule for rule in self if rule.applies(change)), None)
