"""Ids, texts and metadata as the strings that an index holds."""

import json
from collections.abc import Container
from typing import Any

import numpy as np

Id = int | str
_TEXT, _WORDS = "t", "w"
_SCALARS = {str, int, float, bool, type(None)}
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def id_key(id: object) -> str:
    """One string for either kind of id: 7 and "7" are different ids."""
    if isinstance(id, str):
        return f"s{id}"
    if isinstance(id, int | np.integer) and not isinstance(id, bool):
        return f"i{id}"
    raise TypeError(f"an id is an int or a str, not {type(id).__name__}")


def id_of(key: str) -> Id:
    return key[1:] if key[0] == "s" else int(key[1:])


def resolved(index: Container[Id], typed: str) -> Id:
    """Ids from outside are strings, and those that an index chose are integers; typed, they look alike."""
    is_number = typed.isascii() and typed.isdigit() and len(typed) < 20 and typed == str(int(typed))
    return int(typed) if is_number and typed not in index and int(typed) in index else typed


def text_record(text: str | list[str]) -> str:
    return _TEXT + text if isinstance(text, str) else _WORDS + json.dumps(text, ensure_ascii=False)


def text_of(record: str) -> str | list[str]:
    return record[1:] if record[0] == _TEXT else list(json.loads(record[1:]))


def metadata_record(metadata: Any) -> str:
    """Refuses what would not come back the same."""
    if metadata is None:
        return ""
    try:
        record = _encode(metadata)
    except (TypeError, ValueError) as error:
        raise TypeError(f"metadata must be plain JSON values: {error}") from None
    is_flat = type(metadata) is dict and {*map(type, metadata)} <= {str} and {*map(type, metadata.values())} <= _SCALARS
    if not is_flat and json.loads(record) != metadata:
        raise TypeError("metadata must be plain JSON values: use lists for tuples, and str for the keys of a dict")
    return record


def metadata_of(record: str) -> Any:
    return json.loads(record) if record else None
