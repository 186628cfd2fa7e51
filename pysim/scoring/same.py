"""Which texts are `same`. A compiled sum rules out nearly all, and only the rest have their gists taken."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import PairScorer, Texts
from pysim.analysis.cutting import Text
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.scoring.settings import SIMILARITY
from pysim.support.arrays import Ids, Mask
from pysim.support.workers import Advance, Pool, unreported


def signatures(engine: Engine, texts: list[Text], threads: int, advance: Advance = unreported) -> NDArray[np.uint32]:
    """Equal for texts that are `same`, and for few others."""
    batch, found = Texts(texts), np.empty(len(texts), np.uint32)

    def sign(scorer: PairScorer, start: int, stop: int) -> None:
        found[start:stop] = scorer.analyser.encode(batch, start, stop, False).signatures()
        advance(stop - start)

    with Pool(engine.cutting_threads(threads), engine.scorers[SIMILARITY]) as pool:
        pool.run(sign, len(batch), planner.step(batch, batch.size, 5 * planner.ENCODED_CHARACTERS))
    return found


def digests(engine: Engine, texts: Sequence[Text]) -> NDArray[Any]:
    """Equal for texts that are `same`, and with 128 bits for no others."""
    known: dict[Any, bytes] = {}

    def digest(text: Text) -> bytes:
        key = text if isinstance(text, str) else object()
        if key not in known:
            known[key] = hashlib.blake2b(engine.gist(text).encode(), digest_size=16).digest()
        return known[key]

    return np.array(list(map(digest, texts)), "V16")


def repeated(keys: NDArray[Any]) -> Mask:
    """For each key, whether another equals it."""
    order = np.argsort(keys)
    twice, found = np.flatnonzero(np.diff(keys[order]) == 0), np.zeros(len(keys), np.bool_)
    found[order[twice]] = found[order[twice + 1]] = True
    return found


def firsts(count: int, places: Ids, keys: NDArray[Any]) -> Ids:
    """For each of so many things, the first whose key equals its own, or else itself. Only `places` have keys."""
    found, seen = np.arange(count), dict[Any, int]()
    found[places] = np.fromiter(map(seen.setdefault, keys.tolist(), places.tolist()), np.int64)
    return found


def first_same(engine: Engine, texts: list[Text], threads: int = 1, advance: Advance = unreported) -> Ids:
    """For each text, the place of the first that is `same`, which may be its own."""
    places = np.flatnonzero(repeated(signatures(engine, texts, threads, advance)))
    return firsts(len(texts), places, digests(engine, [texts[at] for at in places.tolist()]))
