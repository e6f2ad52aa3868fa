import ast
import gc
import json
import logging
import os
import re
import signal
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from mutsieve.calls.scope import Scope
from mutsieve.witness.amplify.main import Amplifier
from mutsieve.witness.record import Recording
from mutsieve.witness.search import Search

SOURCES = {"shop.py": "shop"}


@pytest.fixture
def record(load, tmp_path, monkeypatch):
    """Records the calls that the body of a test makes into a new module `shop`."""
    monkeypatch.setenv("TMPDIR", os.fspath(tmp_path.resolve() / "tmp"))

    def record_test(source, test="pass"):
        load(source)
        body = "".join(f"    {line}\n" for line in test.split("\n"))
        tests = load(f"import asyncio, os\nfrom shop import *\ndef test():\n{body}", "shop_tests")
        recording = Recording({"seconds": 60}, Scope(os.getcwd(), SOURCES, {}))
        recording.transcript.begin_test("test")
        previous = sys.gettrace()
        sys.settrace(recording.trace)
        try:
            tests.test()
        finally:
            sys.settrace(previous)
        return json.loads(json.dumps(recording.result()))

    return record_test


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


@pytest.fixture
def explain(record, tmp_path, monkeypatch):
    """Searches for the witness of the mutant that has `new` for `old`, in this process."""
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    handlers = {each: signal.getsignal(each) for each in (signal.SIGALRM, signal.SIGVTALRM)}

    def search_for(source, old, new, test="pass", *, is_confined=False, forbidden=(), **fields):
        request = {"sources": SOURCES, "modules": ["shop"], "forbidden": forbidden}
        search = Search({**request, "recording": record(source, test)}, os.getcwd())
        mutant = {**mutant_of(old, new), **fields}
        if is_confined:
            return search.witness(mutant)
        return search.search(search.replayer(mutant, [], os.fspath(tmp_path)), mutant, 0)

    gc.freeze()  # The search scans all live objects for the project's functions.
    yield search_for
    gc.unfreeze()
    for number, handler in handlers.items():
        signal.signal(number, handler)


def swap_for(mutant):
    function = mutant["function"]
    swap = {**function, "path": mutant["path"], "line": function["lines"][0], "inSignature": False}
    return None if mutant["runsAtImport"] else swap


@pytest.fixture
def amplify(tmp_path, monkeypatch):
    """Writes `shop.py` and its tests. Gives a function that searches for one mutant's witness."""
    root = tmp_path.resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.syspath_prepend(root)
    monkeypatch.setenv("TMPDIR", os.fspath(tmp_path / "tmp"))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    started = []

    def start(source, tests, *names, files=None, arguments=()):
        modules = {"shop.py": source, **(files or {})}
        for path, text in {**modules, "test_shop.py": tests, "pytest.ini": ""}.items():
            (root / path).parent.mkdir(exist_ok=True)
            (root / path).write_text(dedent(text).lstrip("\n"))
        ids = [f"test_shop.py::{name}" for name in names or re.findall(r"def (test\w+)", tests)]
        sources = {path: path.removesuffix(".py").replace("/", ".") for path in modules}
        request = {"sources": sources, "arguments": arguments, "forbidden": [], "tests": ids}
        started.append(amplifier := Amplifier(request, os.fspath(root)))

        def search_for(old, new, **fields):
            mutant = mutant_of(old, new)
            more = {"tests": ids, "module": "shop", "originalText": Path("shop.py").read_text()}
            return amplifier.witness({**mutant, **more, "swap": swap_for(mutant), **fields})

        return search_for

    gc.freeze()  # The search scans all live objects for the project's functions.
    yield start
    gc.unfreeze()
    for amplifier in started:
        amplifier.close()
