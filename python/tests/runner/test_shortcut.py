import logging

import pytest

from mutsieve.runner.shortcut import Shortcut


class Runner:
    def __init__(self):
        self.endings = {}

    def pytest_runtestloop(self, session):
        shortcut = Shortcut(session.config)
        for item in session.items:
            is_open = shortcut.is_open_to(item)
            self.endings[item.name] = shortcut.run(item, None) if is_open else "closed"
        return True


@pytest.fixture
def endings(run_tests):
    def run(source, *arguments):
        runner = Runner()
        run_tests(source, runner, *arguments)
        return runner.endings

    return run


def test_a_plain_outcome_needs_no_reporting(endings):
    source = """
        import pytest

        torn_down = []

        @pytest.fixture
        def cart():
            yield [1]
            torn_down.append(True)

        @pytest.mark.parametrize("n", [1, 2])
        def test_one(n): assert n == 1
        def test_fixture(cart, tmp_path): assert cart == [1]
        def test_teardown(): assert torn_down
        def test_error(): [][0]
        def test_skip(): pytest.skip()
        def test_raises():
            with pytest.raises(KeyError): pass
    """
    assert endings(source) == {
        "test_one[1]": "passed",
        "test_one[2]": "assertion",
        "test_fixture": "passed",
        "test_teardown": "passed",
        "test_error": "exception",
        "test_skip": "passed",
        "test_raises": "assertion",
    }


def test_anything_of_note_is_left_to_pytest(endings, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    bodies = [
        "type('Cart', (), {'__del__': lambda _: 1 / 0})()",
        "logging.warning('%d', 'no number')",
        "raise unittest.SkipTest",
        "sys.exit(0)",
        "return 1",
    ]
    for body in bodies:
        source = f"import logging, sys, unittest\ndef test_it():\n {body}"
        assert endings(source) == {"test_it": "unclear"}, body


def test_a_test_that_needs_the_hooks_never_takes_it(endings):
    source = """
        import pytest, unittest

        @pytest.mark.xfail
        def test_marked(): pass
        def test_output(capsys): pass
        @pytest.mark.skipif("False")
        def test_condition(): pass
        class TestCase(unittest.TestCase):
            def run(self, result): return super().run(result)
            def test_case(self): pass
        @pytest.mark.skipif(False, reason="")
        def test_not_skipped(): pass
    """
    assert list(endings(source).values()) == ["closed"] * 4 + ["passed"]


@pytest.mark.parametrize("set_up", ["size = 2", "setUpClass = classmethod(set_size)"])
def test_a_unittest_case_ends_as_it_does_in_pytest(endings, set_up):
    source = f"""
        import pytest, unittest

        def set_size(cls): cls.size = 2

        class Case(unittest.TestCase):
            {set_up}
            def setUp(self): self.cart = [1] * self.size
            def test_pass(self): self.assertEqual(self.cart, [1, 1])
            def test_fail(self): self.assertEqual(self.cart, [])
            def test_error(self): self.cart[2]
            def test_cleanup(self): self.addCleanup(self.cart.pop, 2)
            def test_skip(self): self.skipTest("")
            def test_pytest_skip(self): pytest.skip()
            @unittest.expectedFailure
            def test_expected(self): self.fail()
            @unittest.expectedFailure
            def test_unexpected(self): pass
            def test_subtests(self):
                with self.subTest(): self.skipTest("")
                with self.subTest(): self.fail()
    """
    assert endings(source) == {
        "test_pass": "passed",
        "test_fail": "assertion",
        "test_error": "exception",
        "test_cleanup": "exception",
        "test_skip": "passed",
        "test_pytest_skip": "unclear",
        "test_expected": "passed",
        "test_unexpected": "assertion",
        "test_subtests": "assertion",
    }


def test_a_plugin_or_a_log_level_closes_it(endings, pytester):
    assert endings("def test_it(): pass", "--log-level=INFO") == {"test_it": "closed"}
    pytester.makeconftest("def pytest_runtest_call(): pass")
    assert endings("def test_it(): pass") == {"test_it": "closed"}
