"""Lays a statement out as Python's usual formatters would."""

import ast
import io
import tokenize

_WIDTH, _INDENT = 88, "    "


def double_quoted(source: str) -> str:
    lines = source.split("\n")
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(source).readline))):
        text, (row, start), (end_row, end) = token.string, token.start, token.end
        is_plain = text.lstrip("b")[:1] == "'" and '"' not in text and row == end_row
        if token.type == tokenize.STRING and is_plain and "\\'" not in text:
            line = lines[row - 1]
            lines[row - 1] = line[:start] + text.replace("'", '"') + line[end:]
    return "\n".join(lines)


def _parts(node: ast.AST) -> tuple[str, list[tuple[str, ast.AST]], str] | None:
    """What opens a bracketed node, its items each with what goes before it, and what closes it."""
    if isinstance(node, ast.Call) and (node.args or node.keywords):
        named = [(f"{each.arg}=", each.value) for each in node.keywords]
        return f"{ast.unparse(node.func)}(", [*(("", each) for each in node.args), *named], ")"
    if isinstance(node, ast.Dict) and node.keys:
        keys = (f"{ast.unparse(key)}: " if key else "**" for key in node.keys)
        return "{", list(zip(keys, node.values, strict=True)), "}"
    if isinstance(node, (ast.List, ast.Tuple, ast.Set)) and node.elts:
        opening, closing = ast.unparse(node)[0], ast.unparse(node)[-1]
        return opening, [("", each) for each in node.elts], closing
    return None


def _lines(before: str, node: ast.AST, after: str, indent: str) -> list[str]:
    whole = f"{indent}{before}{ast.unparse(node)}{after}"
    parts = _parts(node)
    if len(whole) <= _WIDTH or parts is None:
        return [whole]
    opening, items, closing = parts
    inner = [line for key, item in items for line in _lines(key, item, ",", indent + _INDENT)]
    together = indent + _INDENT + ", ".join(key + ast.unparse(item) for key, item in items)
    fits = isinstance(node, ast.Call) and len(together) <= _WIDTH
    return [
        f"{indent}{before}{opening}",
        *([together] if fits else inner),
        f"{indent}{closing}{after}",
    ]


def laid_out(statement: str, depth: int) -> list[str]:
    """The lines of a statement inside `depth` blocks of a test's body."""
    indent = _INDENT * (depth + 1)
    lines = [indent + statement]
    if len(lines[0]) > _WIDTH and not statement.endswith(":"):
        match ast.parse(statement).body[0]:
            case ast.Assert(ast.Compare(left, [ast.Eq()], [right])):
                before = f"assert {ast.unparse(left)} == "
                lines = _lines(before, right, "", indent)
                if len(lines) == 1:
                    lines = [
                        f"{indent}{before}(",
                        indent + _INDENT + ast.unparse(right),
                        f"{indent})",
                    ]
            case ast.Assign([target], value):
                lines = _lines(f"{ast.unparse(target)} = ", value, "", indent)
            case ast.Expr(value):
                lines = _lines("", value, "", indent)
    return [line.removeprefix(_INDENT) for line in lines]
