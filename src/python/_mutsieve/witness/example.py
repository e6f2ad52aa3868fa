"""Writes a difference down, as a test and as a sentence."""

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from _mutsieve.channel import Message
from _mutsieve.witness.difference import Difference
from _mutsieve.witness.layout import double_quoted, laid_out
from _mutsieve.witness.moves import set_clock
from _mutsieve.witness.naming import snake, test_name, variable_names
from _mutsieve.witness.replay import ERROR, OUTPUT, Run
from _mutsieve.witness.script import (
    FIXTURES,
    Step,
    expression,
    main_call,
    mentions,
    parse,
    substituted,
    variables,
)
from _mutsieve.witness.vocabulary import InexpressibleError, Vocabulary

_LONGEST_INLINED, _LONGEST_SET_UP, _LONGEST_QUOTE, _MOST_WAYS = 72, 200, 90, 3


class Finding(NamedTuple):
    original: Run
    mutated: Run
    differences: list[Difference]

    @property
    def is_wording(self) -> bool:
        return self.differences[0].kind == "wording"

    @property
    def cost(self) -> int:
        """Least is an input that the original accepts, with a difference in the call's own result."""
        last, best = self.original.script[-1].name, self.differences[0]
        is_direct = best.kind != "value" or bool(
            re.search(rf"\b({last}|raised|capsys)\b", best.subject)
        )
        return 2 * (self.original.error is not None) + (not is_direct)


class Example(NamedTuple):
    name: str
    imports: list[str]
    fixtures: list[str]
    body: str
    sentence: str
    assertion: str

    @property
    def module(self) -> str:
        header = f"def {self.name}({', '.join(self.fixtures)}):"
        return "\n".join([*self.imports, header, textwrap.indent(self.body, "    ")])

    def witness(self, existing_test: Message | None) -> Message:
        example = {key: getattr(self, key) for key in ("name", "imports", "fixtures", "body")}
        found = {"outcome": "found", "description": self.sentence, "example": example}
        return {**found, "existingTest": existing_test} if existing_test else found


def _assertion(subject: str, expected: str) -> str:
    node = expression(subject)
    if expected in ("True", "False") and isinstance(node, ast.Compare):
        opposite = {ast.Eq: ast.NotEq(), ast.In: ast.NotIn()}.get(type(node.ops[0]))
        if expected == "False" and opposite is None:
            return f"assert not {subject}"
        node.ops = [opposite] if expected == "False" and opposite else node.ops
        return f"assert {ast.unparse(node)}"
    if expected == "True" and re.search(r"^isinstance\(|\.exists\(\)$", subject):
        return f"assert {subject}"
    sign = "is" if expected in ("True", "False", "None") else "=="
    return f"assert {substituted(f'_0 {sign} {expected}', {'_0': subject})}"


class _Draft:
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
        *self.steps, (_, self.subject) = (
            Step(names.get(name, ""), substituted(source, names)) for name, source in steps
        )

    def _is_resource(self, step: Step) -> bool:
        """An object that holds a file open, and closes it at the end of a `with` block."""
        value = self._run.names.get(step.name)
        is_last = step.name == self._run.script[-1].name and self._run.warning is not None
        return (
            self._is_tidy
            and "tmp_path" in step.source
            and hasattr(type(value), "__exit__")
            and not is_last
        )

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
        if (
            user < end
            and (user == index + 1 or is_pure)
            and not is_setting_up
            and len(merged) <= _LONGEST_INLINED
        ):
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
                lines += laid_out(guard[0], depth)
                for statement in (*guard[1:], step.code):
                    lines += laid_out(statement, depth + 1)
            elif step.name in self.resources:
                lines += laid_out(f"with {step.source} as {step.name}:", depth)
                depth += 1
            else:
                lines += laid_out(step.code, depth)
        if assertion:
            lines += [""] * (len(lines) > 1 and not lines[-1].endswith(":"))
            lines += laid_out(assertion, depth)
        return "\n".join(lines)

    def sentence(self, claim: str, is_about_last_step: bool) -> str:
        steps = self.set_up[: -1 if is_about_last_step else None]
        set_up = "; ".join(step.code for step in steps)
        if not steps:
            return f"{claim}."
        if len(set_up) > _LONGEST_SET_UP:
            return f"After the {len(steps)} steps of the example, {claim}."
        return f"After `{double_quoted(set_up)}`, {claim}."


def _quoted(source: str) -> str:
    source = double_quoted(source)
    return source if len(source) <= _LONGEST_QUOTE else f"{source[: _LONGEST_QUOTE - 1]}…"


def _behaviour(run: Run, kind: str) -> str:
    if run.error is not None:
        return f"raises {type(run.error).__name__}"
    if kind == "warning":
        return f"gives a {run.warning.__name__}" if run.warning else "gives no warning"
    value = run.facts.values.get(run.script[-1].name)
    return f"returns {_quoted(value)}" if value else "succeeds"


