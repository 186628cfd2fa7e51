"""Rows as columns, so that no Python runs for each row."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pysim._core import odd_cells
from pysim.tables.cells import Cells, Row, is_blank


@dataclass(frozen=True)
class Block:
    """A column is a list of cells, or an object that has `cells` and `take`, and until then stays as it was read."""

    lines: Sequence[int]
    columns: list[Any]

    def __len__(self) -> int:
        return len(self.lines)

    def cells(self, at: int) -> Cells:
        cells: Cells = getattr(self.columns[at], "cells", self.columns[at])
        return cells

    def row(self, at: int) -> Row:
        return self.lines[at], [self.cells(column)[at] for column in range(len(self.columns))]

    def rows(self) -> list[Row]:
        cells = zip(*map(self.cells, range(len(self.columns))), strict=True)
        return list(zip(self.lines, map(list, cells), strict=False))

    def take(self, places: list[int]) -> "Block":
        def taken(column: Any) -> Any:
            return column.take(places) if hasattr(column, "take") else list(map(column.__getitem__, places))

        return Block(taken(self.lines), list(map(taken, self.columns)))

    def beside(self, *columns: Cells) -> "Block":
        return Block(self.lines, [*self.columns, *columns])


def batches(rows: Iterable[Cells], size: int) -> Iterator[list[Cells]]:
    rows = iter(rows)
    return iter(lambda: list(itertools.islice(rows, size)), [])


def blocks_of(rows: Iterable[Cells]) -> Iterator[Block]:
    for some in batches(rows, 10_000):
        yield Block(range(len(some)), list(map(list, zip(*some, strict=True))))


def are_strings(cells: Iterable[Any]) -> bool:
    return set(map(type, cells)) <= {str}


def is_missing(cell: Any) -> bool:
    return is_blank(cell) or cell == []


def missing(cells: Cells) -> set[int]:
    """The places of those without a text."""
    return {at for at in odd_cells(cells) if is_missing(cells[at])}
