"""A model and the baselines on labelled pairs, on groups, or at retrieval."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from pysim._core import Tokens
from pysim.analysis.cutting import Text
from pysim.analysis.folding import fold_word
from pysim.learn import metrics
from pysim.learn.baselines import baselines, bm25
from pysim.learn.metrics import DEPTH, Numbers
from pysim.learn.report import MODEL, Report
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import paired
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By
from pysim.scoring.tiles import matrix
from pysim.scoring.topk import topk
from pysim.support.arrays import numbered
from pysim.support.checks import whole_number
from pysim.support.workers import unreported

_ABOVE_ZERO = 1e-30
_SCORES_AT_A_TIME = 20_000_000


def _coverage(engine: Engine, texts: list[Text]) -> float:
    counts = Counter(word for text in texts for word in engine.words(text))
    return sum(count for word, count in counts.items() if engine.knows(word)) / max(counts.total(), 1)


def _methods(engine: Engine, texts: list[Text], by: By) -> dict[str, tuple[Engine, By]]:
    plain = {name: (each, SIMILARITY) for name, each in baselines(engine, texts).items()}
    return {MODEL: (engine, by), **({"BM25": (bm25(engine, texts), RELEVANCE)} if by == RELEVANCE else {}), **plain}


def _agreement(scores: Numbers, labels: Numbers) -> dict[str, float]:
    row = {"spearman": metrics.spearman(scores, labels), "pearson": metrics.pearson(scores, labels)}
    if metrics.is_binary(labels):
        is_same = labels == labels.max()
        row |= {"auc": metrics.auc(scores, is_same), **vars(metrics.best_decision(scores, is_same))}
    return row


def _pairs_report(kind: str, scores: dict[str, Numbers], labels: Numbers, coverage: float) -> Report:
    rows = {name: _agreement(values, labels) for name, values in scores.items()}
    return Report(kind, len(labels), coverage, rows, scores, labels)


def sentence_pairs(engine: Engine, a: list[Text], b: list[Text], labels: Numbers, by: By, threads: int) -> Report:
    methods = _methods(engine, a + b, by)
    scores: dict[str, Numbers] = {name: paired(each, a, b, threads, by=by) for name, (each, by) in methods.items()}
    return _pairs_report("sentence pairs", scores, labels, _coverage(engine, a + b))


def words(engine: Engine, a: list[str], b: list[str], labels: Numbers) -> Report:
    """The baselines compare the words' characters, since two different words share no word."""
    scores: dict[str, Numbers] = {MODEL: engine.word_formula.word_pairs(engine.encode_words(a), engine.encode_words(b))}
    spelt_a: list[Text] = [list(word) for word in a]
    spelt_b: list[Text] = [list(word) for word in b]
    for name, method in baselines(engine, spelt_a + spelt_b).items():
        scores[name] = paired(method, spelt_a, spelt_b, 1)
    covered = [engine.knows(fold_word(x)) and engine.knows(fold_word(y)) for x, y in zip(a, b, strict=True)]
    return _pairs_report("word pairs", scores, labels, float(np.mean(covered)))


def first_hit_ranks(scores: Numbers, is_hit: np.ndarray) -> Numbers:
    """For each row, the rank of its best hit, from 1. Ties rank by position."""
    best = np.where(is_hit, scores, -np.inf).argmax(axis=1)[:, None]
    value = np.take_along_axis(scores, best, 1)
    ahead = (scores > value) | ((scores == value) & (np.arange(scores.shape[1]) < best))
    result: Numbers = 1.0 + ahead.sum(axis=1)
    return result


def _group_ranks(
    engine: Engine, by: By, texts: Tokens, group: np.ndarray, queries: np.ndarray, threads: int
) -> Numbers:
    found = []
    for rows in np.array_split(queries, min(len(queries), len(queries) * len(texts) // _SCORES_AT_A_TIME + 1)):
        scores = matrix(engine, texts.take(rows), texts, threads, by=by)
        scores[np.arange(len(rows)), rows] = -1  # never itself
        found.append(first_hit_ranks(scores, group[rows, None] == group))
    return np.concatenate(found)


def groups(engine: Engine, texts: list[Text], names: list[Hashable], by: By, threads: int) -> Report:
    """A sentence that is alone in its group has nothing to find, and only distracts the others."""
    group = numbered(names)
    queries = np.flatnonzero(np.bincount(group)[group] > 1)
    if not group.any() or len(queries) == 0:
        raise ValueError("it takes at least two groups, and a group with at least two sentences")
    ranks = {
        name: _group_ranks(method, its_by, method.encode(texts), group, queries, threads)
        for name, (method, its_by) in _methods(engine, texts, by).items()
    }
    rows = {name: {"accuracy": float(np.mean(r == 1)), "mrr": float(np.mean(1 / r))} for name, r in ranks.items()}
    return Report("sentences in groups", len(queries), _coverage(engine, texts), rows, ranks, None)


def _right_places(answer: Any, texts: int) -> set[int]:
    several = isinstance(answer, Iterable) and not isinstance(answer, str)
    places = {
        whole_number(each, "an answer, which is a text's position,", 0) for each in (answer if several else [answer])
    }
    if not places or max(places) >= texts:
        raise ValueError(f"the answer {answer} is no position among {texts:,} texts, which count from 0")
    return places


def retrieval(
    engine: Engine, queries: list[Text], texts: list[Text], answers: list[Any], by: By, threads: int
) -> Report:
    """The measures look at the best ten. A text that scores 0 is not found, wherever it stands."""
    if not queries:
        raise ValueError("there are no queries")
    right = [_right_places(answer, len(texts)) for answer in answers]
    counts = np.array(list(map(len, right)))
    rows: dict[str, dict[str, float]] = {}
    firsts: dict[str, Numbers] = {}
    for name, (method, its_by) in {MODEL: (engine, by), "BM25": (bm25(engine, texts), RELEVANCE)}.items():
        a, b = method.encode(queries, threads), method.encode(texts, threads)
        places, _ = topk(method, a, b, DEPTH, _ABOVE_ZERO, its_by, threads, unreported)
        is_hit = np.array([[at in wanted for at in row] for row, wanted in zip(places.tolist(), right, strict=True)])
        firsts[name] = np.where(is_hit.any(axis=1), is_hit.argmax(axis=1) + 1, np.inf)
        rows[name] = {
            "ndcg@10": float(metrics.ndcg(is_hit, counts).mean()),
            "recall@1": float(np.mean(is_hit[:, 0] / counts)),
            "recall@10": float(np.mean(is_hit.sum(axis=1) / counts)),
            "mrr@10": float(np.mean(1 / firsts[name])),
        }
    return Report(f"queries against {len(texts):,} texts", len(queries), _coverage(engine, queries), rows, firsts, None)
