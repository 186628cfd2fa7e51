"""Feeding the kernels: pairs in a row, and all pairs in blocks of bounded size."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import TILE_SIZE, Block, Conveyor, Encoded, PairScorer, Sink, TileScorer
from pysim.scoring.corpus import Corpus
from pysim.scoring.engine import Engine
from pysim.support.checks import require_memory
from pysim.support.workers import Advance, Pool

Ids = NDArray[np.int64]
Scores = NDArray[np.float32]

# The larger a block, the fewer word pairs are computed twice. These bounds keep the working memory under 500 MB.
READER_SENTENCES = 32_768
READER_WORDS = 32_768
LANE_WORDS = 8_192
BLOCK_TOKENS = 1_000_000
BEST_MATCH_BYTES = 360 << 20
SINK_SENTENCES = 6_144  # without a matrix to write into, a block of scores is working memory too
THREADS_FROM = 50_000  # pairs of the all-pairs kernel
DIRECT_UP_TO = 64  # pairs, for which blocks are not worth preparing
_PAIRED_TOKENS = 10_000  # in a task
_FIRST_PAIRS, _BATCH_TOKENS, _BATCHES = 64, 50_000, 16  # on one conveyor


def paired(engine: Engine, a: Encoded, b: Encoded, threads: int, advance: Advance = lambda amount: None) -> Scores:
    scores = np.empty(len(a), np.float32)
    step = 1 + _PAIRED_TOKENS * len(a) // (len(a.arrays["tokens"]) + len(b.arrays["tokens"]) + 1)

    def score(scorer: PairScorer, start: int, stop: int) -> None:
        scorer.paired(a, b, scores, start, stop)
        advance(stop - start)

    with Pool(threads if len(a) > step else 1, lambda: PairScorer(engine.formula)) as pool:
        pool.run(score, len(a), step)
    return scores


def paired_texts(engine: Engine, a: Corpus, b: Corpus, threads: int, advance: Advance) -> Scores:
    """This thread cuts, which takes the GIL, while the others score what it has cut."""
    if a.encoded_by(engine) is not None and b.encoded_by(engine) is not None:
        return paired(engine, engine.encode(a), engine.encode(b), threads, advance)
    scores, left, right = np.empty(len(a), np.float32), list(a), list(b)
    scorers = [PairScorer(engine.formula) for _ in range(min(max(threads - 1, 1), _BATCHES))]
    start, step = 0, _FIRST_PAIRS
    with Pool(threads if len(a) > step else 1, lambda: None) as pool:
        while start < len(a):
            conveyor = Conveyor(_BATCHES)
            jobs = [functools.partial(conveyor.score, scorer, at, len(scorers)) for at, scorer in enumerate(scorers)]
            try:
                for job in jobs:
                    pool.start(job)
                for _ in range(_BATCHES):
                    stop = min(start + step, (start + len(a) + _FIRST_PAIRS) // 2, len(a))  # a short one comes last
                    texts = engine.encoder.encode(left[start:stop] + right[start:stop], sort=False)
                    conveyor.put(texts, scores[start:stop])
                    advance(stop - start)
                    step = min(1 + _BATCH_TOKENS * (stop - start) // (len(texts.arrays["tokens"]) + 1), 8 * step)
                    if (start := stop) == len(a):
                        break
            finally:
                conveyor.close()
            pool.wait()
    return scores


def blocks(engine: Engine, texts: Encoded, ids: Ids, sentences: int, words: int) -> Iterator[tuple[int, Block]]:
    """Each block with where it starts, cut as evenly as the limits allow."""
    start = 0
    while start < len(texts):
        left = len(texts) - start
        tiles = -(-left // (-(-left // sentences) * TILE_SIZE))
        part = texts.block(start, tiles * TILE_SIZE, words, BLOCK_TOKENS)
        yield start, Block(engine.formula, part, ids[start : start + len(part)])
        start += len(part)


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

    def __init__(self, engine: Engine, pool: Pool[TileScorer], advance: Advance) -> None:
        self._engine, self._pool, self._advance = engine, pool, advance
        self._best = np.empty(0, np.float32)

    def _matched(self, texts: Block, readers: Block) -> Iterator[tuple[int, Block]]:
        """Parts of `texts` across the lanes, each once the readers' words have their best matches in it."""
        words = readers.encoded.vocabulary
        slab = -(-max(words, 1) // TILE_SIZE) * TILE_SIZE * TILE_SIZE
        tiles = min(max(BEST_MATCH_BYTES // (4 * slab), 1), -(-len(texts) // TILE_SIZE))
        if len(self._best) < tiles * slab:
            self._best = np.empty(0, np.float32)  # free the old one first
            self._best = _touched(tiles * slab, self._pool)
        for start, lanes in blocks(self._engine, texts.encoded, texts.ids, tiles * TILE_SIZE, LANE_WORDS):
            self._run(TileScorer.match, words, lanes, readers, self._best)
            yield start, lanes

    def _run(self, method: Any, total: int, *arguments: object) -> None:
        self._pool.run(lambda scorer, start, stop: method(scorer, *arguments, start, stop), total, TILE_SIZE)

    def score(self, rows: Block, columns: Block, scores: Scores, row: int, column: int, sink: Sink | None) -> None:
        self._pool.start(columns.add_postings)
        for start, lanes in self._matched(columns, rows):
            self._run(TileScorer.first_way, len(lanes), lanes, rows, self._best, scores, row, column + start)
            self._advance(len(lanes) * len(rows) / 2)
        self._pool.wait()
        for start, lanes in self._matched(rows, columns):
            self._run(TileScorer.second_way, len(lanes), lanes, columns, self._best, scores, row + start, column, sink)
            self._advance(len(lanes) * len(columns) / 2)


def _tile_pool(engine: Engine, pairs: int, threads: int) -> Pool[TileScorer]:
    return Pool(threads if pairs >= THREADS_FROM else 1, lambda: TileScorer(engine.formula))


def matrix(engine: Engine, a: Encoded, b: Encoded, threads: int, advance: Advance = lambda amount: None) -> Scores:
    if len(a) * len(b) <= DIRECT_UP_TO:
        rows, columns = np.indices((len(a), len(b))).reshape(2, -1)
        return paired(engine, a.take(rows), b.take(columns), threads, advance).reshape(len(a), len(b))
    check_matrix(len(a), len(b))
    with _tile_pool(engine, len(a) * len(b), threads) as pool:
        job, scores = _AllPairs(engine, pool, advance), _touched(len(a) * len(b), pool).reshape(len(a), len(b))
        for column, right in blocks(engine, b, np.arange(len(b)), READER_SENTENCES, READER_WORDS):
            for row, left in blocks(engine, a, np.arange(len(a)), READER_SENTENCES, READER_WORDS):
                job.score(left, right, scores, row, column, None)
    return scores


def check_matrix(rows: int, columns: int) -> None:
    way_out = "use topk or duplicates, which never build it, or pass fewer texts at a time"
    require_memory(4 * rows * columns, f"a {rows:,} × {columns:,} matrix", way_out)


def reduce_tiles(
    engine: Engine, a: Encoded, rows: Ids, b: Encoded, ids: Ids, sink: Sink, threads: int, advance: Advance
) -> None:
    """Offer every pair to a sink: sentence i of `a` is its row `rows[i]`, and sentence j of `b` is `ids[j]`."""
    # An odd count of cache lines in a row, so that rows do not share cache sets.
    height, width = min(len(a), SINK_SENTENCES), -(-min(len(b), SINK_SENTENCES) // 32) * 32 + 16
    with _tile_pool(engine, len(a) * len(b), threads) as pool:
        job, scratch = _AllPairs(engine, pool, advance), _touched(height * width, pool).reshape(height, width)
        for _, right in blocks(engine, b, ids, SINK_SENTENCES, READER_WORDS):
            for _, left in blocks(engine, a, rows, SINK_SENTENCES, READER_WORDS):
                job.score(left, right, scratch, 0, 0, sink)
