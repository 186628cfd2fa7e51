"""Rows of JSON Lines and of JSON."""

import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pysim.support.decoding import PathLike, read_blocks, read_lines
from pysim.support.errors import DataError
from pysim.tables.cells import Column, Row
from pysim.tables.notes import Notes

_KEYS_SAMPLE = 1000  # records of standard input, which cannot be read twice
_MOST_COLUMNS = 16_384
_FOR_AN_ARRAY = "; for one JSON array, pass --format json"

Records = Iterable[tuple[int, dict[str, Any]]]


def _kind_of(types: set[type]) -> type:
    """The one type that can hold a column's values."""
    types = types - {type(None)}
    return next(iter(types)) if types in ({int}, {bool}, {float}) else float if types == {int, float} else str


def _type_of(value: Any) -> type:
    return str if isinstance(value, int) and abs(value) >= 2**53 else type(value)


def _record(number: int, value: Any, notes: Notes) -> tuple[int, dict[str, Any]]:
    if not isinstance(value, dict | str):
        way_out = _FOR_AN_ARRAY * (notes.unit == "line" and isinstance(value, list))
        raise DataError(f"{notes.where(number)}: expected a JSON object or a string{way_out}")
    return number, value if isinstance(value, dict) else {"text": value}


def _line_records(lines: Iterable[str], notes: Notes) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "too large")
                raise DataError(
                    f"{notes.where(number)}: not one JSON object ({cause}){_FOR_AN_ARRAY * (line[0] == '[')}"
                ) from None
            yield _record(number, value, notes)


def _table(
    survey: Records, records: Records, notes: Notes, is_whole: bool = True
) -> tuple[list[Column], Iterator[Row]]:
    """The columns are the keys that the survey holds; their types are known only if it is the whole."""
    types: dict[str, set[type]] = {}
    for number, record in survey:
        for key, value in record.items():
            types.setdefault(key, set()).add(_type_of(value) if is_whole else str)
        if len(types) > _MOST_COLUMNS:
            raise DataError(f"{notes.where(number)}: more than {_MOST_COLUMNS:,} different keys, the limit")

    def rows() -> Iterator[Row]:
        for number, record in records:
            if not record.keys() <= types.keys():
                raise DataError(f"{notes.where(number)}: a key that the first records lack; read from a file")
            yield number, [record.get(key) for key in types]

    return [Column(key, _kind_of(seen)) for key, seen in types.items()], rows()


def read_jsonl(path: PathLike, encoding: str | None, notes: Notes) -> tuple[list[Column], Iterator[Row]]:
    """A file is read twice, since any record may bring a new key."""
    records = _line_records(read_lines(path, encoding, notes.infer), notes)
    if path != "-" and Path(path).is_file():
        return _table(records, _line_records(read_lines(path, encoding, lambda guess: None), notes), notes)
    sample = list(itertools.islice(records, _KEYS_SAMPLE))
    return _table(sample, itertools.chain(sample, records), notes, is_whole=False)


def _items(value: Any, notes: Notes) -> list[Any]:
    """An array, bare or as an object's one list. An object without any is one row."""
    lists = [key for key, each in value.items() if isinstance(each, list)] if isinstance(value, dict) else []
    if len(lists) > 1:
        raise DataError(f"{notes.name} has several lists ({', '.join(lists)}); save the one with the rows alone")
    if lists:
        notes.infer(f'took the list "{lists[0]}" for the rows')
    return list(value[lists[0]] if lists else value if isinstance(value, list) else [value])


def read_json(path: PathLike, encoding: str | None, notes: Notes) -> tuple[list[Column] | None, Iterator[Row]]:
    """Held in memory. JSON Lines is often saved under this suffix too. An array of arrays names no columns."""
    text = "".join(read_blocks(path, encoding, notes.infer)).lstrip("\ufeff")
    try:
        items = _items(json.loads(text) if text.strip() else [], notes)
    except RecursionError:
        raise DataError(f"{notes.name} is nested too deeply") from None
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise DataError(f"{notes.where(error.lineno)}: not JSON ({error.msg})") from None
        records = list(_line_records(text.split("\n"), notes))
    else:
        notes.unit = "item"
        if items and all(isinstance(item, list) for item in items):
            return None, enumerate(items, 1)
        records = [_record(number, item, notes) for number, item in enumerate(items, 1)]
    return _table(records, records, notes)
