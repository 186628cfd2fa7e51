"""The one writer: rows to a terminal, a pipe, or a file that appears whole or not at all."""

import gzip
import importlib
import io
import itertools
import json
import math
import os
import re
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pysim._core import odd_cells
from pysim.support.decoding import PathLike, packer_of
from pysim.support.errors import DataError, require
from pysim.support.files import replacing
from pysim.support.terminal import table
from pysim.tables.blocks import Block, batches, blocks_of
from pysim.tables.cells import FORMATS, FORMULA, Cells, Column, as_text, distinct, format_of
from pysim.tables.parquet import write_parquet
from pysim.tables.parts import check_folder, is_folder, replacing_parts, write_part

_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
_NEEDS_QUOTES = re.compile('^"|[\t\r\n]')


@dataclass(frozen=True)
class Output:
    """`has_header` and `is_plain` describe the input, whose look TSV and plain lines keep."""

    columns: list[Column]
    blocks: Iterable[Block]
    has_header: bool = True
    is_plain: bool = False

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> Iterator[Cells]:
        return (cells for block in self.blocks for _, cells in block.rows())

    def text_rows(self, has_names: bool, show: Callable[[Cells], Iterable[str]]) -> Iterator[Iterator[tuple[str, ...]]]:
        """A block at a time, by a function of a column."""
        for block in itertools.chain(blocks_of([self.names] * has_names), self.blocks):
            yield zip(*(show(block.cells(at)) for at in range(len(self.columns))), strict=True)


def _put(file: IO[bytes], text: str) -> None:
    file.write(text.encode("utf-8", "backslashreplace"))


def _texts(cells: Cells) -> list[str]:
    kinds = set(map(type, cells))
    if kinds <= {str}:
        return cells
    if kinds <= {int, float} and "nan" not in (texts := list(map(repr, cells))):
        return texts
    return list(map(as_text, cells))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _tsv_texts(cells: Cells) -> list[str]:
    texts = list(_texts(cells))
    for at in odd_cells(texts, '"', "\t\r\n"):
        texts[at] = _quoted(texts[at]) if _NEEDS_QUOTES.search(texts[at]) else texts[at]
    return texts


def _write_tsv(file: IO[bytes], output: Output) -> None:
    for rows in output.text_rows(
        output.has_header, _texts if output.is_plain and len(output.columns) == 1 else _tsv_texts
    ):
        _put(file, "\n".join([*map("\t".join, rows), ""]))


def _csv_texts(cells: Cells) -> list[str]:
    texts = list(_texts(cells))
    for at in odd_cells(texts, "'=+@-", ',"\r\n'):
        text = texts[at]
        if FORMULA.match(text) and not isinstance(cells[at], int | float):
            text = "'" + text
        texts[at] = _quoted(text) if "," in text or '"' in text or "\n" in text or "\r" in text else text
    return texts


def _starts_a_file(file: IO[bytes]) -> bool:
    if file is not sys.stdout.buffer:
        return True
    with suppress(OSError):  # a program may have put something in its place
        status = os.fstat(file.fileno())
        return stat.S_ISREG(status.st_mode) and status.st_size == 0
    return False


def _write_csv(file: IO[bytes], output: Output) -> None:
    if _starts_a_file(file):
        _put(file, "\ufeff")  # without it Excel reads the local code page
    for rows in output.text_rows(True, _csv_texts):
        lines = map(",".join, rows) if len(output.columns) > 1 else (text or '""' for (text,) in rows)
        _put(file, "\r\n".join([*lines, ""]))  # the csv module is slower by far


def _finite(cell: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, dict):
        return {name: _finite(value) for name, value in cell.items()}
    return list(map(_finite, cell)) if isinstance(cell, list | tuple) else cell


def _objects(output: Output) -> Iterator[str]:
    names, encode = output.names, json.JSONEncoder(ensure_ascii=False, default=as_text).encode
    for row in output.rows:
        yield encode(dict(zip(names, map(_finite, row), strict=True)))


def _write_jsonl(file: IO[bytes], output: Output) -> None:
    for text in _objects(output):
        _put(file, text + "\n")


def _write_json(file: IO[bytes], output: Output) -> None:
    _put(file, "[")
    for number, text in enumerate(_objects(output)):
        _put(file, ("," if number else "") + "\n" + text)
    _put(file, "\n]\n")


