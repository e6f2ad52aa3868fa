import pytest

from mutsieve.search.seeds.members import UnreachableError

TYPES = """
import abc, dataclasses, enum, typing

class Row(typing.TypedDict):
    width: int

class Size(enum.Enum):
    SOME = 1
    NONE = 0
    def inverse(self):
        return 1 / self.value

@dataclasses.dataclass
class Box:
    side: int
    @property
    def density(self):
        return 1 / self.side
    @density.setter
    def density(self, value: int):
        self.side = 1 // value
    @classmethod
    def parse(cls, text: str):
        return cls(len(text[0]))

class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...
    def share(self, parts: int):
        return self.area() / parts

class Unit(Shape):
    def area(self):
        return 1

class Meter:
    def __init__(self, step: int):
        self.left = 6 // step
    def empty(self):
        self.left = None
    def read(self):
        return self.left + 1
"""


def crashes(reply):
    return [each["call"].replace("shop.", "") for each in reply["findings"] if not each["doubt"]]


@pytest.mark.parametrize(
    ("name", "kind", "call"),
    [
        ("Size.inverse", "method", "subject = Size.NONE\nsubject.inverse()"),
        ("Box.density", "property", "subject = Box(0)\nsubject.density"),
        ("Box.density", "setter", "subject = Box(0)\nsubject.density = 0"),
        ("Box.parse", "classmethod", "Box.parse('')"),
        ("Shape.share", "method", "subject = Unit()\nsubject.share(0)"),
        ("Meter.__init__", "method", "Meter(0)"),
        ("Meter.read", "method", "subject = Meter(1)\nsubject.empty()\nsubject.read()"),
    ],
)
def test_finds_and_shrinks_the_crash_of_each_kind_of_member(fuzz, name, kind, call):
    assert crashes(fuzz(TYPES, name, kind, methods=["Meter.empty", "Meter.read"])) == [call]


@pytest.mark.parametrize(
    ("function", "call"),
    [
        ("async def f(n: int): 1 / n", "asyncio.run(f(0))"),
        ("def f(n: int): yield 1 / n", "list(itertools.islice(f(0), 100))"),
        ("def f(a: int, /, *rest: int, scale: int = 1, **other): a / scale", "f(0, scale=0)"),
        ("def f(*sizes: int): len(sizes) < 2 or [][0]", "f(0, 0)"),
        ("def f(n: int): n == 48_213 and [][0]", "f(48213)"),
        ("def f(n: int):\n half = n // 2\n assert half * 2 == n", "f(1)"),
        ("def f(user): user['name'].split()[0]", "f({'name': ''})"),
        ("def f(encoding: str): 1 / (len('é'.encode(encoding)) - 4)", "f('utf16')"),
        (
            "def f(box: Box, row: Row, mode: typing.Literal['fit', 'fill']): 1 / row['width']",
            "f(Box(0), {'width': 0}, 'fit')",
        ),
        (
            "def f(spec):\n '>>> f(\"10x20\")'\n assert spec.startswith('10x')\n spec[3]",
            "f('10x')",
        ),
    ],
)
def test_shrinks_a_crash_to_the_smallest_call_of_the_right_types(fuzz, function, call):
    assert crashes(fuzz(TYPES + function)) == [call]


def test_the_regression_test_defines_all_that_it_calls(fuzz):
    (found,) = fuzz("async def f(n: int): yield 1 / n", calls=3)["findings"]
    exec(found["test"], names := {})
    with pytest.raises(ZeroDivisionError):
        names["test_f_does_not_raise_zero_division_error"]()


def test_runs_a_models_inputs_and_ignores_those_of_the_wrong_type(fuzz):
    source = "def f(code: str):\n    return code[::-1].endswith('nepo') and [][0]"
    texts = ["'open sesame'", "None", "open('x')"]
    proposals = [{"args": [text], "kwargs": [], "expected": "normal"} for text in texts]
    reply = fuzz(source, calls=2, proposals=proposals)
    assert (crashes(reply), reply["modelInputs"], reply["ignored"]) == (["f('open')"], 2, 1)


def test_a_failure_that_a_new_process_does_not_repeat_is_a_doubt(fuzz):
    source = "SEEN = []\ndef f(n: int):\n    SEEN.append(n)\n    return [0, 0, 0][len(SEEN)]"
    assert [each["doubt"] for each in fuzz(source)["findings"]] == [
        "it fails only after other calls, or by chance"
    ]


@pytest.mark.parametrize(
    ("source", "name", "reason"),
    [
        (
            "import io\ndef f(link: io.FileIO): ...",
            "f",
            "no value can be made for `link: _io.FileIO`",
        ),
        ("class A:\n def __exit__(self): ...", "A.__exit__", "only Python itself calls it"),
        (
            "class A:\n def __init__(self): 1 / 0\n def f(self): ...",
            "A.f",
            "no instance of A could be made",
        ),
        ("def f(): ...\ndel f", "f", "the imported module does not define it"),
    ],
)
def test_says_why_a_function_cannot_be_called(fuzz, source, name, reason):
    with pytest.raises(UnreachableError) as raised:
        fuzz(source, name, "method" if "." in name else "function")
    assert str(raised.value) == reason
