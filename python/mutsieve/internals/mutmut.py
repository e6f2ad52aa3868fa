"""The private parts of mutmut that mutsieve uses. Only the tested version is called this way."""

from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any

from .libcst import cst

_WITH_OPERATOR = (
    "BinaryOperation",
    "UnaryOperation",
    "BooleanOperation",
    "ComparisonTarget",
    "AugAssign",
)


class Mutmut:
    """mutmut's generator, with the settings of the current folder."""

    def __init__(self) -> None:
        self._api: Any = import_module("mutmut.mutation.file_mutation")
        self._api.config()  # Settings that mutmut refuses must not be blamed on a file.
        self._skip_needless_work()

    def _skip_needless_work(self) -> None:
        api = self._api
        # A tree that comes straight from the parser needs no copy.
        api.MetadataWrapper = partial(api.MetadataWrapper, unsafe_skip_copy=True)
        with_operator = tuple(getattr(cst, name) for name in _WITH_OPERATOR)

        @cache
        def operators_for(kind: type) -> list[Any]:
            return [
                (base, name, operator)
                for base, name, operator in api.mutation_operators
                if issubclass(kind, with_operator if operator is api.operator_swap_op else base)
            ]

        class Visitor(api.MutationVisitor):  # type: ignore[misc,name-defined]
            def _create_mutations(self, node: Any) -> None:
                # mutmut would try every operator on every node.
                self._operators = operators_for(node.__class__)
                super()._create_mutations(node)

            def _removed_span(self, node: Any, mutated_node: Any) -> None:
                """Unused here, and it walks all of a call's arguments for each one of them."""

        api.MutationVisitor = Visitor

    def mutate(self, path: str, code: str) -> tuple[Any, list[tuple[str, Any, list[Any]]]]:
        """The module, and each mutated function: mutmut's name for it, its node, its mutations.

        A mutation is a pair of a node and its replacement. They come in the order of their numbers.
        """
        module, mutations, *_ = self._api.create_mutations(path, code)
        groups = self._api.group_by_top_level_node(mutations)
        return module, [
            (
                self._api.mangle_function_name(name=function.name.value, class_name=owner),
                function,
                [(each.original_node, each.mutated_node) for each in groups[function]],
            )
            for owner, function in _functions(module)
            if function in groups
        ]

    def ignored_lines(self, path: str, code: str) -> set[int]:
        """The lines that pragmas and `do_not_mutate_patterns` rule out."""
        if "no mutate" not in code and not self._api.config().do_not_mutate_patterns:
            return set()
        wrapper = self._api.MetadataWrapper(cst.parse_module(code))
        found = self._api.get_ignored_lines(path, code, wrapper)
        return {*found.no_mutate_lines, *found.ignore_node_lines, *found.ignore_pattern_lines}

    def validate(self, function: Any, old: Any, new: Any) -> None:
        """Raises what mutmut would if the new node cannot stand there. It copies the function."""
        self._api.deep_replace(function, old, new)


def _functions(module: Any) -> Iterator[tuple[str | None, Any]]:
    for node in module.body:
        is_class = isinstance(node, cst.ClassDef)
        for each in node.body.body if is_class else [node]:
            if isinstance(each, cst.FunctionDef):
                yield node.name.value if is_class else None, each
