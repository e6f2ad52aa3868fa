"""Names for a test and for its variables."""

import ast
import builtins
import inspect
import keyword
import re
from collections.abc import Container
from typing import Any

from ..calls.script import (
    FIXTURES,
    Step,
    callee_name,
    is_variable,
    main_call,
    parse,
    variables,
)
from ..calls.source import without_approx
from .replay import OUTPUT, Run

_LONGEST_SLUG, _LONGEST_NAME = 20, 70
_VAGUE_WORDS = ("instance", "object", "impl", "base", "mixin", "")
_MARKS = {" ": "space", "-": "dash", "_": "underscore", ".": "dot", "/": "slash", "\n": "newline"}
_OPERATIONS = {
    ast.Subscript: "item",
    ast.Delete: "delete",
    ast.Assign: "assignment",
}


def snake(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return re.sub(r"[^a-z\d]+", "_", spaced.lower()).strip("_")


def value_in_words(source: str) -> str:
    """A short value for a name, such as `paid` for `Status.PAID`. Empty for any other."""
    source = re.sub(r"^[\w.]*Decimal\((.*)\)$", r"\1", without_approx(source))
    if source in ("[]", "{}", "()", "set()", "''"):
        return "empty"
    if re.fullmatch(r"'?-?\d{1,5}(\.\d{1,2})?'?", source):
        return snake(re.sub(r"\.0+\b", "", source).replace("-", "minus "))
    is_word = re.fullmatch(r"[A-Za-z_.]{1,40}|'[A-Za-z][A-Za-z_ ]{0,19}'", source)
    return snake(source.rpartition(".")[2]) if is_word else ""


def _noun(value: Any, source: str) -> str:
    kind = type(value)
    if isinstance(value, BaseException):
        return "error"
    if kind.__module__ != "builtins":
        words = [word for word in snake(kind.__name__).split("_") if word not in _VAGUE_WORDS]
        return "stream" if words[-1:] == ["io"] else (words or ["item"])[-1]
    call = main_call(parse(source))
    if call is None or callable(value):
        return "function" if callable(value) else "data"
    return "text" if kind is str else "data" if kind is bytes else "value"


def variable_names(run: Run, wanted: Container[str], taken: Container[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for step in run.script:
        if step.name not in wanted:
            continue
        value = run.names.get(step.name)
        is_result = step is run.script[-1] and not _builds(step.source, value)
        stem = "result" if is_result else _noun(value, step.source)
        options = (stem, f"other_{stem}", *(f"{stem}_{n}" for n in range(3, 99)))
        if stem in taken or keyword.iskeyword(stem) or hasattr(builtins, stem) or stem in FIXTURES:
            options = (f"the_{stem}", *options[1:])
        names[step.name] = next(each for each in options if each not in names.values())
    return names


def _builds(source: str, value: Any) -> bool:
    call = main_call(parse(source))
    return call is not None and callee_name(call) == type(value).__name__


def _operation(tree: ast.stmt) -> str:
    node = tree.value if isinstance(tree, ast.Expr) else tree
    if isinstance(node, ast.Compare):
        return "equality" if isinstance(node.ops[0], ast.Eq) else type(node.ops[0]).__name__
    if isinstance(node, (ast.BinOp, ast.UnaryOp)):
        return type(node.op).__name__.removeprefix("Bit")
    return getattr(node, "attr", None) or _OPERATIONS.get(type(node), "")


def _last_action(run: Run) -> list[str]:
    """If the last step only reads an earlier result, the step that made that is named too."""
    last = run.script[-1]
    tree = parse(last.source)
    made = (step for step in run.script if step.name in variables(last.source)[:1])
    maker = next((s for s in made if not _builds(s.source, run.names.get(s.name))), None)
    is_look = not any(isinstance(node, (ast.Constant, ast.keyword)) for node in ast.walk(tree))
    if maker is None or not is_look or not variables(maker.source):
        return _action(run, last)
    return [*_action(run, maker)[:2], *_action(run, last)[1:2]]


def _kind(run: Run, variable: str) -> str:
    """An object's class. For a function, the factory or the decorator that it came from."""
    value = run.names[variable]
    call = main_call(parse(next(step.source for step in run.script if step.name == variable)))
    if call is None or not inspect.isfunction(value):
        return snake(type(value).__name__)
    maker = callee_name(call)
    return _kind(run, maker) if is_variable(maker) else snake(maker)


def _action(run: Run, step: Step) -> list[str]:
    """A step in words, such as `signer`, `unsign`, `with`, `max_age`."""
    tree = parse(step.source)
    names = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    call = main_call(tree)
    if call is None:
        operation = _operation(tree)
        holder = next((run.names[name] for name in names if is_variable(name)), None)
        return [snake(type(holder).__name__), snake(operation)]
    receiver = getattr(getattr(call.func, "value", call.func), "id", "")
    if hasattr(builtins, receiver):  # `len(cache)` is about the cache.
        receiver = next(iter(variables(step.source)), "")
    words = [_kind(run, receiver)] if is_variable(receiver) else []
    words.append("called" if is_variable(callee_name(call)) else snake(callee_name(call)))
    if not call.keywords and _builds(step.source, run.names.get(step.name)):
        return words
    if call.keywords:
        return [*words, "with", "_and_".join(str(each.arg) for each in call.keywords[:2])]
    slug = "_".join(filter(None, map(_described, call.args[:2])))
    return [*words, "with", slug] if len(slug) <= _LONGEST_SLUG and slug.strip("abc_") else words


def _described(node: ast.expr) -> str:
    """An argument in a word or two, if it is simple enough."""
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError):
        return ""
    if isinstance(value, (str, bytes, list, tuple, dict)) and not value:
        return f"empty_{type(value).__name__}"
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = " ".join(value)
    if isinstance(value, str):
        marks = {"non_ascii" if not c.isascii() else _MARKS.get(c, "") for c in value} - {""}
        return (
            marks.pop()
            if len(marks) == 1 and (not snake(value) or not value.isascii())
            else snake(value)
        )
    is_scalar = value is None or isinstance(value, (int, float))
    return snake(str(value).replace("-", "minus ")) if is_scalar else ""


def _outcome(run: Run, kind: str, subject: str, expected: str) -> str:
    attribute = re.search(r"\.(\w+)( is not None|, \w+\))?$", subject)
    if run.error is not None:
        raising = (
            "exits"
            if isinstance(run.error, SystemExit)
            else f"raises_{snake(type(run.error).__name__)}"
        )
        return f"{raising}_with_{attribute[1]}" if attribute else raising
    if kind == "warning":
        return "warns"
    if subject == OUTPUT or "tmp_path" in subject:
        return "prints" if subject == OUTPUT else "writes_file"
    if kind == "value" and attribute:
        return f"sets_{attribute[1]}"
    if run.script[-1].name not in variables(subject):
        return "updates_state" if kind == "value" else "succeeds"
    value = value_in_words(expected) if subject == run.script[-1].name else ""
    return f"returns_{value}" if value else ""


def test_name(run: Run, kind: str, subject: str, expected: str) -> str:
    moves_clock = any("setattr(time" in step.source for step in run.script)
    action = [*_last_action(run), "after_clock_moves" * moves_clock]
    outcome = _outcome(run, kind, subject, expected) or "result" * ("with" not in action)
    words = ["test", *action, outcome]
    name = "_".join(filter(None, words))
    return name if len(name) <= _LONGEST_NAME else "_".join(filter(None, words[:3] + words[-1:]))
