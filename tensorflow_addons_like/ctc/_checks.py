"""Checks the types of arguments. Their values are checked in the core."""

import itertools
import numbers
import operator
import os
from collections.abc import Iterable, Sized
from typing import Any


def wrong_type(name: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def integer(name: str, value: Any) -> int:
    """Returns `value`, held to 64 bits so that the core can check it."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise wrong_type(name, "an integer", value)
    return max(-(2**63), min(operator.index(value), 2**63 - 1))


def real(name: str, value: Any) -> float:
    is_scalar = isinstance(value, numbers.Real) or getattr(value, "shape", None) == ()
    if isinstance(value, bool) or not is_scalar:
        raise wrong_type(name, "a number", value)
    return float(value)


def string(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "a string", value)
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{name} is {value!r}, which is not valid Unicode") from None
    return str(value)


def listed(name: str, values: Any, limit: int | None = None) -> list[Any]:
    """The core checks `limit` too, but only once it has a copy of them all."""
    if isinstance(values, str | bytes | os.PathLike) or not isinstance(
        values, Iterable
    ):
        raise wrong_type(name, "a list of strings", values)
    taken = list(itertools.islice(values, None if limit is None else limit + 1))
    if limit is not None and len(taken) > limit:
        count = len(values) if isinstance(values, Sized) else "too many"
        raise ValueError(f"there are {count} {name}, past the limit of {limit}")
    return taken


def strings(name: str, values: Any, limit: int | None = None) -> list[str]:
    each = f"each of {name}"
    return [string(each, value) for value in listed(name, values, limit)]
