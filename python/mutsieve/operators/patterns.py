"""Regular expressions, loosened or tightened in one place."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, pairwise, zip_longest

from ..syntax.module import Edit, ParsedModule
from ..syntax.nodes import is_text, name_of

MOST_PER_LITERAL = 10

_RE_FUNCTIONS = {"compile", "match", "fullmatch", "search", "sub", "subn", "split", "findall"}
_LOOKS_LIKE_ONE = re.compile(r"\(\?[:P=!<]|\\[dws][+*{]|\][+*{]|^\^.*\$$")
_CHARACTER = r"(?:\\+(?:x\w{2}|u\w{4}|U\w{8}|\d{1,3}|.)|.)"
_MEMBER = re.compile(rf"{_CHARACTER}(?P<range>-{_CHARACTER})?", re.DOTALL)
_QUOTES = re.compile(r"(\w*)('''|\"\"\"|'|\")")
# `E` is one backslash of the pattern, which a string that is not raw spells with two.
_TOKEN = r"""(?P<anchor>E[AZb]|[\^$]) | (?P<set>E[dws]|\[\^?\]?(?:E.|\\.|[^\]])*\])
    | (?P<open>\((?:\?(?:P?<\w+>|<?[=!]|[a-zA-Z-]*:?))?) | (?P<close>\)) | (?P<bar>\|)
    | (?P<count>(?:[*+?]|\{\d*,?\d*\})[?+]?) | E. | \\. COMMENT | ."""


def is_pattern(code: ParsedModule, node: ast.AST) -> bool:
    if not isinstance(node, ast.Constant) or not is_text(node):
        return False
    match code.parent(node):
        case ast.keyword(arg="pattern" | "regex"):
            return True
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re" | "regex"), attr=name), args=args):
            return args[0] is node and name in {*_RE_FUNCTIONS, "finditer"}
    is_raw = re.match("b?r", code.source(node), re.IGNORECASE)
    return bool(is_raw and _LOOKS_LIKE_ONE.search(_as_text(node.value)))


def _as_text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


@lru_cache(maxsize=1)
def _attributes_by_owner(code: ParsedModule) -> dict[str, set[str]]:
    attributes: dict[str, set[str]] = {}
    for node in ast.walk(code.tree):
        if isinstance(node, ast.Attribute):
            attributes.setdefault(name_of(node.value), set()).add(node.attr)
    return attributes


def _methods_used(code: ParsedModule, node: ast.AST) -> set[str]:
    """How the pattern is applied, as far as this module shows."""
    call = code.parent(node)
    if name_of(call) != "compile":
        return {name_of(call)}
    names = {name_of(target) for target in getattr(code.parent(call), "targets", [])}
    return {method for name in names for method in _attributes_by_owner(code).get(name, ())}


@lru_cache(maxsize=1)
def _anchored_names(code: ParsedModule) -> set[str]:
    """The module's compiled patterns that can only match at the start."""
    names = set()
    for node in code.tree.body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(args=[text], keywords=[])):
                names |= {name} if _starts_anchored(text) else set()
    return names


def _starts_anchored(node: ast.AST) -> bool:
    text = _as_text(node.value) if isinstance(node, ast.Constant) else ""
    return text.startswith(("^", r"\A")) and "|" not in text


def is_anchored(code: ParsedModule, call: ast.Call) -> bool:
    """Whether `match` and `search` come to the same in this call."""
    match call:
        case ast.Call(ast.Attribute(value=ast.Name(id="re")), [pattern, _], []):
            return _starts_anchored(pattern)
        case ast.Call(ast.Attribute(value=ast.Name(id=name)), [_], []):
            return name in _anchored_names(code)
    return False


def _other_counts(count: str) -> list[str]:
    if count[0] != "{":
        return [{"*": "+", "+": "*", "?": ""}[count[0]] + (count[1:] if count[0] != "?" else "")]
    low, comma, high = count[1 : count.index("}")].partition(",")
    if not comma:
        return ["+"]
    fewer = [f"{{{int(low) - 1},{high}}}"] if low and int(low) else []
    return [f"{{{low or 0},}}", *fewer] if high else fewer


