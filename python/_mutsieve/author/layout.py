"""Writes pieces out as one test module, renaming whatever would collide."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from _mutsieve.author.pieces import Definition, Import, Pieces, Test
from _mutsieve.outline import Function, parse_quietly

_LINE_LENGTH = 88


def _import_lines(imports: Iterable[Import]) -> list[str]:
    plain = sorted({f"import {each.clause}" for each in imports if each.module is None})
    by_module: dict[tuple[str, bool], set[str]] = {}
    for each in imports:
        if each.module is not None:
            by_module.setdefault((each.module, each.name == "*"), set()).add(each.clause)
    for (module, _), clauses in sorted(by_module.items()):
        line = f"from {module} import {', '.join(sorted(clauses))}"
        listed = "".join(f"    {clause},\n" for clause in sorted(clauses))
        plain.append(line if len(line) <= _LINE_LENGTH else f"from {module} import (\n{listed})")
    return plain


def _import_blocks(imports: list[Import], package: str) -> list[str]:
    """`__future__`, the standard library, other packages, and the package under test."""
    groups: list[list[Import]] = [[], [], [], []]
    for each in imports:
        top = (each.module or each.name).partition(".")[0]
        kinds = [
            top == "__future__",
            top in sys.stdlib_module_names,
            top not in (package, ""),
            True,
        ]
        groups[kinds.index(True)].append(each)
    return ["\n".join(_import_lines(group)) for group in groups]


def render(
    imports: list[Import],
    definitions: Iterable[Definition],
    tests: Iterable[Test],
    package: str,
    path_set_up: str = "",
) -> str:
    """`path_set_up` is a statement that must run before the project can be imported."""
    if path_set_up:
        imports = [*imports, Import(None, "sys", None), Import("pathlib", "Path", None)]
    future, standard, *others = _import_blocks(imports, package)
    opening = "\n\n".join(filter(None, [future, standard, path_set_up, *others]))
    blocks: dict[str, str] = {}
    for test in tests:
        key = test.owner or test.name
        before = blocks[key] + "\n" if key in blocks else test.header
        blocks[key] = f"{before}\n{test.text}" if before else test.text
    parts = [opening, *dict.fromkeys(each.text for each in definitions), *blocks.values()]
    return "\n\n\n".join(filter(None, parts)) + "\n"


def _occurrences(source: bytes, name: str) -> Iterator[int]:
    """The offsets at which `name` is a variable, a parameter or a module-level definition."""
    starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
    tree, word = parse_quietly(source), name.encode()
    for node in ast.walk(tree):
        if (isinstance(node, ast.Name) and node.id == name) or (
            isinstance(node, ast.arg) and node.arg == name
        ):
            offset = starts[node.lineno - 1] + node.col_offset
            if source.startswith(word, offset):  # Places in f-strings are unsure before 3.12.
                yield offset
    for node in tree.body:
        if isinstance(node, Function | ast.ClassDef) and node.name == name:
            keyword = re.compile(rb"(def|class)[\s\\]+").search(source, starts[node.lineno - 1])
            yield from [keyword.end()] if keyword else []


def _renamed(pieces: Pieces, old: str, new: str) -> Pieces:
    source = render([], pieces.definitions, pieces.tests, "").encode()
    for offset in sorted(set(_occurrences(source, old)), reverse=True):
        source = source[:offset] + new.encode() + source[offset + len(old.encode()) :]
    renamed = Pieces(source.decode())
    renamed.imports = [
        replace(each, name=each.name if each.alias else old, alias=new)
        if each.binds == old
        else each
        for each in pieces.imports
    ]
    return renamed


def _meanings(pieces: Pieces) -> dict[str, str]:
    """What each module-level name stands for. Equal meanings can share their name."""
    return {
        **{each.binds: each.meaning for each in pieces.imports if each.name != "*"},
        **{name: each.text for each in pieces.definitions for name in sorted(each.binds)},
        **{test.owner or test.name: test.header or test.text for test in pieces.tests},
    }


def _free(name: str, taken: Iterable[str]) -> str:
    separator, used = "" if name.startswith("Test") else "_", set(taken)
    return next(free for n in count(2) if (free := f"{name}{separator}{n}") not in used)


def merge(sources: list[str], package: str, path_set_up: str) -> tuple[str, list[str]]:
    """One module from modules of one test each, and the name that each test has in it."""
    meanings: dict[str, str] = {}
    merged = Pieces("")
    names: list[str] = []
    for source in sources:
        pieces = Pieces(source)
        while clash := next(
            (name for name, own in _meanings(pieces).items() if meanings.get(name, own) != own), ""
        ):
            pieces = _renamed(pieces, clash, _free(clash, [*meanings, *_meanings(pieces)]))
        [test] = pieces.tests
        if test.owner:
            siblings = [each.name for each in merged.tests if each.owner == test.owner]
            if test.name in siblings:
                name = _free(test.name, siblings)
                test.text = re.sub(rf"(def\s+){test.name}\b", rf"\g<1>{name}", test.text, count=1)
                test.name = name
        meanings.update(_meanings(pieces))
        if not test.owner:
            meanings[test.name] = ""  # No other test may take this name, even with the same text.
        merged.imports += pieces.imports
        merged.definitions += pieces.definitions
        merged.tests.append(test)
        names.append(f"{test.owner}::{test.name}" if test.owner else test.name)
    return render(merged.imports, merged.definitions, merged.tests, package, path_set_up), names
