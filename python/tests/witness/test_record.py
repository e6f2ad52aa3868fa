import pytest

SHOP = """
class Cart:
    def __init__(self, owner="", *tags):
        self.items = {}
    def add(self, name, count=1, **notes):
        return self
    def __setitem__(self, name, count): ...
    def __contains__(self, name): ...
    @property
    def size(self):
        return total([])
    @size.setter
    def size(self, value): ...
    @classmethod
    def empty(cls):
        return cls()
    def close(self): ...
    def __enter__(self):
        return self
    def __exit__(self, *_): ...

def total(prices, each=None):
    return sum(prices) if isinstance(prices, list) else 0

async def fetch(n): ...

def scaler(factor):
    return lambda n: n * factor

def refuse(cart):
    raise ValueError
"""


@pytest.mark.parametrize(
    ("test", "script"),
    [
        ("Cart().add('a', 1, gift=True)", ["Cart()", "_1.add('a', gift=True)"]),
        ("Cart('', 'new')['a'] = 2", ["Cart('', 'new')", "_1['a'] = 2"]),
        ("'a' in Cart.empty()", ["Cart.empty()", "'a' in _1"]),
        ("c = Cart()\nCart()\nc.size = 2\nc.size", ["Cart()", "_1.size = 2", "_1.size"]),
        ("with Cart(): pass", ["Cart()", "_1.close()"]),
        ("asyncio.run(fetch(1))", ["asyncio.run(fetch(1))"]),
        ("scaler(2)(3)", ["scaler(2)", "_1(3)"]),
        ("total(n for n in (1, 2))", ["total([1, 2])"]),
        ("total([], each=lambda n: -n)", ["total([], each=lambda n: -n)"]),
        ("total([], each=[].append)", ["total([], each=lambda *args, **kwargs: (args, kwargs))"]),
        (
            "c = Cart()\ntry: refuse(c)\nexcept ValueError: c.close()",
            ["Cart()", "_1.close()"],
        ),
    ],
)
def test_the_last_call_comes_with_the_calls_that_it_depends_on(record, test, script):
    assert [source for _, source in record(SHOP, test)["seeds"][-1]["script"]] == script


def test_notes_the_functions_that_ran_and_the_imports_that_scripts_need(record):
    recording = record(SHOP, "Cart().size")
    seed = recording["seeds"][-1]
    assert (seed["last"], seed["earlier"]) == (["shop.py:21", "shop.py:8"], ["shop.py:2"])
    assert recording["statements"]["Cart"] == "from shop import Cart"


def test_a_temporary_file_is_written_again_in_tmp_path(record, tmp_path):
    path = tmp_path.resolve() / "tmp" / "case0" / "prices.txt"
    path.parent.mkdir(parents=True)
    path.write_text("5")
    assert [
        source for _, source in record(SHOP, f"total({str(path)!r})")["seeds"][0]["script"]
    ] == [
        "(tmp_path / 'prices.txt').write_text('5')",
        "total(str(tmp_path / 'prices.txt'))",
    ]


def test_a_call_with_an_argument_that_has_no_source_is_left_out(record):
    assert record(SHOP, "total(asyncio.Queue())")["seeds"] == []
