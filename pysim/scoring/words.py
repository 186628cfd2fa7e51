"""Scores of single words."""

import logging

import numpy as np
from numpy.typing import NDArray

from pysim._core import TILE_SIZE, Formula, Strip, Words
from pysim.analysis.folding import fold_word
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.support.checks import require_memory
from pysim.support.workers import Advance, Pool, unreported

_log = logging.getLogger("pysim")


def word_matrix(
    formula: Formula, a: Words, b: Words, threads: int = 1, advance: Advance = unreported
) -> NDArray[np.float32]:
    pairs = len(a) * len(b)
    require_memory(4 * pairs, f"a {len(a):,} × {len(b):,} matrix", "pass fewer words at a time")
    scores = np.empty((len(a), len(b)), np.float32)

    def fill(strip: Strip, start: int, stop: int) -> None:
        strip.table(a, b, scores, start, stop)
        advance((stop - start) * len(a))

    with Pool(planner.threads_for(threads, pairs, "word pairs"), lambda: Strip(formula)) as pool:
        pool.run(fill, len(b), TILE_SIZE)
    return scores


class KnownWords:
    """Every word that a model knows, for finding a word's nearest."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        recipe = engine.recipe
        self._words = list(
            dict.fromkeys([*map(fold_word, [*recipe.vectors.words, *recipe.thesaurus.words]), *engine.heads])
        )
        self._records = engine.lexicon.describe_all(self._words, packs=False)

    def nearest(self, word: str, k: int) -> list[tuple[str, float]]:
        query, itself = self._engine.encode_words([word]), fold_word(word)
        if not self._engine.knows(itself):
            meant = self._engine.lexicon.meant(itself)
            clue = f"its sound, as {meant}" if meant != itself else "its spelling"
            _log.warning(f"the model does not know {itself}; any nearest words are a guess from {clue}")
        scores = word_matrix(self._engine.word_formula, self._records, query)[:, 0]
        least = np.partition(scores, -k - 1)[-k - 1] if k < len(scores) else 0
        places = np.flatnonzero((scores >= least) & (scores > 0))
        ranked = places[np.argsort(-scores[places], kind="stable")][: k + 1]
        return [(self._words[at], float(scores[at])) for at in ranked if self._words[at] != itself][:k]
