"""Arguments that a type alone would never suggest, for parameters that Python code shares."""

import collections.abc
import re
from typing import get_origin

from _mutsieve.strategies import Slot

#: Shows what a wrapper passes on to the function that it wraps.
ECHO = "lambda *args, **kwargs: (args, kwargs)"
_BY_NAME = {
    r"(.*_)?(encoding|charset|codec)": ["'latin-1'", "'utf-16'", "'ascii'"],
    r"(timer|clock)": ["lambda: 0", "lambda: 1000"],
}
_PATTERN_FLAGS = ["re.IGNORECASE", "re.MULTILINE", "re.DOTALL"]
#: For a function that takes any keyword.
ANY_KEYWORD = "option"


def only_values(slot: Slot, uses_patterns: bool) -> list[str]:
    """The values to choose from, where any other of the type would be nonsense. Else none."""
    name = slot.parameter.name
    if name == "flags" and uses_patterns:
        return _PATTERN_FLAGS
    return next((values for names, values in _BY_NAME.items() if re.fullmatch(names, name)), [])


def callbacks(slot: Slot) -> list[str]:
    is_callable = (get_origin(slot.hint) or slot.hint) is collections.abc.Callable
    return [ECHO] if is_callable else []
