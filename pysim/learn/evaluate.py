"""A model and the baselines on labelled pairs or groups."""

from collections import Counter
from collections.abc import Hashable

import numpy as np

from pysim._core import Tokens
from pysim.analysis.cutting import Text
from pysim.analysis.folding import fold_word
from pysim.learn import metrics
from pysim.learn.baselines import baselines
from pysim.learn.metrics import Numbers
from pysim.learn.report import MODEL, Report
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import paired
from pysim.scoring.tiles import matrix

_SCORES_AT_A_TIME = 20_000_000


def _coverage(engine: Engine, texts: list[Text]) -> float:
    counts = Counter(word for text in texts for word in engine.words(text))
    return sum(count for word, count in counts.items() if engine.knows(word)) / max(counts.total(), 1)


def _agreement(scores: Numbers, labels: Numbers) -> dict[str, float]:
    row = {"spearman": metrics.spearman(scores, labels), "pearson": metrics.pearson(scores, labels)}
    if metrics.is_binary(labels):
        is_same = labels == labels.max()
        row |= {"auc": metrics.auc(scores, is_same), **vars(metrics.best_decision(scores, is_same))}
    return row


def _pairs_report(kind: str, scores: dict[str, Numbers], labels: Numbers, coverage: float) -> Report:
    rows = {name: _agreement(values, labels) for name, values in scores.items()}
    return Report(kind, len(labels), coverage, rows, scores, labels)


def sentence_pairs(engine: Engine, a: list[Text], b: list[Text], labels: Numbers, threads: int) -> Report:
    methods = {MODEL: engine, **baselines(engine, a + b)}
    scores: dict[str, Numbers] = {name: paired(method, a, b, threads) for name, method in methods.items()}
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


def _group_ranks(engine: Engine, texts: Tokens, group: np.ndarray, queries: np.ndarray, threads: int) -> Numbers:
    found = []
    for rows in np.array_split(queries, min(len(queries), len(queries) * len(texts) // _SCORES_AT_A_TIME + 1)):
        scores = matrix(engine, texts.take(rows), texts, threads)
        scores[np.arange(len(rows)), rows] = -1  # never itself
        found.append(first_hit_ranks(scores, group[rows, None] == group))
    return np.concatenate(found)


def groups(engine: Engine, texts: list[Text], names: list[Hashable], threads: int) -> Report:
    """A sentence that is alone in its group has nothing to find, and only distracts the others."""
    numbers: dict[Hashable, int] = {}
    group = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
    queries = np.flatnonzero(np.bincount(group)[group] > 1)
    if len(numbers) < 2 or len(queries) == 0:
        raise ValueError("it takes at least two groups, and a group with at least two sentences")
    methods = {MODEL: engine, **baselines(engine, texts)}
    ranks = {
        name: _group_ranks(method, method.encode(texts), group, queries, threads) for name, method in methods.items()
    }
    rows = {name: {"accuracy": float(np.mean(r == 1)), "mrr": float(np.mean(1 / r))} for name, r in ranks.items()}
    return Report("sentences in groups", len(queries), _coverage(engine, texts), rows, ranks, None)
