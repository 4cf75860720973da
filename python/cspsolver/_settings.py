"""Keyword arguments as the keys of a problem file."""

import json
import math
import os
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

from _cspsolver.native import ModelError

ORDERS = ("variable_order", "value_order")
_LONGEST_SECONDS = 1e9


def toml(value: Any) -> str:
    """A value as a problem file writes it."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (str, os.PathLike)):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    if isinstance(value, (int, float, Decimal)):
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise OverflowError("this integer is past the limit of 64 bits; use a smaller one")
        return str(value).lower()
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{toml(str(key))} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Iterable):
        return "[" + ", ".join(map(toml, value)) + "]"
    raise TypeError(f"a setting must be a number, a string, a list or a dict, not {value!r}")


def _duration(value: object) -> object:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    if not isinstance(seconds, Real):
        return value
    if not float(seconds) >= 0:
        raise ModelError(f"time_limit must be 0 or more seconds, not {value}")
    return f"{math.ceil(min(float(seconds), _LONGEST_SECONDS) * 1e6)}us"


def search_keys(search: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each key of [search] that is given, with its value in TOML. A function goes by the name "python"."""
    keys = []
    for key, value in search.items():
        if key in ORDERS and callable(value):
            value = "python"
        elif key == "variable_order" and isinstance(value, str) and not re.fullmatch(r"[\w-]+", value):
            value = {"minimize": value}
        elif key == "time_limit":
            value = _duration(value)
        if value is not None:
            keys.append((f"search.{key}", toml(value)))
    return keys