def _guard(run: Run, difference: Difference, vocabulary: Vocabulary) -> list[str]:
    if run.error is not None:
        keeps = " as raised" if ERROR in difference.subject else ""
        return [f"with pytest.raises({vocabulary.name_of(type(run.error))}){keeps}:"]
    if run.warning is not None:
        return [f"with pytest.warns({vocabulary.name_of(run.warning)}):"]
    if difference.kind == "warning":
        return ["with warnings.catch_warnings():", "warnings.simplefilter('error')"]
    return []


def _looked_at(run: Run, difference: Difference) -> tuple[str, str]:
    """Where the mutant only raises, the test still says what the original does."""
    if difference.kind == "value":
        return difference.subject, difference.original
    if run.error is not None or difference.kind == "warning":
        return "", ""
    last = run.script[-1].name
    facts = [pair for pair in run.facts.values.items() if pair[0] != OUTPUT or pair[1] != "''"]
    is_none = run.facts.values.get(last) == "None"
    dull = re.compile(rf" is not None$|^isinstance\({f'|^{last}$' * is_none}")
    return min(
        facts,
        key=lambda pair: (len(pair[1]) > _LONGEST_QUOTE, bool(dull.search(pair[0]))),
        default=("", ""),
    )


def _outcome_words(run: Run, difference: Difference, subject: str, expected: str) -> str:
    attribute = re.search(r"\.(\w+)(\(\))?$", subject)
    if run.error is not None:
        return f"raises_{snake(type(run.error).__name__)}{f'_with_{attribute[1]}' if attribute else ''}"
    if difference.kind == "warning":
        return "warns" if run.warning else "does_not_warn"
    if subject == OUTPUT or "tmp_path" in subject:
        return "output" if subject == OUTPUT else "writes_file"
    if attribute:
        return f"sets_{attribute[1]}"
    if run.script[-1].name not in variables(subject):
        return "changes_contents" if difference.kind == "value" else "succeeds"
    return f"is_{expected.lower()}" if expected in ("True", "False", "None") else ""


def _example(
    finding: Finding, difference: Difference, vocabulary: Vocabulary, is_tidy: bool
) -> Example:
    run = finding.original
    subject, expected = _looked_at(run, difference)
    draft = _Draft(run, subject, is_tidy)
    guard = _guard(run, difference, vocabulary)
    assertion = _assertion(draft.subject, expected) if subject else ""
    body = double_quoted(draft.body(guard, assertion))
    told = draft if difference.kind == "value" else _Draft(run, "", is_tidy)
    last = f"`{_quoted(told.set_up[-1].source)}`" if told.set_up else ""
    if difference.kind != "value":
        before, after = (_behaviour(each, difference.kind) for each in (run, finding.mutated))
        sentence = told.sentence(f"{last} {before}, but {after} with this mutant", True)
    else:
        other = f"but {_quoted(difference.mutated)}" if difference.mutated else "but not"
        contrast = f"{_quoted(expected)}, {other} with this mutant"
        if run.error is not None and ERROR in subject:
            data = subject.replace(f"{ERROR}.", "")
            claim = f"{last} {_behaviour(run, '')} whose `{data}` is {contrast}"
        elif subject == OUTPUT:
            claim = f"{last} prints {contrast}"
        else:
            verb = "returns" if draft.subject.endswith(")") else "is"
            claim = f"`{_quoted(draft.subject)}` {verb} {contrast}"
        sentence = told.sentence(claim, claim.startswith(f"{last} ") and bool(last))
    return Example(
        test_name(run, _outcome_words(run, difference, subject, expected)),
        [double_quoted(statement) for statement in vocabulary.prelude([body])],
        [name for name in FIXTURES if name in mentions(body)],
        body,
        sentence,
        double_quoted(assertion or f"{' '.join(guard)} {draft.set_up[-1].code if guard else ''}"),
    )


def examples(finding: Finding, vocabulary: Vocabulary) -> Iterator[Example]:
    """Ways to write a finding as a test, the most readable first. None has been run."""
    for difference in finding.differences[:_MOST_WAYS]:
        for is_tidy in (True, False):
            try:
                example = _example(finding, difference, vocabulary, is_tidy)
            except (InexpressibleError, SyntaxError):
                continue
            if example.assertion.strip():
                yield example


def wording_sentence(finding: Finding) -> str:
    _, subject, original, mutated = finding.differences[0]
    last = _Draft(finding.original, "", True).set_up[-1].source
    what = "the text" if re.search(r"\b_\d|^raised", subject) else subject
    return (
        f"Only wording differs: for `{_quoted(last)}`, {what} is {_quoted(original)}, "
        f"but {_quoted(mutated or 'None')} with this mutant."
    )
