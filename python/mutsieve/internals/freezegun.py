"""The private part of freezegun that mutsieve uses."""

import sys
from types import ModuleType
from typing import Any


def remember_module_names() -> None:
    """At each start freezegun hashes the names in every module, which can be most of a test."""
    api: Any = sys.modules.get("freezegun.api")
    if not (compute := getattr(api, "_get_cached_module_attributes", None)):
        return
    answers: dict[object, tuple[int, object, object]] = {}

    def remembered(module: Any) -> object:
        if type(module) is not ModuleType or "__dir__" in (names := module.__dict__):
            return compute(module)
        # A new name goes last, and a removed one changes the count.
        known = answers.get(module)
        if known is None or known[0] != len(names) or known[1] != next(reversed(names)):
            known = answers[module] = len(names), next(reversed(names)), compute(module)
        return known[2]

    api._get_cached_module_attributes = remembered
