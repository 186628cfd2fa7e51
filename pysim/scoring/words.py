"""Scores of single words."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pysim._core import TILE_SIZE, Encoded, Fusion, Strip
from pysim.analysis.folding import fold_word
from pysim.scoring.engine import Engine
from pysim.support.checks import require_memory
from pysim.support.workers import Advance, Pool

_THREADS_FROM = 200_000  # word pairs
_VOCABULARY_BLOCK = 1 << 15


def word_pairs(engine: Engine, a: Encoded, b: Encoded) -> NDArray[np.float32]:
    scores = np.empty(a.vocabulary, np.float32)
    engine.fusion.paired(a, b, scores)
    return scores


def word_matrix(
    fusion: Fusion, a: Encoded, b: Encoded, threads: int = 1, advance: Advance = lambda amount: None
) -> NDArray[np.float32]:
    pairs = a.vocabulary * b.vocabulary
    require_memory(4 * pairs, f"a {a.vocabulary:,} × {b.vocabulary:,} matrix", "pass fewer words at a time")
    scores = np.empty((a.vocabulary, b.vocabulary), np.float32)

    def fill(strip: Strip, start: int, stop: int) -> None:
        strip.table(a, b, scores, start, stop)
        advance((stop - start) * a.vocabulary)

    with Pool(threads if pairs >= _THREADS_FROM else 1, lambda: Strip(fusion)) as pool:
        pool.run(fill, b.vocabulary, TILE_SIZE)
    return scores


class Vocabulary:
    """Every word that a model knows, for finding a word's nearest."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        recipe = engine.recipe
        self._words = list(
            dict.fromkeys([*map(fold_word, recipe.vectors.words), *recipe.thesaurus.entries, *engine.heads])
        )
        # A large table of floats is shared by mmap, and a kept copy would undo that.
        is_small = len(self._words) * recipe.vectors.table.row_bytes < 2**26
        self._kept = list(self._blocks()) if is_small else None

    def _blocks(self) -> Iterator[Encoded]:
        for start in range(0, len(self._words), _VOCABULARY_BLOCK):
            yield self._engine.encoder.encode_words(self._words[start : start + _VOCABULARY_BLOCK])

    def nearest(self, word: str, k: int) -> list[tuple[str, float]]:
        query, itself = self._engine.encode_words([word]), fold_word(word)
        parts = [word_matrix(self._engine.fusion, block, query)[:, 0] for block in self._kept or self._blocks()]
        scores = np.concatenate([np.zeros(0, np.float32), *parts])
        least = np.partition(scores, -k - 1)[-k - 1] if k < len(scores) else 0
        places = np.flatnonzero((scores >= least) & (scores > 0))
        ranked = places[np.argsort(-scores[places], kind="stable")][: k + 1]
        return [(self._words[at], float(scores[at])) for at in ranked if self._words[at] != itself][:k]
