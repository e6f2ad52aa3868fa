"""Tidies a script into the body of a test."""

from collections import Counter

from ..calls.script import Step, main_call, mentions, parse, substituted, variables
from .edits import set_clock
from .naming import variable_names
from .replay import Run

_LONGEST_INLINED = 64


def _indented(statement: str, depth: int) -> list[str]:
    return ["    " * depth + statement]


class Draft:
    """A script and the expression to look at afterwards, with names that a person would choose."""

    def __init__(self, run: Run, subject: str, is_tidy: bool) -> None:
        steps = [*(set_clock(name, 0) for name in sorted(run.clocks)), *run.script]
        self._run, self._is_tidy = run, is_tidy
        self._uses = Counter(variables(subject) + [n for s in steps for n in variables(s.source)])
        steps.append(Step("", subject))
        is_guarded = run.error is not None or run.warning is not None or not subject
        for index in reversed(range(len(steps) - 1 - is_guarded)) if is_tidy else ():
            self._inline(steps, index, len(steps) - is_guarded)
        named = {step.name for step in steps if self._uses[step.name] or self._is_resource(step)}
        taken = {name for step in steps for name in mentions(step.source)}
        names = variable_names(run, named, taken)
        self.resources = {names[step.name] for step in steps if self._is_resource(step)}
        *self.steps, last = (
            Step(names.get(step.name, ""), substituted(step.source, names)) for step in steps
        )
        self.subject = last.source

    def _is_resource(self, step: Step) -> bool:
        """An object that holds a file open, and closes it at the end of a `with` block."""
        value = self._run.names.get(step.name)
        return self._is_tidy and "tmp_path" in step.source and hasattr(type(value), "__exit__")

    def _inline(self, steps: list[Step], index: int, end: int) -> None:
        step = steps[index]
        if self._uses[step.name] != 1 or self._is_resource(step):
            return
        user = next(
            n for n in range(index + 1, len(steps)) if step.name in variables(steps[n].source)
        )
        call = main_call(parse(step.source))
        is_pure = call is None or not (call.args or call.keywords or variables(step.source))
        merged = substituted(steps[user].source, {step.name: step.source})
        is_setting_up = user == end - 1 and self._run.error is not None and not is_pure
        is_next = not any(each.source for each in steps[index + 1 : user])
        is_in_order = is_pure or (is_next and not is_setting_up)
        if user < end and is_in_order and len(merged) <= _LONGEST_INLINED:
            steps[user] = Step(steps[user].name, merged)
            # The list keeps its length, so that the caller's indexes hold.
            steps[index] = Step("", "")

    @property
    def set_up(self) -> list[Step]:
        return [step for step in self.steps if step.source]

    def body(self, guard: list[str], assertion: str) -> str:
        lines: list[str] = []
        depth, steps = 0, self.set_up
        for step in steps:
            if step is steps[-1] and guard:
                lines += [""] * bool(lines and not lines[-1].endswith(":"))
                lines += _indented(guard[0], depth)
                is_closed = step.name in self.resources and not assertion
                for statement in (*guard[1:], f"with {step.source}:" if is_closed else step.code):
                    lines += _indented(statement, depth + 1)
                lines += _indented("pass", depth + 2) if is_closed else []
            elif step.name in self.resources:
                lines += _indented(f"with {step.source} as {step.name}:", depth)
                depth += 1
            else:
                lines += _indented(step.code, depth)
        if assertion:
            lines += [""] * (len(lines) > 1 and not lines[-1].endswith(":"))
            lines += _indented(assertion, depth)
        return "\n".join(lines)
