"""Which columns a command reads: those that the user names, or else the only ones that could serve.

Nothing here prefers one column to another. Where more could serve than are needed, the user is asked.
"""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pysim._core import LONGEST_TEXT, odd_cells
from pysim.analysis.cutting import Text
from pysim.support.errors import DataError
from pysim.support.labels import is_label, label_value
from pysim.tables.blocks import Block, are_strings, missing
from pysim.tables.cells import Cells, NoValue, Row, as_text, is_blank, plain_name, quoted
from pysim.tables.reader import Choice, Table, is_position

_WRITING = re.compile(r"[^\W\d_]|[\U0001f000-\U0001faff]")  # a letter of any script, or an emoji
_NO_NUMBER = re.compile(r"\s*(n/?a|nan|null|none|[-+]?inf(inity)?|#[a-z/0]+[!?]?)\s*", re.IGNORECASE)
_QUERY = re.compile("query|question|问题|问句|提问|查询")
_ID_NAMES = ("id", "编号")  # 序号 is a row's position, which an edit of the file changes.
_DEEPEST = 4  # objects within objects


@dataclass(frozen=True)
class Field:
    """A column, or with `keys` a value inside a column of objects, such as q.text."""

    table: Table
    at: int
    keys: tuple[str, ...] = ()
    skips_long_texts: bool = False  # Then one over the limit reads as empty, and does not stop the job.

    @property
    def name(self) -> str:
        return ".".join([self.table.columns[self.at].name, *self.keys])

    def __str__(self) -> str:
        table = self.table
        shown = self.name if table.has_header or table.is_empty else as_text(table.sample[0][self.at])[:12] + "…"
        return shown if self.keys else f"{self.at + 1} ({shown})"

    def of(self, cells: Cells) -> Any:
        return self._within(cells[self.at])

    def _within(self, cell: Any) -> Any:
        for key in self.keys:
            cell = cell.get(key) if isinstance(cell, dict) else None
        return None if isinstance(cell, NoValue) else cell

    def cells(self, block: Block) -> Cells:
        cells = block.cells(self.at)
        return list(map(self._within, cells)) if self.keys or self.table.is_workbook else cells

    def texts(self, block: Block) -> list[Text]:
        texts = list(self.cells(block))
        for at in odd_cells(texts, longest=LONGEST_TEXT):
            texts[at] = self._text(texts[at], block.lines[at])
        return texts

    def too_long(self, block: Block) -> list[int]:
        """The places of the texts over the limit."""
        cells = self.cells(block)
        return [at for at in odd_cells(cells, longest=LONGEST_TEXT) if _characters(cells[at]) > LONGEST_TEXT]

    def sample(self) -> Cells:
        return [cell for cell in map(self.of, self.table.sample) if not is_blank(cell)]

    def text(self, row: Row) -> Text:
        """A cell as a sentence. A list of strings is a sentence that is already cut."""
        return self._text(self.of(row[1]), row[0])

    def _text(self, cell: Any, line: int) -> Text:
        text: str | list[str]
        if not isinstance(cell, list | dict | bytes):
            text = as_text(cell)
        elif isinstance(cell, list) and all(isinstance(word, str) for word in cell):
            text = cell
        else:
            inner = [each.name for each in _inside(self) if each != self]
            way_out = f"; choose a value inside it: {', '.join(inner)}" if inner else ""
            raise DataError(f"{self.table.notes.where(line)}: the cell in {self.name} is not text{way_out}")
        length = _characters(text)
        if length > LONGEST_TEXT and self.skips_long_texts:
            return ""
        if length > LONGEST_TEXT:
            where = self.table.notes.where(line)
            raise DataError(f"{where}: a text of {length:,} characters; the limit is {LONGEST_TEXT:,}")
        return text


def _characters(cell: Any) -> int:
    if isinstance(cell, list):
        return sum(map(_characters, cell))
    return len(cell) if isinstance(cell, str) else 0


