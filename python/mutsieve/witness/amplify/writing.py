"""Writes a draft and its checks as a test in the style of the test that it comes from."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from ...calls.script import expression, mentions, parse, substituted
from ...channel import Message
from ..replay import ERROR
from ..sentences import as_code, contrast, double_quoted, quoted
from .comparison import Check, Difference
from .draft import Draft, Step, free_name, lines_of
from .suite import Origin
from .titles import name_for

_LONGEST_INLINED, _LONGEST_SET_UP = 84, 200
_CLAIM = re.compile(r"^bool\(|isnan\(|\.exists\(\)$")
_UNITTEST = {ast.Eq: "Equal", ast.In: "In", ast.NotIn: "NotIn", ast.Is: "Is", ast.IsNot: "IsNot"}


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


def _value_of(step: Step) -> str:
    return ast.unparse(getattr(parse(step.code), "value", None) or parse(step.code))


def _one_line(steps: list[Step]) -> str:
    return "; ".join(double_quoted(step.code).replace("\n", "; ") for step in steps)


class Written:
    """A difference as a test. `checks` are asserted in their order, and the last one names it."""

    def __init__(self, difference: Difference, checks: list[Check], origin: Origin) -> None:
        self._difference, self._checks, self._origin = difference, checks, origin
        self._uses_methods = origin.is_unittest and "self.assert" in origin.test.text
        draft = difference.draft
        self.assertions = [_assertion(check) for check in checks]
        #: What the test writes for the draft's result, if it has no variable of that name.
        self._renamed: dict[str, str] = {}
        #: The test's steps before its assertions, as it writes them.
        self._set_up: list[Step] = []
        self._action: list[Step] = []
        self.steps = self._steps(draft)
        self.lines = lines_of(self.steps)
        used = {name for step in self.steps if step.code for name in step.names}
        bound = {name for step in self.steps if step.code for name in step.binds}
        fixtures = (
            set()
            if origin.is_unittest
            else (used & origin.fixtures) - bound - origin.file.imports.keys()
        )
        self.parameters = tuple(dict.fromkeys([*draft.parameters, *sorted(fixtures)]))
        self.name = name_for(difference, checks[-1] if checks else None, origin)
        if "pytest" in used:
            origin.file.can_import("pytest", "import pytest")
        self.function = origin.function(self.name, self.parameters, self.lines)

    def _steps(self, draft: Draft) -> list[Step]:
        *earlier, last = draft.steps
        error, assertions = self._difference.original.error, self.assertions
        uses = [name for each in assertions for name in mentions(each)]
        action = [last] * (last.code != "pass")
        value = _value_of(last)
        if error:
            kept = " as raised" * ("raised" in uses)
            raises = "self.assertRaises" if self._uses_methods else "pytest.raises"
            block = f"with {raises}({error['type']}){kept}:"
            action = [Step(value if draft.result else last.code, (*last.contexts, block))]
            if self._uses_methods:
                assertions = [each.replace(ERROR, "raised.exception") for each in assertions]
        elif draft.result and draft.result not in uses:
            action = [replace(last, code=value)]
        elif draft.result:
            is_response = any(f"{draft.result}.status_code" in each for each in assertions)
            inlined = substituted(assertions[0], {draft.result: value})
            is_short = len(inlined) <= _LONGEST_INLINED and not self._checks[0].fact.prelude
            if (
                len(assertions) == uses.count(draft.result) == 1
                and is_short
                and not is_response
                and "await " not in value
            ):
                action, assertions, self._renamed = [], [inlined], {draft.result: value}
            elif last.is_expression:
                name = free_name("response", draft.names) if is_response else draft.result
                action = [replace(last, code=f"{name} = {value}")]
                self._renamed = {draft.result: name}
                assertions = [substituted(each, self._renamed) for each in assertions]
        self.assertions = [
            _as_unittest(each) if self._uses_methods else each for each in assertions
        ]
        checking: list[Step] = []
        for check, assertion in zip(self._checks, self.assertions, strict=True):
            contexts = last.contexts
            for line in check.fact.prelude:
                if line.endswith(":"):
                    contexts += (line,)
                elif Step(line, contexts) not in checking:
                    checking.append(Step(line, contexts))
            checking.append(Step(assertion, contexts))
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

    def as_draft(self) -> Draft:
        """The test with its assertions, which is complete only if they hold."""
        steps = (*(step for step in self.steps if step.code), Step("pass"))
        return Draft(self._origin.id, self.parameters, steps)

    def _as_written(self, source: str) -> str:
        source = source.replace(ERROR, "raised.exception") if self._uses_methods else source
        return as_code(substituted(source, self._renamed))

    def sentence(self) -> str:
        difference = self._difference
        draft, original, mutated = difference[:3]
        last = draft.steps[-1]
        call = as_code(_one_line([replace(last, code=_value_of(last)) if draft.result else last]))
        if difference.checks:
            check = self._checks[-1] if self._checks else difference.checks[0]
            fact, claim = check.fact, _claim(check, self._as_written)
            if fact.subject == draft.result and fact.form == "equal" and last.is_expression:
                claim = f"{call} returns {contrast(fact.value, check.mutated)}"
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
        if set(draft.parameters) - {"self"} or self._origin.test.owner or is_long:
            return f"With the set-up of {self._origin.test.name}{given}, {claim}."
        return (
            f"After `{set_up}`, {re.sub('^after', 'then', claim)}."
            if set_up
            else f"{claim[0].upper()}{claim[1:]}."
        )

    def example(self) -> Message:
        origin = self._origin
        module = origin.module_with(self.function)
        statements = (
            node for node in ast.parse(module).body if isinstance(node, ast.Import | ast.ImportFrom)
        )
        return {
            "name": self.name,
            "imports": [ast.unparse(node) for node in statements],
            "fixtures": [name for name in self.parameters if name != "self"],
            "body": double_quoted("\n".join(self.lines)),
            "source": double_quoted(module),
            "beside": origin.file.relative_path,
        }


def _claim(check: Check, as_written: Callable[[str], str]) -> str:
    fact, subject = check.fact, as_written(check.fact.subject)
    if check.part:
        verb = "lacks" if check.is_absent else "holds"
        return f"{subject} {verb} {quoted(repr(check.part))}, but not with this mutant"
    if check.is_absent or fact.form == "statement" or fact.subject.endswith(" is not None"):
        return f"{as_written(_assertion(check))} holds, but not with this mutant"
    if fact.form == "text":
        return f"{subject} is {contrast(repr(fact.value), repr(check.mutated))}"
    return f"{subject} is {contrast(fact.value, check.mutated)}"
