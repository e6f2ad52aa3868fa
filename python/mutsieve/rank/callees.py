"""Which of the project's functions a call may reach, and which parameter gets an argument."""

import ast
from dataclasses import dataclass

from ..syntax.nodes import Function, name_of
from .library import is_library_method
from .program import Codebase
from .syntax import call_of, enclosing, function_of, keyword_of, parent, position_of, receiver_of
from .variables import is_local, reads_in

_MOST_CANDIDATES = 6


@dataclass(frozen=True)
class Callee:
    function: Function
    is_bound: bool

    def parameter(self, argument: ast.AST, call: ast.Call) -> str | None:
        """None when the argument goes into `*args` or `**kwargs`, or cannot be placed."""
        declared = self.function.args
        positional = [each.arg for each in [*declared.posonlyargs, *declared.args]]
        keyword, position = keyword_of(argument), position_of(argument, call)
        if position is not None:
            return next(iter(positional[position + self.is_bound :]), None)
        names = [*positional, *(each.arg for each in declared.kwonlyargs)]
        return keyword if keyword in names else None


def _has_decorator(function: Function, name: str) -> bool:
    return any(name_of(decorator) == name for decorator in function.decorator_list)


def _definitions(program: Codebase, name: str, owners: list[ast.ClassDef] | None) -> list[Function]:
    """The first of `owners` that defines the method decides. None stands for any class."""
    found = [f for f in program.functions.get(name, []) if not _has_decorator(f, "overload")]
    if owners is None:
        return [each for each in found if isinstance(parent(each), ast.ClassDef)]
    return next(filter(None, ([f for f in found if parent(f) is owner] for owner in owners)), [])


def _own_methods(program: Codebase, name: str, owner: ast.ClassDef) -> list[Function]:
    """What `self.name` may be: the inherited method, or a subclass's."""
    inherited = _definitions(program, name, program.class_and_bases(owner))
    overriding = [
        method
        for method in _definitions(program, name, None)
        if (holder := enclosing(method, ast.ClassDef))
        and owner in program.class_and_bases(holder)[1:]
    ]
    return inherited + overriding


def _plain_functions(program: Codebase, call: ast.Call, origin: str | None) -> list[Function]:
    name = origin.rpartition(".")[2] if origin else name_of(call)
    return [
        each
        for each in program.functions.get(name, [])
        if not isinstance(parent(each), ast.ClassDef)
        and not _has_decorator(each, "overload")
        and function_of(each) in (None, function_of(call), each)
        and (origin or enclosing(each, ast.Module) is enclosing(call, ast.Module))
    ]


def _candidates(program: Codebase, call: ast.Call) -> list[Callee]:
    name, receiver, origin = name_of(call), receiver_of(call), program.origin(call.func)
    owner = enclosing(call, ast.ClassDef)
    if origin is not None and not program.is_own(origin):
        return []
    if classes := program.classes_named(call.func):
        methods = [
            m
            for c in classes
            for m in _definitions(program, "__init__", program.class_and_bases(c))
        ]
    elif receiver is not None and (classes := program.classes_named(receiver)):
        methods = [
            m for c in classes for m in _definitions(program, name, program.class_and_bases(c))
        ]
        if not isinstance(receiver, ast.Call):
            return [Callee(each, _has_decorator(each, "classmethod")) for each in methods]
    elif receiver is None or origin is not None:
        return [Callee(each, False) for each in _plain_functions(program, call, origin)]
    elif owner and name_of(receiver) == "super":
        methods = _definitions(program, name, program.class_and_bases(owner)[1:])
    elif owner and name_of(receiver) in ("self", "cls"):
        methods = _own_methods(program, name, owner)
    else:
        methods = [] if is_library_method(name) else _definitions(program, name, None)
    return [Callee(each, not _has_decorator(each, "staticmethod")) for each in methods]


def callees(program: Codebase, call: ast.Call) -> list[Callee]:
    """What a call may reach. Empty if that is outside the project, or too many functions."""
    if not isinstance(call.func, ast.Name | ast.Attribute):
        return []
    found = _candidates(program, call)
    return found if len(found) <= _MOST_CANDIDATES else []


def callers(program: Codebase, function: Function) -> list[ast.Call] | None:
    """Every call of a function, or None if it may also be called from where we cannot see."""
    name = function.name
    mentions = [*program.name_reads.get(name, []), *program.attribute_reads.get(name, [])]
    calls = [up for at in mentions if isinstance(up := parent(at), ast.Call) and up.func is at]
    return calls if len(calls) == len(mentions) > 0 and name not in program.strings else None


def is_stub(function: Function) -> bool:
    """An abstract method or an empty hook, whose parameters are for those that override it."""
    return all(
        isinstance(each, ast.Pass)
        or (isinstance(each, ast.Raise) and name_of(each.exc) == "NotImplementedError")
        or (isinstance(each, ast.Expr | ast.Return) and isinstance(each.value, ast.Constant))
        for each in function.body
    )


def parameter_reads(program: Codebase, argument: ast.AST) -> list[ast.Name] | None:
    """Where the project's own functions read an argument. None if that cannot be told."""
    call = call_of(argument)
    if call is None or not (own := callees(program, call)):
        return None
    reads = []
    for callee in own:
        name = callee.parameter(argument, call)
        if name is None or is_stub(callee.function) or not is_local(callee.function, name):
            return None
        reads += reads_in(callee.function, name)
    return reads
