"""pytest's own loop over the tests, except that it can leave some out."""

from collections.abc import Callable

import pytest

from ..internals.pytest import tear_down

_OWN_AND_PYTESTS = 2


def can_replace_loop(session: pytest.Session) -> bool:
    """False after a failed collection, or if a plugin has a loop of its own."""
    hooks = session.config.hook.pytest_runtestloop.get_hookimpls()
    loops = [each for each in hooks if not (each.hookwrapper or getattr(each, "wrapper", False))]
    return len(loops) == _OWN_AND_PYTESTS and not session.testsfailed


def run_tests(session: pytest.Session, leaves_out: Callable[[int], bool]) -> None:
    """Each test ends as it does in the whole suite: with the fixtures that its successor needs."""
    items = session.items
    for position, (item, following) in enumerate(zip(items, [*items[1:], None], strict=False)):
        if leaves_out(position):
            continue
        if not tear_down(session, keeping=item.parent):
            raise session.Failed("a fixture could not be torn down")
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if session.shouldfail:
            raise session.Failed(session.shouldfail)
        if session.shouldstop:
            raise session.Interrupted(session.shouldstop)
