import itertools
import subprocess
import sys
import textwrap

import pytest

from mutsieve.testfile import MergedFile, Module, formatted, lay_out, syntax_problem, tidied

RUFF = [sys.executable, "-m", "ruff"]


def laid_out(*sources, prefix="test", **file):
    sources = [textwrap.dedent(source) for source in sources]
    return lay_out({"module": "shop.cart", "sources": sources, **file}, {"prefix": prefix})


def names_in(file):
    return [name for part in file["parts"] for name in part["names"]]


def test_line_ends_and_the_indentation_of_the_whole_are_removed():
    assert tidied("\ufeff\r\n  if a:\r    b\r\n") == "\nif a:\n  b\n"


def test_a_warning_is_no_syntax_problem():
    assert syntax_problem("x = '\\d' is 1") is None


def test_a_file_has_a_docstring_imports_shared_helpers_and_then_tests():
    helper = "def two():\n    return 2\n"
    file = laid_out(
        f"import math\nfrom shop import a\n{helper}# About a.\ndef test_a():\n    a(two())",
        f'"""Dropped."""\nfrom __future__ import annotations\n{helper}async def test_b(): two()',
        docstring="New.",
    )

    assert file == {
        "text": '"""New."""\n\nfrom __future__ import annotations\n\nimport math\n\n'
        f"from shop import a\n\n\n{helper}\n\n# About a.\ndef test_a():\n    a(two())\n\n\n"
        "async def test_b(): two()\n",
        "parts": [{"names": ["test_a"]}, {"names": ["test_b"]}],
        "notice": None,
    }


def test_the_path_is_set_up_before_the_project_is_imported():
    file = laid_out("import shop\ndef test_a(): shop.a()", pathSetUp="sys.path.append('src')")

    assert file["text"] == (
        "import sys\nfrom pathlib import Path\n\nsys.path.append('src')\n\nimport shop\n\n\n"
        "def test_a(): shop.a()\n"
    )


def test_tests_of_one_name_are_numbered():
    file = laid_out("def test_a(): 1", "def test_a(): 1\ndef test_b(): 2", "def test_a(): 3")

    assert names_in(file) == ["test_a", "test_a_2", "test_b", "test_a_3"]
    assert file["text"].endswith("def test_a_3(): 3\n")


def test_methods_share_a_class_only_if_the_rest_of_it_is_the_same():
    method = "    def test_a(self): pass"
    file = laid_out(*(f"class TestA:\n    n = {n}\n{method}" for n in (1, 1, 2)))

    assert names_in(file) == ["TestA::test_a", "TestA::test_a_2", "TestA2::test_a"]
    assert file["text"] == (
        f"class TestA:\n    n = 1\n\n{method}\n\n    def test_a_2(self): pass\n\n\n"
        f"class TestA2:\n    n = 2\n\n{method}\n"
    )


def test_tests_get_the_prefix_that_pytest_collects_except_in_a_testcase():
    file = laid_out(
        "def test_a(): pass",
        "class TestB:\n    def test_b(self): pass",
        "class TestC(TestCase):\n    def test_c(self): pass",
        prefix="check",
    )

    assert names_in(file) == ["check_a", "TestB::check_b", "TestC::test_c"]
    assert file["text"].startswith("def check_a(): pass\n")


@pytest.mark.parametrize(
    ("module", "imports", "call"),
    [
        ("shop.cart", "from shop import f", "f()"),
        ("shopping", "from shop import f\nfrom shopping import f as f_2", "f_2()"),
    ],
)
def test_a_name_is_shared_only_by_a_package_and_its_own_module(module, imports, call):
    file = laid_out(
        "from shop import f\ndef test_a(): f()", f"from {module} import f\ndef test_b(): f()"
    )

    assert file["text"] == f"{imports}\n\n\ndef test_a(): f()\n\n\ndef test_b(): {call}\n"


SHAPES = [
    'N = 7\ndef get(): return N\ndef test_a(): assert ("é", get(), f"{N}") == ("é", 7, "7")',
    "def get(): return 7\ndef test_a(): assert get() == 7",
    "class TestA:\n    value = 7\n    def test_a(self): assert self.value == 7",
    "import datetime\ndef test_a(): assert datetime.timedelta(7).days == 7",
    "from datetime import datetime\ndef test_a(): assert datetime(7, 1, 1).year == 7",
    "from math import floor as get\ndef test_a(): assert get(7.5) == 7",
    "test_a_2 = 7\ndef test_b(): assert test_a_2 == 7",
]


def test_tests_that_pass_apart_pass_in_one_file_however_their_names_collide():
    for shapes in itertools.product(SHAPES, repeat=2):
        sources = [shape.replace("7", n) for n in "12" for shape in shapes]
        file, scope = laid_out(*sources), {}
        exec(file["text"], scope)

        assert len(set(names_in(file))) == 4
        for owner, _, name in (each.rpartition("::") for each in names_in(file)):
            (getattr(scope[owner](), name) if owner else scope[name])()


