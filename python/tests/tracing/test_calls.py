import sys
import threading

from mutsieve.tracing.calls import _Profiler


def called():
    pass


def trace_of(work):
    outer = sys.getprofile()
    profiler = _Profiler()
    try:
        work()
        return profiler.stop()
    finally:
        threading.setprofile(None)
        sys.setprofile(outer)


def test_a_test_may_borrow_the_profiler_and_the_trace_is_then_not_trusted():
    def borrow():
        before = sys.getprofile()
        sys.setprofile(None)
        called()
        sys.setprofile(before)
        called()

    assert called.__code__ in trace_of(called)
    assert trace_of(borrow) is None


def test_a_profiler_that_has_given_up_stays_off():
    outer, profiler = sys.getprofile(), _Profiler()
    profiler.give_up()
    profiler.resume()
    during = sys.getprofile()
    threading.setprofile(None)
    sys.setprofile(outer)
    assert during is None
    assert profiler.stop() is not None
