"""Adapting a model to a domain: IDF from texts; weights and a threshold from labelled pairs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import TERM_NAMES, Comparison, Formula
from pysim.analysis.cutting import Text
from pysim.learn.metrics import Decision, Numbers, best_decision, decision_at, is_binary, spearman
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import paired
from pysim.scoring.recipe import Recipe
from pysim.scoring.settings import Settings
from pysim.support.terminal import table
from pysim.support.workers import Advance
from pysim.words.idf import Idf

FEWEST_PAIRS = 50
FEWEST_OF_A_CLASS = 10
HELD_OUT = 0.2
STEPS = 150
_RATE = 0.08
_WORD_PRIOR = 0.5  # the cost of a word's squared log factor, in units of one pair's loss
_MIX_PRIOR = 20.0
_MIX = slice(2, 2 + len(TERM_NAMES))  # among the values that are learned, after a slope and a bias
_STEP = 0.01  # of a numerical slope


@dataclass(frozen=True)
class FitReport:
    """Measured on the held-out pairs, by a fit that never saw them. The model itself is then fitted on all."""

    pairs: int
    held_out: int
    spearman_before: float
    spearman_after: float
    decision: Decision

    @property
    def gain(self) -> float:
        return self.spearman_after - self.spearman_before

    def __str__(self) -> str:
        decision = self.decision
        outcome = f"{100 * self.gain:+.1f}" if self.gain > 0 else "none, so only the threshold was changed"
        rows = [
            ("pairs", f"{self.pairs:,}, of which {self.held_out:,} were held out to measure these"),
            ("Spearman × 100", f"{100 * self.spearman_before:.1f} before, {100 * self.spearman_after:.1f} after"),
            ("gain", outcome),
            (
                "threshold",
                f"{decision.threshold:.3f}: precision {decision.precision:.3f}, recall {decision.recall:.3f}",
            ),
        ]
        return table(rows)


def fit_idf(engine: Engine, texts: Iterable[Text]) -> Recipe:
    counts: Counter[str] = Counter()
    total = 0
    for text in texts:
        words = engine.words(text)
        counts.update(dict.fromkeys(map(engine.sense, words), 1))
        total += bool(words)
    if total < 2:
        raise ValueError(f"IDF needs at least two texts that hold words, and there are {total}")
    return replace(engine.recipe, idf=Idf.from_counts(counts, total))


class _Pairs:
    """Labelled pairs, compared once: no weight moves a word's best match or a conflict."""

    def __init__(self, engine: Engine, a: list[Text], b: list[Text], targets: Numbers) -> None:
        self._engine, self._targets = engine, targets
        self._comparison = Comparison(engine.scorer(), engine.encode(a), engine.encode(b))
        self._mix_before = np.log([getattr(engine.recipe.settings, f"{name}_weight") + 1e-9 for name in TERM_NAMES])
        numbers: dict[str, int] = {}
        cuts = [engine.words(x) + engine.words(y) for x, y in zip(a, b, strict=True)]
        heads = (engine.sense(word) for words in cuts for word in words)
        self._word = np.array([numbers.setdefault(word, len(numbers)) for word in heads], np.int64)
        self._pair = np.repeat(np.arange(len(a)), list(map(len, cuts)))
        self.words = list(numbers)

    def settings(self, mix: Numbers) -> Settings:
        shares = np.exp(self._mix_before + mix) / np.exp(self._mix_before + mix).sum()
        return self._engine.recipe.settings.changed(
            **{f"{name}_weight": share for name, share in zip(TERM_NAMES, shares.tolist(), strict=True)}
        )

    def gradient(self, values: NDArray[Any]) -> NDArray[Any]:
        """Of the log loss of sigmoid(slope × score + bias), by the values: slope, bias, mix, then words."""
        slope, bias, mix, logs = 5 * np.exp(values[0]), values[1], values[_MIX], values[_MIX.stop :]
        factors = np.exp(logs)[self._word]

        def weighed(change: Any) -> tuple[Numbers, Numbers]:
            return self._comparison.weigh(Formula(self._engine.lexicon, self.settings(mix + change)), factors)

        scores, by_word = weighed(0)
        by_mix = [(weighed(step)[0] - scores) / _STEP for step in _STEP * np.eye(len(mix))]
        error = 1 / (1 + np.exp(-slope * (scores - 0.5) - bias)) - self._targets
        return np.concatenate(
            [
                [(error * (scores - 0.5)).sum() * slope + values[0], error.sum()],
                slope * (np.array(by_mix) * error).sum(axis=1) + _MIX_PRIOR * mix,
                slope * np.bincount(self._word, error[self._pair] * by_word, len(logs)) + _WORD_PRIOR * logs,
            ]
        )


