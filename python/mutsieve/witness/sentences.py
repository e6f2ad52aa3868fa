"""Says a difference in one sentence."""

import io
import re
import tokenize
from itertools import takewhile

from ..calls.script import Step
from ..calls.source import without_approx
from ..channel import Message
from .difference import Comparison, Difference
from .draft import Draft
from .replay import ERROR, OUTPUT, Run

_LONGEST_SET_UP, _LONGEST_QUOTE, _CONTEXT = 260, 90, 20
#: The argument that matters is often a call's last, so only a call of several lines is cut.
_LONGEST_CODE = 500


def skipped(reason: str) -> Message:
    return {"outcome": "skipped", "description": f"Not searched: {reason}."}


def double_quoted(source: str) -> str:
    """`source` with double quotes around its plain strings, where `repr` gives single ones."""
    lines = source.split("\n")
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(source).readline))):
        text, (row, start), (end_row, end) = token.string, token.start, token.end
        is_plain = text.lstrip("b")[:1] == "'" and '"' not in text and row == end_row
        if token.type == tokenize.STRING and is_plain and "\\'" not in text:
            line = lines[row - 1]
            lines[row - 1] = line[:start] + text.replace("'", '"') + line[end:]
    return "\n".join(lines)


def quoted(source: str, longest: int = _LONGEST_QUOTE) -> str:
    source = double_quoted(source)
    return source if len(source) <= longest else f"{source[: longest - 1]}…"


def as_code(source: str) -> str:
    return f"`{quoted(source, _LONGEST_CODE)}`"


def contrast(original: str, mutated: str | None) -> str:
    """Long values are shown from just before the place where they part."""
    original = without_approx(original)
    if mutated is None:
        return f"{quoted(original)}, but not with this mutant"
    before, after = double_quoted(original), double_quoted(without_approx(mutated))
    alike = sum(1 for _ in takewhile(bool, map(str.__eq__, before, after)))
    start = alike - _CONTEXT if alike > _LONGEST_QUOTE - _CONTEXT else 0
    before, after = (
        "…" * bool(start)
        + text[start:][:_LONGEST_QUOTE]
        + "…" * (len(text) > start + _LONGEST_QUOTE)
        for text in (before, after)
    )
    return f"{before}, but {after} with this mutant"


def _behaviour(run: Run, kind: str = "") -> str:
    if run.error is not None:
        return f"raises {type(run.error).__name__}"
    if kind == "warning":
        return f"gives a {run.warning.__name__}" if run.warning else "gives no warning"
    value = run.observations.values.get(run.script[-1].name)
    return f"returns {quoted(without_approx(value))}" if value else "succeeds"


def _after(steps: list[Step], claim: str) -> str:
    codes = [double_quoted(step.code) for step in steps]
    if not codes:
        return f"{claim}."
    if len("; ".join(codes)) <= _LONGEST_SET_UP:
        return f"After `{'; '.join(codes)}`, {claim}."
    return f"After {len(codes)} steps that end with {as_code(steps[-1].code)}, {claim}."


def sentence(comparison: Comparison, difference: Difference) -> str:
    run, (kind, subject, original, mutated) = comparison.original, difference
    if kind == "value" and subject != OUTPUT and ERROR not in subject:
        draft = Draft(run, subject, True)
        verb = "returns" if draft.subject.endswith(")") else "is"
        return _after(
            draft.set_up, f"{as_code(draft.subject)} {verb} {contrast(original, mutated)}"
        )
    *before, last = Draft(run, "", True).set_up
    if kind != "value":
        told = (
            f"{_behaviour(run, kind)}, but {_behaviour(comparison.mutated, kind)} with this mutant"
        )
    elif subject == OUTPUT:
        told = f"prints {contrast(original, mutated)}"
    else:
        data = subject.replace(ERROR, "error")
        told = f"{_behaviour(run)}, and `{data}` is {contrast(original, mutated)}"
    return _after(before, f"{as_code(last.source)} {told}")


def wording_sentence(comparison: Comparison) -> str:
    _, subject, original, mutated = comparison.differences[0]
    last = Draft(comparison.original, "", True).set_up[-1].source
    what = "the text" if re.search(r"\b_\d|^raised", subject) else subject
    return f"Only wording differs: for {as_code(last)}, {what} is {contrast(original, mutated)}."
