"""Finds the lines of the functions in files that mutmut 3 generated."""

from ..channel import Channel, Message
from .module import ParsedModule


def _spans(request: Message) -> Message:
    with open(request["path"], encoding="utf-8-sig", errors="replace") as file:
        found = (function for _, function in ParsedModule(file.read()).top_level_functions())
    return {"spans": {f.name: (f.lineno, f.end_lineno) for f in found if "__mutmut_" in f.name}}


def main() -> None:
    Channel().serve(_spans, lambda _: {"spans": {}})
