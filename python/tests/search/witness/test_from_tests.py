"""Witnesses that come from the project's own tests, with their fixtures."""

import pytest

from mutsieve.search.observe.facts import Names
from mutsieve.search.program import Program, Step
from mutsieve.search.values.source import InexpressibleError

SERVICE = """
class Closed(Exception):
    pass

def pay(gateway, order, currency="EUR"):
    if order["is_closed"]:
        raise Closed("the order is closed")
    gateway.charge(order["total"] * 100, currency)
    return order["total"] >= 50
"""
SERVICE_TESTS = """
from unittest.mock import Mock

import pytest

from shop import pay

@pytest.fixture
def gateway():
    return Mock()

def test_pay(gateway):
    unused = Mock()
    pay(gateway, {"total": 29, "is_closed": False})
    gateway.charge.assert_called_once()
"""


def test_a_test_that_does_not_look_gets_the_missing_assertion(amplify):
    witness = amplify(SERVICE, SERVICE_TESTS)("* 100", "* 101")
    assertion = 'gateway.charge.assert_called_once_with(2900, "EUR")'
    assert witness["existingTest"] == {"id": "test_shop.py::test_pay", "shouldAssert": assertion}
    assert witness["example"]["fixtures"] == ["gateway"]
    assert "def gateway():" in witness["example"]["source"]
    assert "unused" not in witness["example"]["source"]


def test_inputs_move_to_a_boundary_and_past_a_guard(amplify):
    search = amplify(SERVICE, SERVICE_TESTS)
    assert '{"total": 50, "is_closed": False}) is True' in body(search(">= 50", "> 50"))
    guard = search('raise Closed("the order is closed")', "pass")
    assert "with pytest.raises(Closed):" in body(guard)
    assert '"is_closed": True' in body(guard)


def test_an_object_that_shows_only_its_equality_is_compared_with_a_sibling(explain):
    source = """
    class Filter:
        def __init__(self, key):
            self._key = key

        def __eq__(self, other):
            return self._key == other._key

    def above(limit):
        return Filter((">", limit))
    """
    witness = explain(source, '(">", limit)', '(">", None)', "wanted = above(3)")
    assert body(witness) == "assert above(3) != above(4)"
    assert witness["example"]["name"] == "test_above_with_other_input_is_unequal"


def test_a_parameter_that_is_called_gets_a_plain_function(explain):
    source = """
    class Even:
        name = "even"

        def __call__(self, number):
            return number % 2 == 0

    def describe(check):
        return getattr(check, "name", "custom") if check(2) else ""
    """
    witness = explain(source, '"custom"', "None", "even = Even()\ndescribe(even)")
    assert body(witness) == 'assert describe(lambda *_: True) == "custom"'
    assert "with_plain_function" in witness["example"]["name"]


def test_calls_on_the_last_result_do_not_chain_without_end(explain):
    source = """
    class Text:
        def __add__(self, value: str):
            return Text() if value or True else None
    """
    witness = explain(source, "value or True", "True or value", "text = Text()\ntext + 'a'")
    assert (witness["outcome"], witness["cause"]) == ("none", "same")


def test_an_untested_function_gets_the_example_of_its_docstring(explain):
    source = """
    def initials(name, sign):
        '''
        >>> initials("Ada Byron", sign=".")
        '''
        return sign.join(word[0] for word in name.split())
    """
    witness = explain(source, "word[0]", "word[1]")
    assert body(witness) == 'assert initials("Ada Byron", sign=".") == "A.B"'


@pytest.mark.parametrize("margin", ["\t", "  "])
def test_a_class_may_be_indented_in_any_way(amplify, margin):
    lines = ["class TestTotal:", ">price = 2", ">def test_it(self):", ">>assert total(self.price)"]
    tests = "\n".join(["from shop import total", *lines, ""]).replace(">", margin)
    search = amplify("def total(n):\n    return n * 3\n", tests, "TestTotal::test_it")
    witness = search("* 3", "* 4")
    assert witness["existingTest"]["shouldAssert"] == "assert total(self.price) == 6"


