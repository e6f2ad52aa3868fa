"""Follows a changed value through variables, calls and conditions to where it ends up."""

import ast
from collections import deque
from functools import lru_cache

from .callees import callees, callers, is_stub
from .effects import ACCUMULATORS, Effect, effect_in, effect_of, is_pure
from .frameworks import is_error_body, is_mail_subject
from .program import Program
from .sinks import (
    MESSAGE_WORDS,
    builds_exception,
    output_of,
    use_in_error,
    use_of_argument,
    use_of_call,
)
from .syntax import (
    Function,
    ancestors,
    call_of,
    defaulted_parameter,
    enclosing,
    function_of,
    is_private,
    is_public,
    last_name,
    loop_of,
    parent,
    receiver_of,
    targets_of,
    word_set,
    words,
)
from .text import is_text
from .truthiness import is_tested
from .uses import Use
from .variables import is_local, is_own_container, reads_after, reads_in

Calls = tuple[ast.Call, ...]
"""The calls through which a value came, so that a result goes back to the right caller."""

_MOST_STEPS = 250
_DEEPEST = 3
_RESULTS = {"__repr__": Use.REPR, "__rich_repr__": Use.REPR, "__hash__": Use.SPEED}
_DIAGNOSTIC_WORDS = word_set("log logger logging debug verbose verbosity")
_HELP_WORDS = word_set("help usage epilog")


def _rest_of_function(node: ast.stmt) -> list[ast.stmt]:
    function = function_of(node)
    body = function.body if function else []
    return [each for each in body if (each.end_lineno or 0) > node.lineno]


