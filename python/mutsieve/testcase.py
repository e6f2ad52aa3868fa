"""Rewrites tests in pytest's style as methods of a `TestCase`, which unittest's runners find."""

import ast
from typing import cast

from .channel import Message
from .outline import Function, parse_quietly

_CONTEXTS = {"pytest.raises": "assertRaises", "pytest.warns": "assertWarns"}
_COMPARISONS = {ast.Eq: "Equal", ast.NotEq: "NotEqual", ast.In: "In", ast.NotIn: "NotIn"}
#: What `pytest.approx` allows.
_RELATIVE_ERROR, _ABSOLUTE_ERROR = 1e-6, 1e-12
_TEMPORARY_FOLDER = """
folder = tempfile.TemporaryDirectory()
self.addCleanup(folder.cleanup)
tmp_path = pathlib.Path(folder.name)
"""


def _method_call(name: str, *arguments: ast.expr, **options: ast.expr) -> ast.Call:
    keywords = [ast.keyword(each, value) for each, value in options.items()]
    return ast.Call(ast.Attribute(ast.Name("self"), name), list(arguments), keywords)


def _approximated(node: ast.expr) -> float | None:
    match node:
        case ast.Call(callee, [number], []) if ast.unparse(callee) == "pytest.approx":
            try:
                return float(ast.unparse(number))
            except ValueError:
                return None
    return None


class _WithoutPytest(ast.NodeTransformer):
    """Rewrites the body of one method."""

    def __init__(self) -> None:
        self._caught: set[str] = set()

    def visit_withitem(self, node: ast.withitem) -> ast.AST:
        match node.context_expr:
            case ast.Call(callee, [kind], options) if ast.unparse(callee) in _CONTEXTS:
                patterns = [each.value for each in options if each.arg == "match"]
                name = _CONTEXTS[ast.unparse(callee)] + "Regex" * len(patterns)
                node.context_expr = _method_call(name, kind, *patterns)
                self._caught |= {ast.unparse(node.optional_vars)} if node.optional_vars else set()
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr == "value" and ast.unparse(node.value) in self._caught:
            node.attr = "exception"
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """Under unittest, a bare `assert` does not show the values that differ."""
        self.generic_visit(node)
        match node:
            case ast.Assert(ast.Compare(left, [sign], [right]), None) if type(sign) in _COMPARISONS:
                name, number = _COMPARISONS[type(sign)], _approximated(right)
                if number is None or name != "Equal":
                    return ast.Expr(_method_call(f"assert{name}", left, right))
                delta = float(f"{max(abs(number) * _RELATIVE_ERROR, _ABSOLUTE_ERROR):.0e}")
                expected, most = ast.Constant(number), ast.Constant(delta)
                return ast.Expr(_method_call("assertAlmostEqual", left, expected, delta=most))
        return node


def _is_test(node: ast.stmt) -> bool:
    return isinstance(node, Function) and node.name.startswith("test")


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _in_class(node: ast.stmt, module: str) -> ast.stmt:
    """A test function gets a class, and a class of tests with no base gets one."""
    if isinstance(node, Function) and _is_test(node):
        node.args.args.insert(0, ast.arg("self"))
        name = "".join(filter(str.isalnum, module.rpartition(".")[2].title()))
        holder = cast(ast.ClassDef, parse_quietly(f"class Test{name}: pass").body[0])
        holder.name += "Async" * isinstance(node, ast.AsyncFunctionDef)
        holder.body, node = [node], holder
    if isinstance(node, ast.ClassDef) and not node.bases and any(map(_is_test, node.body)):
        is_async = any(isinstance(each, ast.AsyncFunctionDef) for each in node.body)
        base = "IsolatedAsyncioTestCase" if is_async else "TestCase"
        node.bases = [ast.Attribute(ast.Name("unittest"), base)]
    return node


def as_test_case(source: str, module: str, options: Message) -> tuple[str, str | None]:
    """The new source, and why unittest cannot run it. `new-tests/test-files.ts` has the options."""
    tree = parse_quietly(source)
    original = ast.dump(tree)
    tree.body = [_in_class(node, module) for node in tree.body]
    is_wrapped = ast.dump(tree) != original
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    for test in (cast(Function, e) for node in classes for e in node.body if _is_test(e)):
        if is_wrapped or "pytest" in _names(test):
            _WithoutPytest().visit(test)
        # A decorator such as `mock.patch` fills parameters too.
        fixtures = [] if test.decorator_list else [each.arg for each in test.args.args[1:]]
        if fixtures == ["tmp_path"]:
            test.args.args[1:], test.body[:0] = [], parse_quietly(_TEMPORARY_FOLDER).body
        elif fixtures:
            problem = f"It needs pytest's fixture {fixtures[-1]}, and the suite runs with unittest."
            return source, None if options["mayBePytest"] else problem
    names = _names(tree)
    if "pytest" in names and not options["hasPytest"]:
        return source, "It uses pytest, which the project's environment does not have."
    if ast.dump(tree) == original:
        return source, None
    kept = [e for e in tree.body if "pytest" in names or ast.unparse(e) != "import pytest"]
    added = sorted(names & {"pathlib", "tempfile", "unittest"})
    # `MergedFile` sorts the imports, and `from __future__` must stay first until then.
    tree.body = [*kept, *(ast.Import([ast.alias(name)]) for name in added)]
    return ast.unparse(tree), None
