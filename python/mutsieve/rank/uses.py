"""The places where a value can end up."""

from enum import Enum, auto


class Use(Enum):
    TYPING = auto()
    LOG = auto()
    METRIC = auto()
    HELP = auto()
    STACKLEVEL = auto()
    MESSAGE = auto()
    """The text of an exception or of an error response."""
    WARNING_TEXT = auto()
    NOTICE = auto()
    """A message on the next page, such as Flask's `flash`."""
    MAIL_SUBJECT = auto()
    REPR = auto()
    PRINTED_TEXT = auto()
    SPEED = auto()
    PRINTED_DATA = auto()
    MAIL_BODY = auto()
    ERROR_DATA = auto()
    """What an exception or an error response carries besides its text."""
    WARNING = auto()
    ASSERTION = auto()
    EXCEPTION = auto()
    """Whether something is raised."""
    RETURNED = auto()
    STORED = auto()
    BEHAVIOUR = auto()


HARMLESS = frozenset(
    {Use.TYPING, Use.LOG, Use.METRIC, Use.HELP, Use.STACKLEVEL, Use.MESSAGE, Use.WARNING_TEXT}
    | {Use.NOTICE, Use.MAIL_SUBJECT, Use.REPR, Use.PRINTED_TEXT, Use.SPEED}
)
