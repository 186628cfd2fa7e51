"""Rows from and to Parquet. Every value passes through as it was, whatever Python can hold."""

import contextlib
import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from pysim.support.decoding import PathLike
from pysim.support.errors import DataError, require
from pysim.tables.blocks import Block
from pysim.tables.cells import Cells, Column, as_text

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
    if array.type in ("string", "large_string"):
        return list(array.to_numpy(zero_copy_only=False).tolist())  # several times as fast as below
    if array.type == "float32":  # as it is printed: 0.1, and not 0.10000000149
        return list(array.cast("string").cast("float64").to_pylist())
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
    with _reading(path), _opened(path, "us") as coarse, _opened(path, "ns") as fine:
        names = [a.name for a, b in zip(coarse.schema_arrow, fine.schema_arrow, strict=True) if a.type != b.type]
        try:
            for batch in coarse.iter_batches(columns=names) if names else ():
                for name in names:
                    batch[name].cast(fine.schema_arrow.field(name).type)
        except ValueError:
            return False
    return True


@contextlib.contextmanager
def _reading(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (_arrow().ArrowException, OSError) as error:
        raise DataError(f"{path} cannot be read as Parquet: {error}") from None


def _common_type(kind: Any, field: Any) -> Any:
    """Categories get room for those of every file, and give way to plain values."""
    arrow, both = _arrow(), (kind, field.type)
    plain = [each.value_type if arrow.types.is_dictionary(each) else each for each in both]
    common = arrow.unify_schemas([arrow.schema([(field.name, each)]) for each in plain], promote_options="permissive")[
        0
    ]
    is_category = all(map(arrow.types.is_dictionary, both))
    return arrow.dictionary(arrow.int32(), common.type, kind.ordered) if is_category else common.type


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Through links too, but not round in a circle."""
    for path in () if (real := folder.resolve()) in above else folder.iterdir():
        if not path.name.startswith((".", "_")):
            yield from _walk(path, (*above, real)) if path.is_dir() else [path]


def _files(root: Path) -> dict[Path, dict[str, str | None]]:
    """Each file with the partition values in its path below the root. They are text: 007 is not 7."""
    if not root.is_dir():
        return {root: {}}
    files = {}
    for path in sorted(_walk(root), key=str):
        pairs = (map(unquote, part.split("=", 1)) for part in path.relative_to(root).parts[:-1] if "=" in part)
        files[path] = {key: None if value == _NO_PARTITION else value for key, value in pairs}
    return files


@dataclass(frozen=True)
class _Packed:
    """A column of a Block."""

    array: Any

    @functools.cached_property
    def cells(self) -> Cells:
        return _cells(self.array)

    def take(self, places: list[int]) -> "_Packed | Cells":
        try:
            return _Packed(self.array.take(_arrow().array(places, "int64")))
        except NotImplementedError:  # not every type can
            return [self.cells[at] for at in places]


@dataclass(frozen=True)
class Span:
    """Some row groups of one file."""

    file: Path
    partition: dict[str, str | None]
    groups: list[int]
    first: int  # of the rows of all files, from 0
    count: int


class Parquet:
    """A file, or a folder of them in the order of their names. A file's own column wins over a partition's."""

    def __init__(self, path: PathLike) -> None:
        arrow, self._files = _arrow(), _files(Path(path).resolve())  # an absolute path is never taken for a URL
        if not self._files:
            raise DataError(f"{path} is a folder with no Parquet files")
        self._unit = "ns" if all(map(_fits_nanoseconds, self._files)) else "us"
        kinds: dict[str, Any] = {}
        for file in self._files:
            with _reading(file), _opened(file, self._unit) as source:
                for field in arrow.unify_schemas([source.schema_arrow]):  # which refuses a repeated name
                    kinds[field.name] = _common_type(kinds.get(field.name, field.type), field)
        kinds |= {key: str for partition in self._files.values() for key in partition if key not in kinds}
        self.columns = [Column(name, kind) for name, kind in kinds.items()]

    def __getstate__(self) -> dict[str, Any]:
        """A worker is told its span."""
        return vars(self) | {"_files": {}}

    def spans(self, least_rows: int) -> Iterator[Span]:
        first = 0
        for file, partition in self._files.items():
            with _reading(file), _opened(file, self._unit) as source:
                counts = [source.metadata.row_group(at).num_rows for at in range(source.num_row_groups)]
            groups, count = [], 0
            for at, own in enumerate(counts):
                groups.append(at)
                if (count := count + own) and (count >= least_rows or at == len(counts) - 1):
                    yield Span(file, partition, groups, first, count)
                    groups, count, first = [], 0, first + count

    def blocks(self, span: Span, most_rows: int, most_size: int) -> Iterator[Block]:
        line = span.first + 1
        with _reading(span.file), _opened(span.file, self._unit) as source:
            size = sum(source.metadata.row_group(at).total_byte_size for at in span.groups) / 3 + 1  # in characters
            for batch in source.iter_batches(min(most_rows, int(most_size * span.count / size) + 1), span.groups):
                own = dict(zip(batch.schema.names, map(_Packed, batch.columns), strict=True))
                columns = [own.get(each.name) or [span.partition.get(each.name)] * len(batch) for each in self.columns]
                yield Block(range(line, line := line + len(batch)), columns)


def _array(cells: Any, column: Column, kind: Any) -> Any:
    arrow = _arrow()
    if isinstance(cells, _Packed):
        if cells.array.type == kind:
            return cells.array
        if arrow.types.is_dictionary(kind) or arrow.types.is_floating(kind):
            return cells.array.cast(kind)
        cells = cells.cells
    if column.kind in (int, float):
        return arrow.array(cells, kind)
    if column.kind is str:
        return arrow.array([None if cell is None else as_text(cell) for cell in cells], kind)
    if isinstance(kind, arrow.BaseExtensionType):
        return kind.wrap_array(_array(cells, column, kind.storage_type))
    return arrow.array([cell.scalar.cast(kind) if isinstance(cell, _Exact) else cell for cell in cells], kind)


def _checked_array(cells: Any, column: Column, kind: Any) -> Any:
    try:
        return _array(cells, column, kind)
    except (_arrow().ArrowException, OverflowError) as error:
        raise DataError(
            f"the column {column.name} has a value that does not fit {kind}, the one type of all its files ({error}); "
            "give it one type in them, or write another format"
        ) from None


def write_parquet(file: IO[bytes], columns: list[Column], blocks: Iterable[Block]) -> None:
    arrow = _arrow()
    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    schema = arrow.schema((column.name, types.get(column.kind, column.kind)) for column in columns)
    # A column of texts soon outgrows so small a dictionary, and is then no longer hashed.
    with arrow.parquet.ParquetWriter(file, schema, dictionary_pagesize_limit=1 << 16) as writer:
        for block in filter(len, blocks):
            writer.write_table(
                arrow.table(list(map(_checked_array, block.columns, columns, schema.types)), schema=schema)
            )
