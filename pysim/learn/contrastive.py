"""Batches for a fit by relevance: a softmax of each query's right texts against hard and random negatives.

Labelled wrong texts are often the very hardest. From those alone a fit learns that sharing words is a bad sign, so
they are only a few of each query's negatives.
"""

import math

import numpy as np

from pysim._core import Tokens
from pysim.learn.learner import Loss
from pysim.learn.softmax import softmax_batch
from pysim.scoring.engine import Engine
from pysim.scoring.settings import RELEVANCE
from pysim.scoring.topk import topk
from pysim.support.arrays import Ids, Mask
from pysim.support.workers import unreported

_QUERIES = 32  # in a batch
_RIGHT, _LABELLED, _MINED, _RANDOM = 2, 1, 3, 4  # texts that a query meets in an epoch
_DEPTH = 40  # best texts of a query, among which negatives are mined


def _drawn(pairs: Ids, queries: Ids, count: int, random: np.random.Generator) -> Ids:
    """For each query, up to so many of the texts that these pairs give it, and then -1."""
    pairs = pairs[np.lexsort((random.random(len(pairs)), pairs[:, 0]))]
    starts, stops = (np.searchsorted(pairs[:, 0], queries, side)[:, None] for side in ("left", "right"))
    places = starts + np.arange(count)
    return np.append(pairs[:, 1], -1)[np.where(places < stops, places, -1)]


class Batches:
    """The pairs are of places among `texts`. Only a query that has a right text teaches anything."""

    def __init__(self, engine: Engine, texts: Tokens, pairs: Ids, is_right: Mask, threads: int) -> None:
        self._right, self._wrong, self._width = pairs[is_right], pairs[~is_right], len(texts)
        self._queries, self._candidates = np.unique(self._right[:, 0]), np.unique(pairs[:, 1])
        asked, searched = texts.take(self._queries), texts.take(self._candidates)
        best, _ = topk(engine, asked, searched, _DEPTH, 0, RELEVANCE, threads, unreported)
        self._nearest = self._candidates[best]

    def __len__(self) -> int:
        return math.ceil(len(self._queries) / _QUERIES)

    def epoch(self, random: np.random.Generator) -> list[tuple[Ids, Loss]]:
        queries = self._queries
        rights = _drawn(self._right, queries, _RIGHT, random)
        labelled = _drawn(self._wrong, queries, _LABELLED, random)
        mined = random.permuted(self._nearest, axis=1)[:, :_MINED]
        negatives = np.hstack([labelled, mined, random.choice(self._candidates, (len(queries), _RANDOM))])
        negatives[np.isin(queries[:, None] * self._width + negatives, self._right @ [self._width, 1])] = -1
        texts = np.hstack([rights, negatives])
        batches: list[tuple[Ids, Loss]] = []
        for rows in np.array_split(random.permutation(len(queries)), len(self)):
            is_there = texts[rows] >= 0
            is_right = is_there & (np.arange(texts.shape[1]) < _RIGHT)
            batches.append(softmax_batch(queries[rows], texts[rows], is_there, is_right))
        return batches
