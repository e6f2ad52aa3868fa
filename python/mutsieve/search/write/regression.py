"""Writes a test that fails until a crash is fixed."""

import re
from dataclasses import replace
from textwrap import indent

from ...testfile import Import, Module, render
from ..host.runner import CALL_MEMORY_BYTES
from ..oracles.outcomes import Outcome
from ..program import Program, lines_of
from ..seeds.cases import Case, modules_of, statements_of
from ..seeds.members import LoadedModule
from ..seeds.suite import Origin

_ALLOWS_REJECTION = "with contextlib.suppress(ValueError):  # Rejecting the input is a fix too."
_IN_A_PROCESS = """\
def call():
{body}

process = multiprocessing.get_context("fork").Process(target=call)
process.start()
process.join(timeout={seconds:g})
process.kill()
assert process.exitcode == 0"""


def _name_of_test(name: str, outcome: Outcome) -> str:
    if outcome.kind == "exception":
        words = f"{name} does not raise {outcome.classes[0]}"
    else:
        words = f"{name} {'finishes' if outcome.kind == 'hang' else 'does not crash'}"
    return "test_" + re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", words).strip("_").lower()


def regression_test(
    name: str, case: Case, outcome: Outcome, subject: LoadedModule, seconds: float
) -> str:
    modules = modules_of(case)
    body = "\n".join(statements_of(case))
    if "ValueError" not in outcome.classes:
        modules.add("contextlib")
        body = f"{_ALLOWS_REJECTION}\n{indent(body, '    ')}"
    if outcome.kind == "memory":
        modules.add("resource")
        limit = 2 * CALL_MEMORY_BYTES >> 20
        body = f"resource.setrlimit(resource.RLIMIT_DATA, ({limit} << 20, {limit} << 20))\n{body}"
    if outcome.kind != "exception":
        # It must not take the test run down with it.
        modules.add("multiprocessing")
        body = _IN_A_PROCESS.format(body=indent(body, "    "), seconds=2 * seconds)
    header = f"def {_name_of_test(name, outcome)}():"
    loading = Module("\n".join(subject.loading))
    modules -= {subject.module.__name__} if subject.loading else set()
    imports = [*(Import(None, module) for module in modules), *loading.imports]
    set_up = "\n".join(each.text for each in loading.definitions)
    return render(imports, [f"{header}\n{indent(body, '    ')}"], set_up)


def as_method(source: str) -> str:
    """A regression test in a `TestCase`, for a suite that unittest runs. It keeps its comments."""
    module = Module(source)
    [test] = module.tests
    method = indent(test.text.replace("():", "(self):", 1), "    ")
    set_up = "\n".join(each.text for each in module.definitions)
    imports = [*module.imports, Import(None, "unittest")]
    return render(imports, [f"class TestRegression(unittest.TestCase):\n{method}"], set_up)


def regression_in_place_of(origin: Origin, name: str, program: Program, outcome: Outcome) -> str:
    """With the fixtures of one of the project's tests."""
    *steps, last = program.steps
    if outcome.is_kept:
        call = f"{program.result} = {last.code}" if last.is_expression else last.code
        check = f"assert isinstance({program.result}.exception, SystemExit | None)"
        steps += [replace(last, code=call), replace(last, code=check)]
    elif outcome.is_request or "ValueError" in outcome.classes:
        steps.append(last)
    else:
        origin.file.can_import("contextlib", "import contextlib")
        steps.append(replace(last, contexts=(*last.contexts, _ALLOWS_REJECTION)))
    function = origin.function(_name_of_test(name, outcome), program.parameters, lines_of(steps))
    place = f"# Save this beside {origin.file.relative_path}, for its fixtures."
    return f"{place}\n{origin.module_with(function)}"
