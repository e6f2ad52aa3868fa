from pathlib import Path

TESTS = """
    import os, pathlib, pytest, shop

    def log(word):
        with open(os.environ["LOG"], "a") as file:
            file.write(word + " ")

    @pytest.fixture(scope="module")
    def database():
        log("migrated")
        yield
        log("dropped")

    def test_zero(database):
        log("zero")
        assert shop.add(1, 0) == 1

    def test_state(database):
        log("state")
        with open("state", "x") as file:
            file.write("set")

    def test_sum(database):
        log("sum")
        assert shop.add(2, 3) == 5
"""
ORDER = [f"test_shop.py::test_{name}" for name in ("zero", "state", "sum")]


def started(runner, monkeypatch, tmp_path, **request):
    """Returns a function that gives what has been logged since its last call."""
    log = tmp_path / "log"
    log.touch()
    monkeypatch.setenv("LOG", str(log))
    runner.write(test_shop=TESTS)
    replies = runner.start(**{"order": ORDER, "goal": {"test": 0, "setUps": 1}, **request})

    def logged():
        words = log.read_text().split()
        log.write_text("")
        return words

    return replies, logged


def test_forks_share_the_set_up_and_run_only_their_tests(runner, monkeypatch, tmp_path):
    replies, logged = started(runner, monkeypatch, tmp_path)
    [stop] = replies["stopped"]
    assert (stop["test"], stop["setUps"], stop["hasOpenedSource"]) == (0, 1, True)
    assert (stop["hasThreads"], stop["hasResources"], logged()) == (False, False, ["migrated"])

    killed = runner.fork("a - b", tests=[0, 2], until=2)
    assert killed["failure"] == [
        {"test": ORDER[2], "ending": "assertion", "error": "AssertionError"}
    ]
    assert (killed["ended"][0]["code"], logged()) == (1, ["zero", "sum"])

    for _ in range(2):  # The second would fail on the file that the first has made.
        passed = runner.fork("b + a", tests=[0, 1], until=1)
        assert (passed["result"], passed["ended"][0]["code"]) == ([{"reached": 1}], 0)
        assert logged() == ["zero", "state"]

    assert runner.fork("b + a")["ended"][0]["code"] == 0
    assert logged() == ["zero", "state", "sum", "dropped"]
    assert runner.fork("b + a", tests=[0, 1])["ended"][0]["code"] == 0
    assert logged() == ["zero", "state", "dropped"]
    assert runner.ask(type="leave", isOrderly=True)["exit"] == 1
    assert logged() == ["zero", "dropped"]


def test_direct_calls_keep_fixtures_and_fail_as_pytest_would(runner):
    runner.write(
        test_shop="""
        import logging, unittest, warnings, pytest, shop

        @pytest.mark.parametrize("n", [1])
        def test_argument(n): assert shop.add(n, 0) == n
        def test_fixture(tmp_path): assert shop.add(1, 1) == 2 and tmp_path.is_dir()
        def test_skip(): pytest.skip()
        class TestCase(unittest.TestCase):
            def test_method(self): self.assertEqual(shop.add(2, 2), 4)
        def test_log(): logging.warning("%d", shop.add(3, 3))
        @pytest.mark.filterwarnings("error")
        def test_warning(): shop.add(4, 4)
        def test_capture(capsys): assert shop.add(5, 5) == 10
        @pytest.mark.xfail
        def test_expected(): assert 0
        """
    )
    tests = runner.start(observe=True, trace=[])["test"]
    names = [test["id"] for test in tests]
    direct = [test["id"] for test in tests if test["directSeconds"] is not None]
    assert direct == names[:6]
    runner.close()
    runner.start(order=names, direct=direct, goal={"test": 0})

    def failures(mutant):
        replies = runner.fork(mutant, tests=list(range(8)), until=7, isDirect=True)
        found = replies.get("failure", [])
        assert replies["ended"][0]["code"] == len(found)
        return [(names.index(each["test"]), each["error"]) for each in found]

    assert failures("b + a") == []
    for position, case, value, error in [
        (0, "b == 0", "0", "AssertionError"),
        (1, "b == 1", "0", "AssertionError"),
        (3, "b == 2", "0", "AssertionError"),
        (4, "b == 3", "None", "TypeError"),
        (5, "b == 4", "__import__('warnings').warn('old')", "UserWarning"),
        (6, "b == 5", "0", "AssertionError"),
    ]:
        assert failures(f"{value} if {case} else b + a") == [(position, error)]