def test_a_value_that_holds_for_one_parameter_of_a_fixture_pins_that(amplify):
    tests = """
import pytest

from shop import double

@pytest.fixture(params=[2, 3])
def size(request):
    return request.param

def test_double(size):
    double(size)
"""
    search = amplify("def double(n):\n    return n * 2\n", tests, "test_double[2]")
    witness = search("* 2", "* 3")
    assert body(witness) == "assert double(size) == 4"
    assert '@pytest.mark.parametrize("size", [2], indirect=True)' in witness["example"]["source"]


def test_a_mutant_that_damages_its_process_misleads_no_later_search(amplify):
    source = """
    STATE = {"is_open": True}

    def close():
        STATE["is_open"] = True and 1

    def double(n):
        return n * 2 + 0
    """
    tests = """
    import pytest
    from shop import STATE, close, double

    @pytest.fixture(autouse=True)
    def connection():
        assert STATE["is_open"]

    def test_shop():
        close()
        double(4)
    """
    search = amplify(source, tests)
    search("True and 1", "False", seemsHarmless=True, effort=0.2)
    assert search("+ 0", "- 0", seemsHarmless=True, effort=0.2)["outcome"] == "none"
    assert body(search("* 2", "* 3")) == "assert double(4) == 8"


def test_a_written_test_has_no_needless_variable_or_step(amplify):
    source = "def page(url):\n    return {'url': url, 'size': url.count('c') * 3}\n"
    tests = """
    from shop import page

    def field(reply, name):
        return reply[name]

    def test_page():
        first, second = "/a", "/b"
        reply = page(first)
        with open(__file__) as unread:
            reply = page(f"{second}/c")
        url = field(reply, "url")
    """
    witness = amplify(source, tests)("* 3", "* 4")
    assert body(witness) == 'assert page("/b/c") == {"url": "/b/c", "size": 3}'
    assert witness["example"]["name"] == "test_page_returns_url_and_size"


def test_a_result_that_its_caller_swallows_is_asked_for_directly(amplify):
    source = """
    class Form:
        def save(self):
            self.saved = bool(self.arguments())

        def arguments(self):
            return {"size": 2}
    """
    tests = "from shop import Form\ndef test_save():\n    form = Form()\n    form.save()\n"
    assert 'form.arguments() == {"size": 2}' in body(amplify(source, tests)(": 2", ": 3"))


def test_a_setting_gets_the_value_that_another_test_gives_it(amplify):
    source = "def link(config, page):\n    return config['BASE_PATH'] + page\n"
    tests = """
    import pytest
    from shop import link

    @pytest.fixture
    def config():
        return dict(BASE_PATH="", size=lambda: 1)

    def test_link(config):
        link(config, "a")

    def test_other(config):
        config["BASE_PATH"] = "/shop/"
    """
    witness = amplify(source, tests)("config['BASE_PATH'] + page", "page + config['BASE_PATH']")
    assert 'config["BASE_PATH"] = "/shop/"' in body(witness)


def test_a_message_is_only_wording(amplify):
    witness = amplify(SERVICE, SERVICE_TESTS)(
        "the order is", "XXthe order is", seemsHarmless=True, effort=0.2
    )
    assert witness["outcome"] == "wording"


def test_a_search_that_runs_out_of_time_says_so(amplify):
    witness = amplify(SERVICE, SERVICE_TESTS)(">= 50", "> 50", effort=1e-9)
    assert (witness["outcome"], witness["isUnfinished"]) == ("none", True)


def test_a_mutant_at_import_gets_a_process_of_its_own(amplify):
    source = "RATE = 3\ndef fee(weight):\n    return weight * RATE\n"
    tests = "from shop import fee\ndef test_fee():\n    assert fee(2)\n"
    witness = amplify(source, tests)("RATE = 3", "RATE = 4")
    assert body(witness) == "assert fee(2) == 6"


def test_a_missing_commit_shows_after_a_rollback(amplify):
    source = """
    def add(db, name):
        db.execute("INSERT INTO item VALUES (?)", [name])
        db.commit()
    """
    tests = """
    import sqlite3
    import pytest
    from shop import add

    @pytest.fixture
    def db():
        db = sqlite3.connect(":memory:")
        db.execute("CREATE TABLE item (name)")
        return db

    def test_add(db):
        add(db, "mug")
    """
    lines = body(amplify(source, tests)("db.commit()", "pass")).splitlines()
    assert lines[-2:] == [
        "db.rollback()",
        'assert db.execute("SELECT COUNT(*) FROM item").fetchone()[0] == 1',
    ]


