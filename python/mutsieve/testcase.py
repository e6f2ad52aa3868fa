"""Rewrites tests in pytest's style as methods of a `TestCase`, which unittest's runners find."""

import ast
import re
from typing import cast

from .channel import Message
from .syntax.nodes import Function, parse_quietly

_CONTEXTS = {"pytest.raises": "assertRaises", "pytest.warns": "assertWarns"}
_COMPARISONS = {ast.Eq: "Equal", ast.NotEq: "NotEqual", ast.In: "In", ast.NotIn: "NotIn"}
#: What `pytest.approx` allows.
_RELATIVE_ERROR, _ABSOLUTE_ERROR = 1e-6, 1e-12
_STACK = "stack = contextlib.ExitStack()\nself.addCleanup(stack.close)"
#: What stands in for each of the fixtures that witnesses use, and for pytest-django's.
_FIXTURES = {
    "tmp_path": "tmp_path = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory()))",
    "capsys": "printed = stack.enter_context(contextlib.redirect_stdout(io.StringIO()))",
    "monkeypatch": "",
    "client": "client = self.client",
    "db": "",
}
_USES = {
    "monkeypatch.setattr": "stack.enter_context(unittest.mock.patch.object({}, {}, {}))",
    "monkeypatch.setenv": "stack.enter_context(unittest.mock.patch.dict(os.environ, {{{}: {}}}))",
}
_MODULES = (
    "unittest.mock",
    "contextlib",
    "django.test",
    "io",
    "os",
    "pathlib",
    "tempfile",
    "unittest",
)
_DATABASE_MARK = "pytest.mark.django_db"


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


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
        if ast.unparse(node) == "capsys.readouterr().out":
            return _expression("printed.getvalue()")
        if node.attr == "value" and ast.unparse(node.value) in self._caught:
            node.attr = "exception"
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        template = _USES.get(ast.unparse(node.func))
        if template and template.count("{}") == len(node.args) and not node.keywords:
            return _expression(template.format(*map(ast.unparse, node.args)))
        return node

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


def _needs_django(test: Function) -> bool:
    marks = map(ast.unparse, test.decorator_list)
    return _DATABASE_MARK in marks or any(each.arg in ("client", "db") for each in test.args.args)


def _in_class(node: ast.stmt, module: str, has_django: bool) -> ast.stmt:
    """A test function gets a class, and a class of tests with no base gets one."""
    is_function = isinstance(node, Function)
    is_bare_class = isinstance(node, ast.ClassDef) and not node.bases
    members = cast(ast.ClassDef, node).body if is_bare_class else [node]
    tests = [cast(Function, each) for each in members if _is_test(each)]
    if not tests:
        return node
    ending, base = "", "unittest.TestCase"
    if has_django and any(map(_needs_django, tests)):
        ending, base = "WithDatabase", "django.test.TestCase"
    elif any(isinstance(test, ast.AsyncFunctionDef) for test in tests):
        ending, base = "Async", "unittest.IsolatedAsyncioTestCase"
    if is_function:
        tests[0].args.args.insert(0, ast.arg("self"))
        name = "".join(filter(str.isalnum, module.rpartition(".")[2].title()))
        node = parse_quietly(f"class Test{name}{ending}: pass").body[0]
    holder = cast(ast.ClassDef, node)
    holder.bases, holder.body = [_expression(base)], members
    return holder


def _replace_fixtures(test: Function, has_django: bool) -> str | None:
    """Returns a fixture that nothing can stand in for."""
    if has_django:
        test.decorator_list = [e for e in test.decorator_list if ast.unparse(e) != _DATABASE_MARK]
    # A decorator such as `mock.patch` fills parameters too.
    if test.decorator_list:
        return None
    fixtures = [each.arg for each in test.args.args[1:]]
    lacking = {"capsys", "monkeypatch"} & _names(test)
    lacking |= set() if has_django else {"client", "db"}
    if unknown := [each for each in fixtures if each not in _FIXTURES or each in lacking]:
        return unknown[0]
    lines = [_FIXTURES[each] for each in fixtures]
    needs_stack = not {"client", "db"}.issuperset(fixtures)
    test.body[:0] = parse_quietly("\n".join([_STACK * needs_stack, *lines])).body
    del test.args.args[1:]
    return None


def as_test_case(source: str, module: str, options: Message) -> tuple[str, str | None]:
    """The new source, and why unittest cannot run it. `new-tests/test-files.ts` has the options."""
    tree = parse_quietly(source)
    original = ast.dump(tree)
    tree.body = [_in_class(node, module, options["hasDjango"]) for node in tree.body]
    is_wrapped = ast.dump(tree) != original
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    for test in (cast(Function, e) for node in classes for e in node.body if _is_test(e)):
        if is_wrapped or "pytest" in _names(test):
            _WithoutPytest().visit(test)
        if fixture := _replace_fixtures(test, options["hasDjango"]):
            problem = f"It needs pytest's fixture {fixture}, which unittest does not have."
            return source, None if options["mayBePytest"] else problem
    if "pytest" not in _names(tree):
        tree.body = [each for each in tree.body if ast.unparse(each) != "import pytest"]
    if not options["hasPytest"] and re.search(r"(?m)^\s*(import|from) pytest\b", ast.unparse(tree)):
        return source, "It uses pytest, which the project's environment does not have."
    if ast.dump(tree) == original:
        return source, None
    used = {ast.unparse(node.value) for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    bound = {(e.asname or e.name) for e in ast.walk(tree) if isinstance(e, ast.alias)}
    # `MergedFile` sorts the imports, and `from __future__` must stay first until then.
    tree.body += [ast.Import([ast.alias(each)]) for each in _MODULES if each in used - bound]
    return ast.unparse(tree), None
