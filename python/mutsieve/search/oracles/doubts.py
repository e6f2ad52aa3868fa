"""Tells when the behaviour that a test would pin looks like a bug."""

import ast
import re

from ...syntax.nodes import Function

_NOT_A_NUMBER = re.compile(r"\bisnan\(|\.(nan|inf)\b|float\(['\"]-?(nan|inf)")
_SERVER_ERROR = re.compile(r"status_code(, | == )500\b")
_RAISES = re.compile(r"^\s*(?:Raises:?\s*\n|:raises? )", re.MULTILINE)


def doubt_about(assertions: str, raised: str, called: Function | None) -> str | None:
    """`raised` names the expected exception, if any. `called` is what the test calls."""
    docstring = (ast.get_docstring(called) if called else None) or ""
    if _SERVER_ERROR.search(assertions):
        return "It expects an internal server error."
    if _NOT_A_NUMBER.search(assertions) and not re.search(r"\b(nan|inf)\b", docstring, re.I):
        return "It expects nan or infinity, which the docstring does not mention."
    if raised and _RAISES.search(docstring) and raised.rpartition(".")[2] not in docstring:
        return f"It expects a {raised}, and the docstring lists other exceptions."
    promised = ast.unparse(called.returns) if called and called.returns else "None"
    is_bare_none = called and re.search(rf"\b{called.name}\(.*\) is None$", assertions)
    if is_bare_none and re.fullmatch(
        r"int|float|str|bool|bytes|(list|dict|tuple|set)(\[.*\])?", promised
    ):
        return f"It expects None from a function that is declared to return {promised}."
    return None
