"""What the reader and the writer both know of tables."""

import datetime
import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from pysim.support.decoding import PathLike, format_suffix

Cells = list[Any]
Row = tuple[int, Cells]  # the line that it starts on, and its cells

FORMATS = ("lines", "csv", "tsv", "json", "jsonl", "xlsx", "parquet")
_SUFFIXES = {".tab": "tsv", ".ndjson": "jsonl", ".xlsm": "xlsx", ".pq": "parquet", ".txt": "lines"}
# What a spreadsheet would run, so that a CSV has it behind an apostrophe. A negative number is harmless.
# One that has apostrophes already gets another, or it would lose its own when it is read back.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*(?:[=+@]|-(?![0-9]+(?:\.[0-9]+)?\Z)))")
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class Column:
    name: str
    kind: Any = str  # str, int, float or bool; or from Parquet, its Arrow type


class NoValue(str):
    """A workbook's error, or its formula with no stored result. It is passed on as it is, and never scored."""


def format_of(path: PathLike) -> str | None:
    suffix = format_suffix(path)
    return suffix[1:] if suffix[1:] in FORMATS else _SUFFIXES.get(suffix)


def is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else cell is None or cell != cell


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if is_blank(cell):  # NaN is how some tables say empty
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=as_text)
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else str(cell)


def quoted(cells: Cells) -> str:
    """A row, for a message."""
    text = " | ".join(as_text(cell).strip() for cell in cells if not is_blank(cell))
    return f'"{text[:_LONGEST_QUOTE]}{"…" * (len(text) > _LONGEST_QUOTE)}"'


def plain_name(name: object) -> str:
    """How names are compared: without case, width or spaces."""
    return "".join(unicodedata.normalize("NFKC", as_text(name)).casefold().replace("\ufeff", "").split())


def distinct(columns: list[Column]) -> list[Column]:
    """A name that is taken gets a number: score, score_2."""
    result: dict[str, Column] = {}
    for column in columns:
        name, number = column.name, 1
        while name in result:
            number += 1
            name = f"{column.name}_{number}"
        result[name] = Column(name, column.kind)
    return list(result.values())
