"""The work of one shard. It runs in this process or in a worker, which opens what it needs from shared storage."""

import functools
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import Tokens
from pysim.analysis.cutting import Text, Tokenize
from pysim.model import Model
from pysim.scoring import duplicates
from pysim.scoring.engine import Engine
from pysim.scoring.labelled import Ranking
from pysim.scoring.pairs import paired
from pysim.scoring.settings import By
from pysim.support.errors import DataError
from pysim.support.workers import Advance, unreported

HIT = np.dtype([("query", np.int64), ("place", np.int64), ("score", np.float32)])
_OPENING = threading.Lock()


@dataclass(frozen=True)
class Context:
    engine: Engine
    threads: int = 1
    advance: Advance = unreported


Task = Callable[..., NDArray[Any]]


@functools.lru_cache(4)
def _open_engine(folder: Path, tokenizer: Tokenize | None) -> Engine:
    if not folder.exists():
        raise DataError(f"a worker cannot see {folder}; put the work folder (--work-dir) on storage that all share")
    return Model.load(folder, tokenizer=tokenizer).engine


def worker_context(folder: Path, tokenizer: Tokenize | None) -> Context:
    with _OPENING:
        return Context(_open_engine(folder, tokenizer))


@functools.lru_cache(8)
def _open_texts(path: Path, engine: Engine) -> Tokens:
    return engine.encode(json.loads(path.read_bytes()))


@dataclass
class SharedTexts:
    """Texts that many shards read: in a file for workers, or else encoded once in this process."""

    digest: str
    path: Path | None = None
    encoded: Tokens | None = field(default=None, repr=False)

    def open(self, engine: Engine) -> Tokens:
        if self.encoded is not None:
            return self.encoded
        assert self.path
        return _open_texts(self.path, engine)


def score_pairs(context: Context, a: list[Text], b: list[Text], by: By) -> NDArray[Any]:
    return paired(context.engine, a, b, context.threads, by=by)


def best_matches(
    context: Context,
    queries: list[Text],
    corpus: SharedTexts,
    numbers: dict[str, list[int]],
    k: int,
    cutoff: float,
    by: By,
) -> NDArray[Any]:
    engine, threads = context.engine, context.threads
    own, groups, labels = (np.array(numbers[name], np.int64) for name in ("query_groups", "groups", "labels"))
    ranking = Ranking(engine, k, cutoff, by, threads)
    found = ranking.hits(engine.encode(queries, threads), corpus.open(engine), own, groups, labels)
    hits = np.zeros(len(found[0]), HIT)
    hits["query"], hits["place"], hits["score"] = found
    return hits


def digests(context: Context, texts: list[Text]) -> NDArray[Any]:
    return duplicates.digests(context.engine, texts, context.advance)


def settle(context: Context, texts: list[Text], threshold: float) -> NDArray[Any]:
    engine = context.engine
    return duplicates.originals(
        engine, engine.encode(texts, context.threads), threshold, context.threads, context.advance
    )


def strike(context: Context, texts: list[Text], kept: SharedTexts, threshold: float) -> NDArray[Any]:
    engine = context.engine
    return duplicates.first_matches(
        engine, engine.encode(texts, context.threads), kept.open(engine), threshold, context.threads, context.advance
    )
