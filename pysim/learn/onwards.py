"""word2vec that goes on from a model's vectors. A word moves as far as the corpus has evidence for it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.scoring.engine import Engine, is_literal
from pysim.support.arrays import Mask
from pysim.words.vectors import Vectors, unit

Rows = NDArray[np.float32]

_LENGTH = 3.0  # of a vector while it is trained: about what word2vec's own have
_FARTHEST, _HALFWAY = 0.5, 200  # a known word goes this share of the way at most, and half of that at this count
_NEW_HALFWAY = 10
_LANDMARKS, _LEAST_COUNT, _NEAREST = 30_000, 20, 5  # the known words among which a new one is placed


def _resizing(vectors: Vectors, dimensions: int) -> Rows | None:
    """Onto the table's principal axes; those past its own are empty."""
    if dimensions == vectors.dimensions:
        return None
    sample = unit(np.array([vectors[vectors.words[row]] for row in range(0, len(vectors), len(vectors) // 20_000 + 1)]))
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1]
    return np.pad(axes, ((0, 0), (0, dimensions)))[:, :dimensions]


def _among(new: Rows, landmarks: Rows, places: Rows) -> Rows:
    """For each new word, a mean of the table's own vectors of the landmarks that are used most like it."""
    found = np.zeros_like(new)
    for start in range(0, len(new) if len(landmarks) > _NEAREST else 0, 500):
        alike = new[start : start + 500] @ landmarks.T
        nearest = np.argpartition(-alike, _NEAREST, axis=1)[:, :_NEAREST]
        weights = np.exp(20 * np.take_along_axis(alike, nearest, 1))
        found[start : start + 500] = unit(np.einsum("ij,ijk->ik", weights, places[nearest]))
    return found


def _blended(start: Rows, trained: Rows, counts: Rows, is_new: Mask) -> Rows:
    """word2vec draws all words one way, so that is taken off."""
    drift = (trained - start)[~is_new].sum(axis=0) / max((~is_new).sum(), 1)
    found: Rows = start + (_FARTHEST * counts / (counts + _HALFWAY))[:, None] * (unit(trained - drift) - start)
    used, landmarks = (
        unit(trained - trained.mean(axis=0)),
        np.flatnonzero(~is_new & (counts >= _LEAST_COUNT))[:_LANDMARKS],
    )
    near = _among(used[is_new], used[landmarks], start[landmarks])
    # What a new word's pieces say counts as far as its use bears that out: 科幻片, but not 星爷.
    fits = np.clip(1.5 * np.einsum("ij,ij->i", start, used), 0.25, 1.5)[is_new, None]
    trust = (counts / (counts + _NEW_HALFWAY))[is_new, None]
    found[is_new] = (1 - trust + trust * fits) * start[is_new] + trust * (used[is_new] + 0.35 * near)
    return found


def onwards(engine: Engine, table: Any, run: Callable[[], None]) -> Vectors:
    """`table` is gensim's, which `run` trains. It runs twice."""
    vectors, words = engine.recipe.vectors, table.index_to_key
    turn = _resizing(vectors, table.vector_size)
    start = np.array([vectors.table.vector(word)[0][: vectors.dimensions] for word in words], np.float32)
    start, is_new = unit(start if turn is None else start @ turn), np.array([word not in vectors for word in words])
    table.vectors[~is_new] = _LENGTH * start[~is_new]
    # The contexts' vectors start empty. They are learned first, so that they come to lie in the table's own space.
    for is_unlocked in (is_new, np.ones(len(words))):
        table.vectors_lockf = is_unlocked.astype(np.float32)
        run()
    counts = np.array([table.get_vecattr(word, "count") for word in words], np.float32)
    rows = [at for at, word in enumerate(words) if not is_literal(word) and engine.lexicon.meant(word) == word]
    return vectors.moved(turn, [words[at] for at in rows], _blended(start, unit(table.vectors), counts, is_new)[rows])
