"""Fitting to an FAQ: groups of phrasings, each of which should find its own group first."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pysim.analysis.cutting import Text
from pysim.learn import trial
from pysim.learn.learner import Learner, Loss
from pysim.learn.metrics import Numbers, best_threshold
from pysim.learn.outcome import Answers, FitReport, most_moved
from pysim.learn.softmax import softmax_batch
from pysim.learn.thresholds import with_threshold
from pysim.learn.trial import Trial
from pysim.scoring.engine import Engine
from pysim.scoring.recipe import Recipe
from pysim.scoring.same import first_same
from pysim.scoring.settings import By
from pysim.scoring.topk import topk
from pysim.support.arrays import Ids, Mask, Scores, numbered
from pysim.support.workers import Advance, unreported

OUTSIDE = -1  # the group of a query that none answers
_UNANSWERABLE = 0.25  # the least share of queries that the threshold expects to have no answer
_DEPTH = 100  # nearest texts, among which the hard wrong ones are found
_RIGHT, _HARD, _ANY = 6, 16, 6  # texts that a query meets in an epoch
_BATCH, _EPOCHS, _ENOUGH_QUERIES = 64, 10, 2500  # more queries take fewer epochs, down to half
_NO_ANSWER = 0.4  # the score that giving no answer has in the loss


def _drawn(options: Ids, count: int, random: np.random.Generator) -> Ids:
    """So many of each row, the earlier ones more often. A -1 is drawn last."""
    keys = random.random(options.shape) * (_HARD + np.cumsum(options >= 0, axis=1)) + 1e9 * (options < 0)
    return np.take_along_axis(options, np.argsort(keys, axis=1)[:, :count], 1)


@dataclass(frozen=True)
class _Faq:
    engine: Engine
    by: By
    threads: int
    texts: list[Text]
    groups: Ids
    identity: Ids

    def part(self, chosen: Mask) -> "_Faq":
        texts = [self.texts[at] for at in np.flatnonzero(chosen).tolist()]
        return replace(self, texts=texts, groups=self.groups[chosen], identity=self.identity[chosen])

    def nearest(self, engine: Engine, queries: list[Text]) -> tuple[Ids, Scores]:
        """Among the texts that have a group."""
        a, b = (engine.encode(texts, self.threads) for texts in (queries, self.texts))
        known = np.flatnonzero(self.groups != OUTSIDE)
        places, scores = topk(engine, a, b.take(known), _DEPTH, 0, self.by, self.threads, unreported)
        return known[places], scores

    def _fellows(self, random: np.random.Generator) -> Ids:
        """For each text some others of its group, or -1."""
        order = np.lexsort((random.random(len(self.groups)), self.groups))
        starts, stops = (np.searchsorted(self.groups[order], self.groups, side)[:, None] for side in ("left", "right"))
        steps, sizes = np.arange(1, _RIGHT + 1), (stops - starts) * (self.groups != OUTSIDE)[:, None]
        found = order[starts + (np.argsort(order)[:, None] - starts + steps) % (stops - starts)]
        return np.where(steps < sizes, found, -1)

    def learn(self, random: np.random.Generator, advance: Advance) -> tuple[Recipe, list[str]]:
        learner = Learner(self.engine, self.engine.encode(self.texts, self.threads), self.by)
        queries = np.flatnonzero((self._fellows(random)[:, 0] >= 0) | (self.groups == OUTSIDE))
        known, near = np.flatnonzero(self.groups != OUTSIDE), self.nearest(self.engine, self.texts)[0]
        hard = np.where(self.groups[near] == self.groups[:, None], -1, near)

        def batch(rows: Ids, fellows: Ids) -> tuple[Ids, Loss]:
            others = _drawn(hard[rows], _HARD, random), random.choice(known, (len(rows), _ANY))
            texts = np.hstack([fellows[rows], *others])
            is_there = (texts >= 0) & (self.identity[texts] != self.identity[rows, None])
            is_right = is_there & (self.groups[texts] == self.groups[rows, None])
            return softmax_batch(rows, texts, is_there, is_right, _NO_ANSWER)

        def batches() -> list[tuple[Ids, Loss]]:
            fellows, order = self._fellows(random), random.permutation(queries)
            return [batch(rows, fellows) for rows in np.array_split(order, math.ceil(len(order) / _BATCH))]

        if len(queries):
            learner.descend(round(_EPOCHS * min(max(_ENOUGH_QUERIES / len(queries), 0.5), 1)), batches, advance)
        return learner.recipe(), learner.common_words()

    def splits(self, random: np.random.Generator) -> Iterator[tuple[Mask, Mask]]:
        """The texts to learn from and to search, and the queries. Each group's texts are dealt round the folds."""
        order = np.lexsort((random.random(len(self.groups)), self.groups))
        folds = (np.argsort(order) % trial.FOLDS)[self.identity]
        is_alone = np.bincount(self.groups + 1)[self.groups + 1] < 2
        folds[np.isin(self.identity, self.identity[is_alone & (self.groups != OUTSIDE)])] = -1
        for fold in range(trial.FOLDS):
            rest = folds != fold
            yield rest, ~rest & (np.isin(self.groups, self.groups[rest]) | (self.groups == OUTSIDE))

    def asked(self, engine: Engine, queries: "_Faq") -> Numbers:
        """For each query: the reciprocal rank of its first right text, the best score, and the best wrong one."""
        places, scores = self.nearest(engine, queries.texts)
        is_right = self.groups[places] == queries.groups[:, None]
        wrong = np.maximum((scores * ~is_right).max(axis=1), scores[:, -1] * is_right.all(axis=1))
        return np.column_stack([is_right.any(axis=1) / (1 + is_right.argmax(axis=1)), scores[:, 0], wrong])


