import pytest

from mutsieve.rank import cosmetic, equivalent, material, uncertain
from mutsieve.rank.main import rank_file
from mutsieve.rank.program import Codebase


@pytest.mark.parametrize(
    ("rules", "lowest", "highest"),
    [
        (equivalent.RULES, 0, 14),
        (cosmetic.RULES, 15, 34),
        (uncertain.RULES, 35, 59),
        # `returned` and the verdicts add up to 21, and from 90 a witness is needed.
        ([*material.RULES, *material.SIDE_EFFECTS], 60, 68),
    ],
)
def test_every_rule_scores_within_its_tier(rules, lowest, highest):
    assert [rule.name for rule in rules if not lowest <= rule.points <= highest] == []


def test_only_identical_bytecode_is_called_proven():
    rules = [*equivalent.RULES, *cosmetic.RULES, *uncertain.RULES, *material.RULES]

    assert [rule.name for rule in rules if "proven" in rule.reason.lower()] == [
        "identical-bytecode"
    ]


def test_a_rank_gives_a_reason_for_each_rule(rank):
    assert rank("def f(n): return n «>→>=» 1") == {
        "tier": "material",
        "score": 71,
        "rules": ["boundary", "returned"],
        "reasons": [
            "It moves a boundary.",
            "The change can reach a returned value.",
        ],
    }


def test_a_file_that_does_not_parse_has_no_ranks():
    texts = {"a.py": "def f(:\n"}

    assert rank_file(Codebase(texts), "a.py", texts["a.py"], [[0, 1, "x"]]) is None


def test_a_patch_that_does_not_parse_has_no_rank_and_spoils_no_other():
    text = "def f(): return 1\n"
    patches = [[16, 17, ")"], [16, 17, "2"]]

    broken, sound = rank_file(Codebase({"a.py": text}), "a.py", text, patches)

    assert (broken, sound["tier"]) == (None, "material")
