import importlib
import linecache
import os
import sys
from textwrap import dedent

import pytest


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Writes a module into a new project, which is the current folder, and imports it."""
    root = tmp_path.resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.syspath_prepend(root)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", os.fspath(tmp_path / "hypothesis"))
    names = []

    def load_module(source, name="shop"):
        (root / f"{name}.py").write_text(dedent(source).lstrip("\n"))
        importlib.invalidate_caches()
        linecache.checkcache()
        names.append(name)
        return importlib.import_module(name)

    yield load_module
    for name in names:
        sys.modules.pop(name, None)
