"""The softmax loss, by which each query's right texts are to be chosen over its wrong ones."""

import functools

import numpy as np

from pysim.learn.learner import STEEPNESS, Loss
from pysim.learn.metrics import Numbers
from pysim.support.arrays import Ids, Mask


def softmax_loss(is_there: Mask, is_right: Mask, no_answer: float | None, scores: Numbers) -> Numbers:
    """The slopes of the loss, with a row for each query.

    Giving no answer is one more rival if it has a score. It is the one to be chosen in a row without a right text.
    """
    odds = np.zeros(is_there.shape)
    odds[is_there] = np.exp(STEEPNESS * (scores - (no_answer or 0)))
    odds_of_no_answer = 1e-9 if no_answer is None else 1
    rivals = odds_of_no_answer + (odds * ~is_right).sum(axis=1, keepdims=True)
    rights = is_right.sum(axis=1, keepdims=True)
    misses = is_right * rivals / (rivals + odds) / np.maximum(rights, 1)
    missed = np.where(rights > 0, misses.sum(axis=1, keepdims=True), 1)
    errors: Numbers = (odds * ~is_right / rivals * missed - misses)[is_there]
    return errors


def softmax_batch(
    queries: Ids, texts: Ids, is_there: Mask, is_right: Mask, no_answer: float | None = None
) -> tuple[Ids, Loss]:
    """The pairs of each query with those of its row of texts that are there, and their loss."""
    pairs = np.column_stack([queries[np.nonzero(is_there)[0]], texts[is_there]])
    return pairs, functools.partial(softmax_loss, is_there, is_right, no_answer)
