import contextlib
import signal
import threading

import pytest

from mutsieve.search.host.timer import CallTimer, Interrupted
from mutsieve.search.oracles.outcomes import raise_statement


@pytest.fixture
def timer():
    handlers = {each: signal.getsignal(each) for each in (signal.SIGALRM, signal.SIGVTALRM)}
    yield (timer := CallTimer(repeat_seconds=0.02))
    timer.stop()
    for number, handler in handlers.items():
        signal.signal(number, handler)


def spin():
    while True:
        pass


def test_stops_a_busy_call_again_if_it_swallows_the_first(timer):
    timer.start(0.02, idle_seconds=60)
    with pytest.raises(Interrupted, match=r"after 0\.02 s of CPU time"):
        with contextlib.suppress(Interrupted):
            spin()
        spin()
    assert not timer.was_idle


def test_stops_a_call_that_waits_for_ever(timer):
    timer.start(60, idle_seconds=0.1)
    with pytest.raises(Interrupted, match="waiting"):
        threading.Event().wait()
    assert timer.was_idle


@pytest.mark.parametrize(("code", "is_raise"), [("raise KeyError", True), ("{}[0]", False)])
def test_tells_a_raise_statement_from_a_failed_operation(code, is_raise):
    with pytest.raises(KeyError) as raised:
        exec(code)
    assert (raise_statement(raised.value) is not None) is is_raise
