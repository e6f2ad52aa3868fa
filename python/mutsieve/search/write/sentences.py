"""Quotes source in the sentence that tells a difference."""

import io
import tokenize
from itertools import takewhile

from ..host.surroundings import is_local
from ..values.source import without_approx

_LONGEST_QUOTE, _CONTEXT = 90, 20
#: The argument that matters is often a call's last, so only a call of several lines is cut.
_LONGEST_CODE = 500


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
    if mutated is None or is_local(mutated, original):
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
