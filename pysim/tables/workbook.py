"""Rows of an Excel workbook, as Excel shows them. Only filled cells are held, wherever they lie."""

import bisect
import datetime
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import IO, Any

from pysim.support.decoding import PathLike
from pysim.support.errors import DataError, require
from pysim.tables.cells import Cells, NoValue, Row, is_blank
from pysim.tables.header import row_with_names
from pysim.tables.notes import Notes

_SPREAD, _SPARE_CELLS = 100, 1_000_000  # a table may have this many cells for each filled one, and these besides
# Excel's built-in formats for Chinese dates and times, which openpyxl takes for numbers.
_CHINESE_DATE_FORMATS = frozenset([*range(27, 37), *range(50, 59)])

Range = tuple[int, int, int, int]  # left, top, right and bottom, from 1
Grid = dict[int, dict[int, Any]]  # by row, then by column


@dataclass(frozen=True)
class _Sheet:
    name: str
    is_visible: bool
    read: Callable[[], tuple[Grid, list[Range]]]  # the cells, and the merged ranges


def _shown(cell: Any, pattern: str = "") -> Any:
    if isinstance(cell, float):  # Excel keeps 15 digits, and what a float has beyond them is noise
        digits = Decimal(f"{cell:.15g}")
        cell = int(digits) if digits.is_finite() and digits == digits.to_integral_value() else float(digits)
    if type(cell) is int and len(pattern) > len(str(cell)) and not pattern.strip("0"):
        return str(cell).zfill(len(pattern))
    return cell.date() if isinstance(cell, datetime.datetime) and cell.time() == datetime.time() else cell


def _grid(rows: Iterable[tuple[int, Iterable[tuple[int, Any]]]]) -> Grid:
    filled = ((number, {at: cell for at, cell in cells if not is_blank(cell)}) for number, cells in rows)
    return {number: cells for number, cells in filled if cells}


def _shared_strings(book: Any) -> list[str]:
    """As they are stored. openpyxl's own list has lost the escape that tells a typed _x000D_ from a line break."""
    from openpyxl.cell.text import Text
    from openpyxl.xml.constants import SHEET_MAIN_NS
    from openpyxl.xml.functions import iterparse

    name = next(name for name in book._archive.namelist() if name.lower().endswith("sharedstrings.xml"))
    with book._archive.open(name) as source:
        items = (node for _, node in iterparse(source) if node.tag == f"{{{SHEET_MAIN_NS}}}si")
        return [Text.from_tree(node).content for node in items]


def _xlsx_sheets(file: IO[bytes]) -> list[_Sheet]:
    """By openpyxl's parser itself, which gives in one pass what its public modes each give a part of."""
    book = require("openpyxl", "xlsx").load_workbook(file, read_only=True, keep_links=False)
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet import _reader

    strings = book.worksheets[0]._shared_strings if book.worksheets else []
    if any("_x" in string for string in strings):
        strings = _shared_strings(book)
    chinese_dates = {at for at, style in enumerate(book._cell_styles) if style.numFmtId in _CHINESE_DATE_FORMATS}

    def read(sheet: Any) -> tuple[Grid, list[Range]]:
        dates = book.epoch, {*book._date_formats, *chinese_dates}, book._timedelta_formats
        parser = _reader.WorkSheetParser(sheet._get_source(), strings, True, *dates)
        parse_cell = parser.parse_cell

        def shown_cell(element: Any) -> tuple[int, Any]:
            cell = parse_cell(element)
            value = cell["value"]
            if value is None and element.get("t") != "str" and element.find(_reader.FORMULA_TAG) is not None:
                value = NoValue(f"={element.findtext(_reader.FORMULA_TAG)}")
            elif cell["data_type"] == "e" and value is not None:
                value = NoValue(value)
            elif isinstance(value, str):
                value = unescape(value)
            elif value is not None:
                value = _shown(value, ReadOnlyCell(sheet, **cell).number_format if cell["style_id"] else "")
            return cell["column"], value

        parser.parse_cell = shown_cell
        grid = _grid(parser.parse())
        return grid, [each.bounds for each in (parser.merged_cells.mergeCell if parser.merged_cells else ())]

    return [_Sheet(each.title, each.sheet_state == "visible", partial(read, each)) for each in book.worksheets]


def _xls_sheets(file: IO[bytes]) -> list[_Sheet]:
    calamine = require("python_calamine", "xlsx")
    book = calamine.CalamineWorkbook.from_filelike(file)

    def read(name: str) -> tuple[Grid, list[Range]]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        shown = ([NoValue(x.value) if isinstance(x, calamine.CellError) else _shown(x) for x in row] for row in rows)
        merged = [(left + 1, top + 1, right + 1, low + 1) for (top, left), (low, right) in sheet.merged_cell_ranges]
        return _grid((number, enumerate(row, 1)) for number, row in enumerate(shown, 1)), merged

    visible = calamine.SheetVisibleEnum.Visible
    return [_Sheet(each.name, each.visible == visible, partial(read, each.name)) for each in book.sheets_metadata]


def _columns(grid: Grid, notes: Notes) -> range:
    right, line = max((max(cells), number) for number, cells in grid.items())
    columns = range(min(map(min, grid.values())), right + 1)
    if len(grid) * len(columns) > _SPREAD * sum(map(len, grid.values())) + _SPARE_CELLS:
        raise DataError(f"{notes.where(line)}: a cell in column {right:,} lies far outside the table; delete it")
    return columns


def _fill_merged(grid: Grid, merged: list[Range], columns: range) -> None:
    """A value that stands alone in its row is a title, and is not repeated across it."""
    numbers = sorted(grid)
    for left, top, right, bottom in merged:
        if (value := grid.get(top, {}).get(left)) is not None:
            across = range(left, min(right + 1, columns.stop)) if len(grid[top]) > 1 else [left]
            for number in numbers[bisect.bisect_left(numbers, top) : bisect.bisect_right(numbers, bottom)]:
                grid[number].update(dict.fromkeys(across, value))


def _top(grid: Grid) -> list[Cells]:
    return [list(cells.values()) for _, cells in zip(range(20), grid.values(), strict=False)]


def read_workbook(path: PathLike, sheet: str | None, wanted: list[str], notes: Notes) -> Iterator[Row]:
    """The named sheet, or else the only visible one that has rows and the wanted columns."""
    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of styles and extensions, which are not read
        try:
            sheets = (_xls_sheets if Path(path).suffix.lower() == ".xls" else _xlsx_sheets)(file)
            named = [each for each in sheets if sheet and each.name.strip().lower() == sheet.strip().lower()]
            found = {each.name: each.read() for each in (named if sheet else sheets) if sheet or each.is_visible}
        except (ModuleNotFoundError, MemoryError):
            raise
        except Exception as error:  # a broken workbook fails in the libraries in every way
            raise DataError(f"{path} cannot be read as an Excel workbook: {error}") from None
    filled = [name for name, (grid, _) in found.items() if grid]
    fitting = [name for name in filled if row_with_names(_top(found[name][0]), wanted) is not None] or filled
    if not found or len(fitting) > 1:
        cause = "has several sheets" if found else f"has no sheet {sheet!r}"
        names = fitting or [each.name for each in sheets]
        raise DataError(f"{path} {cause}; choose one with --sheet: {', '.join(names)}")
    if not fitting:
        return iter(())
    if len(filled) > 1:
        notes.infer(f'took the sheet "{fitting[0]}", which alone has the columns')
    grid, merged = found[fitting[0]]
    columns = _columns(grid, notes)
    _fill_merged(grid, merged, columns)
    return ((number, list(map(cells.get, columns))) for number, cells in grid.items())
