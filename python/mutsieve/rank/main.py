"""Ranks the patches to one file at a time, knowing all the project's files."""

from ..channel import Channel, Message
from . import cosmetic, equivalent, material, uncertain
from .branches import fixed_branch, is_in_acting_branch
from .change import Change, PatchedFile
from .program import Codebase
from .rule import Rule, Rules, Tier

_TIERS: list[tuple[Tier, Rules]] = [
    ("likely equivalent", equivalent.RULES),
    ("cosmetic", cosmetic.RULES),
    ("uncertain", uncertain.RULES),
    ("material", material.RULES),
]


def _described(tier: Tier, rules: list[Rule]) -> Message:
    return {
        "tier": tier,
        "score": sum(rule.points for rule in rules),
        "reasons": [rule.reason for rule in rules],
        "rules": [rule.name for rule in rules],
    }


def _decide(change: Change) -> tuple[Tier, Rule]:
    """The first rule that applies decides the tier. The last material rule always applies."""
    tier, rule = next((tier, rule) for tier, rules in _TIERS if (rule := rules.first(change)))
    if tier in ("cosmetic", "uncertain") and (effect := material.SIDE_EFFECTS.first(change)):
        return "material", effect
    return tier, rule


def rank(change: Change) -> Message:
    tier, decisive = _decide(change)
    weights = material.WEIGHTS if tier == "material" else []
    found = _described(tier, [decisive, *(w for w in weights if w.applies(change))])
    if tier != "material" and is_in_acting_branch(change.program, change.old):
        found["inActingBranch"] = True
    if lines := fixed_branch(change.program, change.old):
        found["fixedBranch"] = lines
    return found


def rank_patch(file: PatchedFile, start: int, end: int, replacement: str) -> Message | None:
    try:
        return rank(file.change(start, end, replacement))
    except Exception:
        # Code that trips a rule is reported as unranked. It must not cost the user a whole run.
        return None


def rank_file(
    program: Codebase, path: str, text: str, patches: list[tuple[int, int, str]]
) -> list[Message | None] | None:
    """A rank for each patch, or None if this Python cannot parse the file."""
    if path not in program.modules:
        return None
    file = PatchedFile(program, path, text)
    return [rank_patch(file, *patch) for patch in patches]


def main() -> None:
    channel = Channel()
    texts = channel.request()["files"]
    program = Codebase(texts)
    while (request := channel.receive()) is not None:
        path = request["path"]
        channel.send({"ranks": rank_file(program, path, texts[path], request["patches"])})
