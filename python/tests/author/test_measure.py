import json
import os
import subprocess
import sys
from pathlib import Path

import mutsieve

SOURCE = """\
def sign(n):
    if n < 0:
        return -1
    return 1

def unused():  # pragma: no cover
    return 2
"""
TESTS = """\
from subject import sign

def test_positive():
    assert sign(1) == 1

def test_nothing():
    pass
"""


def test_the_report_has_the_totals_and_what_each_test_ran(tmp_path):
    # Brackets mean something in coverage.py's file patterns.
    folder = tmp_path / "a[1]"
    folder.mkdir()
    (folder / "subject.py").write_text(SOURCE)
    (tmp_path / "test_subject.py").write_text(TESTS)
    variables = {
        "PYTHONPATH": f"{Path(mutsieve.__file__).parent.parent}{os.pathsep}{folder}",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "MUTSIEVE_MEASURE": str(folder / "subject.py"),
        "MUTSIEVE_MEASURE_REPORT": str(tmp_path / "report.json"),
    }

    command = [sys.executable, "-B", "-m", "pytest", "-p", "mutsieve.author.measure"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | variables, check=True)

    report = json.loads((tmp_path / "report.json").read_text())
    runs = report.pop("runs")
    assert report == {"lines": 4, "branches": 2, "missedLines": [3], "missedBranches": [[2, 3]]}
    assert {test: run["lines"] for test, run in runs.items()} == {
        "": [1, 6],
        "test_subject.py::test_positive": [2, 4],
    }
    assert [2, 4] in runs["test_subject.py::test_positive"]["branches"]
