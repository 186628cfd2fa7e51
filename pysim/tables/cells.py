"""What the reader and the writer both know of tables."""

import datetime
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pysim.support.decoding import PathLike

Cells = list[Any]
Row = tuple[int, Cells]  # the line that it starts on, and its cells

FORMATS = ("lines", "csv", "tsv", "jsonl", "xlsx", "parquet")
_SUFFIXES = {".tab": "tsv", ".ndjson": "jsonl", ".json": "jsonl", ".xlsm": "xlsx", ".pq": "parquet", ".txt": "lines"}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Any = str  # str, int, float or bool; or from Parquet, its Arrow type


def format_of(path: PathLike) -> str | None:
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    return suffix[1:] if suffix[1:] in FORMATS else _SUFFIXES.get(suffix)


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:  # NaN is how some tables say empty
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=as_text)
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else str(cell)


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
