"""The gradient is that of the real score."""

import itertools

import numpy as np
import pytest
from helpers import DATA, read_tsv

import pysim
from pysim.learn.learner import Learner

CASES = read_tsv(DATA / "contrasts_dev.tsv")[1::4]
SOFT = [
    ("这个功能不能使用", "这个功能可以运用"),
    ("我不想退货了", "我想退款了"),
    ("请把这份合同尽快寄到公司", "请把这份发票尽快寄到公司"),
]
PAIRS = [(row[1], row[side]) for row in CASES for side in (2, 3)] + SOFT
LONG = [("。".join(a for a, _ in PAIRS[:24:2]), "。".join(b for _, b in PAIRS[4:28:2]))]


def learner_of(model, pairs, by, seed=0):
    """Away from its start, as in the middle of a fit."""
    learner = Learner(model.engine, model.engine.encode([text for pair in pairs for text in pair]), by)
    random = np.random.default_rng(seed)
    for values, spread in zip(vars(learner.values).values(), (0.01, 0.01, 0.1, 0.1), strict=True):
        values += random.normal(0, spread, values.shape)
    learner.values.shifts[~learner.moves] = learner.values.logs[learner.senses[~learner.is_free]] = 0
    return learner, np.arange(2 * len(pairs)).reshape(-1, 2)


def slopes_both_ways(learner, pairs, name, seed):
    """Along a random direction, for each pair: by the gradient, and from the scores."""
    values, random = getattr(learner.values, name), np.random.default_rng(seed)
    direction = random.normal(0, 1 / np.sqrt(values.shape[1:] or 1), values.shape).astype(values.dtype)
    if name == "shifts":
        direction[~learner.moves] = 0
    if name == "logs":
        direction[learner.senses[~learner.is_free]] = 0
    given = []
    for pair in pairs:
        rows, slopes = learner.gradient(pair[None], np.ones_like)
        along = {"shifts": rows, "logs": learner.senses[rows]}.get(name, slice(None))
        given.append((getattr(slopes, name) * direction[along]).sum())
    step, start = 0.004, values.copy()
    values[:] = start + step * direction
    higher = learner.scores(pairs)
    values[:] = start - step * direction
    lower = learner.scores(pairs)
    values[:] = start
    return np.array(given), (higher - lower) / (2 * step)


def test_the_pairs_have_every_conflict(model):
    found = [model.explain(*pair) for pair in PAIRS]
    kinds = {conflict.kind for each in found for conflict in each.conflicts}
    assert kinds >= {"negation", "antonym", "number", "role"}
    assert any(each.substitution for each in found)


@pytest.mark.parametrize(
    ("by", "name"),
    [*itertools.product(["similarity", "relevance"], ["turn", "shifts", "logs"]), ("similarity", "constants")],
)
def test_the_gradient_is_numerically_right(model, by, name):
    given, measured = slopes_both_ways(*learner_of(model, PAIRS + LONG, by), name, 1)
    is_near = np.isclose(given, measured, rtol=0.04, atol=3e-4)
    assert np.abs(measured).mean() > 0.003
    assert is_near.mean() > 0.97  # the others cross a kink, where another word becomes the best match
    assert is_near[-len(SOFT + LONG) :].all()


@pytest.mark.parametrize("by", ["similarity", "relevance"])
@pytest.mark.parametrize("kind", ["bundled", "own", "none"])
def test_a_draft_scores_as_the_model_that_it_becomes(by, kind):
    words = list(dict.fromkeys(word for pair in PAIRS[:150] for word in pysim.Model().cut(pair[0])))
    own = pysim.Vectors.from_arrays(words, np.random.default_rng(0).normal(0.2, 1, (len(words), 20)))
    vectors = {"bundled": {}, "own": {"vectors": own}, "none": {"vectors": None}}[kind]
    model = pysim.Model(**vectors, relevance_midpoint=0)  # a fit works on the raw value
    learner, pairs = learner_of(model, PAIRS + LONG, by)
    made = pysim.Model.from_recipe(learner.recipe()).paired(*zip(*PAIRS, *LONG, strict=True), by=by)
    before = model.paired(*zip(*PAIRS, *LONG, strict=True), by=by)
    assert np.quantile(np.abs(made - learner.scores(pairs)), 0.95) < 0.003 < np.abs(made - before).mean()
