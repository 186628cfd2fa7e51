"""The work of one shard. It runs in this process or in a worker, which opens what it needs from shared storage."""

import functools
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import Tokens
from pysim.analysis.cutting import Text, Tokenize
from pysim.batch.pieces import Share
from pysim.model import Model
from pysim.scoring import duplicates, same
from pysim.scoring.engine import Engine
from pysim.scoring.labelled import Ranking
from pysim.scoring.pairs import paired
from pysim.scoring.settings import By
from pysim.support.arrays import Ids, within
from pysim.support.errors import DataError
from pysim.support.workers import Advance, unreported

HIT = np.dtype([("query", np.int64), ("row", np.int64), ("label", np.int64), ("score", np.float32)])
_OPENING = threading.Lock()


@dataclass(frozen=True)
class Context:
    engine: Engine
    threads: int = 1
    advance: Advance = unreported


Task = Callable[..., NDArray[Any]]


@functools.lru_cache(2)
def _open_engine(folder: Path, tokenizer: Tokenize | None) -> Engine:
    if not folder.exists():
        raise DataError(f"a worker cannot see {folder}; put the work folder (--work-dir) on storage that all share")
    return Model.load(folder, tokenizer=tokenizer).engine


def worker_context(folder: Path, tokenizer: Tokenize | None) -> Context:
    with _OPENING:
        return Context(_open_engine(folder, tokenizer))


@functools.lru_cache(2)
def _open_texts(path: Path, engine: Engine) -> tuple[Tokens, dict[str, Ids]]:
    return _encoded(Context(engine), json.loads(path.read_bytes()))


def _encoded(context: Context, data: dict[str, list[Any]]) -> tuple[Tokens, dict[str, Ids]]:
    numbers = {name: np.array(values, np.int64) for name, values in data.items() if name != "texts"}
    return context.engine.encode(data["texts"], context.threads), numbers


def score_pairs(context: Context, shares: list[Share], by: By) -> NDArray[Any]:
    """NaN for a row that has neither text, or one over the limit."""
    found = []
    for data in map(Share.data, shares):
        found.append(paired(context.engine, data["texts"], data["others"], context.threads, by=by))
        found[-1][data["halves"]] = 0  # Against a text of punctuation alone, an empty one would score 1.
        found[-1][data["unscored"]] = np.nan
    return np.concatenate(found)


def best_matches(context: Context, queries: Share, corpus: Share, k: int, cutoff: float, by: By) -> NDArray[Any]:
    if corpus.path:
        b, theirs = _open_texts(corpus.path, context.engine)
    else:
        b, theirs = corpus.encoded = corpus.encoded or _encoded(context, corpus.data())
    a, own = _encoded(context, queries.data())
    labels = np.unique(theirs["labels"], return_inverse=True)[1]
    rows, places, scores = Ranking(context.engine, k, cutoff, by, context.threads).hits(
        a, b, own["groups"], theirs["groups"], labels
    )
    return np.rec.fromarrays([own["rows"][rows], theirs["rows"][places], theirs["labels"][places], scores], HIT)


def _texts(lot: list[Share], places: Ids) -> list[Text]:
    """Those at these places, which rise, among all the texts of some shares."""
    texts: list[Text] = []
    first = 0
    for share in lot:
        own = places[within(places, first, share.count)] - first
        texts += map(share.data()["texts"].__getitem__, own.tolist()) if len(own) else ()
        first += share.count
    return texts


def rows(context: Context, lot: list[Share]) -> NDArray[Any]:
    return np.concatenate([np.array(share.data()["rows"], np.int64) for share in lot])


def digests(context: Context, lot: list[Share]) -> NDArray[Any]:
    engine, threads, advance = context.engine, context.threads, context.advance
    return np.concatenate([same.digests(engine, share.data()["texts"], threads, advance) for share in lot])


def originals(
    context: Context, given: list[Share], kept: Ids, lot: list[Share], places: Ids, threshold: float, settles: bool
) -> NDArray[Any]:
    """For each of the `places`: its original's place among the `kept` and then those, or -1."""
    texts = context.engine.encode(_texts(given, kept) + _texts(lot, places), context.threads)
    advance = context.advance if settles else unreported
    found = duplicates.originals(context.engine, texts, threshold, context.threads, advance, len(kept), settles)
    return found[len(kept) :]


def scores(context: Context, a: list[Share], in_a: Ids, b: list[Share], in_b: Ids) -> NDArray[Any]:
    sides = []
    for lot, places in ((a, in_a), (b, in_b)):
        wanted, order = np.unique(places, return_inverse=True)
        sides.append(context.engine.encode(_texts(lot, wanted), context.threads).take(order))
    return paired(context.engine, sides[0], sides[1], context.threads)
