import textwrap

import pytest

from mutsieve.syntax.excerpts import nearest_test

FILES = {
    "conftest.py": """
        import pytest
        @pytest.fixture
        def url(): return "outer"
        @pytest.fixture(autouse=True)
        def clock(): pass
        @pytest.fixture(autouse=False)
        def unused(): pass
    """,
    "tests/conftest.py": """
        from pytest import fixture
        @fixture
        def url(tmp_path): return "inner"
        @fixture(name="db")
        async def make_db(url): pass
    """,
    "tests/other/conftest.py": "@fixture\ndef hidden(): pass",
    "tests/base.py": """
        @fixture
        def user(): pass
        class Base:
            def setUp(self): self.cart = []
            def test_inherited(self): fee(1)
    """,
    "tests/test_shop.py": """
        import os.path
        import json as js
        from shop import fee
        SIZES = [1]
        def order(): pass

        @pytest.mark.usefixtures("user")
        def test_fee(db, *, hidden):
            assert fee(order(), SIZES) == os.sep

        def test_indirect(): order()

        @pytest.mark.usefixtures("user")
        class TestCart(Base):
            @pytest.fixture
            def url(self): pass
            def add(self): pass
            def test_add(self, url):
                self.add()
    """,
    "tests/test_broken.py": "def test_x(:",
}


@pytest.fixture
def nearest(tmp_path, monkeypatch):
    for path, text in FILES.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        saved = "\ufeff" + textwrap.dedent(text).lstrip().replace("\n", "\r\n")
        (tmp_path / path).write_bytes(saved.encode())
    monkeypatch.chdir(tmp_path)

    def find(*names, file="tests/test_shop.py", namesake=None):
        candidates = [
            {"id": name, "file": file, "names": name.split("::"), "isNamesake": name == namesake}
            for name in names
        ]
        return nearest_test(candidates, "fee", [*FILES, "tests/gone.py"])

    return find


def places(test):
    return [f"{each['name']} {each['file']}:{each['line']}" for each in test["fixtures"]]


def test_a_function_comes_with_what_it_uses(nearest):
    test = nearest("test_fee")

    assert (test["id"], test["file"], test["line"]) == ("test_fee", "tests/test_shop.py", 7)
    assert test["source"].splitlines()[::2] == [
        '@pytest.mark.usefixtures("user")',
        "    assert fee(order(), SIZES) == os.sep",
    ]
    assert test["imports"] == ["import os.path", "from shop import fee"]
    assert places(test) == [
        "db tests/conftest.py:4",
        "user tests/base.py:1",
        "clock conftest.py:4",
        "url tests/conftest.py:2",
        "order tests/test_shop.py:5",
        "SIZES tests/test_shop.py:4",
    ]


def test_a_method_comes_with_its_classes_set_up(nearest):
    test = nearest("TestCart::test_add")

    assert test["source"] == "def test_add(self, url):\n    self.add()"
    assert places(test) == [
        "url tests/test_shop.py:15",
        "user tests/base.py:1",
        "clock conftest.py:4",
        "setUp tests/base.py:4",
        "add tests/test_shop.py:17",
    ]


@pytest.mark.parametrize(
    ("candidates", "chosen"),
    [
        (["test_indirect", "TestCart::test_inherited", "test_gone"], "TestCart::test_inherited"),
        (["test_gone", "TestCart", "test_indirect", "TestCart::test_add"], "test_indirect"),
    ],
)
def test_a_test_that_names_the_function_is_preferred(nearest, candidates, chosen):
    assert nearest(*candidates)["id"] == chosen


def test_the_namesake_is_preferred_next_and_then_the_fewest_fixtures(nearest):
    names = ["TestCart::test_add", "test_indirect"]

    assert nearest(*names, namesake=names[0])["id"] == names[0]
    assert nearest(*names)["id"] == names[1]
    assert not nearest(*names)["namesFunction"]


def test_a_file_that_does_not_parse_has_no_test(nearest):
    assert nearest("test_x", file="tests/test_broken.py") is None
