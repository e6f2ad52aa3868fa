from mutsieve.calls.script import Step
from mutsieve.witness.literal_edits import with_floats_rounded


def test_only_a_float_that_nobody_would_type_is_rounded():
    (step,) = with_floats_rounded((Step("_1", "f(0.7071067811865476, 0.125)"),), 2)
    assert step.source == "f(0.71, 0.125)"
