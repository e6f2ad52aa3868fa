"""Finds the lines of the functions in files that mutmut 3 generated."""

from .channel import Channel
from .outline import parse_quietly, top_level_functions


def main() -> None:
    channel = Channel()
    while request := channel.receive():
        try:
            with open(request["path"], encoding="utf-8-sig", errors="replace") as file:
                module = parse_quietly(file.read())
        except (OSError, SyntaxError, ValueError):
            channel.send({"spans": {}})
            continue
        functions = (function for _, function in top_level_functions(module))
        spans = {f.name: (f.lineno, f.end_lineno) for f in functions if "__mutmut_" in f.name}
        channel.send({"spans": spans})