def _learn(engine: Engine, a: list[Text], b: list[Text], targets: Numbers, advance: Advance) -> Recipe:
    """Adam on the three weights and on one factor a word, each held near where it began."""
    recipe, pairs = engine.recipe, _Pairs(engine, a, b, targets)
    values, mean, spread = np.zeros((3, _MIX.stop + len(pairs.words)))
    for step in range(1, STEPS + 1):
        gradient = pairs.gradient(values)
        mean, spread = 0.9 * mean + 0.1 * gradient, 0.99 * spread + 0.01 * gradient**2
        values -= _RATE * mean / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-8)
        advance(1)
    learned = {
        word: value for word, value in zip(pairs.words, values[_MIX.stop :].tolist(), strict=True) if abs(value) > 0.02
    }
    weights = dict.fromkeys(learned, 1.0) | engine.weights
    for word, weight in weights.items():
        if value := learned.get(engine.heads.get(word, word)):
            weights[word] = round(min(max(weight * float(np.exp(value)), 0.001), 1000), 4)
    return replace(recipe, settings=pairs.settings(values[_MIX]), word_weights=weights)


def _held_out(is_same: NDArray[np.bool_], seed: int) -> NDArray[np.bool_]:
    held = np.zeros(len(is_same), np.bool_)
    random = np.random.default_rng(seed)
    for members in (np.flatnonzero(is_same), np.flatnonzero(~is_same)):
        held[random.permutation(members)[: round(HELD_OUT * len(members))]] = True
    return held


def fit_pairs(
    engine: Engine, a: list[Text], b: list[Text], labels: Numbers, seed: int, threads: int, advance: Advance
) -> tuple[Recipe, FitReport]:
    """The conflict penalties are never fitted, so a fitted model still keeps contradictions apart."""
    targets = (labels - labels.min()) / np.ptp(labels)
    is_same = targets > 0.5
    rarer = min(int(is_same.sum()), int((~is_same).sum()))
    if len(a) < FEWEST_PAIRS or rarer < FEWEST_OF_A_CLASS:
        kinds = "of each class" if is_binary(labels) else "in each half of the labels' range"
        raise ValueError(
            f"too few pairs to fit: it takes {FEWEST_PAIRS}, with {FEWEST_OF_A_CLASS} {kinds}, "
            f"and there are {len(a)}, with {rarer} in the smaller one"
        )
    held = _held_out(is_same, seed)
    rest = np.flatnonzero(~held)

    def scores(scorer: Engine) -> Numbers:
        return paired(scorer, a, b, threads)

    before = scores(engine)
    after = scores(Engine(_learn(engine, [a[i] for i in rest], [b[i] for i in rest], targets[rest], advance)))
    measured = spearman(before[held], labels[held]), spearman(after[held], labels[held])
    helps = measured[1] > measured[0]
    recipe = _learn(engine, a, b, targets, advance) if helps else engine.recipe
    chosen = after if helps else before
    threshold = best_decision(chosen[rest], is_same[rest]).threshold
    report = FitReport(len(a), int(held.sum()), *measured, decision_at(chosen[held], is_same[held], threshold))
    return replace(recipe, settings=recipe.settings.changed(threshold=threshold)), report
