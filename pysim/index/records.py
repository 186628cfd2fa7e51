"""Ids, texts and metadata as the strings that an index holds."""

import json
from collections.abc import Callable, Container, Iterable
from itertools import chain
from typing import Any

import numpy as np

Id = int | str
_TEXT, _WORDS = "t", "w"
_SCALARS = {str, int, float, bool, type(None)}


def id_key(id: object) -> str:
    """One string for either kind of id: 7 and "7" are different ids."""
    if isinstance(id, str):
        return f"s{id}"
    if isinstance(id, int | np.integer) and not isinstance(id, bool):
        return f"i{id}"
    raise TypeError(f"an id is an int or a str, not {type(id).__name__}")


def integer_keys(ids: Iterable[Id]) -> list[str]:
    return [f"i{id}" for id in ids]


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


def _encoder(separator: str) -> Callable[[Any], str]:
    return json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(separator, ":")).encode


def _are_flat(values: list[Any]) -> bool:
    return (
        {*map(type, values)} == {dict}
        and {*map(type, chain.from_iterable(values))} <= {str}
        and {*map(type, chain.from_iterable(map(dict.values, values)))} <= _SCALARS
    )


def metadata_records(values: list[Any]) -> list[str]:
    """Refuses what would not come back the same."""
    try:
        if _are_flat(values):  # in one call; JSON has no bare control character of its own
            return _encoder("\n")(values)[1:-1].replace("}\n{", "}\0{").replace("\n", ",").split("\0")
        records = list(map(_encoder(","), values))
    except (TypeError, ValueError) as error:
        raise TypeError(f"metadata must be plain JSON values: {error}") from None
    if list(map(json.loads, records)) != values:
        raise TypeError("metadata must be plain JSON values: use lists for tuples, and str for the keys of a dict")
    return ["" if each == "null" else each for each in records]


def metadata_of(record: str) -> Any:
    return json.loads(record) if record else None
