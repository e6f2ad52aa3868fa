import ast
import re

import pytest

from mutsieve.operators.skipped import mutmut_edits
from mutsieve.syntax.module import ParsedModule


def raise_sevens(text):
    """Answers as mutmut's generator does, with one kind of mutation."""
    functions = {}
    for owner in ast.parse(text).body:
        code = ast.get_source_segment(text, owner.body[0])
        edits = [(*found.span(), "8") for found in re.finditer("7", code)]
        functions[f"xǁ{owner.name}ǁf"] = {"code": code, "edits": edits}
    return functions


@pytest.mark.parametrize(
    ("source", "is_skipped"),
    [
        ("class A:\n    def __new__(cls): return 7\n", True),
        ("class A(Protocol):\n    def size(self): return 7\n", True),
        ("class A:\n    class B:\n        def size(self): return 7\n", True),
        ("def f(a): return len(a[7])\n", True),
        ("class A:\n    def size(self): return 7\n", False),
    ],
)
def test_only_the_code_that_mutmut_skips_is_given_to_it_again(source, is_skipped):
    code = ParsedModule(source)
    edits = mutmut_edits(code, ast.walk(code.tree), raise_sevens)

    mutated = [code.edited((0, len(source)), edit) for edit in edits]
    assert mutated == ([source.replace("7", "8")] if is_skipped else [])
