import re
import textwrap

import pytest

from mutsieve.rank.change import PatchedFile
from mutsieve.rank.main import rank_patch
from mutsieve.rank.program import Codebase

MARK = re.compile("«(.*?)→(.*?)»", re.DOTALL)
#: A module that the cases import from.
LIBRARY = """
import logging

class Refused(Exception):
    def __init__(self, message, code=None):
        super().__init__(message)
        self.code = code

def note(value):
    logging.getLogger(__name__).info("value: %s", value)

def scale(n, factor=2):
    return n * factor
"""


@pytest.fixture
def rank():
    """Ranks the one change in some source, which is marked `«old→new»`."""

    def rank_marked(marked):
        if marked.startswith("\n"):
            marked = textwrap.dedent(marked)
        before, old, new, after = MARK.split(marked)
        text = before + old + after
        program = Codebase({"app/subject.py": text, "app/lib.py": LIBRARY})
        # Patches count UTF-16 units, as JavaScript does.
        start, end = (len(each.encode("utf-16-le")) // 2 for each in (before, before + old))
        return rank_patch(PatchedFile(program, "app/subject.py", text), start, end, new)

    return rank_marked
