import ast
from textwrap import dedent

import pytest

from mutsieve.operators.mutants import make
from mutsieve.syntax.module import ParsedModule


@pytest.fixture
def mutants():
    """Gives each mutant of an operator as its changed lines. mutmut is not asked for any."""

    def changed_lines(operator, source, existing=(), ignored=()):
        code = ParsedModule(dedent(source).lstrip("\n"))
        found = []
        for name, edit in make(code, existing, ignored, lambda _: {}):
            ast.parse(code.edited((0, len(code.text)), edit))
            lines = code.starts[code.line_of(edit.start) - 1], code.starts[code.line_of(edit.end)]
            found += [code.edited(lines, edit).strip()] if operator in (name, "all") else []
        return found

    return changed_lines
