"""Writes a program and its checks as a test in the style of the test that it comes from."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from ...channel import Message
from ..code import expression, mentions, parse, substituted
from ..oracles.differs import Check, Difference
from ..program import ERROR, Program, Step, free_name, lines_of
from ..seeds.suite import Origin
from .sentences import as_code, contrast, double_quoted, quoted
from .titles import name_for
from .words import is_inequality

_LONGEST_INLINED, _LONGEST_SET_UP = 84, 200
_CLAIM = re.compile(r"^(bool|isinstance)\(|isnan\(|\.exists\(\)$")
_UNITTEST = {
    ast.Eq: "Equal",
    ast.NotEq: "NotEqual",
    ast.In: "In",
    ast.NotIn: "NotIn",
    ast.Is: "Is",
    ast.IsNot: "IsNot",
}


def _assertion(check: Check) -> str:
    fact = check.fact
    if check.part:
        return f"assert {check.part!r} {'not in' if check.is_absent else 'in'} {fact.subject}"
    if check.is_absent or fact.form == "statement":
        return fact.if_absent if check.is_absent else fact.value
    value = repr(fact.value) if fact.form == "text" else fact.value
    if isinstance(expression(fact.subject), ast.Compare) or _CLAIM.search(fact.subject):
        claim = re.sub(r"^bool\((.*)\)$", r"\1", fact.subject)
        return f"assert {'not ' * (value == 'False')}{claim}"
    sign = "is" if value in ("True", "False", "None") else "=="
    return f"assert {substituted(f'_0 {sign} {value}', {'_0': fact.subject})}"


def _as_unittest(statement: str) -> str:
    node = parse(statement)
    if not isinstance(node, ast.Assert):
        return statement
    test = node.test
    match test:
        case ast.UnaryOp(ast.Not(), claim):
            return f"self.assertFalse({ast.unparse(claim)})"
        case ast.Call(ast.Name("isinstance")):
            return ast.unparse(test).replace("isinstance", "self.assertIsInstance", 1)
    if not isinstance(test, ast.Compare):
        return f"self.assertTrue({ast.unparse(test)})"
    left, right, name = (
        ast.unparse(test.left),
        ast.unparse(test.comparators[0]),
        _UNITTEST[type(test.ops[0])],
    )
    if right == "None":
        return f"self.assert{name}None({left})"
    if match := re.fullmatch(r"pytest\.approx\(([-+.\de]+)\)", right):
        size = abs(float(match[1]))
        # The default of seven places suits only a number that is written in full, or is below 1.
        is_default = 0.01 <= size < 1 or size == round(size, 2)
        delta = "" if is_default else f", delta={size / 1e6:.0e}"
        return f"self.assertAlmostEqual({left}, {match[1]}{delta})"
    return f"self.assert{name}({left}, {right})"


def _checking(checks: list[Check], assertions: list[str], around: tuple[str, ...]) -> list[Step]:
    """The assertions, each after the statements that it needs."""
    steps: list[Step] = []
    for check, assertion in zip(checks, assertions, strict=True):
        contexts = around
        for line in check.fact.prelude:
            if line.endswith(":"):
                contexts += (line,)
            elif Step(line, contexts) not in steps:
                steps.append(Step(line, contexts))
        steps.append(Step(assertion, contexts))
    return steps


def assertion_lines(check: Check, origin: Origin, names: dict[str, str]) -> list[str]:
    """One check in the style of a test, with other source for some of its variables."""
    assertion = _assertion(check)
    if origin.uses_methods:
        assertion = _as_unittest(assertion.replace(ERROR, "raised.exception"))
    return lines_of(_checking([check], [substituted(assertion, names)], ()))


def _without_unread(step: Step, read: set[str]) -> Step:
    """A linter refuses a variable that is set and never read."""
    match parse(step.code):
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() | ast.Await() as call):
            return step if name in read else replace(step, code=ast.unparse(call))
        case ast.Assign(targets=[ast.Tuple(elts=items)], value=value) if "\n" not in step.code:
            sources = map(ast.unparse, items)
            names = ("_" if each.isidentifier() and each not in read else each for each in sources)
            return replace(
                step, code=f"{', '.join(names)}{',' * (len(items) == 1)} = {ast.unparse(value)}"
            )
    return step


def _one_line(steps: list[Step]) -> str:
    return "; ".join(double_quoted(step.code).replace("\n", "; ") for step in steps)


class Written:
    """A difference as a test. `checks` are asserted in their order, and the last one names it."""

    def __init__(
        self, difference: Difference, checks: list[Check], origin: Origin, is_pinned: bool = False
    ) -> None:
        """With `is_pinned`, its fixtures get only the parameters with which it was found."""
        self._difference, self._origin = difference, origin
        self._uses_methods = origin.uses_methods
        self._warning = next(
            (each.fact.value for each in checks if each.fact.form == "warning"), ""
        )
        self._told = checks[-1:] or difference.checks[:1]
        self._checks = [each for each in checks if each.fact.form != "warning"]
        program = difference.program
        self.assertions = [_assertion(check) for check in self._checks]
        #: What the test writes for the program's result, if it has no variable of that name.
        self._renamed: dict[str, str] = {}
        #: The test's steps before its assertions, as it writes them.
        self._set_up: list[Step] = []
        self._action: list[Step] = []
        self.steps = self._steps(program)
        self.lines = lines_of(self.steps)
        used = {name for step in self.steps if step.code for name in step.names}
        bound = {name for step in self.steps if step.code for name in step.binds}
        fixtures = (
            set()
            if origin.is_unittest
            else (used & origin.fixtures) - bound - origin.file.imports.keys()
        )
        self.parameters = tuple(dict.fromkeys([*program.parameters, *sorted(fixtures)]))
        self.name = name_for(difference, checks[-1] if checks else None, origin)
        pins = [
            f"@pytest.mark.parametrize({name!r}, [{value}], indirect=True)\n"
            for name, value in origin.case.items()
            if is_pinned
        ]
        if "pytest" in used or pins:
            origin.file.can_import("pytest", "import pytest")
        self.function = "".join(pins) + origin.function(self.name, self.parameters, self.lines)

    def _steps(self, program: Program) -> list[Step]:
        *earlier, last = program.steps
        error, assertions = self._difference.original.error, self.assertions
        uses = [name for each in assertions for name in mentions(each)]
        action = [last] * (last.code != "pass")
        value = last.value_source
        if error:
            kept = " as raised" * ("raised" in uses)
            raises = "self.assertRaises" if self._uses_methods else "pytest.raises"
            block = f"with {raises}({error['type']}){kept}:"
            action = [Step(value if program.result else last.code, (*last.contexts, block))]
            if self._uses_methods:
                assertions = [each.replace(ERROR, "raised.exception") for each in assertions]
        elif self._warning:
            warns = "self.assertWarns" if self._uses_methods else "pytest.warns"
            block = f"with {warns}({self._warning}):"
            action = [Step(value if program.result else last.code, (*last.contexts, block))]
        elif program.result and program.result not in uses:
            action = [replace(last, code=value)]
        elif is_inequality(value) and assertions == [f"assert {program.result} is True"]:
            action, assertions, self._renamed = [], [f"assert {value}"], {program.result: value}
        elif program.result:
            is_response = any(f"{program.result}.status_code" in each for each in assertions)
            inlined = substituted(assertions[0], {program.result: value})
            is_short = len(inlined) <= _LONGEST_INLINED and not self._checks[0].fact.prelude
            if (
                len(assertions) == uses.count(program.result) == 1
                and is_short
                and not is_response
                and "await " not in value
            ):
                action, assertions, self._renamed = [], [inlined], {program.result: value}
            elif last.is_expression:
                name = free_name("response", program.names) if is_response else program.result
                action = [replace(last, code=f"{name} = {value}")]
                self._renamed = {program.result: name}
                assertions = [substituted(each, self._renamed) for each in assertions]
        self.assertions = [
            _as_unittest(each) if self._uses_methods else each for each in assertions
        ]
        checking = _checking(self._checks, self.assertions, last.contexts)
        read = {name for step in (*earlier, *action, *checking) for name in step.reads}
        earlier, action = ([_without_unread(s, read) for s in part] for part in (earlier, action))
        self._set_up, self._action = earlier, action
        parts = [part for part in (earlier, action, checking) if part]
        is_long = sum(map(len, parts)) > 2
        steps: list[Step] = []
        for part in parts:
            shared = steps[-1].contexts[: len(part[0].contexts)] if steps else ()
            steps += [*([Step("", shared)] if steps and is_long else []), *part]
        return steps

    def _as_written(self, source: str) -> str:
        source = source.replace(ERROR, "raised.exception") if self._uses_methods else source
        return as_code(substituted(source, self._renamed))

    def sentence(self) -> str:
        difference = self._difference
        program, original, mutated = difference[:3]
        last = program.steps[-1]
        call = as_code(
            _one_line([replace(last, code=last.value_source) if program.result else last])
        )
        if difference.checks:
            (check,) = self._told
            fact, claim = check.fact, _claim(check, self._as_written)
            is_result = fact.subject == program.result and fact.form == "equal" and not check.part
            if is_result and last.is_expression:
                claim = f"{call} returns {contrast(fact.value, check.mutated)}"
            elif fact.subject in ("log", "warning"):
                claim = f"after {call}, {claim}"
            elif self._action:
                claim = f"after {as_code(_one_line(self._action))}, {claim}"
            elif last.code == "pass":
                claim = f"after its fixtures, {claim}"
        else:
            told = [
                f"raises {t.error['type']}" if t.error else "succeeds" for t in (original, mutated)
            ]
            told[1] = told[1] if mutated.is_complete else "fails earlier"
            claim = f"{call} {told[0]}, but {told[1]} with this mutant"
        set_up = _one_line(self._set_up)
        is_long = len(set_up) > _LONGEST_SET_UP
        # Of a long set-up, the steps that the search changed are the ones that matter.
        told_of = _one_line([step for step in self._set_up if step.changes]) if is_long else set_up
        given = f" and {as_code(told_of)}" if told_of else ""
        if set(program.parameters) - {"self"} or self._origin.test.owner or is_long:
            return f"With the set-up of {self._origin.test.name}{given}, {claim}."
        return (
            f"After `{set_up}`, {re.sub('^after', 'then', claim)}."
            if set_up
            else f"{claim[0].upper()}{claim[1:]}."
        )

    def example(self) -> Message:
        origin = self._origin
        module = double_quoted(origin.module_with(self.function))
        statements = (
            node for node in ast.parse(module).body if isinstance(node, ast.Import | ast.ImportFrom)
        )
        return {
            "name": self.name,
            "imports": [ast.unparse(node) for node in statements],
            "fixtures": [name for name in self.parameters if name != "self"],
            "body": double_quoted("\n".join(self.lines)),
            "source": module,
            **({"beside": origin.file.relative_path} if origin.id else {}),
        }


def _claim(check: Check, as_written: Callable[[str], str]) -> str:
    fact, subject = check.fact, as_written(check.fact.subject)
    subject = f"the {fact.subject}" if fact.subject in ("log", "warning") else subject
    if check.part:
        verb = "lacks" if check.is_absent else "holds"
        return f"{subject} {verb} {quoted(repr(check.part))}, but not with this mutant"
    if check.is_absent or fact.form == "statement" or fact.subject.endswith(" is not None"):
        return f"{as_written(_assertion(check))} holds, but not with this mutant"
    if fact.form == "text":
        return f"{subject} is {contrast(repr(fact.value), repr(check.mutated))}"
    return f"{subject} is {contrast(fact.value, check.mutated)}"
