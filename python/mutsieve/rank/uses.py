"""The places where a value can end up."""

from enum import Enum, auto


class Use(Enum):
    TYPING = auto()
    LOG = auto()
    """A log, a metric or a trace."""
    HELP = auto()
    MESSAGE = auto()
    """The text of an exception, a warning or an error response."""
    NOTICE = auto()
    """A printed message, or one on the next page, such as Flask's `flash`."""
    REPR = auto()
    SPEED = auto()
    PRINTED_DATA = auto()
    ERROR_DATA = auto()
    """What an exception or an error response carries besides its text."""
    RETURNED = auto()
    BEHAVIOUR = auto()


HARMLESS = frozenset({Use.TYPING, Use.LOG, Use.HELP, Use.MESSAGE, Use.NOTICE, Use.REPR, Use.SPEED})
