import os
import sys
from pathlib import Path

import pytest

from mutsieve.tracing.inputs import Inputs


@pytest.mark.usefixtures("listeners")
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("open('shop.py').close()", [["read", "shop.py"]]),
        ("open('new', 'w').close()", []),
        ("os.path.exists('flag')", [["read", "flag"]]),
        ("os.path.isdir('.')", []),
        ("os.listdir()", [["read", ""]]),
        ("os.getenv('SHOP_MODE')", [["variable", "SHOP_MODE"]]),
        ("import linecache; linecache.updatecache('shop.py')", [["read", "shop.py"]]),
        ("import sqlite3; sqlite3.connect('rows.db').close()", [["read", "rows.db"]]),
        ("try: import zones\nexcept ImportError: pass", [["import", "zones"]]),
        ("os.path.exists('/rates.json')", [["outside", "/rates.json"]]),
        ("open(os.devnull).close(); open(os.__file__).close()", []),
    ],
)
def test_what_the_projects_code_asks_for(control, monkeypatch, code, expected):
    __import__("sqlite3")
    monkeypatch.chdir(control.copy)
    monkeypatch.setattr(sys, "path", [])
    Path("shop.py").write_text("")
    path = f"{control.copy}/shop.py"
    compiled = compile(code, path, "exec")
    with monkeypatch.context() as patch:
        patch.setattr(type(os.environ), "__getitem__", type(os.environ).__getitem__)
        patch.setattr(os, "stat", os.stat)
        Inputs(control).watch()
        exec(compiled, {"__name__": "shop", "__file__": path, "os": os})
        os.getenv("ASKED_BY_A_LIBRARY")
        assert os.stat in os.supports_follow_symlinks
    assert control.events() == expected
