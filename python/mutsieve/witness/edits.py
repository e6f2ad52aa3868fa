"""Makes a new script by changing one that has been run."""

import ast
import inspect
from collections.abc import Callable
from typing import Any

from ..calls.literals import scalar
from ..calls.script import (
    Script,
    Step,
    main_call,
    new_variable,
    parse,
    substituted,
    without,
)
from .environment import CLOCK_START
from .literal_edits import LiteralEditor
from .new_calls import NewCalls, has_method, variables_before
from .replay import Run

_LITERALS = (ast.Constant, ast.List, ast.Tuple, ast.Dict)


def set_clock(name: str, seconds: float) -> Step:
    return Step("", f"monkeypatch.setattr(time, {name!r}, lambda: {CLOCK_START + seconds!r})")


class _Replacement(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> Any:
        return self._new if node is self._old else self.generic_visit(node)


def _literals(tree: ast.AST) -> list[ast.expr]:
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.expr)]
    stand_ins = [node for node in nodes if isinstance(node, ast.Lambda) and node.args.vararg]
    inside = {node for each in stand_ins for node in ast.walk(each)}
    nodes = [node for node in nodes if node not in inside]
    signed = [node for node in nodes if isinstance(node, ast.UnaryOp) and scalar(node) is not node]
    digits = [child for node in signed for child in ast.iter_child_nodes(node)]
    return [*signed, *(n for n in nodes if isinstance(n, _LITERALS) and n not in digits)]


def _numbers(script: Script) -> list[float]:
    nodes = (node for step in script for node in ast.walk(parse(step.source)))
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return [value for value in values if isinstance(value, (int, float)) and abs(value) < 1e9]


def _with_source(script: Script, index: int, tree: ast.AST) -> Script:
    return (*script[:index], Step(script[index].name, ast.unparse(tree)), *script[index + 1 :])


