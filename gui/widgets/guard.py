"""Keeping an error in an overridden Qt method from taking the window down."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)


def overrides_of(kind: type) -> list[str]:
    """The methods that Qt itself may call."""
    bases = [base for base in kind.__mro__ if base.__module__.startswith("PySide6")]
    methods = (name for name, member in vars(kind).items() if isfunction(member) and not name.startswith("_"))
    return [name for name in methods if any(hasattr(base, name) for base in bases)]


def guarded(kind: Class) -> Class:
    """Reports an exception in such a method to `sys.excepthook`, as one in a slot would be.

    Left to PySide 6.11 or 6.12 on Python 3.11, it crashes the process or is held back until the window closes.
    """
    for name in overrides_of(kind):
        setattr(kind, name, _reporting(getattr(kind, name)))
    return kind


def _reporting(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: Any) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return None

    return call
