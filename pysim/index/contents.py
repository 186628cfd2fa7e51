"""An index's entries at one moment. An edit makes new Contents, which share what it left alone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from pysim._core import Encoded, Strings
from pysim.index.segment import Entries, Segment
from pysim.scoring.engine import Engine
from pysim.scoring.topk import search_one

Place = tuple[int, int]  # a segment, and a row of it
_GROWTH = 4


def _compacted(segments: Iterable[Segment]) -> tuple[Segment, ...]:
    """Each segment several times the size of the next, and mostly alive: a text is copied O(log n) times."""
    result: list[Segment] = []
    for segment in segments:
        if segment.size == 0:
            continue
        run = [segment]
        while result and result[-1].size < _GROWTH * sum(each.size for each in run):
            run.insert(0, result.pop())
        if len(run) > 1 or 2 * segment.size < len(segment.alive):
            segment = Segment.of(Entries.gathered([each.living() for each in run]))
        result.append(segment)
    return tuple(result)


@dataclass(frozen=True)
class Contents:
    segments: tuple[Segment, ...] = ()
    next_rank: int = 0
    next_id: int = 0

    def __len__(self) -> int:
        return sum(segment.size for segment in self.segments)

    def find(self, key: str) -> Place | None:
        for number, segment in enumerate(self.segments):
            row = segment.entries().keys.find(key)
            if row >= 0 and segment.alive[row]:
                return number, row
        return None

    def rows_by_segment(self, places: Iterable[Place | None]) -> list[list[int]]:
        rows: list[list[int]] = [[] for _ in self.segments]
        for number, row in {place for place in places if place}:
            rows[number].append(row)
        return rows

    def _struck(self, places: Iterable[Place | None]) -> list[Segment]:
        return [each.without(rows) for each, rows in zip(self.segments, self.rows_by_segment(places), strict=True)]

    def without(self, keys: Iterable[str]) -> "Contents":
        return replace(self, segments=_compacted(self._struck(map(self.find, keys))))

    def with_entries(
        self, encoded: Encoded, keys: Strings, texts: Strings, metadata: Strings, next_id: int
    ) -> "Contents":
        """An entry that replaces another takes its rank."""
        ranks = np.arange(self.next_rank, self.next_rank + len(keys))
        places = [self.find(key) for key in keys] if self.segments else []
        for at, place in enumerate(places):
            if place:
                ranks[at] = self.segments[place[0]].entries().ranks[place[1]]
        segments = [*self._struck(places), Segment.of(Entries(encoded, keys, texts, metadata, ranks).by_rank())]
        return Contents(_compacted(segments), self.next_rank + len(keys), max(self.next_id, next_id))

    def search(
        self, engine: Engine, query: Encoded, k: int, cutoff: float, keys: list[str] | None, threads: int
    ) -> list[tuple[float, Entries, int]]:
        """The best entries, each as its score, its segment's entries and its row."""
        chosen = None if keys is None else self.rows_by_segment(map(self.find, keys))
        found: list[tuple[float, Entries, int]] = []
        for number, segment in enumerate(self.segments):
            entries = segment.entries()
            if chosen is None:
                rows, encoded, alive = None, entries.encoded, segment.alive
            else:
                rows = np.array(chosen[number], np.int64)
                encoded, alive = entries.encoded.take(rows), None
            if len(encoded) == 0:
                continue
            ranks = entries.ranks if rows is None else entries.ranks[rows]
            hits, scores = search_one(engine, query, encoded, ranks, alive, min(k, len(encoded)), cutoff, threads)
            hit_rows = np.searchsorted(entries.ranks, hits[0][hits[0] >= 0])
            found += [(score, entries, row) for score, row in zip(scores[0].tolist(), hit_rows.tolist(), strict=False)]
            found = sorted(found, key=lambda hit: (-hit[0], hit[1].ranks[hit[2]]))[:k]
            cutoff = found[-1][0] if len(found) == k else cutoff
        return found
