"""Variations of a program's inputs: its literals, arguments and request bodies."""

import ast
import re
from collections.abc import Callable, Iterator
from keyword import iskeyword

from ..code import expression, parse, scalar, snake, substituted
from ..focus import inputs_read
from ..seeds.suite import slots_in
from .choices import ANY_FUNCTION, Edit, Values, literal

_REQUESTS = {"get", "post", "put", "patch", "delete"}
_EARLIER_STEP, _MOST_EARLIER_STEPS, _LONGEST_WORD, _MOST_FAR_KEYS = 0.8, 5, 14, 12
#: These name something, so that another value only breaks the test.
_FIXED = re.compile(r"(^|\.)(reverse|url_for|patch|object|setattr|getattr|execute|import_module)$")


def in_words(slot: str, source: str) -> str:
    """A value in a test's name, such as `with_limit_1` or `with_empty_title`."""
    value, slot = literal(source), snake(slot)
    if value == "" or source in ("[]", "{}"):
        return f"with_empty_{slot or 'input'}"
    if isinstance(value, str) and value.startswith("/") and not slot:
        return "_".join(["for", *re.findall(r"(?<=/)\d+", value)])
    if source == ANY_FUNCTION:
        return "with_plain_function"
    if value is None and "(" in source:
        return f"with_other_{slot or 'input'}"
    if " * " in source:
        return f"with_{slot or 'text'}_of_length_{source.rpartition(' ')[2]}"
    if isinstance(value, str) and value != value.strip():
        return f"with_padded_{slot or 'text'}"
    text = source.rpartition(".")[2] if value is None else str(value)
    word = snake(re.sub(r"^-(?=\d)", "minus ", text))
    if value in ("unknown", "example") or len(word) > _LONGEST_WORD or word in (slot, "id"):
        return f"with_{'unknown_' * (value == 'unknown')}{slot or 'other_input'}"
    return "_".join(filter(None, ["with", slot, word]))


def _replaced(tree: ast.AST, node: ast.AST, source: str) -> str:
    text = ast.unparse(tree)
    start, end = (getattr(node, name) for name in ("col_offset", "end_col_offset"))
    return ast.unparse(
        ast.parse(text.encode()[:start] + f"({source})".encode() + text.encode()[end:])
    )