def _without_member(token: re.Match[str]) -> list[Edit]:
    """Drops the last of a class's single characters, such as the hyphen of `[a-z_-]`."""
    inside = token.start() + len("[^" if token[0].startswith("[^") else "["), token.end() - 1
    found = list(_MEMBER.finditer(token.string, *inside)) if token[0][0] == "[" else []
    singles = [each for each in found if not each["range"]]
    return [Edit(*singles[-1].span(), "")] if singles and len(found) > 1 else []


def _edits_by_kind(tokens: list[re.Match[str]], implied: set[str]) -> list[list[Edit]]:
    anchors, counts, sets, branches, members = [], [], [], [], []
    groups: list[list[re.Match[str]]] = [[]]
    for token in tokens:
        start, end = token.span()
        match token.lastgroup:
            case "anchor":
                is_outermost = token is tokens[0 if token[0][-1] in "^A" else -1]
                if not (is_outermost and token[0][-1] in implied):
                    anchors.append(Edit(start, end, ""))
                    # `$` also matches before a last newline.
                    anchors += [Edit(start, end, "$")] if token[0][-1] == "Z" else []
            case "count":
                counts += [Edit(start, end, other) for other in _other_counts(token[0])]
            case "set":
                sets.append(Edit(start, end, "."))
                members += _without_member(token)
            case "open":
                groups.append([token])
            case "bar":
                groups[-1].append(token)
            case "close" if len(groups) > 1:
                opening, *bars = groups.pop()
                branches += _without_each(opening.end(), bars, start)
                if opening[0][-1] in "=!":
                    anchors.append(Edit(opening.start(), end, ""))
    if tokens and len(groups) == 1:
        branches += _without_each(tokens[0].start(), groups[0], tokens[-1].end())
    return [anchors, counts, sets, members, branches]


def _without_each(start: int, bars: list[re.Match[str]], end: int) -> list[Edit]:
    """Drops each alternative between `start` and `end`."""
    ends = [start, *(bar.end() for bar in bars)]
    last = [Edit(bars[-1].start(), end, "")] if bars else []
    return [*(Edit(a, b, "") for a, b in pairwise(ends)), *last]


def _compiles(literal: str, flags: int) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(ast.literal_eval(f"({literal})"), flags)
    except (re.error, SyntaxError, ValueError, OverflowError, RecursionError):
        return False
    return True


def regex(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    if not is_pattern(code, node):
        return
    methods = _methods_used(code, node)
    # `match` anchors the start by itself, and `fullmatch` both ends.
    implied = set("^A" if methods and methods <= {"match", "fullmatch"} else "")
    implied |= set("$Z" if methods == {"fullmatch"} else "")
    span = code.span(node)
    around = code.source(code.parent(node)) if hasattr(code.parent(node), "lineno") else ""
    flags = re.VERBOSE if re.search(r"re\.(X|VERBOSE)\b|\(\?[a-z]*x", around) else 0
    # A part of a pattern need not compile by itself.
    is_whole = _compiles(code.source(node), flags)
    for start, end in code.string_pieces(node):
        quotes = _QUOTES.match(code.text, start)
        assert quotes
        syntax = _TOKEN.replace("COMMENT", r"| \#[^\n]*" if flags else "")
        syntax = syntax.replace("E", r"\\" if "r" in quotes[1].lower() else r"\\\\")
        scanner = re.compile(syntax, re.VERBOSE | re.DOTALL)
        tokens = list(scanner.finditer(code.text, quotes.end(), end - len(quotes[2])))
        # Taking the kinds in turn keeps some of each in a long pattern.
        edits = filter(None, chain.from_iterable(zip_longest(*_edits_by_kind(tokens, implied))))
        valid = (e for e in edits if not is_whole or _compiles(code.edited(span, e), flags))
        yield from islice(valid, MOST_PER_LITERAL)