def _fill_sheet(book: Any, sheet: Any, output: Output) -> None:
    patterns = {"datetime": "yyyy-mm-dd hh:mm:ss", "date": "yyyy-mm-dd"}
    dates = {kind: book.add_format({"num_format": pattern}) for kind, pattern in patterns.items()}
    sheet.set_column(0, len(output.columns), 20)
    for number, row in enumerate(itertools.chain([output.names], output.rows)):
        if number == _EXCEL_ROWS or len(row) > _EXCEL_COLUMNS:
            raise DataError(f"a sheet holds {_EXCEL_ROWS:,} rows of {_EXCEL_COLUMNS:,} cells; write CSV or Parquet")
        for at, cell in enumerate(row):
            if isinstance(cell, bool):
                sheet.write_boolean(number, at, cell)
            elif isinstance(cell, int | float) and abs(cell) < 1e15:  # Excel keeps 15 digits
                sheet.write_number(number, at, cell)
            elif type(cell).__name__ in dates and not getattr(cell, "tzinfo", None) and cell.year > 1900:
                sheet.write_datetime(number, at, cell, dates[type(cell).__name__])
            elif len(text := as_text(cell)) > _EXCEL_CHARACTERS:
                raise DataError(f"row {number:,}: a cell holds {_EXCEL_CHARACTERS:,} characters; write CSV or Parquet")
            elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would pass this on as XML
                sheet.write_rich_string(number, at, text[0], text[1], text[2:])
            elif text:
                sheet.write_string(number, at, text)


def _write_xlsx(file: IO[bytes], output: Output) -> None:
    """Packed in memory: on a full disk, a zip file that is left open complains again when it is collected."""
    xlsxwriter, packed = require("xlsxwriter", "xlsx"), io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="pysim-", ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = book.add_worksheet()
        try:
            _fill_sheet(book, sheet, output)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
    file.write(packed.getbuffer())


def _show(output: Output) -> None:
    for rows in batches(itertools.chain([output.names], output.rows), 1000):
        print(table([[cell if isinstance(cell, float) else as_text(cell) for cell in row] for row in rows]))


_WRITERS: dict[str, Callable[[IO[bytes], Output], None]] = {
    "lines": _write_tsv,
    "tsv": _write_tsv,
    "csv": _write_csv,
    "json": _write_json,
    "jsonl": _write_jsonl,
    "xlsx": _write_xlsx,
    "parquet": lambda file, output: write_parquet(file, output.columns, output.blocks),
}


def check_not_input(path: PathLike | None, inputs: Iterable[PathLike | None]) -> None:
    for source in inputs if path not in (None, "-") else ():
        assert path is not None
        if source == "-":  # the shell may have opened this very file
            is_same = Path(path).is_file() and os.path.samestat(os.fstat(0), os.stat(path))
        elif source is not None and Path(source).exists():
            is_same = Path(path).is_file() and Path(path).samefile(source)
            own, target = Path(source).resolve(), Path(path).resolve()
            is_same = is_same or own in target.parents or target in (own, *own.parents)
        else:
            is_same = False
        if is_same:
            raise DataError(f"{path} is an input, or lies inside one; choose another name for the output")


def output_format(path: PathLike | None, format: str | None) -> str | None:
    """Settled before any work is done. None means a table on the terminal."""
    if path is None or path == "-":
        if format in ("xlsx", "parquet"):
            raise DataError(f"{format} cannot go to standard output; name a file with -o")
        return format or (None if sys.stdout.isatty() else "tsv")
    if is_folder(path):
        if format not in (None, "parquet"):
            raise DataError(f"{path} names a folder, which only Parquet can be; name a file")
        return check_folder(path)
    format = format or format_of(path) or (None if Path(path).suffix else "tsv")
    if not Path(path).absolute().parent.is_dir():
        raise DataError(f"cannot write {path}: name a file in a folder that exists")
    if format not in FORMATS or (format in ("xlsx", "parquet") and packer_of(path)):
        raise DataError(
            f"cannot tell what to write to {path}; end its name in .csv, .tsv, .txt, .json, .jsonl, .xlsx or .parquet"
        )
    return format


def write(output: Output, path: PathLike | None, format: str | None = None) -> None:
    format = output_format(path, format)
    output = Output(distinct(output.columns), output.blocks, output.has_header, output.is_plain)
    with ExitStack() as stack:
        if format is None:
            _show(output)
        elif path is None or path == "-":
            _WRITERS[format](sys.stdout.buffer, output)
            sys.stdout.buffer.flush()
        elif is_folder(path):
            write_part(stack.enter_context(replacing_parts(path)), 0, output.columns, output.blocks)
        else:
            file = stack.enter_context(replacing(path, keep=True))
            if packer := packer_of(path):
                module: Any = importlib.import_module(packer)
                # Left to itself, gzip would store the time and the partial file's name.
                file = gzip.GzipFile("", "wb", 6, file, mtime=0) if module is gzip else module.open(file, "wb")  # type: ignore[assignment]
                stack.enter_context(file)
            _WRITERS[format](file, output)
