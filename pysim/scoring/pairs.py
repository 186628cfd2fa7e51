"""Pairs in a row, by the direct kernel."""

from typing import Any

import numpy as np

from pysim._core import PairScorer
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.scoring.settings import SIMILARITY, By
from pysim.support.arrays import Scores
from pysim.support.workers import Advance, Pool, unreported

ROUNDING = 1e-5  # by which two routes to one score may differ


def paired(
    engine: Engine, texts_a: Any, texts_b: Any, threads: int, advance: Advance = unreported, by: By = SIMILARITY
) -> Scores:
    """Raw texts are analysed a piece at a time by the thread that scores them, unless a tokenizer needs the GIL."""
    a, b = map(engine.encode if engine.rules.tokenizer else engine.prepared, (texts_a, texts_b))
    size = planner.PAIRED_SIZE if threads > 1 else planner.PAIRED_SIZE_ALONE
    scores, step = np.empty(len(a), np.float32), planner.step(a, a.size + b.size, size)

    def score(scorer: PairScorer, start: int, stop: int) -> None:
        scorer.paired(a, b, scores, start, stop)
        advance(stop - start)

    with Pool(threads if len(a) > step else 1, lambda: engine.scorer(by)) as pool:
        pool.run(score, len(a), step)
    return scores
