"""Tells the hooks of plugins and conftest files from pytest's and our own."""

from typing import Any

#: Hypothesis's plugin acts only on its own tests.
_HARMLESS_PACKAGES = ("_pytest", __name__.partition(".")[0], "_hypothesis_pytestplugin")


def other_hooks(hooks: Any, name: str) -> list[Any]:
    """The implementations of one of a node's `ihook`, or of a configuration's `hook`."""
    return [
        each
        for each in getattr(hooks, name).get_hookimpls()
        if str(each.function.__module__).partition(".")[0] not in _HARMLESS_PACKAGES
    ]
