"""Each query's best matches."""

import numpy as np

from pysim._core import Best, Searcher, Tokens
from pysim.scoring import planner
from pysim.scoring.copies import Copies
from pysim.scoring.engine import Engine
from pysim.scoring.same import first_equal
from pysim.scoring.search import Library, among
from pysim.scoring.settings import SIMILARITY, By
from pysim.scoring.tiles import reduce_tiles
from pysim.support.arrays import Ids, Scores, counts_before
from pysim.support.checks import require_memory
from pysim.support.workers import Advance, Pool


def ranked(ids: Ids, scores: Scores, k: int) -> tuple[Ids, Scores]:
    """The first k of each row of candidates: by score, then by id. What is no hit (-1) goes last, and scores 0."""
    order = np.lexsort((ids, -scores, ids < 0))[:, :k]
    return np.take_along_axis(ids, order, 1), np.maximum(np.take_along_axis(scores, order, 1), 0)


def _near_copies(
    engine: Engine, queries: Tokens, corpus: Tokens, k: int, cutoff: float, threads: int
) -> tuple[Ids, Scores] | None:
    """None unless the cutoff is high, and few pairs reach it."""
    pairs, texts = len(queries) * len(corpus), len(queries) + len(corpus)
    if not planner.topk_tries_copies(len(queries), len(corpus), cutoff):
        return None
    copies = Copies.planned(engine, Tokens(engine.lexicon).extend(corpus).extend(queries), pairs, cutoff, threads)
    sides = np.split(np.arange(texts), [len(corpus)])
    if copies is None or (edges := copies.between(sides[0], sides[1], planner.most_edges(texts))) is None:
        return None
    edges = edges[np.lexsort((-edges["score"], edges["later"]))]
    ranks = counts_before(edges["later"])
    ids, scores = np.full((len(queries), k), -1, np.int64), np.zeros((len(queries), k), np.float32)
    edges, places = edges[ranks < k], (edges["later"][ranks < k] - len(corpus), ranks[ranks < k])
    ids[places], scores[places] = edges["earlier"], edges["score"]
    return ids, scores


def _first_of_equals(texts: Tokens, k: int) -> Ids:
    """The places of the first k of each set of equal texts. They tie, so no later one can be among the best k."""
    first = first_equal(texts.hashes()[:, None])
    order = np.argsort(first, kind="stable")
    return np.sort(order[counts_before(first[order]) < k])


def topk(
    engine: Engine, queries: Tokens, corpus: Tokens, k: int, cutoff: float, by: By, threads: int, advance: Advance
) -> tuple[Ids, Scores]:
    k = min(k, len(corpus))
    if k == 0 or len(queries) == 0:
        return np.zeros((len(queries), k), np.int64), np.zeros((len(queries), k), np.float32)
    require_memory(48 * len(queries) * k, f"the best {k:,} of {len(queries):,} queries", "lower k")
    if not planner.topk_drops_repeats(len(queries), len(corpus)):
        return _best(engine, queries, corpus, k, cutoff, by, threads, advance)
    distinct, rows = np.unique(first_equal(queries.hashes()[:, None]), return_inverse=True)
    contenders = _first_of_equals(corpus, k)
    advance(len(queries) * len(corpus) - len(distinct) * len(contenders))
    places, scores = _best(engine, queries.take(distinct), corpus.take(contenders), k, cutoff, by, threads, advance)
    return np.where(places < 0, -1, contenders[places])[rows], scores[rows]


def _best(
    engine: Engine, queries: Tokens, corpus: Tokens, k: int, cutoff: float, by: By, threads: int, advance: Advance
) -> tuple[Ids, Scores]:
    if by == SIMILARITY and (found := _near_copies(engine, queries, corpus, k, cutoff, threads)):
        advance(len(queries) * len(corpus))
        return found
    ids, best = np.arange(len(corpus)), Best(len(queries), k, cutoff, shares_rows=len(queries) == 1)
    if planner.topk_takes_tiles(queries, corpus, k, cutoff, by != SIMILARITY):
        reduce_tiles(engine, queries, np.arange(len(queries)), corpus, ids, best, threads, advance, by)
        return ranked(best.ids, best.scores, k)
    if len(queries) == 1:
        among(engine, by, queries, corpus, ids, ids, best, threads)
        return ranked(best.ids, best.scores, k)
    library = Library(engine, corpus, ids, 1) if planner.topk_builds_postings(len(queries), len(corpus), k) else None
    if library is not None:
        library.expect(by)

    def search(searcher: Searcher, row: int, stop: int) -> None:
        if library is None:
            searcher.among(queries, row, corpus, ids, ids, best, row)
        elif found := library.search(by, queries.take([row]), k, cutoff, None, 1):
            scores, places, _ = zip(*found, strict=True)
            best.ids[row, : len(found)], best.scores[row, : len(found)] = places, np.abs(scores)
        advance(len(corpus))

    with Pool(
        planner.threads_for(threads, len(queries) * corpus.size, "searched tokens"), engine.searchers[by]
    ) as pool:
        pool.run(search, len(queries), 1)
    return ranked(best.ids, best.scores, k)