def _threshold(inside: Numbers, outside: Numbers) -> float:
    """The threshold at which right answers most outnumber wrong ones. Without queries from outside, each held-out one
    stands for such a query too, as if its own group were not there."""
    is_right, best, strays = inside[:, 0] == 1, inside[:, 1], outside[:, 1] if len(outside) else inside[:, 2]
    weight = max(_UNANSWERABLE / (1 - _UNANSWERABLE) * len(best) / len(strays), bool(len(outside)))
    return best_threshold(
        np.concatenate([best, strays]),
        np.concatenate([is_right, np.zeros(len(strays), np.bool_)]),
        lambda right, answered: right - (answered - right),
        np.concatenate([np.ones(len(best)), np.full(len(strays), weight)]),
    )


def _answers(inside: Numbers, outside: Numbers, threshold: float) -> Answers:
    """The stand-ins for unanswerable queries do not foretell how real ones fare, so they give no figure."""
    is_right, is_answered = inside[:, 0] == 1, inside[:, 1] >= threshold
    shares = is_answered & is_right, is_answered & ~is_right, ~is_answered
    right, wrong, none = (float(each.mean()) for each in shares)
    return Answers(right, wrong, none, float(np.mean(outside[:, 1] >= threshold)) if len(outside) else None)


def _faq(engine: Engine, texts: list[Text], names: list[Hashable], outside: list[Text], by: By, threads: int) -> _Faq:
    """A text that is `same` as an earlier one of its group adds nothing, nor does one without words."""
    groups = np.append(numbered(names), np.full(len(outside), OUTSIDE))
    identity = first_same(engine, texts + outside)
    is_new = np.zeros(len(groups), np.bool_)
    is_new[np.unique(identity * (len(names) + 1) + groups + 1, return_index=True)[1]] = True
    is_new &= engine.encode(texts + outside, threads).lengths() > 0
    faq = _Faq(engine, by, threads, texts + outside, groups, identity).part(is_new)
    sizes = np.bincount(faq.groups + 1)[1:]
    if np.count_nonzero(sizes) < 2 or sizes.max() < 2:
        raise ValueError("it takes at least two groups, and a group with at least two different phrasings")
    _, firsts, same = np.unique(faq.identity, return_index=True, return_inverse=True)
    if len(firsts) < 0.7 * len(same):
        raise ValueError(
            f"{len(same) - len(firsts):,} of {len(same):,} phrasings stand in several groups; check that the groups "
            "are right, and that the standard question is the first column"
        )
    return replace(faq, identity=firsts[same])


def fit_groups(
    engine: Engine,
    texts: list[Text],
    names: list[Hashable],
    outside: list[Text],
    by: By,
    seed: int,
    threads: int,
    advance: Advance,
) -> tuple[Recipe, FitReport]:
    """`advance` is told of 1 for each fit, of which there are at most FOLDS + 1."""
    random, faq = np.random.default_rng(seed), _faq(engine, texts, names, outside, by, threads)
    first, rank, is_outside = Trial(), Trial(), faq.groups == OUTSIDE
    results, is_held = np.zeros((2, len(faq.texts), 3)), np.zeros(len(faq.texts), np.bool_)
    folds: list[tuple[Recipe, _Faq, Mask]] = []
    is_unseen, fitted_on = trial.unseen(engine, faq.texts)
    for rest, held in faq.splits(random):
        held &= is_unseen
        if len(first) >= trial.ENOUGH or not held.any():
            continue
        known, asked = faq.part(rest), held & ~is_outside
        engines = engine, Engine(known.learn(random, advance)[0])
        folds.append((engines[1].recipe, known, held))
        results[:, held], is_held = [known.asked(each, faq.part(held)) for each in engines], is_held | held
        before, after = results[:, asked, 0]
        first.add(1.0 * (before == 1), 1.0 * (after == 1), faq.identity[asked])
        rank.add(before, after, faq.identity[asked])
    sizes = np.bincount(faq.groups[~is_outside])
    chance = float((sizes @ sizes) / sizes.sum() ** 2)
    learned = rank.gains() and first.mean(True) > first.mean(False) and first.beats(chance, True)
    measures = {name: (each.mean(False), each.mean(True)) for name, each in (("top-1, %", first), ("MRR × 100", rank))}
    report, recipe = FitReport("phrasings", int(sizes.sum()), len(first), measures, learned), engine.recipe
    if learned:
        recipe, words = faq.learn(random, advance)
        recipe = replace(recipe, fitted_on=fitted_on, fitted_for=by)
        report = replace(report, moved=most_moved(engine, Engine(recipe), words))
    if first.beats(chance, learned):
        kept, inside, strays = results[int(learned)], is_held & ~is_outside, is_held & is_outside
        threshold = _threshold(kept[inside], kept[strays])
        for own, known, held in folds:  # The ceiling that comes with the threshold changes some answers.
            final = Engine(with_threshold(own if learned else engine.recipe, threshold, by))
            kept[held] = known.asked(final, faq.part(held))
        answers = _answers(kept[inside], kept[strays], threshold)
        if answers.right > answers.wrong:
            report = replace(report, threshold=threshold, answers=answers)
            recipe = with_threshold(recipe, threshold, by)
    return recipe, report
