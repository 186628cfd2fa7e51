"""Which route a job takes, in what pieces and on how many threads. Every measured constant is here."""

import math
from collections.abc import Sized
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim._core import Tokens
from pysim.support.arrays import Mask

# Pieces of work for one thread, of about a millisecond.
ENCODED_CHARACTERS = 20_000
PAIRED_SIZE = 10_000  # characters or words
PAIRED_SIZE_ALONE = 400_000  # one thread shares nothing, and after each piece may wait 5 ms for the GIL

# The direct kernel.
STRIPS_FROM = 2_000  # word pairs of two texts, from which laying words across vector lanes pays
DIRECT_UP_TO = 64  # pairs of a matrix, for which blocks are not worth preparing
ROWS_UP_TO = 4  # of a matrix, or columns, that are each scored as a search would

# The all-pairs kernel. The larger a block, the fewer word pairs are computed twice; these bounds keep the working
# memory to about 700 MB.
BLOCK_SENTENCES = 24_576
BLOCK_WORDS = 24_576
BLOCK_TOKENS = 1_000_000
BEST_MATCH_BYTES = 320 << 20
KEPT_WORD_PAIRS = 48 << 20
SINK_SENTENCES = 8_192  # without a matrix to write into, a block of scores is working memory too

# Search. The lower the `level` under which word pairs are not looked at, the more postings are read and the fewer texts
# are scored. A text is granted `allowance` on each word's own match, so that a word which gains less is not read. A
# word of the query gets a higher level where that spares, for each text, its price in postings. Once a query has
# been left more than the share `patience` of the texts, it is bounded again, more closely.
TRADES: dict[str, list[dict[str, float]]] = {
    "similarity": [{"allowance": 0.1, "price": 3, "patience": 0.05}, {"allowance": 0, "price": 10, "patience": 1}],
    "relevance": [{"allowance": 0, "price": 35, "patience": 0.002}, {"allowance": 0, "price": 200, "patience": 1}],
}
POSTINGS_UP_TO = 60  # words of a query; a longer one's bounds prune too little
POSTINGS_COST = 300  # bounding this many texts costs about as much as scoring one
CATALOGUE_TOKENS = 1_000_000  # that repay a thread of their own

# Near copies.
SETTLED_TEXTS = 1024  # by one matrix; longer runs are halved
COPIES_FROM = 0.82  # the least threshold at which postings may beat tiles
TILE_COST = 0.1  # nanoseconds of one thread, for a word pair of two texts, which count 2 more words each

# Nanoseconds, for a word of one text: of a pair's prints, of the rings' test, and of dealing an asker and a candidate.
# The test also takes some for each lane, and a score for each word pair.
JOIN_COSTS = {"prints": 0.015, "rings": 4.0, "asker": 130.0, "candidate": 55.0, "lane": 5.0, "score": 12.0}

# The work that repays starting threads.
THREADS_FROM = {"text pairs": 50_000, "word pairs": 200_000, "searched tokens": 100_000}


def threads_for(threads: int, work: int, kind: str) -> int:
    return threads if work >= THREADS_FROM[kind] else 1


def step(texts: Sized, size: int, wanted: int) -> int:
    """How many of some texts, `size` in all, make a piece of the wanted size."""
    return 1 + wanted * len(texts) // (size + len(texts) + 1)


def matrix_is_direct(rows: int, columns: int) -> bool:
    return rows * columns <= DIRECT_UP_TO


def tiles_cover(queries: Tokens, texts: Tokens) -> bool:
    """For relevance. Long texts so often hold a query's opposite that most pairs would be scored twice; and the
    rounding of a very long query's terms would add up."""
    is_short = queries.size * texts.size < 1500 * len(queries) * len(texts)
    return is_short and len(queries) > 20 and int(queries.lengths().max()) <= 500


