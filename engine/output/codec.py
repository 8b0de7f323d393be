"""Frozen values to JSON and back, led by their type annotations. Decoding builds only the types asked for."""

from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

Value = TypeVar("Value")
# What a damaged file can raise on its way through `decode` and the constructors behind it.
DAMAGE = (KeyError, TypeError, ValueError, IndexError, AttributeError, RecursionError, OverflowError)


@cache
def _hints(kind: Any) -> dict[str, Any]:
    return {field.name: get_type_hints(kind)[field.name] for field in fields(kind)}


def _alternatives(hint: Any) -> list[Any]:
    return (
        [each for each in get_args(hint) if each is not NoneType] if get_origin(hint) in (Union, UnionType) else [hint]
    )


def encode(value: Any, hint: Any = None) -> Any:
    """Where the annotation allows several classes, `type` says which."""
    if is_dataclass(value):
        kind: Any = type(value)
        tag = {"type": kind.__name__} if len(_alternatives(hint)) > 1 else {}
        return tag | {name: encode(getattr(value, name), each) for name, each in _hints(kind).items()}
    if isinstance(value, tuple | list):
        inner = get_args(hint)[0] if get_origin(hint) is tuple else None
        return [encode(each, inner) for each in value]
    return value


def decode(kind: type[Value], data: Any) -> Value:
    value: Value = _decoded(kind, data)
    return value


def _decoded(hint: Any, data: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if data is None and NoneType in arguments:
            return None
        choices = _alternatives(hint)
        return _decoded(
            choices[0] if len(choices) == 1 else {each.__name__: each for each in choices}[data["type"]], data
        )
    if is_dataclass(hint) and isinstance(hint, type) and isinstance(data, dict):
        return hint(**{name: _decoded(each, data[name]) for name, each in _hints(hint).items() if name in data})
    if origin is tuple and isinstance(data, list):
        hints = [arguments[0]] * len(data) if arguments[-1] is Ellipsis else arguments
        return tuple(_decoded(*pair) for pair in zip(hints, data, strict=True))
    if origin is np.ndarray and isinstance(data, list):
        return np.array(data, float)
    if hint is float and (data is None or type(data) in (int, float)):
        return np.nan if data is None else float(data)
    if (origin is Literal and data in arguments) or type(data) is hint:
        return data
    raise TypeError(f"{data!r:.40} is not {hint}")