class ScriptEditor:
    """Makes random edits. One that does not suit the script raises LookupError."""

    def __init__(self, calls: NewCalls) -> None:
        self._calls, self._rng, self._pick = calls, calls.rng, calls.rng.choice
        self._literals = LiteralEditor(calls.rng, calls.clues)
        self._weights: dict[Callable[[Run], Script], int] = {
            self._change_literal: 8,
            self._give_argument: 6,
            self._omit_argument: 1,
            self._pass_by_name: 4 if calls.clues.spreads_keywords else 0,
            self._append_call: 5,
            self._insert_call: 2,
            self._call_other_method: 1,
            self._compare_with_copy: 1,
            self._repeat: 2,
            self._use_second_object: 1,
            self._drop_step: 1,
            self._extract_variable: 1,
            self._advance_clock: 2,
        }

    def changed(self, run: Run) -> Script:
        (edit,) = self._rng.choices(list(self._weights), list(self._weights.values()))
        return edit(run)

    def with_result_used(self, run: Run) -> Script:
        name = run.script[-1].name
        return (
            *run.script,
            self._calls.call_on_object({name: run.result}, new_variable(run.script)),
        )

    def _index(self, run: Run) -> int:
        last = len(run.script) - 1
        entering = self._pick(sorted(run.entering) or [last])
        return self._pick((last, entering, entering, self._rng.randint(0, last)))

    def _with_literal_changed(self, run: Run, index: int) -> ast.AST:
        tree = parse(run.script[index].source)
        node = self._pick(
            [] if "monkeypatch.setattr(time" in run.script[index].source else _literals(tree)
        )
        changed: ast.AST = _Replacement(
            node, self._literals.edited(node, _numbers(run.script))
        ).visit(tree)
        return changed

    def _change_literal(self, run: Run) -> Script:
        index = self._index(run)
        return _with_source(run.script, index, self._with_literal_changed(run, index))

    def _call_at(self, run: Run, index: int) -> tuple[ast.AST, ast.Call]:
        tree = parse(run.script[index].source)
        if call := main_call(tree):
            return tree, call
        raise LookupError

    def _give_argument(self, run: Run) -> Script:
        tree, call = self._call_at(run, index := self._index(run))
        callee = eval(ast.unparse(call.func), run.names)
        self._calls.arguments.add_keyword(call, callee, variables_before(run, index))
        return _with_source(run.script, index, tree)

    def _omit_argument(self, run: Run) -> Script:
        tree, call = self._call_at(run, index := self._index(run))
        if call.keywords:
            call.keywords.remove(self._pick(call.keywords))
        else:
            call.args.pop()
        return _with_source(run.script, index, tree)

    def _pass_by_name(self, run: Run) -> Script:
        """Shows whether a wrapper passes on keyword arguments too."""
        tree, call = self._call_at(run, index := self._index(run))
        parameters = self._calls.arguments.parameters(eval(ast.unparse(call.func), run.names))
        parameter = parameters[len(call.args) - 1]
        if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
            raise LookupError
        call.keywords.insert(0, ast.keyword(parameter.name, call.args.pop()))
        return _with_source(run.script, index, tree)

    def _append_call(self, run: Run) -> Script:
        script = run.completed
        return (
            *script,
            self._calls.call_on_object(
                variables_before(run, len(script)), new_variable(run.script)
            ),
        )

    def _insert_call(self, run: Run) -> Script:
        index = self._index(run)
        step = self._calls.call_on_object(variables_before(run, index), new_variable(run.script))
        return (*run.script[:index], step, *run.script[index:])

    def _call_other_method(self, run: Run) -> Script:
        """The same arguments, given to another method: one that leads to the mutant."""
        tree, call = self._call_at(run, index := len(run.script) - 1)
        if not isinstance(call.func, ast.Attribute):
            raise LookupError
        receiver = eval(ast.unparse(call.func.value), run.names)
        named = [each for each in self._calls.entries if not each.name.startswith("_")]
        call.func.attr = self._pick([each.name for each in named if has_method(receiver, each)])
        return _with_source(run.script, index, tree)

    def _compare_with_copy(self, run: Run) -> Script:
        """Equality and hashes only show between two objects."""
        index = self._index(run)
        step, script = run.script[index], run.script[: index + 1]
        kind = type(run.names[step.name])
        if not inspect.isfunction(kind.__eq__) or not self._calls.scope.is_project_class(kind):
            raise LookupError
        source = (
            ast.unparse(self._with_literal_changed(run, index))
            if self._pick((0, 1, 1))
            else step.source
        )
        script += (other := Step(new_variable(script), source),)
        return (*script, Step(new_variable(script), f"{step.name} == {other.name}"))

    def _repeat(self, run: Run) -> Script:
        """Makes the same call again, or nearly the same, which exercises a cache."""
        step = run.script[index := self._index(run)]
        source = (
            ast.unparse(self._with_literal_changed(run, index))
            if self._pick((0, 0, 1))
            else step.source
        )
        script = run.completed
        for _ in range(self._pick((1, 1, 2))):
            script += (Step(step.name and new_variable((*run.script, *script)), source),)
        return script

    def _use_second_object(self, run: Run) -> Script:
        """Repeats the last step on a second object that opens the same file."""
        *before, last = run.script
        first = self._pick([step for step in before if step.name and "tmp_path" in step.source])
        second = Step(new_variable(run.script), first.source)
        again = Step(
            last.name and new_variable((second,)),
            substituted(last.source, {first.name: second.name}),
        )
        return (*run.completed, second, again)

    def _drop_step(self, run: Run) -> Script:
        return without(run.script, self._rng.randrange(len(run.script)))

    def _extract_variable(self, run: Run) -> Script:
        """Puts a list or a dict in a variable, so that changes to it can be seen afterwards."""
        tree, call = self._call_at(run, index := self._index(run))
        given = [*call.args, *(each.value for each in call.keywords)]
        node = self._pick(
            [each for each in given if isinstance(each, (ast.List, ast.Dict, ast.Set))]
        )
        named = Step(new_variable(run.script), ast.unparse(node))
        script = _with_source(
            run.script, index, _Replacement(node, ast.Name(named.name)).visit(tree)
        )
        return (*script[:index], named, *script[index:])

    def _advance_clock(self, run: Run) -> Script:
        seconds = self._pick(_numbers(run.script[-1:]) + _numbers(run.script) or [60])
        step = set_clock(
            self._pick(sorted(run.clocks)),
            self._pick((seconds, seconds, seconds + 1, seconds + 100, -1)),
        )
        return (*run.script[:-1], step, run.script[-1])
