import pytest

from mutsieve.rank.callees import callees
from mutsieve.rank.program import Codebase
from mutsieve.rank.syntax import parent

CLASSES = """
class Base:
    def __init__(self, size): ...
    def pack(self, item): ...
    @classmethod
    def load(cls, path): ...
    @staticmethod
    def check(value): ...

class Gift(Box):
    def pack(self, present): ...

class Other:
    def pack(self, thing): ...

class Box(Base):
    def fill(self, shelf):
"""


@pytest.mark.parametrize(
    ("call", "reached"),
    [
        ("self.pack(1)", ["Base.item", "Gift.present"]),
        ("super().pack(1)", ["Base.item"]),
        ("shelf.pack(1)", ["Base.item", "Gift.present", "Other.thing"]),
        ("Box(1)", ["Base.size"]),
        ("Box().pack(1)", ["Base.item"]),
        ("Box.pack(1)", ["Base.self"]),
        ("Box.load(1)", ["Base.path"]),
        ("self.check(1)", ["Base.value"]),
        ("shelf.append(1)", []),
    ],
)
def test_the_parameters_that_an_argument_may_reach(call, reached):
    program = Codebase({"shop.py": f"{CLASSES}        {call}\n"})
    node = program.functions["fill"][0].body[0].value

    found = [
        f"{parent(each.function).name}.{each.parameter(node.args[0], node)}"
        for each in callees(program, node)
    ]

    assert found == reached
