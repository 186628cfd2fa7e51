"""Each query's best matches."""

import numpy as np
from numpy.typing import NDArray

from pysim._core import Best, Block, Scan, Tokens
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import Ids, Scores
from pysim.scoring.tiles import reduce_tiles
from pysim.support.checks import require_memory
from pysim.support.workers import Advance, Pool, unreported


def ranked(ids: Ids, scores: Scores, k: int) -> tuple[Ids, Scores]:
    """The first k of each row of candidates: by score, then by id. What is no hit (-1) goes last, and scores 0."""
    order = np.lexsort((ids, -scores, ids < 0))[:, :k]
    return np.take_along_axis(ids, order, 1), np.maximum(np.take_along_axis(scores, order, 1), 0)


def search_one(
    engine: Engine, query: Tokens, corpus: Block, alive: NDArray[np.bool_] | None, k: int, cutoff: float, threads: int
) -> tuple[Ids, Scores]:
    """One query's k best among the sentences that are `alive`, as rows of length k."""
    asked, words = Block(engine.formula, query, [0], 0, 1), len(corpus.words)
    if not planner.scan_fits(len(asked.words), words):
        rows = np.arange(len(corpus)) if alive is None else np.flatnonzero(alive)
        best = Best(1, k, cutoff)
        reduce_tiles(engine, query, np.arange(1), corpus.source.take(rows), corpus.ids[rows], best, threads, unreported)
        return ranked(best.ids, best.scores, k)
    threads = planner.threads_for(threads, corpus.source.size, "scanned tokens")
    scan, best = Scan(asked, corpus), Best(threads, k, cutoff)
    parts = 4 * threads - 3  # several each, since a thread may start late

    def search(row: int, start: int, stop: int) -> None:
        with engine.borrowed() as scorer:
            scan.search(scorer, best, row, alive, start, stop)

    with Pool(threads, iter(range(threads)).__next__) as pool:  # each thread has a row of the sink
        pool.run(lambda _, start, stop: scan.fill(start, stop), words, words // parts + 1)
        pool.run(search, len(corpus), len(corpus) // parts + 1)
    return ranked(best.ids.reshape(1, -1), best.scores.reshape(1, -1), k)


def topk(
    engine: Engine, queries: Tokens, corpus: Tokens, k: int, cutoff: float, threads: int, advance: Advance
) -> tuple[Ids, Scores]:
    k = min(k, len(corpus))
    if k == 0 or len(queries) == 0:
        return np.zeros((len(queries), k), np.int64), np.zeros((len(queries), k), np.float32)
    require_memory(48 * len(queries) * k, f"the best {k:,} of {len(queries):,} queries", "lower k")
    ids = np.arange(len(corpus))
    if not planner.topk_scans(len(queries)):
        best = Best(len(queries), k, cutoff)
        reduce_tiles(engine, queries, np.arange(len(queries)), corpus, ids, best, threads, advance)
        return ranked(best.ids, best.scores, k)
    found, block = [], Block(engine.formula, corpus, ids, 0, len(corpus), for_tiles=False)
    for row in range(len(queries)):
        found.append(search_one(engine, queries.take([row]), block, None, k, cutoff, threads))
        advance(len(corpus))
    return np.vstack([hits for hits, _ in found]), np.vstack([scores for _, scores in found])
