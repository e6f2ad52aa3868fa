from types import SimpleNamespace

import pytest
from hypothesis import given, settings, strategies

from mutsieve.internals.hypothesis import skip_shrinking


def test_hypothesis_reports_the_first_failing_example_as_it_is():
    failing = []

    @settings(database=None, derandomize=True)
    @given(strategies.integers(0, 10**9))
    def is_small(number):
        if number > 1000:
            failing.append(number)
            raise ValueError

    skip_shrinking([SimpleNamespace(function=is_small), object()])
    with pytest.raises(ValueError):
        is_small()
    assert len(set(failing)) == 1