def _examines_text(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return not is_text(node)
    if isinstance(node, ast.BinOp):
        return not isinstance(node.op, ast.Add | ast.Mod)
    return isinstance(node, ast.Compare | ast.Subscript)


class _Flow:
    """The queue holds expressions whose value changes, and statements that may or may not run."""

    def __init__(self, program: Program, is_rewording: bool) -> None:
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
        if effect_in(self._program, node) == Effect.CERTAIN:
            self._uses.add(Use.BEHAVIOUR)

    def _value(self, node: ast.AST) -> None:
        above, function = parent(node), function_of(node)
        if isinstance(node, ast.BoolOp | ast.IfExp):
            self._note_actions(node)
        if node is getattr(above, "annotation", None) or node is getattr(above, "returns", None):
            self._uses.add(Use.TYPING)
        elif call := call_of(node):
            self._argument(call, node)
        elif is_error_body(self._program, node):
            self._uses.add(use_in_error(node))
        elif targets := targets_of(node):
            for target in targets:
                if is_mail_subject(self._program, target):
                    self._uses.add(Use.MAIL_SUBJECT)
                else:
                    self._store(target)
            self._follow(*([above] if isinstance(above, ast.NamedExpr) else []))
        elif function and (name := defaulted_parameter(node)):
            self._follow(*reads_in(function, name))
        elif isinstance(above, ast.Call):
            self._callee(above)
        elif function and isinstance(above, ast.Return | ast.Yield | ast.YieldFrom):
            self._result(function)
        elif isinstance(above, ast.Assert):
            self._uses.add(Use.MESSAGE if node is above.msg else Use.ASSERTION)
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
        elif isinstance(node, ast.Raise | ast.Assert):
            self._uses.add(Use.EXCEPTION if isinstance(node, ast.Raise) else Use.ASSERTION)
        elif isinstance(node, ast.Import | ast.ImportFrom) and function_of(node):
            return
        elif not isinstance(node, ast.Pass) and not (
            isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        ):
            self._uses.add(Use.BEHAVIOUR)

    def _container(self, call: ast.Call) -> list[ast.Name] | None:
        """The reads of the function's own collection, if the call adds to one."""
        receiver, function = receiver_of(call), function_of(call)
        # `groups[key].append(x)` and `groups.setdefault(key, []).append(x)` add to `groups`.
        if isinstance(receiver, ast.Subscript):
            receiver = receiver.value
        elif isinstance(receiver, ast.Call) and last_name(receiver) == "setdefault":
            receiver = receiver_of(receiver)
        if last_name(call) not in {*ACCUMULATORS, "setdefault"} or not isinstance(
            receiver, ast.Name
        ):
            return None
        is_own = function is not None and is_own_container(function, receiver.id)
        return reads_in(function, receiver.id) if function and is_own else None

    def _call_statement(self, call: ast.Call) -> None:
        own = callees(self._program, call)
        for argument in [*call.args, *call.keywords]:
            self._note_actions(argument)
        if output := output_of(self._program, call) or use_of_call(self._program, call):
            self._uses.add(output)
        elif (reads := self._container(call)) is not None:
            self._follow(*reads)
        elif own and len(self._calls) < _DEEPEST and not any(is_stub(c.function) for c in own):
            for callee in own:
                self._follow(*callee.function.body, through=(*self._calls, call))
        else:
            self._uses.add(Use.BEHAVIOUR)

    def _is_inside_output(self, call: ast.Call) -> bool:
        """A call made only to be shown, such as `describe(x)` in `log.info(describe(x))`."""
        for node in [call, *ancestors(call)]:
            outer = call_of(node)
            use = outer and use_of_argument(self._program, outer, node)
            if use in (Use.LOG, Use.METRIC):
                return effect_of(self._program, call) == Effect.NONE
            if use in (Use.MESSAGE, Use.WARNING_TEXT, Use.HELP, Use.NOTICE):
                return effect_of(self._program, call) != Effect.CERTAIN
        return False

    def _callee(self, call: ast.Call) -> None:
        """The change alters which function is called, or the object that it is called on."""
        if output := output_of(self._program, call):
            self._uses.add(output)
        elif self._container(call) is None:
            is_harmless = is_pure(self._program, call) or self._is_inside_output(call)
            self._uses.update([] if is_harmless else [Use.BEHAVIOUR])
            self._follow(call)

    def _argument(self, call: ast.Call, argument: ast.AST) -> None:
        program = self._program
        own = [(c.function, c.parameter(argument, call)) for c in callees(program, call)]
        is_traceable = all(name and not is_stub(f) and is_local(f, name) for f, name in own)
        if use := use_of_argument(program, call, argument):
            self._uses.add(use)
        elif (reads := self._container(call)) is not None:
            self._follow(*reads, *([call] if last_name(call) == "setdefault" else []))
        elif self._is_inside_output(call) and not builds_exception(program, call):
            self._follow(call)
        elif own and is_traceable and len(self._calls) < _DEEPEST:
            for function, name in own:
                self._follow(*reads_in(function, name or ""), through=(*self._calls, call))
        elif not own and is_pure(program, call):
            self._follow(call)
        else:
            self._uses.add(Use.STORED if last_name(call) in ACCUMULATORS else Use.BEHAVIOUR)

    def _store(self, target: ast.expr) -> None:
        function = function_of(target)
        if function and function in ancestors(enclosing(target, ast.ClassDef) or function):
            function = None  # The body of a class sets its attributes.
        holder = target.value if isinstance(target, ast.Subscript) else None
        if isinstance(target, ast.Tuple | ast.List):
            for element in target.elts:
                self._store(element)
        elif isinstance(target, ast.Attribute):
            self._attribute(target)
        elif isinstance(target, ast.Name) and function and is_local(function, target.id):
            self._follow(*reads_after(function, target))
        elif isinstance(target, ast.Name):
            self._shared(target.id, [*self._program.name_reads.get(target.id, [])])
        elif isinstance(holder, ast.Name) and function and is_own_container(function, holder.id):
            self._follow(*reads_in(function, holder.id))
        else:
            self._uses.add(Use.STORED)

    def _attribute(self, target: ast.Attribute) -> None:
        name = target.attr
        if name == "__doc__":
            self._uses.add(Use.HELP)
        elif not self._program.is_exception_class(enclosing(target, ast.ClassDef)):
            self._shared(name, [*self._program.attribute_reads.get(name, [])])
        else:
            self._uses.add(Use.MESSAGE if MESSAGE_WORDS & {*words(name)} else Use.ERROR_DATA)

    def _shared(self, name: str, reads: list[ast.AST]) -> None:
        """Code outside the project may read a public name, so only a private one is followed."""
        is_diagnostic = bool(_DIAGNOSTIC_WORDS.intersection(words(name)))
        is_internal = is_private(name) and name not in self._program.strings
        if reads and (is_internal or is_diagnostic):
            self._follow(*reads, through=())
        else:
            self._uses.add(Use.LOG if is_diagnostic else Use.STORED)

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
        elif named & _HELP_WORDS and named <= _HELP_WORDS | {"format", "get", "text", "build"}:
            self._uses.add(Use.HELP)
        elif not is_public(function) and (calls := callers(self._program, function)):
            self._follow(*calls, through=())
        else:
            self._uses.add(Use.RETURNED)


@lru_cache(maxsize=256)
def uses_of(program: Program, node: ast.AST, is_rewording: bool = False) -> frozenset[Use]:
    """Where a change to `node` can end up. Empty when nothing reads the value."""
    return _Flow(program, is_rewording).run(node)
