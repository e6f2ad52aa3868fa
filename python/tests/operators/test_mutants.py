import sys

import pytest

from mutsieve.operators.bodies import removed_bodies
from mutsieve.operators.mutants import OPERATORS, make
from mutsieve.syntax.module import Edit, ParsedModule


def function(*lines, header="def f(a, b):"):
    return "\n    ".join([header, *lines]) + "\n"


CASES = [
    (
        "statement",
        function("a.commit()", "a.n += 1", "del b[0]", "c = 1", "return c"),
        ["pass"] * 3,
    ),
    ("statement", function("if a: return 1", "a = 2", "return a"), ["if a: pass", "pass"]),
    ("statement", function("for c in a:", "    if c: continue"), []),
    ("statement", function("raise NotImplementedError"), []),
    ("statement", function("yield a", "yield from b"), ["pass"] * 2),
    ("statement", function("yield a", "def g(): yield b"), []),
    (
        "condition",
        function("return a.limit is None or b is None"),
        ["return not a.limit or b is None"],
    ),
    ("condition", function("return value is None or 1", header="def f(value: User):"), []),
    ("operand", function("return 0 <= a < b + 1"), ["return a < (b + 1)", "return 0 <= a"]),
    (
        "except",
        function("try: a()", "finally:  # Always.", "    b()"),
        ["finally: pass\n    if True:  # Always."],
    ),
    ("except", "try: a()\nfinally: b()\n", ["finally: pass\nif True: b()"]),
    ("except", function("try: return a()", "finally: b()"), []),
    ("regex", "re.sub(r'[a-z_\\-]', c, d)\n", ["re.sub(r'.', c, d)", "re.sub(r'[a-z_]', c, d)"]),
    ("regex", "re.sub('[\\x00a-z]', c, d)\n", ["re.sub('.', c, d)", "re.sub('[a-z]', c, d)"]),
    ("regex", "re.match(r'a\\Z', c)\n", ["re.match(r'a', c)", "re.match(r'a$', c)"]),
    ("call", function("return a.get(b), client.get(b)"), ["return a[b], client.get(b)"]),
    ("call", "class A:\n    def f(self): return type(self)(1)\n", ["def f(self): return A(1)"]),
    ("wrapper", function("return a[:], a[1:]"), ["return a, a[1:]"]),
    ("wrapper", function("return self._clean_name(a, 1)"), ["return a"]),
    ("wrapper", function("a = int(a)", "b = b.strip()"), []),
    (
        "condition",
        function("if a < b: c = 1", "return c"),
        ["if False: c = 1", "if True: c = 1", "if not (a < b): c = 1"],
    ),
    ("condition", function("if a < b: raise E", "return a"), []),
    ("condition", function("if a == b: raise E"), ["if True: raise E"]),
    ("condition", function("while a: a = g()"), ["while False: a = g()"]),
    ("condition", function("return 1 if a is None else a + 1"), ["return 1 if not a else a + 1"]),
    (
        "operand",
        function("return (a or b) and (c)"),
        [
            "return (c)",
            "return (b) and (c)",
            "return (a) and (c)",
            "return (a or b)",
        ],
    ),
    ("operand", function("return [c for c in a if c]"), ["return [c for c in a if True]"]),
    ("await", function("return await a.send()", header="async def f(a):"), ["return a.send()"]),
    ("with", function("with a.lock: b()"), ["if True: b()"]),
    ("with", function("with a as c, b as d: return c"), ["with a as c: return c"]),
    (
        "except",
        function("try: return a()", "except KeyError: c = 0"),
        ["except (): c = 0", "except Exception: c = 0", "except KeyError: pass"],
    ),
    ("except", "try: import a\nexcept ImportError: a = None\n", []),
    (
        "element",
        function("return isinstance(a, (A, B))"),
        [
            "return isinstance(a, (B,))",
            "return isinstance(a, (A,))",
        ],
    ),
    ("element", function("a.save(only=['x', 'y'])"), ["a.save(only=['y'])", "a.save(only=['x'])"]),
    ("element", "ROLES = {'é😀': A, 'b': B}\n", ["ROLES = {'b': B}", "ROLES = {'é😀': A}"]),
    ("constant", "DAYS = days(30)\n", ["DAYS = days(31)", "DAYS = days(300)"]),
    ("constant", "RATE = Decimal('0.5')\n", ["RATE = Decimal('1.5')"]),
    ("constant", "class S(Enum):\n    PAID = 'paid'\n", ["PAID = 'XXpaid'"]),
    ("constant", "a = column(String(8), unique=True)\n", ["a = column(String(8), unique=False)"]),
    (
        "declaration",
        "a = Field(gt=0, help='A', by=B)\n",
        [
            "a = Field(help='A', by=B)",
            "a = Field(gt=0, help='A')",
        ],
    ),
    (
        "declaration",
        "a: Annotated[int, F(le=9)]\nb: conint(gt=0)\n",
        [
            "a: Annotated[int, F()]",
            "b: conint()",
        ],
    ),
    ("declaration", "class A(Guard, View): ...\n", ["class A(View): ...", "class A(Guard): ..."]),
    ("declaration", "def f(a=D(x), b=D(y)): return a\n", ["def f(a=D(x), b=None): return a"]),
    (
        "decorator",
        "@app.get('/a', by=B)\n@login\ndef f(): ...\n",
        ["@app.get('/a')", "def f(): ..."],
    ),
    ("decorator", "class A:\n    @property\n    def f(self): ...\n", []),
    ("override", "class A:\n def __eq__(): 1\n def __len__(): 1\n", ["def XX__eq__(): 1"]),
    ("override", "class A(Protocol):\n def __eq__(): ...\n", []),
    ("override", "class A(B):\n    def f(s): super().f()\n", ["def XXf(s): super().f()"]),
    (
        "regex",
        "re.search(r'^a{2}|b+', c)\n",
        [
            "re.search(r'a{2}|b+', c)",
            "re.search(r'b+', c)",
            "re.search(r'^a+|b+', c)",
            "re.search(r'^a{2}', c)",
            "re.search(r'^a{2}|b*', c)",
        ],
    ),
    ("regex", "re.match('^\\\\d$', c)\n", ["re.match('^.$', c)", "re.match('^\\\\d', c)"]),
    (
        "call",
        function("return any(a), a.startswith(b)"),
        [
            "return all(a), a.startswith(b)",
            "return any(a), a.endswith(b)",
        ],
    ),
    ("call", "A, B = 1, 2\nC = re.compile('^c')\nC.match(x)\nD.match(x)\n", ["D.search(x)"]),
    ("wrapper", function("return min(int(a), MOST)"), ["return int(a)", "return min(a, MOST)"]),
    ("wrapper", function("return a.filter(b).all()"), ["return a.all()"]),
    (
        "wrapper",
        "def g(a: str) -> int: ...\ndef h(a: float) -> int: ...\ndef f(): return g(1 + h(a))\n",
        ["def f(): return g(1 + a)"],
    ),
    ("wrapper", function("raise E(str(a))"), []),
    ("wrapper", function("with a.filter(b) as c: return c"), []),
    ("statement", function("global c", "c = a", "return c"), ["pass"]),
    ("statement", function("getLogger(a)", "a.commit()"), ["pass"]),
    ("declaration", "a = column(T, b.c, B.FLAG)\n", ["a = column(T, b.c)"]),
    ("declaration", "@needs('a')\ndef f(): ...\n", []),
    (
        "except",
        function("try: a()", "except Exception: yield b"),
        ["except (): yield b"],
    ),
    ("regex", "re.search('b # a+', c, re.X)\n", []),
    ("skipped", function("print(f'{a}!')", "return f'k-{a}'"), ["return f'XXk-{a}'"]),
]


