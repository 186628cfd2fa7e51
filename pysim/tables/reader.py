"""The one reader: any supported file as a table that is read once, in flat memory."""

import itertools
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pysim._core.cutter import LONGEST_TEXT
from pysim.support.decoding import PathLike, name_of, read_lines
from pysim.support.errors import DataError
from pysim.support.labels import is_label
from pysim.tables import layout, sources
from pysim.tables.cells import FORMATS, Cells, Column, Row, as_text, format_of, is_blank
from pysim.tables.delimited import read_delimited

Choice = str | int  # a column's name, or its position from 1
_SAMPLE = 200
_MOST_NOTES = 5
notes = logging.getLogger("pysim")


@dataclass(frozen=True)
class Source:
    """A file, a folder of Parquet files, or "-" for standard input; and how to read it, where that is not plain."""

    path: PathLike
    format: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None


def as_source(source: Source | PathLike) -> Source:
    return source if isinstance(source, Source) else Source(source)


def _is_position(choice: Choice) -> bool:
    return isinstance(choice, int) or (choice.isascii() and choice.strip().isdigit())


class Table:
    """`wanted` are the columns that will be asked for, whose names help to find the header.

    A text file counts as a sentence a line, unless `is_wide` or `wanted` say that it has columns.
    """

    def __init__(self, source: Source | PathLike, wanted: Sequence[Choice | None] = (), is_wide: bool = False) -> None:
        source = as_source(source)
        self.name = name_of(source.path)
        named = [choice for choice in wanted if choice is not None]
        names = [str(choice) for choice in named if not _is_position(choice)]
        is_wide = is_wide or any(choice not in (1, "1") for choice in named)
        columns, rows, self.is_plain = self._open(source, names, is_wide)
        sample = list(itertools.islice(rows, _SAMPLE))
        self.has_header = columns is not None
        if columns is None:
            columns = self._take_header(sample, names, bool(source.header) if self.is_plain else source.header)
        self.columns, self.is_empty, self._warnings = columns, not sample, 0
        sample = [self._fitted(row) for row in sample]
        self._sample = [cells for _, cells in sample]
        self._rows = itertools.chain(sample, map(self._fitted, rows))

    def _open(self, source: Source, names: list[str], is_wide: bool) -> tuple[list[Column] | None, Iterator[Row], bool]:
        path = source.path
        if path != "-" and not Path(path).exists():
            raise FileNotFoundError(f"there is no file {path}")
        format = source.format or ("parquet" if Path(path).is_dir() else format_of(path))
        if source.format not in (None, *FORMATS) or (path == "-" and format in ("xlsx", "parquet")):
            raise DataError(f"cannot read {self.name} as {format}; a file may be {', '.join(FORMATS)}")
        if format == "parquet":
            return *sources.read_parquet(path), False
        if format == "jsonl":
            return *sources.read_jsonl(path, source.encoding), False
        if format == "xlsx" or Path(path).suffix.lower() == ".xls":
            return None, sources.without_blank_rows(sources.read_xlsx(path, source.sheet, names)), False
        lines = read_lines(path, source.encoding)
        first = next(lines, "")
        lines = itertools.chain([first], lines)
        if format in ("csv", "tsv") or (source.format != "lines" and (is_wide or layout.starts_a_table(first))):
            rows = read_delimited(lines, "," if format == "csv" else "\t", self.name)
            return None, sources.without_blank_rows(rows), False
        return None, ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1) if line.strip()), True

    def _take_header(self, sample: list[Row], wanted: list[str], header: bool | None) -> list[Column]:
        """Removes the header, and any title above it, from the sample."""
        top = [cells for _, cells in sample]
        at = layout.find_header(top, wanted, header)
        if at is None and header is None and (doubt := layout.doubtful_header(top)):
            raise DataError(
                f"{self.name}, line {sample[doubt][0]}: {top[doubt][0]!r} may be a header under a title, or a text; "
                f"pass --column {top[doubt][0]} or --no-header"
            )
        self.has_header = at is not None
        if at is None:
            widths = [len(cells) for _, cells in sample] or [1]
            names = [""] * max(set(widths), key=lambda width: (widths.count(width), width))
            if sample and header is None:
                notes.info(f"{self.name}: found no header, so the first row is data (--header overrules this)")
        else:
            names = [as_text(cell).strip() for cell in sample[at][1]]
            if at:
                notes.info(
                    f"{self.name}: the header is on line {sample[at][0]}; what is above it is left out as a title"
                )
            elif not (wanted or header or layout.has_usual_names(top[at])):
                notes.info(f"{self.name}: took the first row for a header (--no-header overrules this)")
            del sample[: at + 1]
        while (
            len(names) > 1 and not names[-1] and all(all(map(is_blank, cells[len(names) - 1 :])) for _, cells in sample)
        ):
            if at is None and len(names) == 2:
                break
            names.pop()  # separators at the ends of the lines
        unnamed = ["text"] if len(names) == 1 else [f"column{number}" for number in range(1, len(names) + 1)]
        return [Column(name or other) for name, other in zip(names, unnamed, strict=True)]

    def _fitted(self, row: Row) -> Row:
        line, cells = row
        width = len(self.columns)
        if len(cells) == width:
            return row
        if not all(map(is_blank, cells[width:])):
            raise DataError(
                f"{self.name}, line {line}: {len(cells)} cells where the table has {width}; "
                "put quotation marks around a text that holds the separator" + ", or pass --format lines" * (width == 1)
            )
        if len(cells) < width:
            self.warn(line, f"{len(cells)} of {width} cells; the rest count as empty")
        return line, [*cells, *[""] * width][:width]

    def warn(self, line: int, message: str) -> None:
        self._warnings += 1
        if self._warnings <= _MOST_NOTES:
            more = "; later ones go unreported" if self._warnings == _MOST_NOTES else ""
            notes.warning(f"{self.name}, line {line}: {message}{more}")

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def _choices(self, places: Sequence[int] | None = None) -> str:
        def described(at: int) -> str:
            return (
                self.columns[at].name if self.has_header or self.is_empty else as_text(self._sample[0][at])[:12] + "…"
            )

        return ", ".join(f"{at + 1} ({described(at)})" for at in places or range(len(self.columns)))

    def place(self, choice: Choice) -> int:
        """A name wins over a position, so a column that is named 2024 can be chosen."""
        for same in (str, layout.plain_name) if isinstance(choice, str) else ():
            found = [at for at, column in enumerate(self.columns) if same(column.name) == same(choice)]
            if len(found) > 1:
                raise DataError(f"{self.name} has several columns {choice!r}; give a position: {self._choices(found)}")
            if found:
                return found[0]
        if _is_position(choice) and 1 <= int(choice) <= len(self.columns):
            return int(choice) - 1
        if (self.is_empty and not self.has_header) or not self.columns:
            return 0
        raise DataError(f"{self.name} has no column {choice!r}; its columns are {self._choices()}")

    def text_places(
        self, choices: Sequence[Choice], count: int, option: str = "--column", besides: Sequence[int | None] = ()
    ) -> list[int]:
        """The chosen columns, or else the only ones that can be meant."""
        if choices:
            if len(choices) != count:
                raise DataError(f"this takes {count} text column{'s' * (count > 1)}, not {len(choices)} ({option})")
            return [self.place(choice) for choice in choices]
        no_texts = [*besides, *self.named(layout.ID_NAME), *self.named(layout.LABEL_NAME)]
        free = [at for at in range(len(self.columns)) if at not in no_texts or len(self.columns) == 1]
        if len(free) == count or self.is_empty:
            return (free + [0] * count)[:count]
        found = [at for at in layout.text_columns([column.name for column in self.columns], self._sample) if at in free]
        if len(found) == count:
            return found
        if len(self.columns) < count:
            raise DataError(
                f"{self.name} has too few columns ({self._choices()}); part them by tabs, commas or semicolons"
            )
        cause = f"has {len(found)} text columns" if len(found) > count else "does not show which columns hold the texts"
        times = " twice" if count == 2 else ""
        listed = self._choices(found if len(found) > count else None)
        raise DataError(f"{self.name} {cause}; choose with {option}{times}, by name or position: {listed}")

    def named(self, pattern: re.Pattern[str]) -> list[int]:
        return [at for at, column in enumerate(self.columns) if pattern.fullmatch(layout.plain_name(column.name))]

    def label_place(self, besides: Sequence[int], is_group: bool = False) -> int:
        what, pattern = ("group", layout.GROUP_NAME) if is_group else ("label", layout.LABEL_NAME)
        ids = self.named(layout.ID_NAME)
        others = [at for at in range(len(self.columns)) if at not in besides]
        numeric = [at for at in others if at not in ids and all(is_label(cells[at]) for cells in self._sample)]
        for found in ([at for at in self.named(pattern) if at in others], numeric, others):
            if len(found) == 1:
                return found[0]
        raise DataError(
            f"{self.name} does not show which column holds the {what}; choose with --{what}: {self._choices()}"
        )

    def text(self, row: Row, place: int) -> str | list[str]:
        """A cell as a sentence. A list of strings is a sentence that is already cut."""
        line, cells = row
        cell = cells[place]
        text: str | list[str]
        if isinstance(cell, list) and all(isinstance(word, str) for word in cell):
            text, length = cell, sum(map(len, cell))
        elif isinstance(cell, list | dict | bytes):
            raise DataError(f"{self.name}, line {line}: the cell in {self.columns[place].name} is not text")
        else:
            text = as_text(cell)
            length = len(text)
        if length > LONGEST_TEXT:
            raise DataError(f"{self.name}, line {line}: a text of {length:,} characters; the limit is {LONGEST_TEXT:,}")
        return text

    def chunks(self, most_rows: int) -> Iterator[list[Row]]:
        """Runs of rows; fewer of them where rows are long, so that memory stays flat."""
        chunk: list[Row] = []
        size = 0
        for row in self:
            chunk.append(row)
            size += _size(row[1])
            if len(chunk) == most_rows or size > max(200 * most_rows, 1 << 20):
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk


def _size(cells: Cells) -> int:
    return sum([len(cell) for cell in cells if isinstance(cell, str | list | bytes)])
