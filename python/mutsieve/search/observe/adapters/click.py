"""The result of a Click or Typer command."""

from typing import Any

from ..facts import Observer

LIBRARY = "click.testing"


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    if type(value).__name__ != "Result" or not hasattr(value, "exit_code"):
        return False
    code = value.exit_code
    observer.note(f"{subject}.exit_code", str(code), depth, label=f"exits_with_{code}")
    is_help = value.output.startswith("Usage:")
    observer.note_text(f"{subject}.output", value.output, depth, label="prints", is_wording=is_help)
    if not isinstance(value.exception, SystemExit | None):
        observer.crash = type(value.exception).__name__
    return True
