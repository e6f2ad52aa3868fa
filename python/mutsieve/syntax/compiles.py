"""Says why each text that it is sent does not compile, or null if it does."""

import warnings

from ..channel import Channel, Message
from .nodes import why_unreadable
from .source import code_of


def _compile(request: Message) -> Message:
    compile(code_of(request["text"]), "", "exec", dont_inherit=True)
    return {"problem": None}


def main() -> None:
    warnings.simplefilter("ignore")
    Channel().serve(_compile, lambda error: {"problem": why_unreadable(error)})
