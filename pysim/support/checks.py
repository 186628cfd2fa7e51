"""Checks of arguments, with messages that name the way out."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any

_CGROUP_LIMITS = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")  # v2, v1


def as_list(values: Any, name: str) -> list[Any]:
    """A batch, from a list, an array, a column or any other ordered iterable."""
    if isinstance(values, str | bytes):
        raise TypeError(f"{name} must be a sequence, not a single {type(values).__name__}; wrap it in a list")
    if hasattr(values, "columns"):
        raise TypeError(f"{name} must be one column, not a whole table")
    if isinstance(values, Mapping | Set) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, an array or a column, not {type(values).__name__}")
    for method in ("tolist", "to_pylist", "to_list"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def as_words(values: Any, name: str) -> list[str]:
    words = as_list(sorted(values) if isinstance(values, Set) else values, name)
    for word in words:
        if not isinstance(word, str):
            raise TypeError(f"each of {name} must be a str, not {type(word).__name__}")
    return [str(word) for word in words]


def same_length(**batches: Any) -> None:
    if len({len(batch) for batch in batches.values()}) > 1:
        sizes = ", ".join(f"{name} has {len(batch):,}" for name, batch in batches.items())
        raise ValueError(f"the lengths must be equal, but {sizes}")


def whole_number(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return int(value)


def number_between(value: Any, name: str, least: float = 0, most: float = 1) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if math.isnan(value) or not least <= float(value) <= most:
        raise ValueError(f"{name} must be between {least:g} and {most:g}, not {value}")
    return float(value)


def require_memory(size: int, what: str, way_out: str) -> None:
    """Refuse now what the system would grant on paper, and kill the process for later."""
    if size < 2**28:
        return
    import psutil

    free = psutil.virtual_memory().available
    for path in _CGROUP_LIMITS:  # psutil sees only the machine's memory
        if path.exists() and (limit := path.read_text().strip()).isdigit():
            free = min(free, int(limit) - psutil.Process().memory_info().rss)
    if size > free:
        raise MemoryError(f"{what} needs {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free; {way_out}")
