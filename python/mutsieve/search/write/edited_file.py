"""Applies edits to an existing test file, and formats the lines that they touch and no others."""

import ast
import base64
import contextlib
import difflib
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, takewhile
from pathlib import Path

from ...channel import Channel, Message
from ...syntax.nodes import Function, parse_quietly
from ...syntax.source import code_of, code_start, decode
from ...testfile import free_test_name, run_ruff
from .in_place import Change, changed, digest_of, prefers_single_quotes


def _with_imports(tree: ast.Module, code: str, imports: list[str]) -> str:
    head = takewhile(lambda node: not isinstance(node, Function | ast.ClassDef), tree.body)
    above: list[ast.stmt] = [node for node in head if isinstance(node, ast.Import | ast.ImportFrom)]
    above = above or tree.body[: bool(ast.get_docstring(tree))]
    lines, at = code.split("\n"), above[-1].end_lineno if above else 0
    return "\n".join([*lines[:at], *imports, *lines[at:]])


def _formatted(before: str, code: str, ruff: Callable[..., str]) -> str:
    if ruff(before, "check", "--select=I", "--fix-only") == before:
        code = ruff(code, "check", "--select=I", "--fix-only")
    if ruff(before, "format") == before:
        return ruff(code, "format")
    quotes = (
        f"--config=format.quote-style='{'single' if prefers_single_quotes(before) else 'double'}'"
    )
    matcher = difflib.SequenceMatcher(None, before.split("\n"), code.split("\n"), autojunk=False)
    for kind, _, _, first, end in reversed(matcher.get_opcodes()):
        # ruff would indent the whole block anew in a file that is not indented as it is set to.
        if kind in ("insert", "replace") and re.search(r":\n    \S", before):
            code = ruff(code, "format", quotes, f"--range={first + 1}-{end + 1}")
    return code


def _changes(code: str, edits: list[Message]) -> Iterator[tuple[str, list[Change]]]:
    """Each edit's test and changes. A new test gets another name if its own is taken."""
    taken = set(re.findall(r"def (\w+)", code))
    for edit in edits:
        name, changes = edit["test"], [(start, end, text) for start, end, text in edit["changes"]]
        if any(f"def {name}(" in text for _, _, text in changes):
            taken.add(free := free_test_name(name, taken))
            changes = [
                (a, b, text.replace(f"def {name}(", f"def {free}(")) for a, b, text in changes
            ]
            name = free
        yield name, changes


def edited(file: Message, request: Message) -> Message:
    """`new-tests/edited-files.ts` describes the fields."""
    path, root = file["path"], request["root"]
    source = decode(Path(root, path).read_bytes())
    before = code_of(source.text)
    if any(each["digest"] != digest_of(before) for each in file["edits"]):
        return {"problem": f"{path} has changed since the search."}
    names, changes = zip(*_changes(before, file["edits"]), strict=True)
    code = changed(before, chain.from_iterable(changes))
    imports = dict.fromkeys(statement for each in file["edits"] for statement in each["imports"])
    code = _with_imports(parse_quietly(before), code, list(imports))
    if request.get("ruff"):
        with contextlib.suppress(OSError, subprocess.CalledProcessError):
            code = _formatted(before, code, partial(run_ruff, request["ruff"], path, root))
    newline = "\r\n" if "\r\n" in source.text else "\n"
    text = source.text[: code_start(source.text)] + code.replace("\n", newline)
    old, new = (each.removesuffix("\n").split("\n") for each in (before, code))
    return {
        "text": text,
        "bytes": base64.b64encode(text.encode(source.encoding, "backslashreplace")).decode(),
        "diff": "\n".join(difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm=""))
        + "\n",
        "names": names,
    }


def main() -> None:
    channel = Channel()
    request = channel.request()
    channel.send({"files": [edited(file, request) for file in request["files"]]})
