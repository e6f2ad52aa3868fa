import importlib
import json
import linecache
import os
import sys
from textwrap import dedent

import pytest

from mutsieve.control import Control
from mutsieve.isolation import audit

pytest_plugins = ["pytester"]


@pytest.fixture
def listeners():
    """An audit hook cannot be removed, so this removes the listeners that a test has added."""
    audit.listen(["no event"], print)  # With no listener left, the hook would be added again.
    audit.stop_listening(print)
    before = dict(audit._listeners)
    yield
    audit._listeners.clear()
    audit._listeners.update(before)


@pytest.fixture
def control(tmp_path):
    """An empty working copy, with the folders around it."""
    home = tmp_path / "home"
    folders = {name: tmp_path / name for name in ("project", "base", "temporary")}
    folders |= {"tree": home / "tree", "copy": home / "tree" / "shop"}
    for folder in folders.values():
        folder.mkdir(parents=True)
    settings = {name: str(folder) for name, folder in folders.items()} | {"sources": ["shop.py"]}
    guard = {"own": [settings["tree"]], "protected": [], "changeable": None, "extendable": []}
    guard |= {"disposable": [], "servers": None, "localPorts": [], "isHeld": False}
    settings |= {"environments": [], "driver": "pytest", "guard": guard, "databaseProxy": None}
    (home / "control.json").write_text(json.dumps(settings))
    (home / "events").touch()
    return Control(str(home))


@pytest.fixture
def project_root(tmp_path, monkeypatch):
    """An empty project, which is the current folder and is on the path."""
    root = tmp_path.resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.syspath_prepend(root)
    return root


@pytest.fixture
def load(project_root, tmp_path, monkeypatch):
    """Writes a module into the project, and imports it."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", os.fspath(tmp_path / "hypothesis"))
    names = []

    def load_module(source, name="shop"):
        (project_root / f"{name}.py").write_text(dedent(source).lstrip("\n"))
        importlib.invalidate_caches()
        linecache.checkcache()
        names.append(name)
        return importlib.import_module(name)

    yield load_module
    for name in names:
        sys.modules.pop(name, None)


@pytest.fixture
def run_tests(pytester, monkeypatch):
    """Runs a file of tests in this process with a plugin. Gives the outcomes by name."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(source, plugin, *arguments):
        pytester.makepyfile(test_shop=source)
        recorder = pytester.inline_run("--assert=plain", *arguments, plugins=[plugin])
        reports = recorder.getreports("pytest_runtest_logreport")
        return {r.nodeid.partition("::")[2]: r.outcome for r in reports if r.when != "teardown"}

    return run
