import signal

import pytest

DOCTEST = 'def f():\n    """\n    >>> 1\n    2\n    """'


@pytest.mark.parametrize(
    ("source", "failures"),
    [
        ("def test_a(): assert 0\ndef test_b(): assert 0", [("test_shop.py::test_a", "assertion")]),
        ("def test_a(): 1 / 0", [("test_shop.py::test_a", "exception")]),
        (DOCTEST, [("test_shop.py::test_shop.f", "assertion")]),
        ("import pytest\n@pytest.mark.xfail\ndef test_a(): 1 / 0", []),
        ("1 / 0", [("test_shop.py", "collection")]),
    ],
)
def test_only_the_first_failure_is_reported(runner, source, failures):
    runner.write(test_shop=source)
    replies = runner.start(arguments=["--doctest-modules", "test_shop.py"])
    assert [(each["test"], each["ending"]) for each in replies.get("failure", [])] == failures
    assert bool(replies["exit"]) == bool(failures)


def test_no_file_is_collected_after_one_that_cannot_be(runner, tmp_path):
    runner.write(test_a="1 / 0", test_b=f"open({str(tmp_path / 'imported')!r}, 'w')")
    assert runner.start()["exit"] != 0
    assert not (tmp_path / "imported").exists()


def test_tests_and_files_that_are_left_out_decide_nothing(runner):
    runner.write(
        test_a="1 / 0",
        test_b="import pytest\n@pytest.mark.parametrize('n', [1])\ndef test_b(n): assert 0",
    )
    assert runner.start(skip=["test_a.py", "test_b.py::test_b[random]"])["exit"] == 0


def test_an_endless_test_is_ended_and_named(runner):
    runner.write(test_shop="def test_a():\n    while True: pass")
    limits = {"collectSeconds": 60, "testSeconds": 60, "memoryBytes": 1 << 32}
    replies = runner.start(limits={**limits, "slowTests": {"test_shop.py::test_a": 0.05}})
    assert replies["exit"] == -signal.SIGPROF
    with open(runner.control.progress_path) as note:
        assert "running 0.05 test_shop.py::test_a\0" in note.read()
