"""Fitting to labelled pairs."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from pysim.analysis.cutting import Text
from pysim.learn import contrastive, trial
from pysim.learn.learner import STEEPNESS, Learner, Loss
from pysim.learn.metrics import DEPTH, Decision, Numbers, best_decision, decision_at, is_binary, ndcg, ranks
from pysim.learn.outcome import FitReport, most_moved
from pysim.learn.thresholds import with_threshold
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
_BATCH, _FEWEST_STEPS, _MOST_EPOCHS = 128, 100, 18
_EPOCHS = {SIMILARITY: 6, RELEVANCE: 3}
_MOST_LEFT_OUT = 200  # wrong texts of one query, that a search looks past


def ranking_loss(targets: Numbers, scores: Numbers) -> Numbers:
    """The slopes of a logistic loss on each two pairs whose labels differ."""
    weights = np.maximum(targets[:, None] - targets, 0)
    wrong = weights / (1 + np.exp(STEEPNESS * (scores[:, None] - scores))) * (len(scores) / (weights.sum() + 1e-9))
    errors: Numbers = wrong.sum(axis=0) - wrong.sum(axis=1)
    return errors


def _ranking_batches(pairs: Ids, targets: Numbers, count: int, random: np.random.Generator) -> list[tuple[Ids, Loss]]:
    batches = np.array_split(np.argsort(random.random(len(pairs))), count)
    return [(pairs[rows], functools.partial(ranking_loss, targets[rows])) for rows in batches]


def _agreement(scores: Numbers, labels: Numbers) -> Numbers:
    """Each pair's part in Spearman's correlation, which is their mean."""
    x, y = ((each - each.mean()) / (each.std() + 1e-9) for each in map(ranks, (scores, labels)))
    parts: Numbers = x * y
    return parts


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
        texts = self.engine.encode(self.taken(used), self.threads)
        learner = Learner(self.engine, texts, self.by)
        if self.by == RELEVANCE:
            batches = contrastive.Batches(self.engine, texts, pairs, targets > 0.5, self.threads)
            count, epoch = len(batches), functools.partial(batches.epoch, random)
        else:
            count = math.ceil(len(pairs) / _BATCH)
            epoch = functools.partial(_ranking_batches, pairs, targets, count, random)
        learner.descend(min(max(_EPOCHS[self.by], _FEWEST_STEPS // count), _MOST_EPOCHS), epoch, advance)
        return learner.recipe(), learner.common_words()

    def scores(self, engine: Engine, chosen: Mask) -> Numbers:
        a, b = map(self.taken, self.pairs[chosen].T)
        return paired(engine, a, b, self.threads, by=self.by)

    def decision(self, folds: list[tuple[Recipe, Mask]]) -> Decision:
        """The best threshold, and what comes of it, from some models and the pairs that each has not seen."""
        is_same = np.concatenate([self.targets[held] > 0.5 for _, held in folds])
        scores = [self.scores(Engine(recipe), held) for recipe, held in folds]
        threshold = best_decision(np.concatenate(scores), is_same).threshold
        scores = [self.scores(Engine(with_threshold(recipe, threshold, self.by)), held) for recipe, held in folds]
        return decision_at(np.concatenate(scores), is_same, threshold)

    def found(self, engine: Engine, pairs: Ids, kin: Ids, texts: Ids, identity: Ids) -> Numbers:
        """Whether the first text of each pair finds, among these texts, one that is labelled the same."""
        a, b = (engine.encode(self.taken(places), self.threads) for places in (pairs[:, 0], texts))
        best = texts[topk(engine, a, b, 2, 0, self.by, self.threads, unreported)[0]]
        other = np.where(best[:, 0] == identity[pairs[:, 0]], best[:, -1], best[:, 0])
        return np.where(kin[other] == kin[pairs[:, 0]], 1.0, 0.0)

    def searched(self, engine: Engine, right_pairs: Ids) -> Numbers:
        """The nDCG of each of these pairs' queries, in order, in a search of all the second texts.

        A query's own wrong texts are left out. They are often those that misled the first model most, and any other
        model would seem to do better on them.
        """
        queries, counts = np.unique(right_pairs[:, 0], return_counts=True)
        texts, width = np.unique(self.pairs[:, 1]), len(self.texts)
        wrong_pairs = self.pairs[(self.targets <= 0.5) & np.isin(self.pairs[:, 0], queries)]
        depth = DEPTH + min(int(np.bincount(wrong_pairs[:, 0]).max(initial=0)), _MOST_LEFT_OUT)
        a, b = (engine.encode(self.taken(places), self.threads) for places in (queries, texts))
        found = queries[:, None] * width + texts[topk(engine, a, b, depth, 0, self.by, self.threads, unreported)[0]]
        is_right = np.isin(found, right_pairs @ [width, 1])
        is_left_out = np.isin(found, wrong_pairs @ [width, 1]) & ~is_right
        best = np.argsort(is_left_out, axis=1, kind="stable")[:, :DEPTH]
        return ndcg(np.take_along_axis(is_right, best, 1), counts)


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


def _has_learned(by: By, agreement: Trial, ranking: Trial) -> bool:
    """Relevance is for searching, so only a better search counts. Similarity must not gain at a cost to that."""
    if by == RELEVANCE:
        return ranking.gains()
    return agreement.gains() and agreement.beats(0, True) and not ranking.falls()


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
    if by == RELEVANCE:  # New queries search the same passages, so only queries are held out.
        pieces[:, 1] = pieces[:, 0]
    agreement, ranking = Trial(), Trial()
    folds: list[tuple[Recipe, Mask]] = []
    is_unseen, fitted_on = trial.unseen(engine, texts)
    is_new = is_unseen[job.pairs[:, 0]] & is_unseen[job.pairs[:, 1]]
    for rest, held in trial.pair_splits(pieces, random):
        held &= is_new
        judged = ranking if by == RELEVANCE else agreement
        if len(judged) >= trial.ENOUGH or any(len(np.unique(is_same[each])) < 2 for each in (rest, held)):
            continue
        folds.append((job.learn(rest, random, advance)[0], held))
        engines = engine, Engine(folds[-1][0])
        before, after = (_agreement(job.scores(each, held), labels[held]) for each in engines)
        agreement.add(before, after, pieces[held, 0])
        sought = np.flatnonzero(held & is_same & (pairs[:, 0] != pairs[:, 1]))
        if len(sought) and by == SIMILARITY:
            sought = sought[: trial.ENOUGH]
            among = np.union1d(pairs[sought, 1], pairs[held, 1][: 4 * trial.ENOUGH])
            before, after = (job.found(each, job.pairs[sought], kin, among, identity) for each in engines)
            ranking.add(before, after, pieces[sought, 0])
        elif len(sought):
            queries, firsts = np.unique(job.pairs[sought, 0], return_index=True)
            right_pairs = np.unique(job.pairs[sought], axis=0)
            right_pairs = right_pairs[np.isin(right_pairs[:, 0], queries[: trial.ENOUGH])]
            before, after = (job.searched(each, right_pairs) for each in engines)
            ranking.add(before, after, pieces[sought[firsts[: trial.ENOUGH]], 0])
    trials = [("Spearman × 100", agreement)]
    if len(ranking) and by == SIMILARITY:
        trials.append(("top-1, %", ranking))
    elif len(ranking):
        trials.insert(0, (f"nDCG@{DEPTH} × 100", ranking))
    measures = {name: (each.mean(False), each.mean(True)) for name, each in trials}
    learned = _has_learned(by, agreement, ranking)
    report, recipe = FitReport("pairs", len(a), len(agreement), measures, learned), engine.recipe
    if learned:
        recipe, words = job.learn(np.ones(len(pairs), np.bool_), random, advance)
        recipe = replace(recipe, fitted_on=fitted_on, fitted_for=by)
        report = replace(report, moved=most_moved(engine, Engine(recipe), words))
    elif folds:  # The model stays one that has seen none of the pairs, so they all choose its threshold.
        folds, agreement = [(recipe, is_new)], Trial()
        parts = _agreement(job.scores(engine, is_new), labels[is_new])
        agreement.add(parts, parts, pieces[is_new, 0])
    if agreement.beats(0, learned):
        decision = job.decision(folds)
        report = replace(report, threshold=decision.threshold, decision=decision)
        recipe = with_threshold(recipe, decision.threshold, by)
    return recipe, report
