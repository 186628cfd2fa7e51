"""Searching one shelf of an index. What it needs is built at its first use, and deleting entries keeps it."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pysim._core import Tokens
from pysim.index.filters import Condition, Field, Key
from pysim.index.page import Entries, located
from pysim.index.records import text_of
from pysim.scoring.engine import Engine
from pysim.scoring.same import Digests, digests
from pysim.scoring.search import Found, Library
from pysim.scoring.settings import By
from pysim.support.arrays import Ids, Mask
from pysim.support.workers import thread_count

_MOST_FIELDS = 32  # that are kept


@dataclass(slots=True)
class Request:
    query: Tokens
    by: By
    k: int
    cutoff: float
    conditions: list[Condition]
    distinct: str | None
    digest: tuple[int, ...] | None  # of the canonical form that a text must have
    threads: int


class Finder:
    """Threads need no lock for it: any two that build the same thing get the same."""

    def __init__(self, engine: Engine, pages: Sequence[Entries]) -> None:
        tokens, threads = Tokens(engine.lexicon), thread_count(None)
        for entries in pages:
            entries.tokens(engine, tokens)
        self._engine, self._pages = engine, pages
        self._starts = [0, *itertools.accumulate(len(entries.keys) for entries in pages)]
        self._library = Library(engine, tokens, np.concatenate([entries.ranks for entries in pages]), threads)
        self._library.prepare(threads)
        self._fields: dict[str, Field] = {}
        self._living: tuple[Mask | None, Mask | None] = None, None  # by row, and by place

    def entry(self, place: int) -> tuple[Entries, int]:
        number, row = located(self._starts, self._library.rows.item(place))
        return self._pages[number], row

    def field(self, name: str) -> Field:
        if (field := self._fields.get(name)) is None:
            field = Field(each.get(name) for page in self._pages for each in page.mappings())
            field.codes = field.codes[self._library.rows]
            self._fields = dict([*self._fields.items(), (name, field)][-_MOST_FIELDS:])
        return field

    def living(self, alive: Mask) -> Mask | None:
        """None if all are."""
        if (living := self._living)[0] is not alive:
            living = self._living = alive, None if alive.all() else alive[self._library.rows]
        return living[1]

    @functools.cached_property
    def _places(self) -> Ids:
        """Of each row."""
        return np.argsort(self._library.rows)

    @functools.cached_property
    def _by_digest(self) -> tuple[Digests, Ids]:
        """The two halves of the texts' digests, sorted by the first, and their places."""
        threads = thread_count(None)
        found = np.concatenate([digests(self._engine, list(map(text_of, page.texts)), threads) for page in self._pages])
        rows = np.argsort(found[:, 0])
        return found[rows].T.copy(), self._places[rows]

    def _same(self, digest: tuple[int, ...]) -> Ids:
        (firsts, seconds), places = self._by_digest
        first = np.uint64(digest[0])
        run = slice(firsts.searchsorted(first, "left"), firsts.searchsorted(first, "right"))
        return np.sort(places[run][seconds[run] == digest[1]])

    def _allowed(self, request: Request, alive: Mask, rows: list[int] | None) -> Mask | Ids | None:
        masks = [each.mask(self.field(each.name)) for each in request.conditions]
        masks += [] if (living := self.living(alive)) is None else [living]
        mask = functools.reduce(np.logical_and, masks) if masks else None
        places = None if rows is None else self._places[rows]
        if request.digest is not None:
            same = self._same(request.digest)
            places = same if places is None else np.intersect1d(places, same)
        return mask if places is None else places if mask is None else places[mask[places]]

    def search(self, request: Request, alive: Mask, rows: list[int] | None) -> Found:
        """Among the living, and among `rows` if given."""
        allowed = self._allowed(request, alive, rows)
        if request.distinct is None:
            return self._search(request, request.k, allowed)
        field, depth = self.field(request.distinct), 3 * request.k
        best: dict[Key | int, tuple[float, int, int]] = {}
        while True:  # what a round has seen, and every text of its groups, is out of the next
            found = self._search(request, depth, allowed)
            for each in found:
                best.setdefault(field.group(each[2]) or each[2], each)
            if len(best) >= request.k or len(found) < depth:
                return list(best.values())[: request.k]
            left = ~field.mask(field.span(key, key) for key in best if not isinstance(key, int))
            left[[each[2] for each in found]] = False
            allowed, depth = left if (mask := self._library.mask(allowed)) is None else left & mask, 2 * depth

    def _search(self, request: Request, k: int, allowed: Mask | Ids | None) -> Found:
        return self._library.search(request.by, request.query, k, request.cutoff, allowed, request.threads)
