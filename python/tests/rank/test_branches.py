import pytest

LOG = 'log.info("«Hi→HI»")'


@pytest.mark.parametrize(
    ("body", "acts"),
    [
        (['if x: raise ValueError("«No→NO»")'], True),
        (["if x: return 1", 'raise ValueError("«No→NO»")'], True),
        (["if x: pass", f"else: {LOG}; x.close()"], True),
        (["try: x()", f"except OSError: {LOG}; raise"], True),
        (["try: x()", f"except OSError: {LOG}; return", "x()"], True),
        ([f"if x: {LOG}", "x()"], False),
        (["if x: return 1", "x()", "if x: return 2", LOG], False),
        (['raise ValueError("«No→NO»")'], False),
        (['if x: raise NotImplementedError("«No→NO»")'], False),
        (["if x: return x «+→-» 1"], False),
    ],
)
def test_a_slight_change_tells_whether_its_branch_acts(rank, body, acts):
    found = rank("\n    ".join(["def f(x):", *body]))

    assert found.get("inActingBranch", False) is acts
