"""Rows from and to Parquet. Every value passes through as it was, whatever Python can hold."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from pysim.support.decoding import PathLike
from pysim.support.errors import DataError, require
from pysim.tables.cells import Cells, Column, Row, as_text

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def _arrow() -> Any:
    require("pyarrow.parquet", "parquet")
    return require("pyarrow", "parquet")


@dataclass(frozen=True, eq=False)
class _Exact:
    """A cell with a time that `datetime` cannot hold: it has nanoseconds, or lies after the year 9999."""

    scalar: Any
    shown: Any

    def __str__(self) -> str:
        return as_text(self.shown)


def _retyped(kind: Any, as_string: bool) -> Any:
    """The type with each time in it, however deep, as a string or else in microseconds at most."""
    arrow = _arrow()
    if arrow.types.is_struct(kind):
        return arrow.struct([field.with_type(_retyped(field.type, as_string)) for field in kind])
    if arrow.types.is_map(kind):
        return arrow.map_(_retyped(kind.key_type, as_string), _retyped(kind.item_type, as_string))
    if arrow.types.is_nested(kind) and (inner := _retyped(kind.value_type, as_string)) != kind.value_type:
        return arrow.large_list(inner)
    if as_string and arrow.types.is_temporal(kind):
        return arrow.string()
    if getattr(kind, "unit", None) != "ns":
        return kind
    if arrow.types.is_timestamp(kind):
        return arrow.timestamp("us", kind.tz)
    return arrow.time64("us") if arrow.types.is_time(kind) else arrow.duration("us")


def _cells(array: Any) -> Cells:
    try:
        return list(array.cast(_retyped(array.type, False)).to_pylist())
    except (ValueError, OverflowError):  # the cast refuses to round
        shown = array.cast(_retyped(array.type, True)).to_pylist()
        return [None if text is None else _Exact(scalar, text) for scalar, text in zip(array, shown, strict=True)]


def _opened(path: Path, unit: str) -> Any:
    options = {"buffer_size": 1 << 20, "pre_buffer": False, "coerce_int96_timestamp_unit": unit}
    return _arrow().parquet.ParquetFile(path, **options)


def _fits_nanoseconds(path: Path) -> bool:
    """Spark and Hive write times as INT96. Read as nanoseconds, those after the year 2262 wrap round unnoticed."""
    with _opened(path, "us") as coarse, _opened(path, "ns") as fine:
        names = [a.name for a, b in zip(coarse.schema_arrow, fine.schema_arrow, strict=True) if a.type != b.type]
        try:
            for batch in coarse.iter_batches(columns=names) if names else ():
                for name in names:
                    batch[name].cast(fine.schema_arrow.field(name).type)
        except ValueError:
            return False
    return True


def _files(root: Path) -> dict[Path, dict[str, str | None]]:
    """Each file with the partition values in its path below the root. They are text: 007 is not 7."""
    if not root.is_dir():
        return {root: {}}
    files = {}
    for path in sorted(root.rglob("*"), key=str):
        parts = path.relative_to(root).parts
        if path.is_file() and not any(part.startswith((".", "_")) for part in parts):
            pairs = (map(unquote, part.split("=", 1)) for part in parts[:-1] if "=" in part)
            files[path] = {key: None if value == _NO_PARTITION else value for key, value in pairs}
    return files


def read_parquet(path: PathLike) -> tuple[list[Column], Iterator[Row]]:
    """A file, or a folder of them in the order of their names. A file's own column wins over a partition's."""
    arrow, files = _arrow(), _files(Path(path).resolve())  # an absolute path is never taken for a URL
    if not files:
        raise DataError(f"{path} is a folder with no Parquet files")

    def rows() -> Iterator[Row]:
        numbers = itertools.count(1)
        for file, partition in files.items():
            try:
                with _opened(file, unit) as source:
                    for batch in source.iter_batches(8192):
                        found = {name: _cells(batch[name]) for name in batch.schema.names}
                        cells = [found.get(name) or [partition.get(name)] * len(batch) for name in kinds]
                        yield from ((next(numbers), list(row)) for row in zip(*cells, strict=True))
            except (arrow.ArrowException, OSError) as error:
                raise DataError(f"{file} cannot be read as Parquet: {error}") from None

    try:
        unit = "ns" if all(map(_fits_nanoseconds, files)) else "us"
        schema = arrow.unify_schemas([_opened(file, unit).schema_arrow for file in files], promote_options="permissive")
    except arrow.ArrowException as error:
        raise DataError(f"{path} cannot be read as Parquet: {error}") from None
    kinds = {field.name: field.type for field in schema}
    kinds |= {key: str for partition in files.values() for key in partition if key not in kinds}
    return [Column(name, kind) for name, kind in kinds.items()], rows()


def _array(cells: Iterable[Any], column: Column, kind: Any) -> Any:
    arrow = _arrow()
    if column.kind is str:
        return arrow.array([None if cell is None else as_text(cell) for cell in cells], kind)
    return arrow.array([cell.scalar.cast(kind) if isinstance(cell, _Exact) else cell for cell in cells], kind)


def write_parquet(file: IO[bytes], columns: list[Column], batches: Iterable[list[Cells]]) -> None:
    arrow = _arrow()
    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    schema = arrow.schema((column.name, types.get(column.kind, column.kind)) for column in columns)
    with arrow.parquet.ParquetWriter(file, schema) as writer:
        for rows in batches:
            writer.write_table(
                arrow.table(list(map(_array, zip(*rows, strict=True), columns, schema.types)), schema=schema)
            )