def test_a_test_case_keeps_its_class_and_its_assertions(amplify):
    source = """
    class Cart:
        def __init__(self):
            self.count = 0

        def add(self, more):
            self.count += more + 1
    """
    tests = """
    import unittest
    from shop import Cart

    class CartTest(unittest.TestCase):
        def setUp(self):
            self.cart = Cart()

        def test_add(self):
            self.cart.add(2)
            self.assertTrue(self.cart.count)
    """
    witness = amplify(source, tests, "CartTest::test_add")("more + 1", "more - 1")
    assert "self.assertEqual(self.cart.count, 3)" in body(witness)
    assert "class CartTest(test_shop.CartTest):" in witness["example"]["source"]
    assert "def setUp" not in witness["example"]["source"]


def test_a_written_file_is_read_and_the_clock_is_not_pinned(amplify):
    source = """
    import datetime

    def save(folder, count):
        (folder / "count.txt").write_text(str(count + 1))
        return datetime.datetime.now() + datetime.timedelta(days=2)
    """
    tests = "from shop import save\ndef test_save(tmp_path):\n    save(tmp_path, 1)\n"
    search = amplify(source, tests)
    assert '(tmp_path / "count.txt").read_text() == "2"' in body(search("count + 1", "count - 1"))
    assert search("days=2", "days=3", seemsHarmless=True)["outcome"] == "none"


def test_nan_is_flagged_for_a_person(amplify):
    source = "def mean():\n    return float('nan') * 1\n"
    tests = "from shop import mean\ndef test_mean():\n    mean()\n"
    assert "nan" in amplify(source, tests)("float('nan') * 1", "0.0")["doubt"]


def test_tests_that_need_a_process_are_not_varied(amplify):
    source = "import subprocess\ndef status():\n    return subprocess.call(['true']) + 1\n"
    tests = "from shop import status\ndef test_status():\n    status()\n"
    witness = amplify(source, tests)("+ 1", "- 1")
    assert witness["outcome"] == "skipped"
    assert "the sandbox refuses" in witness["description"]


def test_helpers_are_imported_and_an_inherited_test_is_varied(amplify):
    source = "def total(items):\n    return sum(items) + 1\n"
    tests = """
    from shop import total

    PRICES = [1, 2]

    def doubled(items):
        return items * 2

    class Checks:
        def items(self):
            return doubled(PRICES)

        def test_total(self):
            assert total(self.items())

    class TestTotal(Checks):
        currency = "EUR"
    """
    module = amplify(source, tests, "TestTotal::test_total")("+ 1", "- 1")["example"]["source"]
    assert "from test_shop import PRICES\nfrom test_shop import doubled\n" in module
    assert "class Checks:" in module
    assert "class TestTotal(Checks):" in module
    assert module.count("def test_") == 1
    assert "assert total(self.items()) == 7" in module


def test_a_variable_that_is_never_read_is_not_set(amplify):
    source = "def split(total):\n    return total // 2, total + 1\n"
    tests = (
        "from shop import split\ndef test_split():\n    half, more = split(4)\n    assert half\n"
    )
    example = amplify(source, tests)("+ 1", "- 1")["example"]
    assert example["body"] == "_, more = split(4)\nassert more == 5"
    assert example["name"].endswith("returns_more")


def test_one_turn_of_a_loop_is_taken_and_moves_to_the_key_of_a_table(amplify):
    source = """
    def answer(path):
        delays = {
            200: 0,
            429: 30 + 1,
        }
        return delays.get(int(path.rpartition("/")[2]))
    """
    tests = """
    from shop import answer

    def test_answers():
        paths = ["/status/200", "/status/404"]
        for path in paths:
            assert answer(path) != 5
    """
    witness = amplify(source, tests)("30 + 1", "30 - 1", statement=[2, 5])
    assert body(witness) == 'assert answer("/status/429") == 31'


