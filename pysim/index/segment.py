"""Pages that are searched as one, and which of their entries are alive. Searches read it without a lock."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pysim._core import Strings
from pysim.index.page import Entries, Page, located, page_runs
from pysim.index.searching import Finder
from pysim.scoring.engine import Engine
from pysim.support import storage
from pysim.support.arrays import Ids, Mask
from pysim.support.packing import gathered_strings


class Shelf:
    """What is built for some pages at its first use. Deleting from them keeps it."""

    def __init__(self, pages: Sequence[Page], alive: Mask) -> None:
        self.pages, self._alive = tuple(pages), alive
        self.starts = [0, *itertools.accumulate(page.count for page in pages)]
        self._finder: Finder | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Shelf, (self.pages, self._alive)

    @functools.cached_property
    def keys(self) -> tuple[Strings, Ids]:
        """With their rows. Those that were dead from the start are left out, so that none is there twice."""
        rows = np.flatnonzero(self._alive)
        return gathered_strings([page.keys() for page in self.pages]).take(rows), rows

    def finder(self, engine: Engine) -> Finder:
        if self._finder is None:
            self._finder = Finder(engine, [page.entries() for page in self.pages])
        return self._finder

    def at(self, row: int) -> tuple[Entries, int]:
        number, row = located(self.starts, row)
        return self.pages[number].entries(), row


@dataclass(frozen=True, eq=False)
class Segment:
    shelf: Shelf
    alive: Mask
    size: int

    @classmethod
    def of(cls, pages: Sequence[Page], alive: Mask | None = None) -> "Segment":
        alive = np.ones(sum(page.count for page in pages), np.bool_) if alive is None else alive
        return cls(Shelf(pages, alive), alive, int(np.count_nonzero(alive)))

    @classmethod
    def merged(cls, engine: Engine, segments: Iterable["Segment"]) -> "Segment":
        """Pages that fit on one are copied together, and so is a page that is mostly dead. The others stay."""
        old = [part for segment in segments for part in segment.masked_pages()]
        counts = [int(np.count_nonzero(alive)) for _, alive in old]
        pages, masks = [], []
        for run in page_runs(
            counts, [page.size * count // page.count for (page, _), count in zip(old, counts, strict=True)]
        ):
            page, alive = old[run.start]
            if len(run) > 1 or 2 * counts[run.start] < page.count:
                page = Page.of(
                    Entries.gathered(engine, [(old[at][0].entries(), np.flatnonzero(old[at][1])) for at in run])
                )
                alive = np.ones(page.count, np.bool_)
            pages.append(page)
            masks.append(alive)
        return cls.of(pages, np.concatenate(masks))

    def masked_pages(self) -> Iterator[tuple[Page, Mask]]:
        """Each page that has a living row, with its part of the mask."""
        parts = np.split(self.alive, self.shelf.starts[1:-1])
        return ((page, part) for page, part in zip(self.shelf.pages, parts, strict=True) if part.any())

    def find(self, key: str) -> int | None:
        keys, rows = self.shelf.keys
        place = keys.find(key)
        return int(rows[place]) if place >= 0 and self.alive[rows[place]] else None

    def without(self, rows: list[int]) -> "Segment":
        if not rows:
            return self
        alive = self.alive.copy()
        alive[rows] = False
        return Segment(self.shelf, alive, self.size - len(rows))

    def state(self, engine: Engine) -> list[storage.Tree]:
        return [page.state(engine, alive) for page, alive in self.masked_pages()]
