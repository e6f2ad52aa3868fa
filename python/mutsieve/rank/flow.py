"""Follows a changed value through variables, calls and conditions to where it ends up."""

import ast
from collections import deque
from functools import lru_cache

from ..syntax.nodes import Function
from .callees import callees, callers, is_stub, parameter_reads
from .effects import Effect, effect_in, effect_of, is_pure
from .frameworks import is_error_body
from .program import Codebase
from .sinks import (
    MESSAGE_WORDS,
    builds_exception,
    output_of,
    use_in_error,
    use_of_argument,
)
from .syntax import (
    ancestors,
    call_of,
    defaulted_parameter,
    enclosing,
    function_of,
    is_private,
    is_public,
    is_tested,
    loop_of,
    parent,
    targets_of,
    word_set,
    words,
)
from .text import is_text
from .uses import Use
from .variables import is_local, reads_after, reads_in

Calls = tuple[ast.Call, ...]
"""The calls through which a value came, so that a result goes back to the right caller."""

_MOST_STEPS = 250
_DEEPEST = 3
_RESULTS = {"__repr__": Use.REPR, "__rich_repr__": Use.REPR, "__hash__": Use.SPEED}
_SHOWN = {Use.LOG, Use.MESSAGE, Use.HELP, Use.NOTICE}
_DIAGNOSTIC_WORDS = word_set("log logger logging debug verbose verbosity")


def _rest_of_function(node: ast.stmt) -> list[ast.stmt]:
    """What a `return` here skips, with the later rounds of its loop."""
    body = getattr(function_of(node), "body", [])
    return [*filter(None, [loop_of(node)]), *(s for s in body if s.end_lineno > node.lineno)]


