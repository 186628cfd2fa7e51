"""Runs of a table's rows: held by this process, or left in their Parquet file for a worker to read."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pysim.scoring.engine import Engine
from pysim.support.arrays import Ids, within
from pysim.tables.blocks import Block
from pysim.tables.cells import Cells
from pysim.tables.parquet import Span
from pysim.tables.reader import Table, most_size

Extract = Callable[[Engine, int, Block], dict[str, list[Any]]]  # lists of plain values, from a block and its first row
Finish = Callable[[int, Block], Block]  # the output for a block, likewise


@dataclass(frozen=True)
class Held:
    first: int  # of the table's rows, from 0
    block: Block

    def __len__(self) -> int:
        return len(self.block)

    def blocks(self) -> Iterator[tuple[int, Block]]:
        yield self.first, self.block


@dataclass(frozen=True)
class Stored:
    table: Table
    span: Span
    block_rows: int

    @property
    def first(self) -> int:
        return self.span.first

    def __len__(self) -> int:
        return self.span.count

    def blocks(self) -> Iterator[tuple[int, Block]]:
        assert self.table.parquet
        for block in self.table.parquet.blocks(self.span, self.block_rows, most_size(self.block_rows)):
            yield block.lines[0] - 1, block


Piece = Held | Stored


def held_pieces(blocks: Iterator[Block]) -> Iterator[Held]:
    first = 0
    for block in blocks:
        yield Held(first, block)
        first += len(block)


def cells_at(pieces: Sequence[Piece], rows: Ids, width: int) -> list[Cells]:
    """These rows, as columns; a row of -1 has empty cells. Only pieces that hold one are read."""
    wanted, places = np.unique(rows, return_inverse=True)
    columns: list[Cells] = [[None] * int((wanted < 0).sum()) for _ in range(width)]
    for piece in pieces:
        for first, block in piece.blocks() if len(wanted[within(wanted, piece.first, len(piece))]) else ():
            taken = block.take((wanted[within(wanted, first, len(block))] - first).tolist())
            for at, column in enumerate(columns):
                column += taken.cells(at)
    return Block(range(len(wanted)), columns).take(places.tolist()).columns


@dataclass
class Share:
    """What a job extracted from one block: here, or in a file of the work folder."""

    digest: str
    count: int  # of its texts
    held: dict[str, list[Any]] | None = None
    path: Path | None = None
    encoded: Any = None  # a corpus's Tokens, in the one process that runs every shard

    def data(self) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = json.loads(self.path.read_bytes()) if self.path else self.held or {}
        return found
