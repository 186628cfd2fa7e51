"""Rows of JSON Lines, xlsx and Parquet."""

import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pysim.support.decoding import PathLike, name_of, read_lines
from pysim.support.errors import DataError, require
from pysim.tables.cells import Column, Row, is_blank
from pysim.tables.layout import row_with_names

_KEYS_SAMPLE = 1000  # records of standard input, which cannot be read twice
_MOST_COLUMNS = 16_384


def _kind_of(types: set[type]) -> type:
    """The one type that can hold a column's values."""
    types = types - {type(None)}
    return next(iter(types)) if types in ({int}, {bool}, {float}) else float if types == {int, float} else str


def _type_of(value: Any) -> type:
    return str if isinstance(value, int) and abs(value) >= 2**53 else type(value)


def _records(path: PathLike, encoding: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            raise DataError(f"{name_of(path)}, line {number}: not one JSON object ({cause})") from None
        if not isinstance(record, dict | str):
            raise DataError(f"{name_of(path)}, line {number}: expected one JSON object a line")
        yield number, record if isinstance(record, dict) else {"text": record}


def read_jsonl(path: PathLike, encoding: str | None) -> tuple[list[Column], Iterator[Row]]:
    """A file is read twice, since any record may bring a new key."""
    records, is_file = _records(path, encoding), path != "-" and Path(path).is_file()
    sample = [] if is_file else list(itertools.islice(records, _KEYS_SAMPLE))
    types: dict[str, set[type]] = {}
    for number, record in _records(path, encoding) if is_file else sample:
        for key, value in record.items():
            types.setdefault(key, set()).add(_type_of(value) if is_file else str)
        if len(types) > _MOST_COLUMNS:
            raise DataError(f"{name_of(path)}, line {number}: more than {_MOST_COLUMNS:,} different keys, the limit")

    def rows() -> Iterator[Row]:
        for number, record in itertools.chain(sample, records):
            if not record.keys() <= types.keys():
                raise DataError(f"{name_of(path)}, line {number}: a key that the first records lack; read from a file")
            yield number, [record.get(key) for key in types]

    return [Column(key, _kind_of(seen)) for key, seen in types.items()], rows()


def _whole(cell: Any) -> Any:
    """A workbook holds 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else None if cell == "" else cell


def read_xlsx(path: PathLike, sheet: str | None, wanted: list[str]) -> list[Row]:
    """The named sheet, or else the only one that has rows and the wanted columns."""
    calamine = require("python_calamine", "xlsx")
    try:
        with open(path, "rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        names = [name for name in book.sheet_names if sheet is None or name.strip().lower() == sheet.strip().lower()]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except calamine.CalamineError as error:
        raise DataError(f"{path} cannot be read as an Excel workbook: {error}") from None
    filled = [name for name, each in sheets.items() if each.height]
    filled = [name for name in filled if row_with_names(sheets[name].to_python(nrows=20), wanted) is not None] or filled
    if not names or len(filled) > 1:
        cause = "has several sheets" if names else f"has no sheet {sheet!r}"
        raise DataError(f"{path} {cause}; choose one with --sheet: {', '.join(filled or book.sheet_names)}")
    if not filled:
        return []
    chosen = sheets[filled[0]]
    return [
        (number, [_whole(cell) for cell in row]) for number, row in enumerate(chosen.to_python(), chosen.start[0] + 1)
    ]


def read_parquet(path: PathLike) -> tuple[list[Column], Iterator[Row]]:
    """A file, or a folder of them, in the order of their names."""
    arrow, datasets = require("pyarrow", "parquet"), require("pyarrow.dataset", "parquet")
    parquet = require("pyarrow.parquet", "parquet")

    def rows(fragments: Iterable[Any], names: list[str]) -> Iterator[Row]:
        numbers = itertools.count(1)
        for fragment in fragments:
            partition = datasets.get_partition_keys(fragment.partition_expression)
            try:
                for batch in parquet.ParquetFile(fragment.path, buffer_size=1 << 20, pre_buffer=False).iter_batches(
                    8192
                ):
                    found = batch.to_pydict()
                    columns = [found.get(name) or [partition.get(name)] * len(batch) for name in names]
                    yield from ((next(numbers), list(cells)) for cells in zip(*columns, strict=True))
            except (arrow.ArrowException, OSError) as error:
                raise DataError(f"{fragment.path} cannot be read as Parquet: {error}") from None

    try:
        # An absolute path, so that nothing is ever taken for a URL.
        dataset = datasets.dataset(Path(path).resolve(strict=True), format="parquet", partitioning="hive")
        fragments = sorted(dataset.get_fragments(), key=lambda fragment: fragment.path)
        schemas = [*(fragment.physical_schema for fragment in fragments), dataset.schema]
        schema = arrow.unify_schemas(schemas, promote_options="permissive")
    except arrow.ArrowException as error:
        raise DataError(f"{path} cannot be read as Parquet: {error}") from None
    return [Column(field.name, field.type) for field in schema], rows(fragments, schema.names)


def without_blank_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if not all(map(is_blank, row[1])))