def _examines_text(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return not is_text(node)
    if isinstance(node, ast.BinOp):
        return not isinstance(node.op, ast.Add | ast.Mod)
    return isinstance(node, ast.Compare | ast.Subscript)


class _Flow:
    """The queue holds expressions whose value changes, and statements that may or may not run."""

    def __init__(self, program: Codebase, is_rewording: bool) -> None:
        self._program = program
        self._is_rewording = is_rewording
        self._uses: set[Use] = set()
        self._seen: set[tuple[ast.AST, Calls]] = set()
        self._queue: deque[tuple[ast.AST, Calls]] = deque()
        self._calls: Calls = ()

    def run(self, start: ast.AST) -> frozenset[Use]:
        # A changed `break` becomes a `return`, which skips whatever follows the loop.
        self._follow(start, *(_rest_of_function(start) if isinstance(start, ast.Break) else []))
        for _ in range(_MOST_STEPS):
            if not self._queue:
                break
            node, self._calls = self._queue.popleft()
            # Other words can change a truth value only once something has looked at them.
            self._is_rewording &= not _examines_text(node)
            if isinstance(node, ast.stmt):
                self._statement(node)
            elif not (self._is_rewording and is_tested(node)):
                self._value(node)
        return frozenset(self._uses | ({Use.BEHAVIOUR} if self._queue else set()))

    def _follow(self, *nodes: ast.AST, through: Calls | None = None) -> None:
        for node in nodes:
            step = (node, self._calls if through is None else through)
            if step not in self._seen:
                self._seen.add(step)
                self._queue.append(step)

    def _note_actions(self, node: ast.AST) -> None:
        """For code that may now run when it would not, or the reverse."""
        if effect_in(self._program, node) != Effect.NONE:
            self._uses.add(Use.BEHAVIOUR)

    def _value(self, node: ast.AST) -> None:
        above, function = parent(node), function_of(node)
        if isinstance(node, ast.BoolOp | ast.IfExp):
            self._note_actions(node)
        if node is getattr(above, "annotation", None) or node is getattr(above, "returns", None):
            self._uses.add(Use.BEHAVIOUR)  # pydantic and FastAPI validate by annotations.
        elif call := call_of(node):
            self._argument(call, node)
        elif is_error_body(node):
            self._uses.add(use_in_error(node))
        elif targets := targets_of(node):
            for target in targets:
                self._store(target)
            self._follow(*([above] if isinstance(above, ast.NamedExpr) else []))
        elif function and (name := defaulted_parameter(node)):
            self._follow(*reads_in(function, name))
        elif isinstance(above, ast.Call):
            self._callee(above)
        elif function and isinstance(above, ast.Return | ast.Yield | ast.YieldFrom):
            self._result(function)
        elif isinstance(above, ast.Assert):
            self._uses.add(Use.MESSAGE if node is above.msg else Use.BEHAVIOUR)
        elif isinstance(above, ast.Subscript | ast.Attribute) and isinstance(above.ctx, ast.Store):
            self._store(above)
        elif isinstance(above, ast.Expr) and isinstance(node, ast.Constant):
            self._uses.add(Use.HELP)
        elif isinstance(above, ast.Expr):
            # A statement such as `int(text)` is a check, which matters through what it raises.
            is_helper = isinstance(node, ast.Call) and not is_pure(self._program, node)
            self._uses.update([] if is_helper else [Use.BEHAVIOUR])
        elif isinstance(above, ast.stmt | ast.expr | ast.comprehension):
            self._follow(above)
        else:
            self._uses.add(Use.BEHAVIOUR)

    def _statement(self, node: ast.stmt) -> None:
        if isinstance(node, ast.If | ast.For | ast.While):
            self._follow(*node.body, *node.orelse)
            if isinstance(node, ast.For):
                self._store(node.target)
            else:
                self._note_actions(node.test)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            self._call_statement(node.value)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            self._note_actions(node)
            self._follow(*([node.value] if node.value else []))
        elif isinstance(node, ast.Return):
            self._follow(*([node.value] if node.value else []), *_rest_of_function(node))
        elif isinstance(node, ast.Break | ast.Continue) and (loop := loop_of(node)):
            self._follow(loop)
        elif not isinstance(node, ast.Pass) and not (
            isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        ):
            self._uses.add(Use.BEHAVIOUR)

    def _call_statement(self, call: ast.Call) -> None:
        own = callees(self._program, call)
        for argument in [*call.args, *call.keywords]:
            self._note_actions(argument)
        if output := output_of(self._program, call):
            self._uses.add(output)
        elif own and len(self._calls) < _DEEPEST and not any(is_stub(c.function) for c in own):
            for callee in own:
                self._follow(*callee.function.body, through=(*self._calls, call))
        else:
            self._uses.add(Use.BEHAVIOUR)

    def _is_only_shown(self, call: ast.Call) -> bool:
        """A call made for its result, such as `describe(x)` in `log.info(describe(x))`."""
        path = [(call_of(node), node) for node in [call, *ancestors(call)]]
        uses = {use_of_argument(self._program, outer, node) for outer, node in path if outer}
        most = Effect.NONE if Use.LOG in uses else Effect.POSSIBLE
        return bool(uses & _SHOWN) and effect_of(self._program, call) <= most

    def _callee(self, call: ast.Call) -> None:
        """The change alters which function is called, or the object that it is called on."""
        if output := output_of(self._program, call):
            self._uses.add(output)
        else:
            is_harmless = is_pure(self._program, call) or self._is_only_shown(call)
            self._uses.update([] if is_harmless else [Use.BEHAVIOUR])
            self._follow(call)

    def _argument(self, call: ast.Call, argument: ast.AST) -> None:
        program, reads = self._program, parameter_reads(self._program, argument)
        if use := use_of_argument(program, call, argument):
            self._uses.add(use)
        elif self._is_only_shown(call) and not builds_exception(program, call):
            self._follow(call)
        elif reads is not None and len(self._calls) < _DEEPEST:
            self._follow(*reads, through=(*self._calls, call))
        elif is_pure(program, call):
            self._follow(call)
        else:
            self._uses.add(Use.BEHAVIOUR)

    def _store(self, target: ast.expr) -> None:
        program, function, owner = (
            self._program,
            function_of(target),
            enclosing(target, ast.ClassDef),
        )
        if function and owner and function in ancestors(owner):
            function = None  # The body of a class sets its attributes.
        if isinstance(target, ast.Tuple | ast.List):
            for element in target.elts:
                self._store(element)
        elif isinstance(target, ast.Attribute) and program.is_exception_class(owner):
            self._uses.add(Use.MESSAGE if MESSAGE_WORDS & {*words(target.attr)} else Use.ERROR_DATA)
        elif isinstance(target, ast.Attribute):
            self._shared(target.attr, [*program.attribute_reads.get(target.attr, [])])
        elif isinstance(target, ast.Name) and function and is_local(function, target.id):
            self._follow(*reads_after(function, target))
        elif isinstance(target, ast.Name):
            self._shared(target.id, [*program.name_reads.get(target.id, [])])
        else:
            self._uses.add(Use.BEHAVIOUR)

    def _shared(self, name: str, reads: list[ast.AST]) -> None:
        """Code outside the project may read a public name, so only a private one is followed."""
        is_diagnostic = bool(_DIAGNOSTIC_WORDS.intersection(words(name)))
        is_internal = is_private(name) and name not in self._program.strings
        if reads and (is_internal or is_diagnostic):
            self._follow(*reads, through=())
        else:
            self._uses.add(Use.LOG if is_diagnostic else Use.BEHAVIOUR)

    def _result(self, function: Function) -> None:
        is_error = self._program.is_exception_class(enclosing(function, ast.ClassDef))
        named = set(words(function.name))
        if self._calls and function in [
            c.function for c in callees(self._program, self._calls[-1])
        ]:
            self._follow(self._calls[-1], through=self._calls[:-1])
        elif function.name in _RESULTS:
            self._uses.add(_RESULTS[function.name])
        elif is_error and (function.name == "__str__" or named & MESSAGE_WORDS):
            self._uses.add(Use.MESSAGE)
        elif not is_public(function) and (calls := callers(self._program, function)):
            self._follow(*calls, through=())
        else:
            self._uses.add(Use.RETURNED)


@lru_cache(maxsize=256)
def uses_of(program: Codebase, node: ast.AST, is_rewording: bool = False) -> frozenset[Use]:
    """Where a change to `node` can end up. Empty when nothing reads the value."""
    return _Flow(program, is_rewording).run(node)
