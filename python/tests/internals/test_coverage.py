from coverage import Coverage

from mutsieve.internals.coverage import StatementMap

SOURCE = """\
def f(a, b):
    if (a and
            b):
        return [a,
                b]
    return 0
"""


def test_each_line_of_a_statement_counts_as_its_first(tmp_path):
    path = tmp_path / "subject.py"
    path.write_text(SOURCE)

    statements = StatementMap(str(path), Coverage(data_file=None, config_file=False))

    assert statements.lines([5, 3, 2, 6]) == [2, 4, 6]
    assert statements.branches([(3, 6), (3, 5)]) == [(2, 4), (2, 6)]


def test_without_the_private_class_lines_stay_as_traced(monkeypatch):
    monkeypatch.delattr("coverage.python.PythonFileReporter")

    statements = StatementMap("subject.py", Coverage(data_file=None, config_file=False))

    assert (statements.lines([5, 3]), statements.branches([(3, 5)])) == ([3, 5], [(3, 5)])