def kept_word_pairs(pairs: int) -> int:
    """In cells of 4 bytes. Only those that are filled take memory."""
    return min(pairs // 2 + (1 << 18), KEPT_WORD_PAIRS)


def group_is_direct(queries: NDArray[np.int64], texts: NDArray[np.int64]) -> Mask:
    """Whether to score all of a group's pairs, among those of other groups, rather than search it."""
    return queries * texts <= 200


def topk_takes_tiles(queries: Tokens, texts: Tokens, k: int, cutoff: float, is_relevance: bool) -> bool:
    """Tiles repay their blocks from a hundred queries on. Postings overtake them on many texts, or with a cutoff."""
    few = 15_000 if is_relevance else 25_000 if cutoff > 0.4 else 45_000
    is_many = len(texts) > few * k**0.5 and queries.size < 12 * len(queries)
    return len(queries) > 100 and not is_many and (not is_relevance or tiles_cover(queries, texts))


def topk_drops_repeats(queries: int, texts: int) -> bool:
    """Finding the equal texts takes a sort of each side, which only so many pairs make up for."""
    return min(queries, texts) > 500


def topk_tries_copies(queries: int, texts: int, cutoff: float) -> bool:
    return cutoff >= COPIES_FROM and min(queries, texts) > 1500


def topk_builds_postings(queries: int, texts: int, k: int) -> bool:
    return queries > 4 and texts > 1000 + 100 * k


def catalogues(texts: int, tokens: int, threads: int) -> int:
    """The last two terms keep within a catalogue's limits."""
    return min(max(min(threads, tokens // CATALOGUE_TOKENS), 1 + texts // (1 << 23), 1 + tokens // (1 << 27)), texts)


def _are_passages(texts: Tokens) -> bool:
    """These are mostly searched by relevance, which needs fewer neighbours of a word; and leave room to keep more."""
    return texts.size > 20 * len(texts)


def level(texts: Tokens) -> float:
    return 0.42 if _are_passages(texts) else 0.35


def prepared_words(texts: Tokens, distinct: int) -> int:
    """Whose neighbours an index finds ahead. Each meets every distinct word, so the last term keeps that linear."""
    return min(int((6 if _are_passages(texts) else 1.5) * math.sqrt(texts.size)), 300 * texts.size // (distinct + 1))


def kept_bytes(texts: Tokens) -> int:
    """For the neighbours of the words last asked for."""
    return min((2 << 20) + (18 if _are_passages(texts) else 8) * texts.size, 256 << 20)


def reads_postings(query_words: int, allowed: int, texts: int) -> bool:
    return 0 < query_words <= POSTINGS_UP_TO and allowed > 100 + texts // POSTINGS_COST


class Reach(NamedTuple):
    """How many words have their neighbours found, down to what match; and the slots of a text's print."""

    listed: int
    level: float
    slots: int


def _pair_cost(texts: Tokens) -> float:
    return TILE_COST * (2 + texts.size / len(texts)) ** 2


def tries_copies(texts: Tokens, pairs: int, threshold: float) -> bool:
    """Its work starts at about 500 ns a word."""
    return threshold >= COPIES_FROM and texts.size > 0 and pairs * _pair_cost(texts) > 500 * texts.size + 5e6


def reaches(texts: Tokens, words: int, pairs: int, threshold: float, floor: float) -> list[tuple[Reach, float]]:
    """In the order to try them, each with the nanoseconds that it may waste on a pair, taken one way round.

    A listed word meets all others, at about two nanoseconds each. No match is less than the `floor`.
    """
    slots, tiles = min(int(32 * texts.size / len(texts)), 4096), _pair_cost(texts)
    near = Reach(min(words, 64 + 200 * texts.size // words), max(6 * threshold - 5.01, 0.55, floor + 0.01), slots)
    wide = Reach(min(words, max(near.listed, int(pairs * tiles / 20 / words))), max(0.45, floor + 0.01), slots)
    return [(near, min(tiles / 4, (2 * wide.listed * words + 1000 * texts.size) / pairs)), (wide, tiles / 4)]


def sampled_texts(texts: Tokens) -> int:
    return max(30_000 * len(texts) // (texts.size + 10 * len(texts)), 20)


def askers_at_a_time(texts: int, entries: int) -> int:
    """So that the first buckets take at most 160 bytes a text."""
    return 1 + texts * (40 * texts + 1_000_000) // (entries + 1)


def most_edges(texts: int) -> int:
    """Past so many pairs of near copies, it is faster to drop some copies first."""
    return 4 * texts + 1000
