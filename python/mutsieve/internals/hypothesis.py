"""The private parts of Hypothesis that mutsieve uses."""

import sys
from collections.abc import Iterable
from typing import Any


def skip_shrinking(items: Iterable[object]) -> None:
    """A test has failed before Hypothesis starts to shrink, which can outlast a time limit.

    An item is pytest's, or a method of a `TestCase`.
    """
    hypothesis = sys.modules.get("hypothesis")
    if hypothesis is None:
        return
    for item in items:
        test: Any = getattr(item, "function", None) or getattr(item, "__func__", None)
        settings = getattr(test, "_hypothesis_internal_use_settings", None)
        if isinstance(settings, hypothesis.settings):
            phases = [phase for phase in settings.phases if phase.name not in ("shrink", "explain")]
            test._hypothesis_internal_use_settings = hypothesis.settings(settings, phases=phases)
