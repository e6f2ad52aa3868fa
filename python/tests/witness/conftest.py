import ast
import gc
import json
import logging
import os
import signal
import sys
from pathlib import Path

import pytest

from mutsieve.calls.scope import Scope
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
        function = next(each for each in function.body if each.lineno <= line <= each.end_lineno)
    first, last = min(e.lineno for e in (function, *function.decorator_list)), function.end_lineno
    versions = ("\n".join(each.split("\n")[first - 1 : last]) for each in (text, mutated))
    return {
        "fingerprint": new,
        "file": "shop.py",
        "path": os.path.abspath("shop.py"),
        "text": mutated,
        "runsAtImport": False,
        "seemsHarmless": False,
        "statement": [first, last] if line == function.lineno else [line, line],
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
