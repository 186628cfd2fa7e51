"""Fitting to labelled pairs."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from pysim.analysis.cutting import Text
from pysim.learn import trial
from pysim.learn.learner import STEEPNESS, Learner, Loss
from pysim.learn.metrics import Numbers, best_decision, is_binary, ranks
from pysim.learn.outcome import FitReport, most_moved
from pysim.learn.trial import Trial
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import paired
from pysim.scoring.recipe import Recipe
from pysim.scoring.same import first_same
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By
from pysim.scoring.topk import topk
from pysim.support.arrays import Ids, Mask
from pysim.support.workers import Advance, unreported

FEWEST_PAIRS = 50
FEWEST_OF_A_CLASS = 10
_BATCH, _EPOCHS, _FEWEST_STEPS = 128, 6, 100


def ranking_loss(targets: Numbers, queries: Ids | None, scores: Numbers) -> Numbers:
    """The slopes of a logistic loss on each two pairs whose labels differ. Two of one query count for more."""
    weights = np.maximum(targets[:, None] - targets, 0)
    if queries is not None:
        own = weights * (queries[:, None] == queries)
        weights = weights + own * weights.sum() / (own.sum() + 1e-9)
    wrong = weights / (1 + np.exp(STEEPNESS * (scores[:, None] - scores))) * (len(scores) / (weights.sum() + 1e-9))
    errors: Numbers = wrong.sum(axis=0) - wrong.sum(axis=1)
    return errors


def _agreement(scores: Numbers, labels: Numbers) -> Numbers:
    """Each pair's part in Spearman's correlation, which is their mean."""
    x, y = ((each - each.mean()) / (each.std() + 1e-9) for each in map(ranks, (scores, labels)))
    parts: Numbers = x * y
    return parts


def _first_rights(scores: Numbers, is_same: Mask, queries: Ids) -> tuple[Numbers, Ids]:
    """Of each query with both kinds of text: whether its best one is right, and one of its pairs."""
    order = np.lexsort((is_same, -scores, queries))
    firsts = order[np.unique(queries[order], return_index=True)[1]]
    firsts = firsts[np.isin(queries[firsts], np.intersect1d(queries[is_same], queries[~is_same]))]
    return is_same[firsts].astype(float), firsts


@dataclass(frozen=True)
class _Job:
    engine: Engine
    by: By
    threads: int
    texts: list[Text]
    pairs: Ids  # of places among the texts
    targets: Numbers

    def taken(self, places: Ids) -> list[Text]:
        return [self.texts[at] for at in places.tolist()]

    def learn(self, chosen: Mask, random: np.random.Generator, advance: Advance) -> tuple[Recipe, list[str]]:
        used, pairs = np.unique(self.pairs[chosen], return_inverse=True)
        pairs, targets = pairs.reshape(-1, 2), self.targets[chosen].astype(np.float32)
        learner = Learner(self.engine, self.engine.encode(self.taken(used), self.threads), self.by)
        count = math.ceil(len(pairs) / _BATCH)

        def batches() -> list[tuple[Ids, Loss]]:
            is_by_query = self.by == RELEVANCE  # then a query's pairs stay together
            keys = random.random(len(used))[pairs[:, 0]] if is_by_query else random.random(len(pairs))
            return [
                (pairs[rows], functools.partial(ranking_loss, targets[rows], pairs[rows, 0] if is_by_query else None))
                for rows in np.array_split(np.argsort(keys), count)
            ]

        learner.descend(min(max(_EPOCHS, _FEWEST_STEPS // count), 3 * _EPOCHS), batches, advance)
        return learner.recipe(), learner.common_words()

    def scores(self, engine: Engine, chosen: Mask) -> Numbers:
        a, b = map(self.taken, self.pairs[chosen].T)
        return paired(engine, a, b, self.threads, by=self.by)

    def found(self, engine: Engine, pairs: Ids, kin: Ids, texts: Ids, identity: Ids) -> Numbers:
        """Whether the first text of each pair finds, among these texts, one that is labelled the same."""
        a, b = (engine.encode(self.taken(places), self.threads) for places in (pairs[:, 0], texts))
        best = texts[topk(engine, a, b, 2, 0, self.by, self.threads, unreported)[0]]
        other = np.where(best[:, 0] == identity[pairs[:, 0]], best[:, -1], best[:, 0])
        return np.where(kin[other] == kin[pairs[:, 0]], 1.0, 0.0)


def _targets(labels: Numbers) -> Numbers:
    targets: Numbers = (labels - labels.min()) / np.ptp(labels)
    rarer = min(int((targets > 0.5).sum()), int((targets <= 0.5).sum()))
    if len(labels) < FEWEST_PAIRS or rarer < FEWEST_OF_A_CLASS:
        kinds = "of each class" if is_binary(labels) else "in each half of the labels' range"
        raise ValueError(
            f"too few pairs to fit: it takes {FEWEST_PAIRS}, with {FEWEST_OF_A_CLASS} {kinds}, "
            f"and there are {len(labels)}, with {rarer} in the smaller one"
        )
    return targets


def fit_pairs(
    engine: Engine, a: list[Text], b: list[Text], labels: Numbers, by: By, seed: int, threads: int, advance: Advance
) -> tuple[Recipe, FitReport]:
    """`advance` is told of 1 for each fit, of which there are at most FOLDS + 1."""
    random, targets = np.random.default_rng(seed), _targets(labels)
    texts, places = trial.distinct(a + b)
    job = _Job(engine, by, threads, texts, places.reshape(2, -1).T, targets)
    identity, is_same = first_same(engine, texts), targets > 0.5
    pairs = identity[job.pairs]
    pieces, kin = trial.pieces(pairs, is_same)[pairs], trial.components(pairs[is_same], len(texts))[identity]
    agreement, choosing, finding = Trial(), Trial(), Trial()
    scores, is_held = np.zeros((2, len(pairs))), np.zeros(len(pairs), np.bool_)
    is_unseen, fitted_on = trial.unseen(engine, texts)
    is_new = is_unseen[job.pairs].all(axis=1)
    for rest, held in trial.pair_splits(pieces, random):
        held &= is_new
        if len(agreement) >= trial.ENOUGH or min(len(np.unique(targets[each])) for each in (rest, held)) < 2:
            continue
        engines = engine, Engine(job.learn(rest, random, advance)[0])
        before, after = scores[:, held] = [job.scores(each, held) for each in engines]
        is_held |= held
        agreement.add(_agreement(before, labels[held]), _agreement(after, labels[held]), pieces[held, 0])
        (x, firsts), (y, _) = (_first_rights(each, is_same[held], pairs[held, 0]) for each in (before, after))
        choosing.add(x, y, pieces[held, 0][firsts])
        sought = np.flatnonzero(held & is_same & (pairs[:, 0] != pairs[:, 1]))[: trial.ENOUGH]
        among = np.union1d(pairs[sought, 1], pairs[held, 1][: 4 * trial.ENOUGH])
        if len(sought) and by == SIMILARITY:
            x, y = (job.found(each, job.pairs[sought], kin, among, identity) for each in engines)
            finding.add(x, y, pieces[sought, 0])
    # A model is often used to rank, so no gain in agreement may come at a cost to that.
    trials, ranking = {"Spearman × 100": agreement}, finding if by == SIMILARITY else choosing
    if len(ranking):
        trials["top-1, %" if by == SIMILARITY else "top-1 of a query's own texts, %"] = ranking
    chooses_better = by == RELEVANCE and choosing.gains() and choosing.beats(float(is_same.mean()), True)
    learned = ((agreement.gains() and agreement.beats(0, True)) or chooses_better) and not ranking.falls()
    measures = {name: (each.mean(False), each.mean(True)) for name, each in trials.items()}
    report, recipe = FitReport("pairs", len(a), len(agreement), measures, learned), engine.recipe
    if learned:
        recipe, words = job.learn(np.ones(len(pairs), np.bool_), random, advance)
        recipe = replace(recipe, fitted_on=fitted_on)
        report = replace(report, moved=most_moved(engine, Engine(recipe), words))
    elif len(agreement):  # the model stays one that has seen none of the pairs, so they all choose its threshold
        is_held[:], agreement = is_new, Trial()
        scores[0, is_held] = job.scores(engine, is_held)
        agreement.add(parts := _agreement(scores[0, is_held], labels[is_held]), parts, pieces[is_held, 0])
    if agreement.beats(0, learned):
        decision = best_decision(scores[int(learned), is_held], is_same[is_held])
        report = replace(report, threshold=decision.threshold, decision=decision)
        recipe = replace(recipe, settings=recipe.settings.changed(threshold=decision.threshold))
    return replace(recipe, fitted_for=by), report
