"""Rows without ids whose texts an index holds already, as when an edited copy of an FAQ is added again.

If both were kept, they would tie in every search, and the old answer would win.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pysim.analysis.cutting import Text
from pysim.index.index import Index
from pysim.index.page import hits
from pysim.index.records import Id
from pysim.scoring.hits import Hit
from pysim.scoring.same import Digests, digests
from pysim.support.workers import thread_count
from pysim.tables.blocks import is_missing

Digest = tuple[int, ...]


def _json(metadata: Any) -> str:
    return json.dumps(metadata, sort_keys=True)


class Repeats:
    """Compares rows with the entries that the index held when this was made, and had given ids of its own."""

    def __init__(self, stored: Index) -> None:
        self._engine, self._threads = stored.model.engine, thread_count(None)
        self._pages = [(page.entries(), alive) for page, alive in stored.contents.masked_pages()]
        self._digests = [entries.digests(self._engine, self._threads) for entries, _ in self._pages]
        self._unchanged: set[Id] = set()
        self._changed: dict[Id, tuple[Hit, Any]] = {}  # Each has the metadata of the row that repeats its text.

    def _held(self, wanted: Digests) -> Iterator[tuple[Digest, Hit]]:
        """The entries that may have these digests."""
        for (entries, alive), own in zip(self._pages, self._digests, strict=True):
            rows = np.flatnonzero(alive & np.isin(own[:, 0], wanted[:, 0])).tolist()
            for row, hit in zip(rows, hits([(1.0, entries, row) for row in rows]), strict=True):
                if isinstance(hit.id, int) and not is_missing(hit.text):
                    yield tuple(own[row].tolist()), hit

    def new_rows(self, texts: Sequence[Text], metadata: Sequence[Any]) -> list[int]:
        """The positions of the rows that the index does not hold just as they are."""
        wanted = digests(self._engine, list(texts), self._threads)
        held: dict[Digest, dict[str, list[Hit]]] = {}
        for digest, hit in self._held(wanted):
            held.setdefault(digest, {}).setdefault(_json(hit.metadata), []).append(hit)
        new = []
        changed: dict[Digest, Any] = {}
        for at, digest in enumerate(map(tuple, wanted.tolist())):
            if digest not in held:
                new.append(at)
            elif _json(metadata[at]) in held[digest]:
                equal = held[digest][_json(metadata[at])]
                self._unchanged.update(hit.id for hit in equal)
                equal.clear()  # Many rows may be equal, and once is enough.
            else:
                new.append(at)
                changed[digest] = metadata[at]
        for digest, record in changed.items():
            self._changed.update((hit.id, (hit, record)) for equal in held[digest].values() for hit in equal)
        return new

    def outdated(self) -> list[tuple[Hit, Any]]:
        """The entries whose texts the rows repeat only with other metadata, each beside such a row's metadata."""
        return [pair for id, pair in self._changed.items() if id not in self._unchanged]

    def with_their_groups(self, key: str) -> list[Id]:
        """The ids of the outdated entries, and of the phrasings that an edited group no longer has."""
        outdated = self.outdated()
        edited = {
            _json(hit.metadata)
            for hit, record in outdated
            if isinstance(hit.metadata, dict) and key in record and hit.metadata.get(key) == record[key]
        }
        ids = {hit.id for hit, _ in outdated}
        for entries, alive in self._pages if edited else ():
            living = hits([(1.0, entries, row) for row in np.flatnonzero(alive).tolist()])
            ids.update(hit.id for hit in living if isinstance(hit.id, int) and _json(hit.metadata) in edited)
        return list(ids - self._unchanged)
