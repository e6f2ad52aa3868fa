"""The steps of the project's tests that come nearest to some code."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from ...syntax.nodes import Function, is_fixture
from ..focus import Focus
from ..originals import Originals
from ..program import Program, Step
from .steps import steps_of, turns
from .suite import Origin, Suite, SuiteFile

_MOST_ENDINGS, _ENOUGH_TESTS = 4, 8


def _definition(suite: Suite, origin: Origin, name: str) -> tuple[SuiteFile, Function] | None:
    for file in (origin.file, *suite.conftests(origin.file)):
        for node in file.module.tree.body:
            if isinstance(node, Function) and node.name == name:
                return (file, node) if is_fixture(node) else None
    return None


def _set_up(fixture: Function) -> list[ast.stmt]:
    """Its statements up to the value that it gives, which is assigned to the fixture's name."""
    for index, node in enumerate(fixture.body):
        given = node.value if isinstance(node, ast.Expr) else node
        if isinstance(given, ast.Return | ast.Yield):
            is_made_here = isinstance(given.value, ast.Call | ast.Await)
            made = f"{fixture.name} = {ast.unparse(given.value)}" if given.value else ""
            return [*fixture.body[:index], *ast.parse(made * is_made_here).body]
        if any(isinstance(each, ast.Return | ast.Yield) for each in ast.walk(node)):
            return []
    return fixture.body


def _inlined_fixtures(suite: Suite, origin: Origin) -> Iterator[Program]:
    """A program for each plain fixture that a test uses, directly or through another."""
    names = [name for name in origin.whole.parameters if name != "self"]
    for name in names:
        if (found := _definition(suite, origin, name)) is None:
            continue
        file, fixture = found
        parameters = [each.arg for each in fixture.args.args]
        names += [each for each in parameters if each not in names]
        known, steps = set(parameters), []
        for step in steps_of(_set_up(fixture)):
            if (moved := suite.borrowed(step, file, origin, known, set())) is None:
                break
            known |= step.binds
            steps.append(moved[0])
        else:
            if steps and "request" not in parameters:
                own = ["self"] * ("self" in origin.whole.parameters)
                yield Program(origin.id, (*own, *parameters), tuple(steps), ("",))


def _may_change(step: Step) -> bool:
    """A method may change its object. A plain function in an assertion seldom changes anything."""
    return "." in step.code.partition("(")[0] and ".get(" not in step.code


def _has_empty_text(program: Program) -> bool:
    """A table of cases often starts with the empty one, which makes the least telling test."""
    return any("('')" in step.code for step in program.steps)


def _endings(originals: Originals, origin: Origin, focus: Focus) -> Iterator[tuple[float, Program]]:
    """The test up to each step that uses the project, with its distance from the mutant."""
    whole, trace = origin.whole, originals.whole(origin)
    if trace.was_stopped:
        return
    places, kept, index = set(trace.lines.get(-1, ())), list[Step](), 0
    yield focus.distance(places), replace(whole, steps=(Step("pass"),))
    for program in _inlined_fixtures(originals.suite, origin) if focus.distance(places) < 2 else ():
        yield focus.distance(originals.run(program).own_places) + 0.3, program
    for step in whole.steps:
        program = replace(whole, steps=(*kept, step))
        if step.role == "raises":
            yield focus.distance(originals.run(program).places), program
            continue
        own = set(trace.lines.get(index, ()))
        index += 1
        places |= own
        if own:
            # One turn of a loop makes a better test than all of them.
            for turn in turns(step, kept) if focus.distance(own) < 2 else ():
                single = replace(whole, steps=(*kept, *turn))
                yield focus.distance(originals.run(single).places), single
            # Steps that only follow the mutant's code come after those that run it.
            distance = min(focus.distance(own), focus.distance(places) + 0.5)
            yield distance + 0.2 * step.code.startswith("for "), program
        # A call inside an assertion is kept only if it may have changed something.
        if step.role != "checked" or (own and _may_change(step)):
            kept.append(step)
    if kept and not trace.lines.get(index - 1) and kept[-1].binds:
        yield focus.distance(places) + 0.6, replace(whole, steps=tuple(kept))


def seeds_from_tests(originals: Originals, tests: list[str], focus: Focus) -> list[Program]:
    """The tests' own steps that come nearest to a mutant."""
    originals.describe(tests)
    found: list[tuple[float, int, int, Program]] = []
    reaching = 0
    for origin in filter(None, map(originals.suite.origins.get, tests)):
        endings = sorted(
            _endings(originals, origin, focus),
            key=lambda pair: pair[0] + 0.7 * (pair[1].steps[-1].code == "pass"),
        )
        for turn, (distance, program) in enumerate(endings[:_MOST_ENDINGS]):
            distance += 0.7 * (program.steps[-1].code == "pass")
            entered = (
                originals.run(program).entered.get(len(program.steps) - 1, [])
                if distance < 1
                else []
            )
            depth = entered.index(focus.name) if focus.name in entered else len(entered)
            found.append(
                (distance, turn, depth if distance < 1 else -len(program.parameters), program)
            )
        reaching += bool(endings and endings[0][0] < 0.3)
        if reaching == _ENOUGH_TESTS:
            break
    found.sort(key=lambda each: (*each[:3], _has_empty_text(each[3]), len(each[3].steps)))
    nearest = found[0][0] if found else 0
    unique = {
        (program.steps, program.parameters): program
        for d, *_, program in reversed(found)
        if d < nearest + 2
    }
    return [
        program
        for *_, program in found
        if unique.get((program.steps, program.parameters)) is program
    ]
