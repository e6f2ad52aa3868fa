"""Keeps the inputs that went a new way through the code, as those are the best ones to change."""

import random
from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

Input = TypeVar("Input")
_MOST_TRIES_IN_PATIENCES = 10


class Corpus(Generic[Input]):
    def __init__(self, rng: random.Random) -> None:
        self.covered: set[Hashable] = set()
        self.inputs: list[Input] = []
        self._rng = rng

    def note(self, covered: Iterable[Hashable], candidate: Input | None) -> None:
        """`candidate` is None for an input that is no good start, whatever it reached."""
        size = len(self.covered)
        self.covered.update(covered)
        if len(self.covered) > size and candidate is not None:
            self.inputs.append(candidate)

    def starts(self, patience: int) -> Iterator[Input]:
        """Inputs to change, until that many changes in a row have reached nothing new."""
        size, idle = len(self.inputs), 0
        for _ in range(_MOST_TRIES_IN_PATIENCES * patience):
            size, idle = len(self.inputs), idle + 1 if len(self.inputs) == size else 1
            if idle > patience or not size:
                return
            # The later an input was found, the further it tends to get.
            yield self.inputs[max(self._rng.randrange(size) for _ in range(2))]
