import ast

from mutsieve.search.fuzz.suggestions import suggested_inputs


def inputs(source, *parameters):
    keys = ("name", "annotation", "default")
    described = [dict(zip(keys, p, strict=True), kind="positional_or_keyword") for p in parameters]
    request = {"name": "f", "parameters": described, "proposals": [], "count": 100}
    return {each["call"]: each for each in suggested_inputs(request, ast.parse(source).body[0])}


def test_suggests_ordinary_edge_and_refused_inputs():
    source = "def f(size, factor=1.0):\n    if size < 0:\n        raise ValueError"
    found = inputs(source, ("size", "int", None), ("factor", "float", "1.0"))
    calls = ("f(3)", "f(0)", "f(-1)", "f('abc')")
    assert [found[call]["expected_behavior"] for call in calls] == [
        *("normal", "edge_case", "error", "error")
    ]
    assert found["f(3, factor=float('nan'))"]["kwargs"] == {"factor": {"python": "float('nan')"}}


def test_reads_annotations_without_importing_anything():
    parameters = [
        ("a", "Optional[List['str']]", None),
        ("b", "Literal[7]", None),
        ("c", "Cart", None),
    ]
    assert (
        next(iter(inputs("def f(a, b, c): ...", *parameters))) == "f(['abc', ' ', 'a'], 7, <Cart>)"
    )