@pytest.mark.parametrize(("operator", "source", "expected"), CASES)
def test_an_operator_makes_these_mutants_and_no_others(mutants, operator, source, expected):
    assert sorted(mutants(operator, source)) == sorted(expected)


def test_every_operator_has_a_case():
    assert {operator for operator, _, expected in CASES if expected} == set(OPERATORS)


def test_logging_typing_and_metadata_have_no_mutants(mutants):
    source = """
        __all__ = ["a", "b"]
        T = TypeVar("T", bound=int)
        log = logging.getLogger("shop")
        if TYPE_CHECKING:
            A = [1, 2]
        def f(a: Literal[1, 2]) -> tuple[int, str]:
            assert a and int(a)
            if a:
                log.info("%s", int(a))
    """
    assert mutants("all", source) == []


def test_an_ignored_line_has_no_mutants(mutants):
    assert mutants("all", "A = 1\nB = 2\n", ignored={1}) == ["B = 3"]


@pytest.mark.parametrize("others", [0, 100])
def test_a_change_that_mutmut_makes_is_not_repeated_in_a_line_of_any_length(mutants, others):
    source = function(f"return [int(a), int(b), {'c, ' * others}]")
    start = source.index("int(a)")
    (only,) = mutants("wrapper", source, existing=[Edit(start, start + len("int(a)"), "(a)")])
    assert only.startswith("return [int(a), b, ")


def test_a_long_table_is_sampled(mutants):
    assert len(mutants("element", f"A = {list(range(50))}\n")) == 6


def test_a_removed_body_keeps_the_docstring_and_the_kind_of_function():
    source = [
        'def a():\n    "Text."\n    @wrap\n    def g(): yield\n    return g',
        "def b(): yield 1",
        "@contextmanager\ndef c(): start(); yield",
        "def d(): raise NotImplementedError",
        "def e(): log.info('e')",
        "def ignored(): return 1",
    ]
    code = ParsedModule("\n".join(source))
    edits = removed_bodies(code, {len(code.lines)})
    assert [(code.text[start:end], text) for start, end, text in edits] == [
        ("@wrap\n    def g(): yield\n    return g", "pass"),
        ("yield 1", "return; yield"),
        ("start(); yield", "yield"),
    ]


def calls_made(source):
    count = 0

    def profile(*_):
        nonlocal count
        count += 1

    before = sys.getprofile()
    sys.setprofile(profile)
    try:
        list(make(ParsedModule(source), [], (), lambda _: {}))
    finally:
        sys.setprofile(before)
    return count


@pytest.mark.parametrize(
    ("opening", "line", "closing"),
    [
        ("pass", "c@ = g(a)", "pass"),
        ("pass", "if a is None: b.n = 1", "pass"),
        ("pass", "with a as c@: b()", "pass"),
        ("pass", "c@ = re.compile('a+')", "pass"),
        ("return {", "'k@': int(a.strip()),", "}"),
    ],
)
def test_the_work_grows_no_faster_than_the_function(opening, line, closing):
    short, long = (
        calls_made(function(opening, *(line.replace("@", str(n)) for n in range(length)), closing))
        for length in (10, 100)
    )
    assert long <= 12 * short
