"""An index's entries at one moment. An edit makes new Contents, which share what it left alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pysim._core import Strings, Tokens
from pysim.index.filters import Condition
from pysim.index.page import Entries, Page, paginated
from pysim.index.searching import Finder, Request
from pysim.index.segment import Segment
from pysim.scoring.engine import Engine
from pysim.support.arrays import Mask

Place = tuple[int, int]  # a segment, and a row of it
_GROWTH = 4


def _compacted(engine: Engine, segments: Iterable[Segment]) -> tuple[Segment, ...]:
    """Each segment several times the size of the next, and mostly alive: a text is copied O(log n) times."""
    result: list[Segment] = []
    for segment in segments:
        if segment.size == 0:
            continue
        run = [segment]
        while result and result[-1].size < _GROWTH * sum(each.size for each in run):
            run.insert(0, result.pop())
        result.append(Segment.merged(engine, run) if len(run) > 1 or 2 * segment.size < len(segment.alive) else segment)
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
            if (row := segment.find(key)) is not None:
                return number, row
        return None

    def at(self, place: Place) -> tuple[Entries, int]:
        return self.segments[place[0]].shelf.at(place[1])

    def masked_pages(self) -> Iterator[tuple[Page, Mask]]:
        """Each page that has a living row, with the mask of its living rows."""
        return (part for segment in self.segments for part in segment.masked_pages())

    def keys(self) -> list[str]:
        """In the order of their ranks."""
        ranked = ((page.entries(), np.flatnonzero(alive)) for page, alive in self.masked_pages())
        pairs = (
            pair for each, rows in ranked for pair in zip(each.ranks[rows].tolist(), each.keys.take(rows), strict=True)
        )
        return [key for _, key in sorted(pairs)]

    def _rows_by_segment(self, places: Iterable[Place | None]) -> list[list[int]]:
        rows: list[list[int]] = [[] for _ in self.segments]
        for number, row in {place for place in places if place}:
            rows[number].append(row)
        return rows

    def _struck(self, places: Iterable[Place | None]) -> list[Segment]:
        return [each.without(rows) for each, rows in zip(self.segments, self._rows_by_segment(places), strict=True)]

    def without(self, engine: Engine, keys: Iterable[str]) -> "Contents":
        return replace(self, segments=_compacted(engine, self._struck(map(self.find, keys))))

    def gathered(self, engine: Engine, places: Iterable[Place]) -> Entries:
        """These entries, in the order of their ranks."""
        rows: dict[Entries, list[int]] = {}
        for entries, row in map(self.at, places):
            rows.setdefault(entries, []).append(row)
        unordered = Entries.gathered(engine, [(entries, np.array(chosen)) for entries, chosen in rows.items()])
        return Entries.gathered(engine, [(unordered, np.argsort(unordered.ranks))])

    def with_entries(
        self,
        engine: Engine,
        keys: Strings,
        texts: Strings,
        metadata: Strings,
        tokens: Tokens,
        next_id: int,
        are_new: bool,
    ) -> "Contents":
        """An entry that replaces another takes its rank. Keys that `are_new` are not looked for."""
        ranks = np.arange(self.next_rank, self.next_rank + len(keys))
        places = [self.find(key) for key in keys] if self.segments and not are_new else []
        for at, place in enumerate(places):
            if place:
                entries, row = self.at(place)
                ranks[at] = entries.ranks[row]
        segments = [*self._struck(places), Segment.of(paginated(engine, keys, texts, metadata, ranks, tokens))]
        return Contents(_compacted(engine, segments), self.next_rank + len(keys), max(self.next_id, next_id))

    def search(self, engine: Engine, request: Request, keys: list[str] | None) -> list[tuple[float, Entries, int]]:
        """The best entries, each as its score, its page's entries and its row there."""
        chosen = None if keys is None else self._rows_by_segment(map(self.find, keys))
        best: dict[object, tuple[float, int, int, Finder]] = {}  # by group, or else by rank
        for number, segment in enumerate(self.segments):
            if chosen is not None and not chosen[number]:
                continue
            finder = segment.shelf.finder(engine)
            field = None if request.distinct is None else finder.field(request.distinct)
            for score, rank, place in finder.search(request, segment.alive, chosen[number] if chosen else None):
                group, found = (field and field.group(place)) or rank, (score, rank, place, finder)
                best[group] = min(best.get(group, found), found)
            if len(best) >= request.k and segment is not self.segments[-1]:
                request.cutoff = abs(sorted(best.values())[request.k - 1][0])
        for condition in () if best else request.conditions:
            if isinstance(condition, Condition):
                condition.check_kinds(self._kinds(engine, condition))
        return [(abs(score), *finder.entry(place)) for score, _, place, finder in sorted(best.values())[: request.k]]

    def _kinds(self, engine: Engine, condition: Condition) -> set[str]:
        finders = [(segment.shelf.finder(engine), segment.alive) for segment in self.segments]
        return {kind for finder, alive in finders for kind in finder.field(condition.name).kinds(finder.living(alive))}
