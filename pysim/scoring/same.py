"""Which texts are `same`: those whose canonical forms have equal digests."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import Canonicaliser, Texts
from pysim.analysis.cutting import Text
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.support.arrays import Ids, Mask
from pysim.support.workers import Advance, Pool, unreported

Digests = NDArray[np.uint64]  # a row of two numbers for each text


def digests(engine: Engine, texts: list[Text], threads: int = 1, advance: Advance = unreported) -> Digests:
    """Equal for texts that are `same`, and with 126 bits for no others."""
    batch, found = Texts(texts), np.empty((len(texts), 2), np.uint64)

    def digest(canonicaliser: Canonicaliser, start: int, stop: int) -> None:
        canonicaliser.digest_all(batch, start, stop, found)
        advance(stop - start)

    with Pool(threads, engine.canonicalisers) as pool:
        pool.run(digest, len(batch), planner.step(batch, batch.size, 5 * planner.ENCODED_CHARACTERS))
    return found


def repeated(keys: NDArray[Any]) -> Mask:
    """For each key, whether another equals it."""
    order = np.argsort(keys)
    twice, found = np.flatnonzero(np.diff(keys[order]) == 0), np.zeros(len(keys), np.bool_)
    found[order[twice]] = found[order[twice + 1]] = True
    return found


def first_equal(rows: NDArray[np.uint64]) -> Ids:
    """For each row of hashes, the place of the first equal row, which may be its own."""
    found = np.arange(len(rows))
    places = np.flatnonzero(repeated(rows[:, 0]))
    order = places[np.lexsort(rows[places].T)]  # The sort is stable, so each run starts with its first.
    starts_run = np.ones(len(order), np.bool_)
    starts_run[1:] = (rows[order[1:]] != rows[order[:-1]]).any(axis=1)
    found[order] = order[starts_run][np.cumsum(starts_run) - 1]
    return found


def first_same(engine: Engine, texts: list[Text], threads: int = 1, advance: Advance = unreported) -> Ids:
    """For each text, the place of the first that is `same`, which may be its own."""
    return first_equal(digests(engine, texts, threads, advance))
