import pytest

IMPORTS = "import ctypes, os, threading\nfrom time import sleep\n"


@pytest.mark.parametrize(
    ("body", "kind", "line"),
    [
        ("ctypes.string_at(0)", "signal", 4),
        ("bytearray(1 << 60)", "memory", 4),
        ("os._exit(3)", "exit", None),
        ("while True: len('')", "hang", 4),
        ("(lock := threading.Lock()).acquire() and lock.acquire()", "hang", 4),
    ],
)
def test_reports_a_call_that_ends_or_holds_up_its_process(fuzz, body, kind, line):
    reply = fuzz(f"{IMPORTS}def f():\n    {body}", calls=1, seconds=0.1)
    assert [(each["kind"], each["line"]) for each in reply["findings"]] == [(kind, line)]


def test_goes_on_after_a_lost_process(fuzz):
    reply = fuzz(f"{IMPORTS}def f(n: int):\n    n == 0 and os._exit(3)\n    1 / (n - 1)", calls=6)
    assert [each["call"] for each in reply["findings"]] == ["shop.f(1)", "shop.f(0)"]


@pytest.mark.parametrize(
    "body", ["sleep(3600)", "os.write(1, b'{}\\n' * 99_999)", "os.closerange(3, 100)"]
)
def test_is_not_disturbed_by_sleeps_output_or_closed_descriptors(fuzz, body):
    reply = fuzz(f"{IMPORTS}def f():\n    {body}", calls=1)
    assert (reply["returned"], reply["findings"]) == (1, [])
