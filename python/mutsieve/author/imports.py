"""Mends a model's imports. Small models copy the code, or import it wrongly or not at all."""

import ast
import builtins
import sys
from collections.abc import Sequence
from dataclasses import replace

from ..syntax.nodes import Function, is_fixture
from ..testfile import Import, Module, tidied


class Subject:
    """The module under test."""

    def __init__(self, name: str, source: str) -> None:
        module = Module(tidied(source))
        self.name = name
        self.defined = {bound for each in module.definitions for bound in each.binds}
        #: Its own imports, such as `Decimal`, which a test of it tends to need too.
        self.imports = [each for each in module.imports if each.package]


def _free_names(tree: ast.Module) -> set[str]:
    """Names that are read, and bound nowhere."""
    read, bound = set[str](), set(dir(builtins))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, Function | ast.ClassDef | ast.ExceptHandler) and node.name:
            bound.add(node.name)
    return read - bound


def _import_of(name: str, subject: Subject) -> Import | None:
    if name in subject.defined:
        return Import(subject.name, name)
    package, _, last = subject.name.rpartition(".")
    known = [Import(None, subject.name), Import(package or None, last), *subject.imports]
    if name == "pytest" or name in sys.stdlib_module_names:
        known.append(Import(None, name))
    return next((each for each in known if each.binds == name), None)


def _is_misplaced(each: Import, subject: Subject) -> bool:
    """Whether an import names the wrong module, as in `from your_module import fee`."""
    is_real = each.package in (*sys.stdlib_module_names, subject.name.partition(".")[0])
    return each.module is not None and each.name in subject.defined and not is_real


def mend_imports(module: Module, subject: Subject, support: Sequence[Module]) -> None:
    """Makes the subject's names mean the subject, and adds what is used but missing."""
    copies = {
        node.name
        for node in module.tree.body
        if isinstance(node, Function | ast.ClassDef)
        and node.name in subject.defined
        and not is_fixture(node)
    }
    module.definitions = [each for each in module.definitions if not each.binds & copies]
    module.imports = [
        replace(each, module=subject.name) if _is_misplaced(each, subject) else each
        for each in module.imports
    ]
    own = module.meanings().keys()
    missing = _free_names(module.tree) | copies
    for each in support:
        module.imports += [found for found in each.imports if found.binds not in own]
        module.definitions[:0] = [found for found in each.definitions if not found.binds & own]
        missing |= _free_names(each.tree)
    missing -= module.meanings().keys()
    module.imports += filter(None, (_import_of(name, subject) for name in sorted(missing)))