def test_a_fork_that_shares_resources_leaves_the_streams_fixtures(runner, monkeypatch, tmp_path):
    _, logged = started(runner, monkeypatch, tmp_path)
    logged()
    for mutant, code, reached in [("b + a", 0, 2), ("None", 1, 0)]:
        replies = runner.fork(mutant, tests=[0, 2], until=2, sharesResources=True)
        assert (replies["ended"][0]["code"], replies["result"]) == (code, [{"reached": reached}])
        assert "dropped" not in logged()


def test_the_end_of_a_branch_puts_the_stream_and_its_files_back(runner, monkeypatch, tmp_path):
    _, logged = started(runner, monkeypatch, tmp_path, goal={"test": 0})
    state = Path(runner.control.copy, "state")
    assert runner.fork(goal={"test": 2})["stopped"][0]["test"] == 2
    assert runner.fork("a - b", tests=[2], until=2)["failure"][0]["test"] == ORDER[2]
    assert (state.read_text(), logged()) == ("set", ["migrated", "zero", "state", "sum"])
    assert runner.ask(type="leave")["ended"][0]["code"] == 0
    assert not state.exists()
    assert runner.ask(type="advance", goal={"test": 1})["stopped"][0]["test"] == 1
    assert logged() == ["migrated", "zero"]


def test_a_fork_before_an_import_gets_the_patched_file(runner, monkeypatch, tmp_path):
    replies, logged = started(runner, monkeypatch, tmp_path, goal={"files": ["shop.py"], "test": 0})
    assert (replies["stopped"][0]["file"], replies["stopped"][0]["test"]) == ("shop.py", -1)
    runner.write(shop="def add(a, b):\n    return a - b\n")
    replies = runner.fork(files=["shop.py"], only=[ORDER[2]], importsAll=True, until=0)
    assert (replies["failure"][0]["test"], logged()) == (ORDER[2], ["migrated", "sum"])

    runner.write(shop="def add(a, b):\n    return a + b\n")
    runner.ask(type="advance", goal={"test": 0})
    assert "opened already" in runner.fork(files=["shop.py"])["result"][0]["refused"]
    assert runner.fork()["ended"][0]["code"] == 0


def test_an_early_stream_takes_the_baselines_order(runner, monkeypatch, tmp_path):
    replies, logged = started(runner, monkeypatch, tmp_path, isEarly=True, goal={"test": 1})
    assert list(replies) == ["ready"]
    runner.ask(order=ORDER[::-1])
    assert logged() == ["migrated", "sum"]


def test_a_stream_ends_if_it_collects_other_tests(runner, monkeypatch, tmp_path):
    assert "mismatch" in started(runner, monkeypatch, tmp_path, order=ORDER[:2])[0]


def test_a_stream_ends_at_a_failure_and_tells_of_threads(runner):
    runner.write(
        test_shop="""
        import threading, time
        def test_a(): threading.Thread(target=time.sleep, args=[60], daemon=True).start()
        def test_b(): assert False
        def test_c(): pass
        """
    )
    assert runner.start(goal={"test": 1})["stopped"][0]["hasThreads"]
    replies = runner.ask(type="advance", goal={"test": 2})
    assert (replies["failure"][0]["test"], replies["exit"]) == ("test_shop.py::test_b", 1)


def test_a_hook_that_forgives_a_failure_has_the_last_word(runner):
    runner.write(
        conftest="def pytest_sessionfinish(session): session.exitstatus = 0",
        test_shop="import shop\ndef test_a(): assert shop.add(1, 1) == 2",
    )
    runner.start(goal={"test": 0})
    replies = runner.fork("0", tests=[0], until=0)
    assert (len(replies["failure"]), replies["ended"][0]["code"]) == (1, 0)


def test_an_observed_fork_can_begin_before_collection(runner, monkeypatch, tmp_path):
    replies, _ = started(runner, monkeypatch, tmp_path, goal={"collection": True, "test": 0})
    assert not replies["stopped"][0]["hasOpenedSource"]
    replies = runner.fork(observe=True, only=ORDER[1:], reverse=True)
    assert [test["id"] for test in replies["test"]] == ORDER[:0:-1]
    assert (len(replies["finished"]), replies["ended"][0]["code"]) == (1, 0)
