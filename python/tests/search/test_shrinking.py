import pytest

from mutsieve.search.program import Step, bare
from mutsieve.search.shrink import Shrinker

MINIMAL, READABLE = Shrinker(is_minimal=True), Shrinker(is_minimal=False)


def shrunk(shrinker, arguments, still_fails):
    def is_alike(program):
        try:
            return eval(program.steps[-1].code, {"f": still_fails})
        except (TypeError, LookupError):
            return False

    program = bare([Step(f"f({arguments})", changes=("",))])
    *_, last = program, *shrinker.shrink(program, is_alike, 1000)
    return last.steps[-1].code


@pytest.mark.parametrize(
    ("arguments", "still_fails", "smallest"),
    [
        ("-250", lambda n: n < 0, "-1"),
        ("7.25", lambda x: x > 1, "2.0"),
        ("float('nan')", lambda x: x != 0, "1.0"),
        ("'k=v;x=y'", lambda text: text.count("=") > 1, "'=='"),
        ("'xyz'", lambda text: len(text) > 1, "'aa'"),
        ("'a' * 1000", lambda text: len(text) > 2, "'aaa'"),
        ("[5, 6, 7, 8]", lambda items: 7 in items, "[7]"),
        ("{1, 2}", lambda items: True, "set()"),
        ("{'a': 5, 'b': (3, 4)}", lambda table: len(table["b"]) == 1, "{'b': (0,)}"),
        ("1, 2, 3, scale=4", lambda *numbers, scale=1: 3 in numbers, "3"),
        ("range(5, 9)", lambda numbers: True, "range(5, 9)"),
    ],
)
def test_finds_the_smallest_input(arguments, still_fails, smallest):
    assert shrunk(MINIMAL, arguments, still_fails) == f"f({smallest})"


def test_tries_the_thresholds_of_the_code():
    assert shrunk(Shrinker(True, [97]), "500", lambda n: n in (97, 500)) == "f(97)"


@pytest.mark.parametrize(
    ("arguments", "still_fails", "plainest"),
    [
        ("250, 'Hello World', (1, 2)", lambda *_: True, "250, 'Hello World', (1, 2)"),
        ("-4, 'a%b', b'%', strict=True", lambda *_, **__: True, "4, 'abc', b'abc'"),
        ("'a%b;'", lambda text: "%" in text, "'a%b'"),
        ("'a' * 1000", lambda text: True, "'abc'"),
        ("b'a' * 1000", lambda text: len(text) > 200, "b'a' * 250"),
        ("[5, 6, 7, 8, 9]", lambda items: True, "[5, 6]"),
        ("[[1, 0], [0, 1]]", lambda matrix: True, "[[1, 0], [0, 1]]"),
        ("lambda x: x > 1", lambda keep: keep(2), "lambda x: True"),
        ("['a', '-n', 'b', 'c']", lambda w: len(w) % 2 == 0 and w[0] + w[-1] == "ac", "['a', 'c']"),
    ],
)
def test_a_readable_input_keeps_its_ordinary_values(arguments, still_fails, plainest):
    assert shrunk(READABLE, arguments, still_fails) == f"f({plainest})"


def test_drops_the_steps_that_do_not_matter():
    codes = ["cart = Cart()", "other = Cart()", "cart.fill()", "cart.sort()", "cart.total()"]
    gains = READABLE.shrink(bare(map(Step, codes)), lambda p: Step("cart.fill()") in p.steps, 100)
    assert [step.code for step in list(gains)[-1].steps] == codes[::2]


def test_drops_the_keywords_that_play_no_part_and_keeps_the_changed_one():
    step = Step("v = Range(2, error='no', strict=True, isOpen=False)", changes=("with_is_open",))
    *_, last = READABLE.shrink(bare([step]), lambda p: "strict" in p.steps[-1].code, 100)
    assert last.steps[-1].code == "v = Range(2, strict=True, isOpen=False)"


def test_stops_at_the_limit_and_tries_nothing_twice():
    tried = []
    assert list(MINIMAL.shrink(bare([Step("f('bbbbbbbb')")]), tried.append, 5)) == []
    assert len(tried) == len(set(tried)) == 5
