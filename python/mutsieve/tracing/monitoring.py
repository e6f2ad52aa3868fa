"""`sys.monitoring`, which Python has from 3.12 on."""

import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

TOOL = 4  # One of the ids that no kind of tool has claimed.
monitoring: Any = vars(sys).get("monitoring")


def monitor_calls(on_call: Callable[[CodeType, int], object]) -> bool:
    """Reports code that starts or resumes. False if another tool has taken our id."""
    if monitoring.get_tool(TOOL) is not None:
        return False
    events = monitoring.events
    monitoring.use_tool_id(TOOL, "mutsieve")
    for event in (events.PY_START, events.PY_RESUME):
        monitoring.register_callback(TOOL, event, on_call)
    monitoring.set_events(TOOL, events.PY_START | events.PY_RESUME)
    return True
