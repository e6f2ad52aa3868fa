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


@pytest.mark.parametrize(
    ("condition", "is_fixed"),
    [
        ("HAS_YAML", True),
        ("not PY2 and str is bytes", True),
        ("sys.version_info[:2] < (3, 12)", True),
        ("x > LIMIT", False),
        ("N", False),
        ("filter", False),
        ("request.user", False),
        ("settings.DEBUG", False),
        ("READY()", False),
    ],
)
def test_a_branch_is_fixed_if_no_caller_can_alter_its_condition(rank, condition, is_fixed):
    found = rank(f"""
        import sys
        def f(x, N, filter):
            if {condition}:
                x.a()
            else:
                x.b(«1→2»)
                x.c()
        """)

    assert found.get("fixedBranch") == ((4, 7, 8) if is_fixed else None)
