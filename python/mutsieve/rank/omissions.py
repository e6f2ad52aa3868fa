"""Material changes that leave a part of the code out, or swap it for a near miss."""

import ast

from .change import Change
from .rule import Rules
from .syntax import Function, last_name, parent

RULES = Rules()

_Table = ast.List | ast.Tuple | ast.Set | ast.Dict


def _size(table: _Table) -> int:
    return len(table.keys if isinstance(table, ast.Dict) else table.elts)


def _is_caught_type(node: ast.AST) -> bool:
    above = parent(node)
    return isinstance(above, ast.ExceptHandler) and above.type is node


@RULES.rule(76)
def lost_raise(change: Change) -> bool:
    """An error is no longer raised."""
    return change.is_deletion and isinstance(change.old, ast.Raise)


@RULES.rule(76)
def lost_statement(change: Change) -> bool:
    """A statement no longer runs."""
    return change.is_deletion


@RULES.rule(76)
def lost_await(change: Change) -> bool:
    """A coroutine is no longer awaited, so it never runs."""
    return isinstance(change.old, ast.Await) and change.unwrapped is not None


@RULES.rule(75)
def lost_decorator(change: Change) -> bool:
    """A decorator no longer applies."""
    return bool(change.lost_decorators)


@RULES.rule(68)
def lost_manager(change: Change) -> bool:
    """A block runs without its context manager, such as a lock or a transaction."""
    return isinstance(change.old, ast.With | ast.AsyncWith) and isinstance(change.new, ast.If)


@RULES.rule(61)
def wider_handler(change: Change) -> bool:
    """A handler catches more, which matters if its block can raise something else."""
    return _is_caught_type(change.old) and last_name(change.new) == "Exception"


@RULES.rule(72)
def lost_handler(change: Change) -> bool:
    """An error is no longer caught, or is handled in another way."""
    return _is_caught_type(change.old) or isinstance(change.old, ast.ExceptHandler)


@RULES.rule(70)
def lost_override(change: Change) -> bool:
    """The inherited method runs instead of this one."""
    old, new = change.old, change.new
    is_renamed = isinstance(old, Function) and isinstance(new, Function) and old.name != new.name
    return is_renamed and isinstance(parent(old), ast.ClassDef)


@RULES.rule(70)
def lost_base(change: Change) -> bool:
    """A class loses one of its bases."""
    old, new = change.old, change.new
    return isinstance(old, ast.ClassDef) and len(getattr(new, "bases", old.bases)) < len(old.bases)


@RULES.rule(68)
def lost_entry(change: Change) -> bool:
    """A collection loses an entry."""
    old, new = change.old, change.new
    return isinstance(old, _Table) and isinstance(new, _Table) and _size(new) < _size(old)


@RULES.rule(70)
def lost_step(change: Change) -> bool:
    """A value skips a call, such as a filter or a conversion."""
    return isinstance(change.old, ast.Call) and change.unwrapped is not None


@RULES.rule(70)
def other_function(change: Change) -> bool:
    """A similar function is called instead."""
    above = parent(change.old)
    return isinstance(above, ast.Call) and above.func is change.old
