"""Limits on the memory and the output of this process."""

import resource
from contextlib import suppress


def memory_held() -> int:
    """In bytes, as the limit counts them. It is 0 where the system does not tell."""
    try:
        with open("/proc/self/statm", "rb") as sizes:
            return int(sizes.read().split()[5]) * resource.getpagesize()
    except OSError:
        return 0


def _lower(limit: int, most: int) -> None:
    soft, hard = resource.getrlimit(limit)
    if soft == resource.RLIM_INFINITY or soft > most:
        with suppress(ValueError, OSError):  # macOS refuses a limit on memory.
            resource.setrlimit(limit, (most, hard))


def limit_resources(memory_bytes: int, file_bytes: int) -> None:
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_FSIZE, file_bytes)
    _lower(resource.RLIMIT_DATA, memory_bytes)