class _StepEdits:
    def __init__(self, values: Values, index: int, code: str, cost: float) -> None:
        self._values, self._index, self._cost = values, index, cost
        self._tree = ast.parse(ast.unparse(ast.parse(code)))
        #: The variable that the step sets. It names a value that has no name of its own.
        self._target = next(iter(re.findall(r"^(\w+) = (?:np\.\w+\()?[\[(]", code)), "")

    def _edit(self, cost: float, node: ast.AST, source: str, change: str) -> Edit:
        code = _replaced(self._tree, node, source)
        return self._cost + cost, self._values.program.with_code(self._index, code, change)

    def _positional_names(self) -> dict[ast.AST, str]:
        names: dict[ast.AST, str] = {}
        for call in (node for node in ast.walk(self._tree) if isinstance(node, ast.Call)):
            callee = self._values.inventory["callees"].get(ast.unparse(call.func))
            if callee and not ast.unparse(call.func).endswith("Decimal"):
                for argument, each in zip(call.args, callee["parameters"], strict=False):
                    is_route = str(getattr(argument, "value", "")).startswith("/")
                    names[argument] = "" if is_route else each["name"]
        return names

    def edits(self) -> Iterator[Edit]:
        positional = self._positional_names()
        for node, slot, callee in slots_in(self._tree):
            slot, source = positional.get(node, slot), ast.unparse(node)
            if callee.endswith("Decimal") or (_FIXED.search(callee) and not slot):
                continue
            if isinstance(node, ast.Call) and literal(source) is None:
                yield from self._arguments(node)
                yield from self._arrays(node)
            elif isinstance(node, ast.Dict):
                yield from self._keys(node, slot)
            elif isinstance(node, ast.List | ast.Tuple):
                yield from self._items(node, slot, callee)
            else:
                for cost, other in self._values.instead_of(source, slot):
                    yield self._edit(cost, node, other, in_words(slot or self._target, other))
                if isinstance(node, ast.Name) and self._values.inventory["data"].get(
                    source, ""
                ).startswith("{"):
                    yield from self._new_keys(node, [f"**{source}"], set())
                elif slot and literal(source) is None:
                    for cost, other in self._values.for_slot({"name": slot, "type": "object"})[:2]:
                        yield self._edit(cost + 3.5, node, other, f"with_other_{slot}")

    def _wanted_keys(self) -> Iterator[tuple[float, str]]:
        focus = self._values.focus
        for name in dict.fromkeys([*focus.keys, *focus.fields, *focus.parameters]):
            if name not in ("self", "cls", "request") and not name.isupper():
                yield self._values.relevance(name) * 1.5 + 0.3 * (name in focus.parameters), name
        # The function that reads an input may be one that the mutant's calls, or is called by.
        read = inputs_read(self._values.trace.lines.get(self._index, ()))
        yield from ((3, name) for name in read[:_MOST_FAR_KEYS] if name not in focus.names)

    def _with_new_key(
        self, node: ast.AST, present: set[object], written: Callable[[str], str]
    ) -> Iterator[Edit]:
        for cost, key in self._wanted_keys():
            for more, value in () if key in present else self._values.for_slot({"name": key})[:4]:
                if value not in self._values.objects and value not in self._values.origin.fixtures:
                    source = written(f"{key!r}: {value}")
                    yield self._edit(cost + more, node, source, in_words(key, value))

    def _new_keys(self, node: ast.AST, parts: list[str], present: set[object]) -> Iterator[Edit]:
        return self._with_new_key(node, present, lambda pair: f"{{{', '.join([*parts, pair])}}}")

    def _keys(self, node: ast.Dict, slot: str) -> Iterator[Edit]:
        pairs = zip(node.keys, node.values, strict=True)
        parts = [
            f"{ast.unparse(k)}: {ast.unparse(v)}" if k else f"**{ast.unparse(v)}" for k, v in pairs
        ]
        keys = [getattr(key, "value", "") for key in node.keys]
        if slot != "headers":
            yield from self._new_keys(node, parts, set(keys))
        for index, key in enumerate(keys):
            rest = f"{{{', '.join(parts[:index] + parts[index + 1 :])}}}"
            if key and isinstance(key, str):
                yield self._edit(
                    self._values.relevance(key) + 1.5, node, rest, f"without_{snake(key)}"
                )

    def _items(self, node: ast.List | ast.Tuple, slot: str, callee: str) -> Iterator[Edit]:
        items, base = list(map(ast.unparse, node.elts)), self._values.relevance(slot)
        if not items or not isinstance(node.ctx, ast.Load):
            return

        def written(parts: list[str]) -> str:
            return ast.unparse(type(node)(list(map(expression, parts)), ast.Load()))

        if callee.endswith(("invoke", "main", "parse_args")):
            for name in self._values.focus.parameters + self._values.focus.fields:
                option = repr(f"--{name.replace('_', '-')}")
                for cost, value in [(1.0, ""), *self._values.for_slot({"name": name})[:3]]:
                    if option not in items and (not value or literal(value) is not None):
                        added = [option, repr(str(literal(value)))] if value else [option]
                        cost += self._values.relevance(name)
                        yield self._edit(cost, node, written(items + added), f"with_{name}_option")
            for text in self._values.focus.texts:
                added = [repr(text)] if text.startswith("-") else []
                for value in self._values.focus.texts if added and added[0] not in items else ():
                    more = added + [repr(value)] * (value != text)
                    yield self._edit(1.5, node, written(items + more), f"with_{snake(text)}_option")
            return
        noun = snake(slot) or "items"
        yield self._edit(
            min(base, 1.5) + 0.5,
            node,
            written([*items, items[-1]]),
            f"with_{len(items) + 1}_{noun}",
        )
        yield self._edit(
            base + 2, node, written(items[:-1]), f"with_{len(items) - 1 or 'no'}_{noun}"
        )
        if len(items) > 1:
            yield self._edit(base + 2.5, node, written(items[::-1]), f"with_reversed_{noun}")

    def _arrays(self, call: ast.Call) -> Iterator[Edit]:
        """Code that indexes a number that it is given has a branch for arrays."""
        values, numbers = self._values, [literal(ast.unparse(each)) for each in call.args]
        is_indexed = any(f"{name}[" in values.focus.text for name in values.focus.parameters)
        if not (is_indexed and values.inventory["hasNumpy"] and numbers):
            return
        if all(type(each) in (int, float) for each in numbers) and values.origin.file.can_import(
            "np", "import numpy as np"
        ):
            for rank, other in enumerate(dict.fromkeys([0.0, 0.5, *values.focus.numbers[:3]])):
                arrays = [
                    expression(f"np.array([{float(each)}, {float(other)}])") for each in numbers
                ]
                source = ast.unparse(ast.Call(call.func, arrays, call.keywords))
                yield self._edit(0.3 * rank, call, source, "with_arrays")

    def _arguments(self, call: ast.Call) -> Iterator[Edit]:
        values, name = self._values, ast.unparse(call.func)
        given = {each.arg for each in call.keywords}

        def written(keywords: list[ast.keyword], more: str = "", args: int | None = None) -> str:
            parts = [*map(ast.unparse, [*call.args[:args], *keywords]), more]
            return f"{name}({', '.join(filter(None, parts))})"

        for keyword in (each for each in call.keywords if each.arg):
            rest = [each for each in call.keywords if each is not keyword]
            cost = min(values.relevance(keyword.arg or ""), 1.5) + 1
            yield self._edit(cost, call, written(rest), f"without_{keyword.arg}")
        client, _, method = name.rpartition(".")
        if client in values.inventory["routes"] and method in _REQUESTS:
            query = values.inventory["routes"][client][0]["queryKeyword"]
            if query not in given and (method == "get" or query != "data" or len(call.args) == 1):
                yield from self._with_new_key(
                    call, set(), lambda pair: written(call.keywords, f"{query}={{{pair}}}")
                )
            return
        callee = values.inventory["callees"].get(name, {})
        parameters = callee.get("parameters", [])
        if (
            call.args
            and len(parameters) >= len(call.args)
            and not parameters[len(call.args) - 1]["isRequired"]
        ):
            last = parameters[len(call.args) - 1]["name"]
            yield self._edit(
                values.relevance(last) + 0.5,
                call,
                written(call.keywords, args=-1),
                f"without_{last}",
            )
        # A wrapper that spreads its arguments may lose those that come by name.
        for each in parameters[len(call.args) - 1 : len(call.args)] * ("**" in values.focus.text):
            named = f"{each['name']}={ast.unparse(call.args[-1])}"
            yield self._edit(
                2, call, written(call.keywords, named, -1), f"with_{each['name']}_by_name"
            )
        # A factory or `call_command` passes its keywords on, perhaps to the mutant's function.
        read = (*values.focus.keys, *values.focus.fields) if callee.get("takesAnyKeyword") else ()
        passed_on = [{"name": key} for key in read if key.isidentifier() and not iskeyword(key)]
        for each in (*parameters[len(call.args) :], *passed_on):
            base = values.relevance(each["name"]) * 1.3
            for cost, value in (
                () if each["name"] in given else values.for_slot(each)[: 8 if base < 2 else 2]
            ):
                source = written(call.keywords, f"{each['name']}={value}")
                yield self._edit(base + cost, call, source, in_words(each["name"], value))


