import importlib.util

from mutsieve.tracing.files import ProjectFiles


def test_files_are_named_by_their_path_in_the_project(control, monkeypatch):
    monkeypatch.chdir(control.copy)
    files = ProjectFiles(control)
    paths = [f"{control.copy}/a/b", "a/../c", control.settings["base"] + "/d", "../e", "<string>"]
    assert list(map(files.name, paths)) == ["a/b", "c", "d", None, None]
    bytecode = importlib.util.cache_from_source(f"{control.copy}/shop.py")
    sources = map(files.source, [bytecode, b"shop.py", "other.py", 3])
    assert list(sources) == ["shop.py", "shop.py", None, None]