def test_a_renamed_fixture_is_renamed_where_it_is_asked_for():
    file = laid_out(*(f"@fixture\ndef n(): return {n}\ndef test_{n}(n): use(n)" for n in "12"))

    assert "def n_2(): return 2" in file["text"]
    assert file["text"].endswith("def test_2(n_2): use(n_2)\n")


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("def test_a(:", "It has a syntax error on line 1: "),
        ("x = 1", "It defines no test."),
        ("import dis\ndef test_a(): pass", "It inspects the code instead of its behaviour."),
        ("def test_a():\n    from mutmut.x import y", "It inspects the code"),
        ("def test_a(): f.__code__", "It inspects the code"),
        ("def test_a(): getsource(f)", "It inspects the code"),
    ],
)
def test_an_unfit_module_is_left_out_with_its_reason(source, problem):
    file = laid_out(source, "def test_b(): pass")

    assert file["parts"][0]["problem"].startswith(problem)
    assert (names_in(file), file["text"]) == (["test_b"], "def test_b(): pass\n")


def test_the_package_under_test_may_be_imported_whatever_its_name():
    file = laid_out("import mutmut\ndef test_a(): mutmut.f()", module="mutmut.main")

    assert file["parts"] == [{"names": ["test_a"]}]


class TestRuff:
    SOURCE = (
        "from shop import b\nimport pytest, os\nfrom shop import a\ndef test_a(): a('x', pytest, b)"
    )
    DEFAULT = 'import pytest\n\nfrom shop import a, b\n\n\ndef test_a():\n    a("x", pytest, b)\n'

    @pytest.fixture
    def root(self, tmp_path):
        (tmp_path / "shop.py").touch()
        return tmp_path

    def format(self, root, source=SOURCE, ruff=RUFF):
        file = {"path": "tests/test_new.py", "module": "shop", "sources": [source]}
        laid = lay_out(file, {"prefix": "test", "root": str(root), "ruff": ruff})
        return laid["text"], laid["notice"]

    def test_with_no_settings_its_defaults_apply_and_it_leaves_no_cache(self, root):
        assert self.format(root) == (self.DEFAULT, None)
        assert [path.name for path in root.iterdir()] == ["shop.py"]

    def test_the_file_passes_the_projects_own_checks(self, root):
        (root / "ruff.toml").write_text(
            "format.quote-style = 'single'\nlint.select = ['F', 'I']\n"
            "lint.isort.force-single-line = true\n"
            "lint.isort.required-imports = ['from __future__ import annotations']\n"
        )
        text, _ = self.format(root)
        (root / "test_new.py").write_text(text)

        assert "from shop import a\nfrom shop import b\n" in text
        for check in (["format", "--check"], ["check"]):
            assert subprocess.run([*RUFF, *check, "test_new.py"], cwd=root).returncode == 0

    def test_a_file_that_the_settings_exclude_is_still_formatted(self, root):
        (root / "ruff.toml").write_text("exclude = ['tests']\nforce-exclude = true\n")

        assert self.format(root) == (self.DEFAULT, None)

    @pytest.mark.parametrize("setting", ["required-version = '==0.0.1'", "no-such-option = 1"])
    def test_settings_that_it_refuses_give_way_to_its_defaults(self, root, setting):
        (root / "ruff.toml").write_text(setting)
        text, notice = self.format(root)

        assert text == self.DEFAULT
        assert notice.startswith("ruff refused the project's settings")

    def test_if_it_cannot_start_the_text_stays_as_it_is(self, root):
        text, notice = formatted("x=1\n", "test_a.py", str(root), [str(root / "absent")])

        assert text == "x=1\n"
        assert notice.startswith("ruff failed, so the new tests are not formatted: ")

    def test_an_imported_fixture_is_not_removed_as_unused(self, root):
        source = "from shop import db, log\n@mark.usefixtures('log')\ndef test_a(db): pass"
        text, _ = self.format(root, source)

        assert text.startswith(
            "from shop import (\n    db,  # noqa: F401\n    log,  # noqa: F401\n"
        )


def test_a_class_loses_the_helpers_that_none_of_its_new_tests_calls():
    merged = MergedFile()
    methods = [
        "setUp(self): self.used()",
        "used(self): pass",
        "idle(self): self.inner()",
        "inner(self): pass",
        "test_a(self): pass",
    ]
    body = "".join(f"    def {each}\n" for each in methods)
    merged.add(f"import unittest\nclass Cart(unittest.TestCase):\n{body}")
    merged.add(f"from base import Base\nclass Shop(Base):\n{body.replace('idle', 'create_app')}")
    assert "def idle" not in merged.text()
    assert merged.text().count("def used") == 2
    assert "def create_app" in merged.text()


def test_an_optional_import_comes_along_only_with_a_test_that_uses_it():
    block = "try:\n    from numpy import asarray\nexcept ImportError:\n    def asarray(x): pass\n"
    module = Module(f"{block}def test_a(): asarray(1)\ndef test_b(): pass\n")
    assert ["try:" in module.alone(test) for test in module.tests] == [True, False]
