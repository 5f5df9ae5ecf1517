"""What rewritten code calls to learn whether it is broken."""

from __future__ import annotations

import codecs
import copy
import datetime
import enum
import numbers
import operator
import pathlib
import types
from collections.abc import Iterator
from typing import Callable

# Each comparison, and the same with its boundary moved.
BOUNDARIES = {
    "<": (operator.lt, operator.le),
    "<=": (operator.le, operator.lt),
    ">": (operator.gt, operator.ge),
    ">=": (operator.ge, operator.gt),
}
# No real file or host is likely to end in this.
SUFFIX = "_x"
DEEPEST = 3


class Switch:
    def __init__(self) -> None:
        self.on: Callable[[int], bool | None] = (0).__eq__

    def choose(self, mutant: int) -> None:
        self.on = mutant.__eq__

    def same(self, value: object) -> object:
        return value

    def value(self, mutant: int, value: object) -> object:
        return other(value) if self.on(mutant) else value

    def compare(self, mutant: int, sign: str, left: object, right: object) -> object:
        return BOUNDARIES[sign][bool(self.on(mutant))](left, right)


def other(value: object, depth: int = 0) -> object:
    """Give a different value, of the same type where one can be made."""
    try:
        return other_scalar(value, depth) if depth <= DEEPEST else value
    except Exception:
        return value if depth else None


def other_scalar(value: object, depth: int) -> object:
    if value is None:
        return None if depth else True
    if isinstance(value, bool):
        return not value
    if isinstance(value, enum.Enum):
        return next(member for member in type(value) if member is not value)
    if isinstance(value, numbers.Number):
        # A large number must differ by more than a tolerance.
        changed = value + 1 if isinstance(value, int) else value + abs(value) + 1
        return changed if changed == changed and changed != value else type(value)(0)
    if isinstance(value, str):
        return type(value)(other_text(value))
    if isinstance(value, (bytes, bytearray)):
        return type(value)(other_text(value.decode("latin-1")).encode("latin-1"))
    if isinstance(value, pathlib.PurePath):
        return type(value)(str(value) + SUFFIX)
    if isinstance(value, (datetime.date, datetime.timedelta)):
        return value + datetime.timedelta(days=1)
    return other_compound(value, depth)


def other_text(text: str) -> str:
    """Spoil each word, for tests that look for one. A path stays beside the real one."""
    if text.isdecimal():
        return str(int(text) + 1)
    is_path = "/" in text and not any(mark in text for mark in ' \n<"')
    return (text if is_path else codecs.encode(text, "rot13")) + SUFFIX


def other_compound(value: object, depth: int) -> object:
    if isinstance(value, dict):
        changed = copy.copy(value)
        changed.update({key: other(item, depth + 1) for key, item in value.items()} or {SUFFIX: None})
        return changed
    if isinstance(value, (list, tuple, set, frozenset)):
        items = [other(item, depth + 1) for item in value]
        # The length of a tuple is part of its type.
        if isinstance(value, list) or not items:
            items += items[-1:] or [None]
        return getattr(value, "_make", type(value))(items)
    if isinstance(value, Iterator) and not hasattr(value, "read"):
        return (other(item, depth + 1) for item in value)
    if isinstance(value, (type, types.ModuleType)) or depth and callable(value):
        return value
    if isinstance(value, (types.FunctionType, types.MethodType, types.BuiltinFunctionType)):
        return lambda *args, **named: other(value(*args, **named))
    changed = copy.copy(value)
    if changed is value:
        raise TypeError("it cannot be copied")
    for name in [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]:
        if not name.startswith("__") and hasattr(value, name):
            object.__setattr__(changed, name, other(getattr(value, name), depth + 1))
    return changed
