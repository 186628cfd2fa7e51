"""All pairs, in blocks of bounded size."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pysim._core import TILE_SIZE, Best, BestMatches, Block, Searcher, TileScorer, Tokens, WordPairs
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import paired
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By
from pysim.support.arrays import Ids, Scores
from pysim.support.checks import require_memory
from pysim.support.workers import Advance, Pool, unreported


def blocks(engine: Engine, texts: Tokens, ids: Ids, sentences: int, by: By) -> Iterator[Block]:
    """Cut as evenly as the limits allow."""
    start, limits = 0, (planner.BLOCK_WORDS, planner.BLOCK_TOKENS, by == RELEVANCE)
    while start < len(texts):
        yield (block := Block(engine.formula, texts, ids, start, start + _even(len(texts) - start, sentences), *limits))
        start = block.stop


def _even(count: int, most: int) -> int:
    """The size, in whole tiles, of as few equal parts as can be."""
    return -(-count // (-(-count // most) * TILE_SIZE)) * TILE_SIZE


def _run_of(readers: Block, lanes: Block) -> int:
    """How many of the lanes have their best matches found at a time."""
    return _even(len(lanes), max(planner.BEST_MATCH_BYTES // (2 * readers.slab_size()), 1) * TILE_SIZE)


def _touched(size: int, pool: Pool[TileScorer]) -> Scores:
    """Floats from the start of a cache line, their pages already mapped.

    The kernels write across all pages at once, and threads that fault on the same page each pay for clearing it.
    """
    spare = np.empty(size + 16, np.float32)
    array = spare[-spare.ctypes.data % 64 // 4 :][:size]
    pool.run(lambda _, start, stop: array[start:stop:1024].fill(0), size, 1 << 23)
    return array


class _AllPairs:
    """One job's threads and working memory."""

    def __init__(self, pool: Pool[TileScorer], advance: Advance, by: By) -> None:
        self._pool, self._advance, self._by = pool, advance, by
        self._best = self._cells = np.empty(0, np.float32)

    def _run(self, method: Any, total: int, *arguments: object) -> None:
        self._pool.run(lambda scorer, start, stop: method(scorer, *arguments, start, stop), total, TILE_SIZE)

    def _matched(self, pairs: WordPairs, is_turned: bool, readers: Block, lanes: Block) -> Iterator[BestMatches]:
        """For each run of the lanes."""
        count = _run_of(readers, lanes)
        for start in range(0, len(lanes), count):
            self._run(
                TileScorer.match, readers.word_count(), best := BestMatches(pairs, is_turned, start, count, self._best)
            )
            yield best
            self._advance(best.count * len(readers) / 2)

    def score(self, rows: Block, columns: Block, scores: Scores, row: int, column: int, sink: Best | None) -> None:
        self._pool.start(columns.add_postings)
        if len(self._cells) < (size := planner.kept_word_pairs(rows.word_count() * columns.word_count())):
            self._cells = np.empty(size, np.float32)
        ways = [(rows, columns), (columns, rows)][: 1 if self._by == RELEVANCE else 2]
        if len(self._best) < (size := max(_run_of(*way) // TILE_SIZE * way[0].slab_size() // 2 for way in ways)):
            self._best = np.empty(0, np.float32)  # free the old one first
            self._best = _touched(size, self._pool)
        pairs = WordPairs(rows, columns, self._cells)
        for best in self._matched(pairs, False, rows, columns):
            self._run(TileScorer.first_way, best.count, best, scores, row, column)
        self._pool.wait()
        if self._by == RELEVANCE:
            self._run(TileScorer.cover, len(rows), pairs, scores, row, column, sink)
            self._advance(len(rows) * len(columns) / 2)
            return
        for best in self._matched(pairs, True, columns, rows):
            self._run(TileScorer.second_way, best.count, best, scores, row, column, sink)


def _tile_pool(engine: Engine, pairs: int, threads: int, by: By) -> Pool[TileScorer]:
    return Pool(planner.threads_for(threads, pairs, "text pairs"), lambda: TileScorer(engine.scorer(by)))


def _by_rows(engine: Engine, a: Tokens, b: Tokens, by: By, threads: int, advance: Advance) -> Scores:
    """Where rows are fewer than threads, each is scored in parts."""
    threads = planner.threads_for(threads, len(a) * b.size, "searched tokens")
    scores, parts = np.empty((len(a), len(b)), np.float32), -(-threads // len(a))

    def score(searcher: Searcher, task: int, _: int) -> None:
        row, part = divmod(task, parts)
        start, stop = len(b) * part // parts, len(b) * (part + 1) // parts
        searcher.score_all(a, row, b, scores[row], start, stop)
        advance(stop - start)

    with Pool(threads, engine.searchers[by]) as pool:
        pool.run(score, len(a) * parts, 1)
    return scores


def matrix(
    engine: Engine, a: Tokens, b: Tokens, threads: int, advance: Advance = unreported, by: By = SIMILARITY
) -> Scores:
    check_matrix(len(a), len(b))
    if planner.matrix_is_direct(len(a), len(b)):
        rows, columns = np.indices((len(a), len(b))).reshape(2, -1)
        return paired(engine, a.take(rows), b.take(columns), threads, advance, by).reshape(len(a), len(b))
    if len(a) <= planner.ROWS_UP_TO or (by == RELEVANCE and not planner.tiles_cover(a, b)):
        return _by_rows(engine, a, b, by, threads, advance)
    if len(b) <= planner.ROWS_UP_TO and by == SIMILARITY:
        return _by_rows(engine, b, a, by, threads, advance).T.copy()
    with _tile_pool(engine, len(a) * len(b), threads, by) as pool:
        job, scores = _AllPairs(pool, advance, by), _touched(len(a) * len(b), pool).reshape(len(a), len(b))
        for right in blocks(engine, b, np.arange(len(b)), planner.BLOCK_SENTENCES, by):
            for left in blocks(engine, a, np.arange(len(a)), planner.BLOCK_SENTENCES, by):
                job.score(left, right, scores, left.start, right.start, None)
    return scores


def check_matrix(rows: int, columns: int) -> None:
    way_out = "use topk or duplicates, which never build it, or pass fewer texts at a time"
    require_memory(4 * rows * columns, f"a {rows:,} × {columns:,} matrix", way_out)


def reduce_tiles(
    engine: Engine,
    a: Tokens,
    rows: Ids,
    b: Tokens,
    ids: Ids,
    sink: Best,
    threads: int,
    advance: Advance,
    by: By = SIMILARITY,
) -> None:
    """Offer every pair to a sink: sentence i of `a` is its row `rows[i]`, and sentence j of `b` is `ids[j]`."""
    # An odd count of cache lines in a row, so that rows do not share cache sets.
    height, width = min(len(a), planner.SINK_SENTENCES), -(-min(len(b), planner.SINK_SENTENCES) // 32) * 32 + 16
    with _tile_pool(engine, len(a) * len(b), threads, by) as pool:
        job, scratch = _AllPairs(pool, advance, by), _touched(height * width, pool).reshape(height, width)
        for right in blocks(engine, b, ids, planner.SINK_SENTENCES, by):
            for left in blocks(engine, a, rows, planner.SINK_SENTENCES, by):
                job.score(left, right, scratch, 0, 0, sink)
