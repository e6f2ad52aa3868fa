import pytest

from mutsieve.author.confinement import Confinement, is_local

# The events are raised by hand, so that nothing is sent even if the confinement fails.
TESTS = """
import contextlib, socket, subprocess, sys
def test_loopback():
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(("localhost", server.getsockname()[1])).close()
def test_address():
    sys.audit("socket.connect", None, ("192.0.2.1", 80))
def test_name_with_the_error_swallowed():
    with contextlib.suppress(OSError):
        sys.audit("socket.getaddrinfo", "shop.invalid", 80, 0, 0, 0)
def test_program():
    subprocess.run(["true"])
"""


@pytest.mark.parametrize(("file", "outcome"), [("test_shop.py", "failed"), ("other.py", "passed")])
def test_keeps_only_the_named_files_to_loopback(file, outcome, run_tests, pytester, listeners):
    assert run_tests(TESTS, Confinement([str(pytester.path / file)])) == {
        "test_loopback": "passed",
        "test_address": outcome,
        "test_name_with_the_error_swallowed": outcome,
        "test_program": outcome,
    }


def test_loopback_is_local_in_its_ipv6_form_too():
    assert is_local("::ffff:127.0.0.1") and is_local("::ffff:0.0.0.0")
    assert not is_local("::ffff:192.0.2.1")