def test_an_action_is_dropped_if_the_fixture_already_shows_the_difference(amplify):
    source = """
    class Cart:
        def __init__(self):
            self.limit = 4 + 1

        def clear(self):
            self.items = []
    """
    tests = """
    import pytest
    from shop import Cart

    @pytest.fixture
    def cart():
        return Cart()

    def test_clear(cart):
        cart.clear()
    """
    assert "clear" not in body(amplify(source, tests)("4 + 1", "4 - 1"))


def test_a_lambda_in_a_class_has_no_name_for_a_test():
    with pytest.raises(InexpressibleError):
        Names({"Cases": Cases}).of(Cases.double)


class Cases:
    double = staticmethod(lambda value: value * 2)


def test_a_name_does_not_tell_of_a_step_that_was_dropped():
    program = Program("test", (), (Step("remove(1)"),)).before_last(["remove(1)"], "twice")
    assert program.changes == ("twice",)
    assert not any(program.without([0]).changes)


def body(witness):
    assert witness["outcome"] == "found", witness
    return witness["example"]["body"]


def test_a_sentence_has_the_whole_call_and_the_names_of_its_test(amplify):
    source = """
    from types import SimpleNamespace

    def post(url, note, count):
        return SimpleNamespace(status_code=200 + count * 2, url=url + "/")
    """
    call = f'post("/orders", "{"long " * 20}", 1)'
    search = amplify(source, f"from shop import post\n\ndef test_post():\n    {call}\n")
    witness = search("* 2", "* 4")
    assert body(witness).startswith(f"response = {call}\n")
    assert witness["description"] == (
        f"After `response = {call}`, `response.status_code` is 202, but 204 with this mutant."
    )


def test_no_value_that_comes_from_the_machine_is_pinned(amplify):
    source = """
    import datetime, hashlib, os

    KEY, REGION = os.getenv("SECRET_KEY", "---"), os.getenv("REGION", "eu")
    assert not os.getenv("SECRET_KEY_FILE")

    def link(name):
        return f"/{hashlib.sha1(KEY.encode()).hexdigest()}/{name}" + ".svg"

    def place():
        return REGION * 2

    def day():
        return datetime.datetime.now().weekday() + 1

    def code():
        return hash("a") + 3
    """
    tests = (
        "from shop import *\ndef test_all():\n    link('a')\n    place()\n    day()\n    code()\n"
    )
    search = amplify(source, tests, moves=True)
    assert body(search('".svg"', '".SVG"')) == 'assert "/a.svg" in link("a")'
    for old, new in (("* 2", "* 3"), ("+ 1", "- 1"), ("+ 3", "- 3")):
        assert search(old, new, seemsHarmless=True, effort=0.1)["cause"] == "hidden"


def test_a_test_is_shown_only_if_it_passes_as_it_is_shown(amplify):
    tests = """
    import pytest
    from shop import double

    @pytest.fixture(autouse=True)
    def only_here(request):
        assert request.module.__name__ == "test_shop"

    def test_double():
        double(2)
    """
    witness = amplify("def double(n):\n    return n * 2\n", tests)("* 2", "* 3")
    assert (witness["outcome"], witness["cause"]) == ("none", "unrepeatable")


def test_an_errors_code_and_a_message_that_cannot_be_read_are_no_wording(amplify):
    source = """
    class Refused(Exception):
        def __init__(self, text, code):
            self.text, self.code = [text], code

        def __str__(self):
            return self.text[0].strip()

    def check():
        raise Refused("it is too late", code="late")
    """
    tests = "import pytest\nfrom shop import *\ndef test_it():\n    pytest.raises(Refused, check)\n"
    search = amplify(source, tests)
    assert body(search('"late"', '"LATE"')).endswith('raised.value.code == "late"')
    assert "it is too late" in body(search('"it is too late"', "None"))


def test_a_test_that_another_file_defines_is_varied_and_left_as_it_is(amplify, tmp_path):
    checks = "PRICE = 2\nclass Checks:\n    def test_it(self):\n        assert self.total(PRICE)\n"
    (tmp_path / "project" / "checks.py").write_text(checks)
    tests = """
    from checks import Checks
    from shop import total

    class TestTotal(Checks):
        total = staticmethod(total)
    """
    witness = amplify("def total(n):\n    return n * 3\n", tests, "TestTotal::test_it")(
        "* 3", "* 4"
    )
    assert body(witness) == "assert self.total(PRICE) == 6"
    assert "edit" not in witness