def _inside(field: Field) -> Iterator[Field]:
    """The field itself, unless it holds objects."""
    keys = dict.fromkeys(key for cell in field.sample() if isinstance(cell, dict) for key in cell)
    if not keys or len(field.keys) == _DEEPEST:
        yield field
        return
    if not all(isinstance(cell, dict) for cell in field.sample()):
        yield field
    for key in keys:
        yield from _inside(Field(field.table, field.at, (*field.keys, key)))


def _columns(table: Table) -> list[Field]:
    return [Field(table, at) for at in range(len(table.columns))]


def _fields(table: Table, besides: Sequence[Field | None] = ()) -> list[Field]:
    return [field for column in _columns(table) for field in _inside(column) if field not in besides]


def _listed(fields: Iterable[Field]) -> str:
    return ", ".join(map(str, fields))


def named(table: Table, choice: Choice) -> Field:
    """A name wins over a position, so a column that is named 2024 can be chosen."""
    fields = list(dict.fromkeys([*_columns(table), *_fields(table)]))
    for same in (str, plain_name) if isinstance(choice, str) else ():
        found = [field for field in fields if same(field.name) == same(choice)]
        if len(found) > 1:
            raise DataError(f"{table.name} has several columns {choice!r}; give a position: {_listed(found)}")
        if found:
            return found[0]
    if is_position(choice) and 1 <= int(choice) <= len(table.columns):
        return Field(table, int(choice) - 1)
    if (table.is_empty and not table.has_header) or not table.columns:
        return Field(table, 0)
    raise DataError(f"{table.name} has no column {choice!r}; its columns are {_listed(_fields(table))}")


def id_column(table: Table) -> Field | None:
    named_as_ids = (field for name in _ID_NAMES for field in _columns(table) if plain_name(field.name) == name)
    return next(named_as_ids, None)


