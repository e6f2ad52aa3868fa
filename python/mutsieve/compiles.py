"""Says why each text that it is sent does not compile, or null if it does."""

import warnings

from .channel import Channel
from .outline import UNREADABLE, why_unreadable
from .source import code_of


def problem_of(text: str) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(code_of(text), "", "exec", dont_inherit=True)
    except UNREADABLE as error:
        return why_unreadable(error)
    return None


def main() -> None:
    channel = Channel()
    while request := channel.receive():
        channel.send({"problem": problem_of(request["text"])})
