import importlib.util
import os
from pathlib import Path

import pytest

from mutsieve.tracing.inputs import ProjectFiles, watch_inputs


def test_files_are_named_by_their_path_in_the_project(control, monkeypatch):
    monkeypatch.chdir(control.copy)
    files = ProjectFiles(control)
    paths = [f"{control.copy}/a/b", "a/../c", control.settings["base"] + "/d", "../e", "<string>"]
    assert list(map(files.name, paths)) == ["a/b", "c", "d", None, None]
    bytecode = importlib.util.cache_from_source(f"{control.copy}/shop.py")
    assert list(map(files.source, [bytecode, b"shop.py", "other.py", 3])) == [
        "shop.py",
        "shop.py",
        None,
        None,
    ]


@pytest.mark.usefixtures("listeners")
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("open('shop.py').close()", [("read", "shop.py")]),
        ("Path('shop.py').read_text()", [("read", "shop.py")]),
        ("os.listdir()", [("list", "")]),
        ("os.getenv('SHOP_MODE')", [("variable", "SHOP_MODE")]),
        ("import linecache; linecache.updatecache('shop.py')", [("source", "shop.py")]),
        ("open(os.devnull).close()", []),
    ],
)
def test_what_the_projects_code_uses(control, monkeypatch, code, expected):
    monkeypatch.chdir(control.copy)
    monkeypatch.setattr(type(os.environ), "__getitem__", type(os.environ).__getitem__)
    Path("shop.py").write_text("")
    compiled, notes = compile(code, f"{control.copy}/shop.py", "exec"), []
    watch_inputs(ProjectFiles(control), lambda *note: notes.append(note))
    exec(compiled, {"__name__": "shop", "os": os, "Path": Path})
    os.getenv("ASKED_BY_A_LIBRARY")
    assert notes == expected