def _is_writing(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(_WRITING.search(cell)) and not is_label(cell) and not _NO_NUMBER.fullmatch(cell)
    return isinstance(cell, list | dict) and any(map(_is_writing, cell.values() if isinstance(cell, dict) else cell))


def _mostly(test: Callable[[Any], bool], field: Field) -> bool:
    """A totals row puts a word among numbers. An empty column could be meant for anything, if it has a name."""
    cells = field.sample()
    if not cells:
        return field.table.has_header and not re.fullmatch(r"column\d+", field.name)
    return 2 * sum(map(test, cells)) > len(cells)


def _refusal(table: Table, found: list[Field], count: int, option: str) -> DataError:
    if len(found) > count:
        cause = f"has {len(found)} columns that could be text"
    elif len(found := _fields(table)) >= count:
        cause = "does not show which columns hold the texts"
    else:
        return DataError(
            f"{table.name} has too few columns ({_listed(found)}); part them by tabs, commas or semicolons"
        )
    times = " twice" if count == 2 else ""
    return DataError(f"{table.name} {cause}; choose with {option}{times}, by name or position: {_listed(found)}")


def _without_text(fields: list[Field], block: Block) -> set[int]:
    first = missing(fields[0].cells(block))
    return first.intersection(*(missing(field.cells(block)) for field in fields[1:] if first))


def _has_writing(text: str) -> bool:
    return not (text.isascii() and text.encode().isdigit()) and bool(_WRITING.search(text))  # ids are quick to rule out


def _check_only_texts(free: list[Field], found: list[Field], option: str, block: Block) -> None:
    """The first rows do not bind the later ones."""
    for other in (field for field in free if field not in found):
        cells = other.cells(block)
        if set(map(type, cells)) <= {int, float} or (are_strings(cells) and not _has_writing("".join(cells))):
            continue
        if set(itertools.compress(itertools.count(), map(_is_writing, cells))) - _without_text(found, block):
            raise _refusal(other.table, [field for field in free if field in (*found, other)], len(found), option)


def _report_without_text(fields: list[Field], outcome: str, block: Block) -> None:
    for line, cells in map(block.row, sorted(_without_text(fields, block))):
        fields[0].table.notes.warn(line, f"{quoted(cells)} has no text, so it {outcome}")


def _report_halves(a: Field, b: Field, outcome: str, block: Block) -> None:
    for line, cells in map(block.row, sorted(missing(a.cells(block)) ^ missing(b.cells(block)))):
        a.table.notes.warn(line, f"{quoted(cells)} lacks a text, so it {outcome}")


def _report_too_long(field: Field, outcome: str, block: Block) -> None:
    for at in field.too_long(block):
        size = f"{_characters(field.cells(block)[at]):,} characters, over the limit of {LONGEST_TEXT:,}"
        field.table.notes.warn(block.lines[at], f"the text in {field.name} has {size}, so it {outcome}")


def skipping_long_texts(fields: list[Field], outcome: str) -> list[Field]:
    """For a job that passes every row on. A text over the limit is reported, with `outcome` as what comes of it."""
    for field in fields:
        field.table.checks.append(functools.partial(_report_too_long, field, outcome))
    return [replace(field, skips_long_texts=True) for field in fields]


def _only_texts(table: Table, count: int, option: str, besides: Sequence[Field | None]) -> list[Field]:
    free = _fields(table, besides)
    if table.is_empty:
        return (free + [Field(table, 0)] * count)[:count]
    found = [field for field in free if _mostly(_is_writing, field)]
    if len(free) == count and len(found) in (0, count):
        return free
    if len(found) != count:
        raise _refusal(table, found, count, option)
    table.checks.append(functools.partial(_check_only_texts, free, found, option))
    table.notes.infer(f"the text is in column{'s' * (count > 1)} {_listed(found)}")
    return found


def text_fields(
    table: Table,
    choices: Sequence[Choice],
    count: int,
    without_text: str,
    option: str = "--column",
    besides: Sequence[Field | None] = (),
) -> list[Field]:
    """The columns of text. A row that has nothing in them is reported, with `without_text` as what comes of it."""
    if choices and len(choices) != count:
        raise DataError(f"this takes {count} text column{'s' * (count > 1)}, not {len(choices)} ({option})")
    fields = [named(table, choice) for choice in choices] or _only_texts(table, count, option, besides)
    table.checks.append(functools.partial(_report_without_text, fields, without_text))
    return fields


def pair_fields(
    table: Table,
    choices: Sequence[Choice],
    without_text: str,
    with_one: str,
    besides: Sequence[Field | None] = (),
    has_query: bool = False,
) -> list[Field]:
    """With `has_query` their order matters, so a header that contradicts it is not passed over."""
    a, b = text_fields(table, choices, 2, without_text, besides=besides)
    if has_query and not choices and [bool(_QUERY.search(plain_name(each.name))) for each in (a, b)] == [False, True]:
        raise DataError(f"{table.name} seems to have its queries second, in {b}; give --column twice, the query first")
    table.checks.append(functools.partial(_report_halves, a, b, with_one))
    return [a, b]


def _numbers_the_rows(field: Field) -> bool:
    """Whole numbers that only ever rise are no labels and no groups."""
    values = [label_value(cell) for cell in field.sample() if is_label(cell)]
    return len(values) > 2 and all(a < b and b.is_integer() for a, b in itertools.pairwise(values))


def label_field(table: Table, texts: Sequence[Field], what: str) -> Field:
    """The only column that could be the `what`: "label" or "group"."""
    others = _fields(table, texts)
    found = [field for field in others if field.sample() and (what == "group" or _mostly(is_label, field))]
    found = [field for field in found if not _numbers_the_rows(field)] or found or others
    if len(found) != 1:
        cause = f"has {len(found)} columns that could be the {what}" if found else f"has no column for the {what}"
        raise DataError(f"{table.name} {cause}; choose with --{what}: {_listed(found or _fields(table))}")
    if len(others) > 1:
        table.notes.infer(f"the {what} is in column {found[0]}")
    return found[0]
