"""The one reader: any supported file as a table that is read once."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pysim.support.decoding import PathLike, name_of, read_lines
from pysim.support.errors import DataError
from pysim.tables import records
from pysim.tables.blocks import Block
from pysim.tables.cells import FORMATS, Column, NoValue, Row, as_text, format_of, is_blank
from pysim.tables.delimited import read_delimited
from pysim.tables.header import find_header, starts_a_table
from pysim.tables.notes import Notes
from pysim.tables.parquet import Parquet
from pysim.tables.workbook import read_workbook

Choice = str | int  # a column's name, or its position from 1
_FENCE = "```"
_SAMPLE = 200


@dataclass(frozen=True)
class Source:
    """A file, a folder of Parquet files, or "-" for standard input; and how to read it, where that is not plain."""

    path: PathLike
    format: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    header_needs_columns: bool = False  # `header` was said of two files, and is meant for one that has several columns


def as_source(source: Source | PathLike) -> Source:
    return source if isinstance(source, Source) else Source(source)


def is_position(choice: Choice) -> bool:
    return isinstance(choice, int) or (choice.isascii() and choice.strip().isdigit())


def needs_columns(choices: Sequence[Choice | None]) -> bool:
    """Whether a text file must be a table for these choices to make sense."""
    return any(choice not in (None, 1, "1") for choice in choices)


class Table:
    """`wanted` are the columns that will be asked for, whose names help to find the header.

    A text file counts as a sentence a line, unless `is_wide` or its first line says that it has columns.
    Each of the `checks` sees every block as it is read. A copy that is pickled has no rows of its own.
    """

    def __init__(self, source: Source | PathLike, wanted: Sequence[Choice | None] = (), is_wide: bool = False) -> None:
        source = as_source(source)
        self.name, self.is_plain, self.is_workbook = name_of(source.path), False, False
        self.notes = Notes(self.name)
        self.checks: list[Callable[[Block], object]] = []
        self.parquet: Parquet | None = None
        names = [str(choice) for choice in wanted if choice is not None and not is_position(choice)]
        columns, rows = self._open(source, names, is_wide)
        self.has_header = columns is not None
        if columns is None:
            rows = (
                row
                for row in rows
                if (row[1] and type(row[1][0]) is str and row[1][0].strip()) or not all(map(is_blank, row[1]))
            )
        sample = list(itertools.islice(rows, _SAMPLE))
        if columns is None:
            columns = self._take_header(sample, names, self._told_header(source, sample))
        self.columns, self.is_empty = columns, not sample
        self.sample = [[*cells, *[""] * (len(columns) - len(cells))] for _, cells in sample]
        self._rows = itertools.chain(sample, rows)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_rows": iter(())}

    def _open(self, source: Source, names: list[str], is_wide: bool) -> tuple[list[Column] | None, Iterator[Row]]:
        path, notes = source.path, self.notes
        if path != "-" and not Path(path).exists():
            raise FileNotFoundError(f"there is no file {path}")
        format = source.format or ("parquet" if Path(path).is_dir() else format_of(path))
        if source.format not in (None, *FORMATS) or (path == "-" and format in ("xlsx", "parquet")):
            raise DataError(f"cannot read {self.name} as {format}; a file may be {', '.join(FORMATS)}")
        if format == "parquet":
            notes.unit, self.parquet = "row", Parquet(path)
            sample = itertools.islice((row for block in self._read(_SAMPLE) for row in block.rows()), _SAMPLE)
            return self.parquet.columns, iter(list(sample))
        if format in ("json", "jsonl"):
            return (records.read_json if format == "json" else records.read_jsonl)(path, source.encoding, notes)
        if format == "xlsx" or Path(path).suffix.lower() == ".xls":
            self.is_workbook = True
            self.checks.append(self._report_missing_values)
            return None, read_workbook(path, source.sheet, names, notes)
        lines = read_lines(path, source.encoding, notes.infer, keep_mark=True)
        marked = next(lines, "")
        first = marked.lstrip("\ufeff")
        lines = itertools.chain([first], lines)
        if format in ("csv", "tsv") or (source.format != "lines" and (is_wide or starts_a_table(first))):
            if first.startswith(_FENCE):  # A table copied from a chat keeps the fence of its code block.
                lines = ("\n" if line.strip() == _FENCE else line for line in lines)
            # Our own CSV starts so, except that it has no mark in a pipe.
            is_ours = (first != marked or path == "-") and first.endswith("\r\n")
            return None, read_delimited(lines, "," if format == "csv" else "\t", self.notes, is_ours)
        self.is_plain = True
        return None, ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1))

    def _told_header(self, source: Source, sample: list[Row]) -> bool | None:
        """Whether the first row is a header; None where that has to be guessed."""
        header = source.header
        if header and source.header_needs_columns and all(len(cells) == 1 for _, cells in sample):
            self.notes.infer("it has one column, so --header is taken to be for the other file; see --help for its own")
            header = None
        return bool(header) if self.is_plain else header

    def _take_header(self, sample: list[Row], wanted: list[str], header: bool | None) -> list[Column]:
        """Removes the header, and any title above it, from the sample."""
        at = find_header(sample, wanted, header, self.notes)
        self.has_header = at is not None
        if at is None:
            widths = [len(cells) for _, cells in sample] or [1]
            names = [""] * max(set(widths), key=lambda width: (widths.count(width), width))
        else:
            names = [as_text(cell).strip() for cell in sample[at][1]]
            del sample[: at + 1]
        while (
            len(names) > 1 and not names[-1] and all(all(map(is_blank, cells[len(names) - 1 :])) for _, cells in sample)
        ):
            if at is None and len(names) == 2:
                break
            names.pop()  # separators at the ends of the lines
        unnamed = ["text"] if len(names) == 1 else [f"column{number}" for number in range(1, len(names) + 1)]
        return [Column(name or other) for name, other in zip(names, unnamed, strict=True)]

    def _report_missing_values(self, block: Block) -> None:
        for line, cells in block.rows():
            for column, cell in zip(self.columns, cells, strict=True):
                if isinstance(cell, NoValue):
                    cause = "a formula with no stored value" if cell.startswith("=") else "an error"
                    self.notes.warn(line, f"{column.name} holds {cause}, {cell}")

    def _fitted(self, row: Row) -> Row:
        line, cells = row
        width = len(self.columns)
        if not all(map(is_blank, cells[width:])):
            raise DataError(
                f"{self.notes.where(line)}: {len(cells)} cells where the table has {width}; "
                "put quotation marks around a text that holds the separator" + ", or pass --format lines" * (width == 1)
            )
        if len(cells) < width:
            self.notes.warn(line, f"{len(cells)} of {width} cells; the rest count as empty")
        return line, [*cells, *[""] * width][:width]

    def _read(self, most_rows: int) -> Iterator[Block]:
        if self.parquet:
            for span in self.parquet.spans(1 << 62):
                yield from self.parquet.blocks(span, most_rows, most_size(most_rows))
            return
        while True:
            lines, columns, size = list[int](), [list[Any]() for _ in self.columns], 0
            # A few rows at a time become columns, so that the garbage collector never sees many.
            while size <= most_size(most_rows) and (
                run := list(itertools.islice(self._rows, min(100, most_rows - len(lines))))
            ):
                numbers, rows = zip(*run, strict=True)
                if set(map(len, rows)) != {len(columns)}:
                    rows = tuple(self._fitted(row)[1] for row in run)
                lines += numbers
                for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
                    column += cells
                    size += _size(cells)
            if not lines:
                return
            yield Block(lines, columns)

    def checked(self, block: Block) -> Block:
        for check in self.checks:
            check(block)
        return block

    def blocks(self, most_rows: int) -> Iterator[Block]:
        self.notes.say()
        yield from map(self.checked, self._read(most_rows))
        self.notes.close()

    def __iter__(self) -> Iterator[Row]:
        return itertools.chain.from_iterable(map(Block.rows, self.blocks(1000)))


def most_size(rows: int) -> int:
    """In characters. A block has fewer rows where they are long, so that memory stays flat."""
    return max(200 * rows, 1 << 20)


def _size(cells: Sequence[Any]) -> int:
    try:
        return sum(map(len, cells))
    except TypeError:
        return sum([len(cell) for cell in cells if isinstance(cell, str | list | bytes)])
