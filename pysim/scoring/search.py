"""One query against a corpus: from postings, or text by text."""

import functools
import itertools
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from pysim._core import Best, Catalogue, Strings, Tokens, Vocabulary
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By
from pysim.support.arrays import Ids, Mask
from pysim.support.workers import Pool, side_by_side

Found = list[tuple[float, int, int]]  # minus the score, the rank and the place: in order, the best come first
PLACES = 1 << 30  # the core knows a text as rank × PLACES + place
_PREPARED_AT_A_TIME = 96


def among(
    engine: Engine, by: By, query: Tokens, texts: Tokens, ids: Ids, rows: NDArray[Any], best: Best, threads: int
) -> None:
    """Offer some texts to a sink of one row."""

    def score(part: Ids) -> None:
        with engine.searchers[by].borrowed() as searcher:
            searcher.among(query, 0, texts, ids, part, best, 0)

    threads = planner.threads_for(threads, len(rows) * texts.size // max(len(texts), 1), "searched tokens")
    side_by_side(score, [rows[first::threads] for first in range(threads)])


class Library:
    """Texts with their postings. A text's place is in an order of the library's own, which masks follow too.

    The texts are dealt out to several catalogues, so that as many threads can serve one query.
    """

    def __init__(self, engine: Engine, texts: Tokens, ranks: Ids, threads: int) -> None:
        """`ranks` are distinct, and break ties."""
        order, count = texts.by_weight(), planner.catalogues(len(texts), texts.size, threads)
        parts = [order[first::count] for first in range(count)]
        self.rows = np.concatenate(parts).astype(np.uint32)  # of each place, among the texts as given
        self._engine, self.texts = engine, texts.take(self.rows)
        self._ids = ranks[self.rows] * PLACES + np.arange(len(texts))
        self._vocabulary = Vocabulary(engine.formula, self.texts, planner.level(texts), planner.kept_bytes(texts))
        spans = list(itertools.pairwise(np.cumsum([0, *map(len, parts)]).tolist()))
        self._catalogues = side_by_side(lambda span: Catalogue(self._vocabulary, *span), spans)

    def __len__(self) -> int:
        return len(self.texts)

    def prepare(self, threads: int) -> None:
        """For many searches: find the common words' neighbours now, so that fewer searches wait for any."""
        ids = self._vocabulary.commonest(planner.prepared_words(self.texts, len(self._vocabulary)))[::-1].copy()
        lengths = np.diff(np.append(np.arange(0, len(ids), _PREPARED_AT_A_TIME), len(ids))).astype(np.uint32)
        words = Tokens(self._engine.lexicon).load(ids, lengths, Strings.pack([]))
        threads = planner.threads_for(threads, len(ids) * len(self._vocabulary), "word pairs")
        with Pool(threads, self._engine.searchers[SIMILARITY]) as pool:
            pool.run(lambda searcher, at, _: searcher.look_up(words, at, self._vocabulary), len(words), 1)

    def expect(self, by: By) -> None:
        """Build what the first search would, before many threads each do."""
        for catalogue in self._catalogues if by == RELEVANCE else ():
            catalogue.add_unit_postings()

    def _through(self, by: By, query: Tokens, allowed: Mask | None, best: Best, catalogues: list[Catalogue]) -> None:
        spares = self._engine.searchers[by]
        searcher = spares.take()
        for catalogue in catalogues:
            searcher.through(query, 0, catalogue, self._ids, allowed, best, 0)
        spares.append(searcher)

    def search(self, by: By, query: Tokens, k: int, cutoff: float, allowed: Mask | Ids | None, threads: int) -> Found:
        """The best k, best first, of the texts that a mask or some places allow."""
        is_mask = allowed is not None and allowed.dtype == np.bool_
        count = len(self) if allowed is None else int(np.count_nonzero(allowed)) if is_mask else len(allowed)
        if count == 0:
            return []
        best = Best(1, min(k, count), cutoff, shares_rows=threads > 1)
        if planner.reads_postings(query.size, count, len(self)):
            self._from_postings(by, query, self.mask(allowed), best, min(threads, len(self._catalogues)))
        else:
            places = np.arange(len(self)) if allowed is None else np.flatnonzero(allowed) if is_mask else allowed
            among(self._engine, by, query, self.texts, self._ids, places, best, threads)
        pairs = zip(best.scores[0].tolist(), best.ids[0].tolist(), strict=True)
        return sorted([(-score, *divmod(id, PLACES)) for score, id in pairs if id >= 0])

    def mask(self, allowed: Mask | Ids | None) -> Mask | None:
        if allowed is None or allowed.dtype == np.bool_:
            return cast(Mask | None, allowed)
        mask = np.zeros(len(self), np.bool_)
        mask[allowed] = True
        return mask

    def _from_postings(self, by: By, query: Tokens, allowed: Mask | None, best: Best, threads: int) -> None:
        if threads > 1:  # or each thread would find the same neighbours
            with self._engine.searchers[by].borrowed() as searcher:
                searcher.look_up(query, 0, self._vocabulary)
        parts = [self._catalogues[first::threads] for first in range(threads)]
        side_by_side(functools.partial(self._through, by, query, allowed, best), parts)
