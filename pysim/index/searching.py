"""Searching one shelf of an index. What it needs is built at its first use, and deleting entries keeps it."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pysim._core import Tokens
from pysim.index.filters import Field, Filter, Key
from pysim.index.page import Entries, located
from pysim.scoring.engine import Engine
from pysim.scoring.same import Digests
from pysim.scoring.search import Found, Library
from pysim.scoring.settings import By
from pysim.support.arrays import Ids, Mask
from pysim.support.workers import thread_count

_MOST_FIELDS = 256  # that are kept


@dataclass(slots=True)
class Request:
    query: Tokens
    by: By
    k: int
    cutoff: float
    conditions: list[Filter]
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
        self._metadata_keys: set[str] | None = None  # They are known once the metadata has been parsed.
        self._living: tuple[Mask | None, Mask | None] = None, None  # by row, and by place

    def entry(self, place: int) -> tuple[Entries, int]:
        number, row = located(self._starts, self._library.rows.item(place))
        return self._pages[number], row

    @functools.cached_property
    def _absent_field(self) -> Field:
        return Field(itertools.repeat(None, len(self._library.rows)))

    def _parsed_fields(self, names: set[str]) -> dict[str, Field]:
        """Those of the keys that some entry has. Parsing is slow, so it is done once for all of them."""
        values: dict[str, list[Any]] = {name: [] for name in names}
        held: set[str] = set()
        for page in self._pages:
            mappings = page.mappings()
            held.update(*mappings)
            for name, column in values.items():
                column += [each.get(name) for each in mappings] if name in held else [None] * len(mappings)
        self._metadata_keys = held
        fields = {name: Field(values[name]) for name in names & held}
        for field in fields.values():
            field.codes = field.codes[self._library.rows]
        return fields

    def fields(self, names: set[str]) -> dict[str, Field]:
        fields, held = self._fields, self._metadata_keys
        missing = {name for name in names if name not in fields and (held is None or name in held)}
        if missing:
            fields = fields | self._parsed_fields(missing)
            self._fields = dict(list(fields.items())[-_MOST_FIELDS:])
        return {name: fields.get(name) or self._absent_field for name in names}

    def field(self, name: str) -> Field:
        return self._fields.get(name) or self.fields({name})[name]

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
        found = np.concatenate([page.digests(self._engine, threads) for page in self._pages])
        rows = np.argsort(found[:, 0])
        return found[rows].T.copy(), self._places[rows]

    def _same(self, digest: tuple[int, ...]) -> Ids:
        (firsts, seconds), places = self._by_digest
        first = np.uint64(digest[0])
        run = slice(firsts.searchsorted(first, "left"), firsts.searchsorted(first, "right"))
        return np.sort(places[run][seconds[run] == digest[1]])

    def _masks(self, conditions: list[Filter]) -> list[Mask]:
        fields = self.fields({name for each in conditions for name in each.names()})
        return [each.mask(fields, len(self._library.rows)) for each in conditions]

    def _allowed(self, request: Request, alive: Mask, rows: list[int] | None) -> Mask | Ids | None:
        masks = self._masks(request.conditions) if request.conditions else []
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
