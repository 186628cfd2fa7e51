"""Copies. A text is kept unless it is `same` as a text kept before it, or reaches a threshold against one."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import Best, Block, Sieve, Tokens
from pysim.analysis.cutting import Text
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import Ids
from pysim.scoring.tiles import blocks, reduce_tiles
from pysim.support.workers import Advance, Pool

_ROWS_AT_A_TIME = 64
_DIGESTS_AT_A_TIME = 500
_ANY_WORDS = 1 << 28


def digests(engine: Engine, texts: list[Text], advance: Advance) -> NDArray[Any]:
    """Equal for texts that are `same`, and with 128 bits for no others."""
    result = np.empty(len(texts), "V16")
    for start in range(0, len(texts), _DIGESTS_AT_A_TIME):
        gists = [engine.gist(text).encode() for text in texts[start : start + _DIGESTS_AT_A_TIME]]
        result[start : start + len(gists)] = [hashlib.blake2b(gist, digest_size=16).digest() for gist in gists]
        advance(len(gists))
    return result


def first_equal(keys: NDArray[Any]) -> Ids:
    """For each key, the place of the first that equals it, or -1 if it is that one."""
    places: dict[bytes, int] = {}
    first = np.fromiter(map(places.setdefault, keys.tolist(), range(len(keys))), np.int64)
    return np.where(first == np.arange(len(keys)), -1, first)


def _sift(engine: Engine, rows: Block, columns: Block, first: Best, threshold: float, threads: int) -> Ids:
    """Match what the sieve can, and return the rows that it leaves to the all-pairs kernel."""
    crowded = np.zeros(len(rows), np.bool_)
    threads = planner.threads_for(threads, len(rows) * len(columns), "text pairs")
    with Pool(threads, lambda: Sieve(engine.scorer(), threshold, planner.DIRECT_COST)) as pool:
        pool.run(lambda sieve, *span: sieve.match(rows, columns, first, crowded, *span), len(rows), _ROWS_AT_A_TIME)
    return np.flatnonzero(crowded)


def first_matches(engine: Engine, texts: Tokens, kept: Tokens, threshold: float, threads: int, advance: Advance) -> Ids:
    """For each text, the place of the first kept one that it reaches the threshold against, or -1."""
    first = Best(len(texts), 1, threshold, threshold)
    rows = Block(engine.formula, texts, np.arange(len(texts)), 0, len(texts), for_tiles=False)
    order = kept.by_numbers()
    for columns in blocks(engine, kept.take(order), order, planner.READER_SENTENCES, _ANY_WORDS):
        columns.add_postings()
        crowded = _sift(engine, rows, columns, first, threshold, threads)
        advance((len(rows) - len(crowded)) * len(columns))
        if len(crowded):
            span = np.arange(columns.start, columns.stop)
            reduce_tiles(
                engine, texts.take(crowded), crowded, columns.source.take(span), order[span], first, threads, advance
            )
    return first.ids[:, 0]


def originals(engine: Engine, texts: Tokens, threshold: float, threads: int, advance: Advance) -> Ids:
    """For each text, the place of the kept text that it is a copy of, or -1 if it is kept itself.

    Settle the first half, strike its copies from the second, and settle what is left. Copies are never
    compared with each other, so a million of one text cost no more than a million of many.
    `advance` is told of n (n - 1) / 2 pairs in all.
    """
    result = np.full(len(texts), -1, np.int64)
    lengths, sieve = texts.lengths(), Sieve(engine.scorer(), threshold, planner.DIRECT_COST)

    def settle(places: Ids) -> Ids:
        if planner.settles_at_once(len(places), lengths[places].sum()):
            count = len(places)
            block = Block(engine.formula, texts.take(places), np.arange(count), 0, count, for_tiles=False)
            first = Best(count, 1, threshold, threshold)
            sieve.match(block, block, first, np.zeros(count, np.bool_), 0, count)
            advance(pair_count(count))
            return note(places, first.ids[:, 0], places)
        early, late = np.array_split(places, 2)
        kept = settle(early)
        left = note(late, first_matches(engine, texts.take(late), texts.take(kept), threshold, threads, advance), kept)
        advance((len(early) - len(kept)) * len(late) + pair_count(len(late)) - pair_count(len(left)))
        return np.concatenate([kept, settle(left)])

    def note(places: Ids, found: Ids, among: Ids) -> Ids:
        result[places[found >= 0]] = among[found[found >= 0]]
        return places[np.flatnonzero(found < 0)]

    settle(np.arange(len(texts)))
    return result


def pair_count(texts: int) -> int:
    return texts * (texts - 1) // 2


def groups_of(found: Ids) -> list[list[int]]:
    groups: dict[int, list[int]] = {}
    copies = np.flatnonzero(found >= 0)
    for copy, kept in zip(copies.tolist(), found[copies].tolist(), strict=True):
        groups.setdefault(kept, [kept]).append(copy)
    return [groups[kept] for kept in sorted(groups)]
