"""Rows of CSV and TSV."""

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator

from pysim.support.decoding import LONGEST_LINE
from pysim.support.errors import DataError
from pysim.tables.cells import FORMULA, Row
from pysim.tables.notes import Notes

SEPARATORS = "\t;|,"  # in a tie, the one less likely to be part of the text wins
_SAMPLE = 100
_LONGEST_CELL = 1000  # lines, in a TSV
_LONGEST_LONE_CELL = 20  # in one of a single column, where marks that lie further apart are likelier strays
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"(?=\t|\r?\n?\Z)')
_OPEN = re.compile(r'"(?:[^"]++|"")*+\Z')
_ALL_QUOTED = re.compile(r'(?:(?:"(?:[^"]++|"")*+"|[-0-9.]*+)(?:\t|\r?\n?\Z))++')  # but for numbers
_PLAIN = re.compile(r"[^\t\r\n]*")


def _usual_width(rows: Iterable[list[str]]) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells, and that number."""
    widths = Counter(len(row) for row in rows if any(cell.strip() for cell in row))
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 1))
    return count / max(widths.total(), 1), width


def _separator(sample: list[str], usual: str) -> str:
    fits = {each: _usual_width(csv.reader(sample, delimiter=each)) for each in SEPARATORS}
    fits["\t"] = max(fits["\t"], _usual_width(line.split("\t") for line in sample), key=lambda fit: (fit[1] > 1, fit))
    splitting = [each for each, (_, width) in fits.items() if width > 1]
    if usual == "\t" and (usual in splitting or any(usual in line for line in sample)):
        return usual
    # A file that is not named .csv may be one column of text with commas in it, so it must split evenly.
    best = max(splitting, key=fits.__getitem__, default=usual)
    return best if usual == "," or fits[best][0] > 0.9 else usual


def read_delimited(lines: Iterator[str], usual: str, notes: Notes, is_ours: bool) -> Iterator[Row]:
    """`usual` is the separator that the file's suffix suggests. A CSV that `is_ours` has its formulas guarded."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    sample = list(itertools.islice(lines, _SAMPLE))
    if sample and (hint := re.fullmatch(r'"?sep=([^"\r\n])"?[\r\n]*', sample[0])):  # Excel's way of naming it
        sample[0], separator = "", hint[1]
    else:
        try:
            separator = _separator(sample, usual)
        except csv.Error:  # reading it for real will name the line
            separator = usual
    lines = itertools.chain(sample, lines)
    if separator == "\t":
        return _tab_rows(lines, sample, notes)
    rows = _csv_rows(lines, separator, notes.name)
    return ((line, list(map(_unguarded, cells))) for line, cells in rows) if is_ours and separator == "," else rows


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def _csv_rows(lines: Iterator[str], separator: str, source: str) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=separator, strict=True), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{source}, line {line}: a quotation mark is not closed rightly ({error})") from None


def _unquoted(text: str, always: bool) -> list[str] | None:
    """The cells of one record as Excel quotes them; None if a quoted cell goes on past its end."""
    cells, at = [], 0
    while True:
        match = _QUOTED.match(text, at)
        if match and (always or re.search('["\t\r\n]', match[1])):  # else the marks are the user's own
            cells.append(match[1].replace('""', '"'))
        elif not match and _OPEN.match(text, at):
            return None
        else:
            match = _PLAIN.match(text, at)
            assert match
            cells.append(match[0])
        if text[match.end() : match.end() + 1] != "\t":
            return cells if not text[match.end() :].strip("\r\n") else []
        at = match.end() + 1


def _tab_rows(lines: Iterator[str], sample: list[str], notes: Notes) -> Iterator[Row]:
    """Most TSV has no quoting, and Excel's has. Quotes count only where the row makes no sense without them."""
    split = [line.split("\t") for line in sample]
    marks = itertools.accumulate(line.count('"') for line in sample)  # odd inside a quoted cell
    plain = [cells for cells, count in zip(split, marks, strict=True) if count % 2 == 0 and '"' not in "".join(cells)]
    width = _usual_width(plain or split)[1]
    filled = [line for line in sample if line.strip()]
    all_quoted = len(filled) > 1 and all('"' in line for line in filled) and bool(_ALL_QUOTED.fullmatch(filled[0]))
    ahead: deque[str] = deque()
    number = 1
    while (line := ahead.popleft() if ahead else next(lines, None)) is not None:
        cells, taken = line.rstrip("\r\n").split("\t"), [line]
        if '"' in line:
            quoted = _unquoted(line, all_quoted)
            while quoted is None and len(taken) < _LONGEST_CELL:
                if (more := ahead.popleft() if ahead else next(lines, None)) is None:
                    break
                taken.append(more)
                if '"' in more:
                    quoted = _unquoted("".join(taken), all_quoted)
            stand_alone = len(taken) > 1 and all(each.count("\t") == width - 1 for each in taken if each.strip())
            if stand_alone and width == 1 and quoted and len(taken) <= _LONGEST_LONE_CELL:
                notes.warn(number, f"{len(taken)} quoted lines are read as one row; --format lines keeps them apart")
                stand_alone = False
            if quoted and not stand_alone and (len(quoted) == width or (len(taken) == 1 and len(quoted) == len(cells))):
                cells = quoted
            else:
                ahead.extendleft(reversed(taken[1:]))
                del taken[1:]
        yield number, cells
        number += len(taken)
