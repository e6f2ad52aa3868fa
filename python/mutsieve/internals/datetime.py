"""Replaces a method of `datetime`'s classes, which Python does not offer for a class in C."""

import gc
from collections.abc import Callable
from typing import Any


def replace_class_method(kind: type, name: str, function: Callable[..., Any]) -> None:
    """A subclass would not do: values that libraries make in C would not be instances of it."""
    import ctypes

    gc.get_referents(vars(kind))[0][name] = classmethod(function)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
