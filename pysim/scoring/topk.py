"""Each query's best matches."""

import numpy as np
from numpy.typing import NDArray

from pysim._core import Best, Encoded, Scan
from pysim.scoring.engine import Engine
from pysim.scoring.sentences import Ids, Scores, reduce_tiles
from pysim.support.checks import require_memory
from pysim.support.workers import Advance, Pool

SCAN_UP_TO = 100  # queries; more than this repay the blocks that the all-pairs kernel must prepare
SCAN_TABLE_BYTES = 256 << 20
THREADS_FROM = 300_000  # tokens of a corpus that one query is scanned against


def ranked(ids: Ids, scores: Scores, k: int) -> tuple[Ids, Scores]:
    """The first k of each row of candidates: by score, then by id. What is no hit (-1) goes last, and scores 0."""
    order = np.lexsort((ids, -scores, ids < 0))[:, :k]
    return np.take_along_axis(ids, order, 1), np.maximum(np.take_along_axis(scores, order, 1), 0)


def _scan_fits(query_words: int, corpus: Encoded) -> bool:
    return 4 * (query_words + 16) * corpus.vocabulary <= SCAN_TABLE_BYTES


def search_one(
    engine: Engine,
    query: Encoded,
    corpus: Encoded,
    ids: Ids,
    alive: NDArray[np.bool_] | None,
    k: int,
    cutoff: float,
    threads: int,
) -> tuple[Ids, Scores]:
    """One query's k best among the sentences that are `alive`, as rows of length k."""
    if not _scan_fits(query.vocabulary, corpus):
        rows = np.arange(len(corpus)) if alive is None else np.flatnonzero(alive)
        best = Best(1, k, cutoff)
        reduce_tiles(engine, query, np.arange(1), corpus.take(rows), ids[rows], best, threads, lambda amount: None)
        return ranked(best.ids, best.scores, k)
    threads = max(1, min(threads, len(corpus.arrays["tokens"]) // THREADS_FROM))
    scan, best = Scan(engine.formula, query, corpus), Best(threads, k, cutoff)
    parts = 4 * threads - 3  # several each, since a thread may start late
    with Pool(threads, iter(range(threads)).__next__) as pool:  # each thread has a row of the sink
        pool.run(lambda _, start, stop: scan.fill(start, stop), corpus.vocabulary, corpus.vocabulary // parts + 1)
        pool.run(lambda row, *span: scan.search(best, row, ids, alive, *span), len(corpus), len(corpus) // parts + 1)
    return ranked(best.ids.reshape(1, -1), best.scores.reshape(1, -1), k)


def topk(
    engine: Engine, queries: Encoded, corpus: Encoded, k: int, cutoff: float, threads: int, advance: Advance
) -> tuple[Ids, Scores]:
    k = min(k, len(corpus))
    if k == 0 or len(queries) == 0:
        return np.zeros((len(queries), k), np.int64), np.zeros((len(queries), k), np.float32)
    require_memory(48 * len(queries) * k, f"the best {k:,} of {len(queries):,} queries", "lower k")
    ids = np.arange(len(corpus))
    if len(queries) > SCAN_UP_TO:
        best = Best(len(queries), k, cutoff)
        reduce_tiles(engine, queries, np.arange(len(queries)), corpus, ids, best, threads, advance)
        return ranked(best.ids, best.scores, k)
    found = []
    for row in range(len(queries)):
        found.append(search_one(engine, queries.take([row]), corpus, ids, None, k, cutoff, threads))
        advance(len(corpus))
    return np.vstack([hits for hits, _ in found]), np.vstack([scores for _, scores in found])
