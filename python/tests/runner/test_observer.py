import sys
from pathlib import Path

SHOP = """
    def at_import():
        return 1
    def shared():
        return 2
    def plain(n):
        if n:
            return 3
        return 4
    def put_away():
        return 5
    at_import()
"""
TESTS = """
    import inspect, os, subprocess, threading, pytest, shop

    @pytest.fixture(scope="module")
    def database():
        yield shop.shared()
        shop.put_away()

    def test_first(database): shop.plain(1)
    def test_again(database): shop.plain(1)
    def test_thread():
        thread = threading.Thread(target=shop.plain, args=[0])
        thread.start()
        thread.join()
    def test_fork():
        if (child := os.fork()) == 0:
            os._exit(shop.plain(0))
        os.waitpid(child, 0)
    def test_source(): inspect.getsource(shop.plain)
    def test_program(): subprocess.run(["true"])
"""


def test_each_test_is_reported_whatever_fails(runner):
    runner.write(
        test_a="1 / 0",
        test_b="""
        import pytest
        def test_a(): {}['key']
        def test_b(): pytest.skip()
        def test_c(): pass
        """,
    )
    replies = runner.start(observe=True, explain=True)
    assert [each["id"] for each in replies["uncollectable"]] == ["test_a.py"]
    assert replies["collected"][0]["count"] == 3
    tests = replies["test"]
    assert [(test["outcome"], test["ending"]) for test in tests] == [
        ("failed", "exception"),
        ("skipped", None),
        ("passed", None),
    ]
    assert "KeyError: 'key'" in tests[0]["message"]
    assert tests[0]["path"] == str(Path(runner.control.copy, "test_b.py"))
    [finished] = replies["finished"]
    assert finished["modules"]["test_b"] == tests[0]["path"]
    assert finished["peakBytes"] > 1 << 20
    assert finished["busyShare"] > 0


def test_a_traced_run_gives_each_line_to_its_test_or_fixture(runner):
    runner.write(shop=SHOP, test_shop=TESTS)
    replies = runner.start(observe=True, trace=["shop.py"])

    def in_shop(reply):
        uses = reply["uses"].items()
        return {kind: sorted(files["shop.py"]) for kind, files in uses if "shop.py" in files}

    [collected], tests = replies["collected"], replies["test"]
    assert (in_shop(collected), collected["opened"]) == (
        {"line": [2], "imported": [0]},
        ["shop.py"],
    )
    assert list(map(in_shop, tests)) == [
        {"shared": [4], "line": [6, 7]},
        {"line": [6, 7]},
        {"line": [6, 8]},
        {"line": [6, 8]},
        {"inspect": [5], "read": [0]},
        {"shared": [10]},
    ]
    assert [test["setUps"] for test in tests] == [1, 0, 0, 0, 0, 0]
    assert [test["opaque"] for test in tests] == [False] * 5 + [True]
    # Outside the traced files, a function's first line stands for it.
    assert tests[1]["uses"]["line"]["test_shop.py"] == [9]


def test_a_test_that_displaces_the_tracer_is_marked(runner):
    runner.write(test_shop="import sys\ndef test_a(): sys.settrace(None)\ndef test_b(): pass")
    tests = runner.start(observe=True, trace=[])["test"]
    assert [test["untraced"] for test in tests] == [sys.version_info < (3, 12), False]
