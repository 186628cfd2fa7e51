"""What the adapters share."""

import datetime
import decimal
import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from pysim.scoring.hits import Hit


def text_of(hit: Hit) -> str:
    return hit.text if isinstance(hit.text, str) else " ".join(hit.text)


def metadata_of(hit: Hit) -> dict[str, Any]:
    """Both frameworks want a dict, where an index takes any JSON value."""
    return (
        hit.metadata if isinstance(hit.metadata, dict) else {} if hit.metadata is None else {"metadata": hit.metadata}
    )


def plain(value: Any) -> Any:
    """What loaders put in metadata, as JSON values. A date becomes an ISO string, which sorts as the date does."""
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | Set):
        return [plain(each) for each in (sorted(value, key=str) if isinstance(value, Set) else value)]
    if str(getattr(value, "dtype", "")).startswith("datetime64"):  # or nanoseconds would become an int
        return plain(value.astype("datetime64[us]").tolist())
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float | decimal.Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return value if isinstance(value, str | int) else str(value)


def plain_filter(where: Any, operator: str = "") -> Any:
    """With its values as `plain` stores them. A day includes its hours."""
    if isinstance(where, Mapping):
        return {key: plain_filter(each, key) for key, each in where.items()}
    if operator == "in" and isinstance(where, Iterable) and not isinstance(where, str):
        return list(map(plain_filter, where))
    if operator == "lte" and type(where) is datetime.date:
        return f"{where}~"
    return where if isinstance(where, float | np.floating) else plain(where)  # NaN is no way to ask for None
