"""What the adapters share."""

import datetime
import decimal
import enum
import math
from collections.abc import Mapping, Set
from typing import Any

from pysim.index.index import Index
from pysim.model import Model
from pysim.scoring.hits import Hit
from pysim.scoring.settings import RELEVANCE, By

NODE = "_node"  # This key of the metadata holds all else that a LlamaIndex node has.


def new_index(model: Model | None, by: By | None) -> Index:
    """Frameworks hold passages, however short, unless the caller or a fitted model says otherwise."""
    index = Index(model, by=by)
    index.by = index.by or RELEVANCE
    return index


def text_of(hit: Hit) -> str:
    return hit.text if isinstance(hit.text, str) else " ".join(hit.text)


def metadata_of(hit: Hit) -> dict[str, Any]:
    """Both frameworks want a dict, where an index takes any JSON value."""
    if isinstance(hit.metadata, dict):
        return {key: value for key, value in hit.metadata.items() if key != NODE}
    return {} if hit.metadata is None else {"metadata": hit.metadata}


def plain(value: Any) -> Any:
    """What loaders put in metadata, as JSON values. A date becomes an ISO string, which sorts as the date does."""
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if isinstance(value, Mapping):
        return {str(key.value if isinstance(key, enum.Enum) else key): plain(each) for key, each in value.items()}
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
