"""How well scores agree with labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.support.arrays import Mask
from pysim.support.checks import as_list
from pysim.support.labels import label_value

Numbers = NDArray[np.floating[Any]]
DEPTH = 10  # hits, that the measures of retrieval look at


def as_labels(labels: Any) -> Numbers:
    values = np.array([label_value(label) for label in as_list(labels, "labels")], float)
    if len(values) == 0 or values.min() == values.max():
        raise ValueError("the labels hold one class only; give both similar and dissimilar pairs")
    return values


def is_binary(labels: Numbers) -> bool:
    return len(np.unique(labels)) == 2


def ranks(values: Numbers) -> Numbers:
    """From 1; ties share their mean rank."""
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    result: Numbers = (np.cumsum(counts) - (counts - 1) / 2)[group]
    return result


def pearson(scores: Numbers, labels: Numbers) -> float:
    """0 if either does not vary."""
    if np.ptp(scores) == 0 or np.ptp(labels) == 0:
        return 0.0
    return float(np.corrcoef(scores, labels)[0, 1])


def spearman(scores: Numbers, labels: Numbers) -> float:
    return pearson(ranks(scores), ranks(labels))


def ndcg(is_hit: Mask, counts: NDArray[np.integer]) -> Numbers:
    """Of each query, from which of its best texts are right, and how many right texts it has."""
    gains = 1 / np.log2(np.arange(2, DEPTH + 2))
    ideal = gains.cumsum()[np.minimum(counts, DEPTH) - 1]
    values: Numbers = is_hit @ gains[: is_hit.shape[1]] / ideal
    return values


def auc(scores: Numbers, is_same: Mask) -> float:
    same = int(is_same.sum())
    return float((ranks(scores)[is_same].sum() - same * (same + 1) / 2) / (same * (len(scores) - same)))


@dataclass(frozen=True)
class Decision:
    """What comes of calling a pair the same when its score is at least the threshold."""

    threshold: float
    precision: float
    recall: float
    accuracy: float


def decision_at(scores: Numbers, is_same: Mask, threshold: float) -> Decision:
    called = scores >= threshold
    right = int((called & is_same).sum())
    precision, recall = right / max(int(called.sum()), 1), right / max(int(is_same.sum()), 1)
    return Decision(threshold, precision, recall, float((called == is_same).mean()))


def best_threshold(scores: Numbers, is_right: Mask, worth: Callable[[Any, Any], Any], weights: Any) -> float:
    """Halfway to the next lower score. `worth` is of how many that reach it are right, and how many there are."""
    values, group = np.unique(scores, return_inverse=True)
    right, called = (np.cumsum(np.bincount(group, each)[::-1])[::-1] for each in (is_right, weights))
    at = int(np.argmax(worth(right, called)))
    return float(values[at] + values[max(at - 1, 0)]) / 2


def best_decision(scores: Numbers, is_same: Mask) -> Decision:
    """At the threshold with the best F1."""
    threshold = best_threshold(scores, is_same, lambda right, called: right / (called + is_same.sum()), None)
    return decision_at(scores, is_same, threshold)
