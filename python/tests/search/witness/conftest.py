import ast
import gc
import os
import re
import sys
import time
from pathlib import Path
from textwrap import dedent, indent

import pytest

from mutsieve.search.witness.main import Witnesses


def mutant_of(old, new):
    text = Path("shop.py").read_text()
    assert text.count(old) == 1
    line, mutated = text[: text.index(old)].count("\n") + 1, text.replace(old, new)
    owner, function = None, ast.parse(text)
    while not isinstance(function, (ast.FunctionDef, ast.AsyncFunctionDef)):
        owner = getattr(function, "name", None)
        around = (each for each in function.body if line <= each.end_lineno)
        function = next(each for each in around if hasattr(each, "name"))
    first, last = min(e.lineno for e in (function, *function.decorator_list)), function.end_lineno
    versions = ("\n".join(each.split("\n")[first - 1 : last]) for each in (text, mutated))
    return {
        "fingerprint": new,
        "file": "shop.py",
        "path": os.path.abspath("shop.py"),
        "text": mutated,
        "runsAtImport": line < function.lineno,
        "seemsHarmless": False,
        "effort": 1,
        "changed": [line, line],
        "statement": [first, last] if line <= function.lineno else [line, line],
        "function": {
            "name": function.name,
            "className": owner,
            "lines": [first, last],
            **dict(zip(("original", "mutated"), versions, strict=True)),
        },
    }


def swap_for(mutant):
    function = mutant["function"]
    is_in_signature = mutant["changed"][0] == function["lines"][0]
    swap = {
        **function,
        "path": mutant["path"],
        "line": function["lines"][0],
        "inSignature": is_in_signature,
    }
    return None if mutant["runsAtImport"] else swap


@pytest.fixture
def amplify(project_root, tmp_path, monkeypatch):
    """Writes `shop.py` and its tests. Gives a function that searches for one mutant's witness."""
    root = project_root
    monkeypatch.setattr(time, "sleep", time.sleep)  # The runner replaces it.
    monkeypatch.setenv("TMPDIR", os.fspath(tmp_path))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    started = []

    def start(source, tests, *names, files=None, moves=False, **settings):
        """With `moves`, a second host runs in other surroundings, which takes a new process."""
        modules = {"shop.py": source, **(files or {})}
        for path, text in {**modules, "test_shop.py": tests, "pytest.ini": ""}.items():
            (root / path).parent.mkdir(exist_ok=True)
            (root / path).write_text(dedent(text).lstrip("\n"))
        ids = [f"test_shop.py::{name}" for name in names or re.findall(r"def (test\w+)", tests)]
        request = {
            "sources": {path: path.removesuffix(".py").replace("/", ".") for path in modules},
            "driver": "pytest" if tests else "command",
            "tests": ids,
            "hasPytest": True,
            "arguments": [],
            "forbidden": [],
            "fixedVariables": [],
            **settings,
        }
        if moves:
            request["elsewhere"] = {
                "python": sys.executable,
                "cwd": str(root),
                "env": {**os.environ},
            }
        started.append(witnesses := Witnesses(request, os.fspath(root)))

        def search_for(old, new, **fields):
            mutant = mutant_of(old, new)
            more = {"tests": ids, "module": "shop", "originalText": Path("shop.py").read_text()}
            return witnesses.search({**mutant, **more, "swap": swap_for(mutant), **fields})

        return search_for

    gc.freeze()  # The search scans all live objects for the project's functions.
    yield start
    gc.unfreeze()
    for witnesses in started:
        witnesses.close()


@pytest.fixture
def explain(amplify):
    """Searches with one test that has this body, or with none."""

    def search_for(source, old, new, test="", forbidden=(), **fields):
        tests = test and f"from shop import *\ndef test_shop():\n{indent(test, '    ')}\n"
        return amplify(source, tests, forbidden=forbidden)(old, new, **fields)

    return search_for