def _siblings(values: Values) -> Iterator[Edit]:
    """An object with its own `==` may show nothing but which others it is equal to."""
    program, index = values.program, len(values.program.steps) - 1
    if "__eq__" not in values.inventory["objects"].get(program.result, {}).get("methods", ()):
        return
    made = program.steps[index].value_source
    for rank, (node, slot, _) in enumerate(slots_in(tree := ast.parse(made))):
        if type(value := scalar(node)) in (str, int, float):
            other = _replaced(tree, node, repr("other" if isinstance(value, str) else value + 1))
            code = ast.unparse(parse(f"({made}) != ({other})"))
            yield (
                1 + rank / 4,
                program.with_code(index, code, f"with_other_{snake(slot) or 'input'}"),
            )


def input_edits(values: Values) -> Iterator[Edit]:
    yield from _siblings(values)
    steps, data = values.program.steps, values.inventory["data"]
    assigned = {name for step in steps for name in step.binds}
    for index in range(max(0, len(steps) - 1 - _MOST_EARLIER_STEPS), len(steps)):
        code, cost = steps[index].code, _EARLIER_STEP * (index < len(steps) - 1)
        if "\n" in code:
            continue
        yield from _StepEdits(values, index, code, cost).edits()
        # Data from a fixture or a constant is written out, so that its parts can be varied.
        inline = {n: data[n] for n in steps[index].names & data.keys() - assigned}
        if inline:
            yield from _StepEdits(values, index, substituted(code, inline), cost + 0.4).edits()
