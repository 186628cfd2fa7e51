"""Gradient descent on a model's vectors, its words' weights and its formula's constants, through the score itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import TERM_NAMES, Draft, Formula, PairScorer, Slopes, Tokens
from pysim.learn.metrics import Numbers
from pysim.scoring import planner
from pysim.scoring.engine import Engine, is_literal
from pysim.scoring.recipe import Recipe
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By
from pysim.support.arrays import Ids, numbered
from pysim.support.workers import Advance
from pysim.words.vectors import unit

Loss = Callable[[Numbers], Numbers]  # from scores to the loss's slope by each

# The constants of relevance stay as they are: fitted to a part of a corpus, they spoil a search of the whole.
_SHARES: dict[By, list[str]] = {SIMILARITY: [f"{name}_weight" for name in TERM_NAMES], RELEVANCE: []}
# No penalty is among the constants, so a contradiction stays one.
_RANGES: dict[By, dict[str, tuple[float, float]]] = {
    SIMILARITY: {"match_floor": (0.0, 0.5), "character_weight": (0, 0.9), "thesaurus_share": (0, 1)},
    RELEVANCE: {},
}
_MOST_SHARE = 0.35  # so none falls under half of what it was: near copies are found through form
_NUDGE = 0.005
STEEPNESS = 10  # a loss takes a score times this for a logit
# The map and the constants go by Adam. A word's vector and weight go by AdaGrad, whose sums of squares start above
# 0, so that a word which was seen once moves little.
_TURN_RATES, _CONSTANTS_RATE = {SIMILARITY: 0.002, RELEVANCE: 0.0005}, 0.06
_CONSTANTS_EVERY = 4  # steps; their slopes take as long as all the rest
_LEAK = 0.4
_LEAST_ERROR = 0.004  # of a pair that is worth its slopes
_WORD_RATES, _FIRST_SQUARES = np.array([[0.3], [0.4]], np.float32), np.array([[10], [0.03]], np.float32)
_FADING = (0.4, 0.2)  # of shifts and logs, in an epoch
_LEAST_CHANGE = 0.02  # of either, that is kept


@dataclass
class Values:
    """What is learned, or the loss's slopes by it."""

    turn: NDArray[np.float32]  # multiplies every vector
    shifts: NDArray[np.float32]  # then added to each word's own
    logs: NDArray[np.float32]  # of a factor on each word's weight
    constants: NDArray[Any]  # logarithms of factors on the shares, and then on the other constants


class _Adam:
    def __init__(self, rate: float) -> None:
        self._rate, self._steps = rate, 0
        self._mean: Any = 0
        self._square: Any = 0

    def step(self, slopes: NDArray[Any]) -> Any:
        self._mean, self._square = 0.9 * self._mean + 0.1 * slopes, 0.99 * self._square + 0.01 * slopes**2
        self._steps += 1
        return self._rate * self._mean / (np.sqrt(self._square / (1 - 0.99**self._steps)) + 1e-12)


class Learner:
    """Its pairs are of places among `texts`. Numbers and asides are never changed, and a typo follows its word."""

    def __init__(self, engine: Engine, texts: Tokens, by: By) -> None:
        self._engine, self._by, recipe = engine, by, engine.recipe
        formula, size = Formula(engine.lexicon, recipe.settings), recipe.vectors.dimensions
        self._draft = Draft(PairScorer(formula, engine.rules, planner.STRIPS_FROM, by == RELEVANCE), texts, size)
        self._slopes, self.words = Slopes(self._draft), self._draft.words
        self._start = self._draft.units[:, :size].copy()
        senses = [engine.sense(word) for word in self.words]
        self.is_free = ~np.array(list(map(is_literal, senses)), np.bool_)
        self.moves = self.is_free & self._start.any(axis=1)
        self.moves &= [engine.lexicon.meant(word) == word for word in self.words]
        self.senses, self._heads = numbered(senses), list(dict.fromkeys(senses))
        self.values = Values(
            np.eye(size, dtype=np.float32),
            np.zeros_like(self._start),
            np.zeros(len(self._heads), np.float32),
            np.zeros(len(_SHARES[by]) + len(_RANGES[by])),
        )
        self._squares = np.zeros((2, len(self.words)), np.float32)
        self._by_turn, self._by_constants = _Adam(_TURN_RATES[by]), _Adam(_CONSTANTS_RATE)
        self._steps, self._count = 0, len(texts)

    def _constants(self, logs: NDArray[Any]) -> dict[str, float]:
        settings, names, ranges = self._engine.recipe.settings, _SHARES[self._by], _RANGES[self._by]
        values = np.array([getattr(settings, name) for name in (*names, *ranges)]) * np.exp(logs)
        found = dict(zip(names, (values[: len(names)] / values[: len(names)].sum()).tolist(), strict=True))
        for (name, (low, high)), value in zip(ranges.items(), values[len(names) :].tolist(), strict=True):
            start = getattr(settings, name)
            found[name] = min(max(value, min(low, start)), max(high, start))
        return found

    def _formula(self, change: Any = 0) -> Formula:
        values = vars(self._engine.recipe.settings) | self._constants(self.values.constants + change)
        values["relevance_midpoint"] = 0  # The scale is flat at both ends, where a loss would then have no slope.
        values["contradiction_ceiling"] = 1  # A fit sets it afterwards, from its threshold.
        return Formula(self._engine.lexicon, SimpleNamespace(**values))

    def _vectors(self, rows: Any) -> NDArray[np.float32]:
        vectors: NDArray[np.float32] = self._start[rows] @ self.values.turn + self.values.shifts[rows]
        return vectors

    def scores(self, pairs: Ids) -> Numbers:
        return self._forward(pairs)[0]

    def _forward(self, pairs: Ids) -> tuple[Numbers, NDArray[Any], NDArray[np.float32]]:
        rows = np.flatnonzero(np.bincount(self._draft.words_in(np.unique(pairs))))
        vectors = self._vectors(rows)
        self._draft.units[rows, : vectors.shape[1]] = unit(vectors)
        self._draft.logs[rows] = self.values.logs[self.senses[rows]]
        return self._draft.scores(self._formula(), pairs), rows, vectors

    def gradient(
        self, pairs: Ids, loss: Loss, has_constants: bool = True, leak: float = 0
    ) -> tuple[NDArray[Any], Values]:
        """The words of these pairs of texts, and the slopes: for shifts and logs, by those words alone."""
        scores, rows, vectors = self._forward(pairs)
        nudges = _NUDGE * np.eye(len(self.values.constants))[: None if has_constants else 0]
        errors, self._slopes.leak = loss(scores), leak
        matters = np.abs(errors) > _LEAST_ERROR
        variants = list(map(self._formula, nudges))
        by_constants = self._slopes.add(self._formula(), variants, pairs[matters], errors[matters]) / _NUDGE
        by_units, by_logs = self._slopes.by_units[rows, : vectors.shape[1]], self._slopes.by_logs[rows]
        self._slopes.by_units[rows] = self._slopes.by_logs[rows] = 0
        units = unit(vectors)
        by_units -= units * np.einsum("ij,ij->i", by_units, units)[:, None]
        by_units /= np.einsum("ij,ij->i", vectors, units)[:, None] + 1e-12
        by_turn = self._start[rows].T @ by_units
        return rows, Values(by_turn, by_units * self.moves[rows, None], by_logs * self.is_free[rows], by_constants)

    def descend(self, epochs: int, batches: Callable[[], list[tuple[Ids, Loss]]], advance: Advance) -> None:
        """Each epoch takes new batches of pairs of texts. The pace falls to nothing, and `advance` is told of 1."""
        for epoch in range(epochs):
            # What the last epochs taught of a word fades, unless it is borne out again.
            self.values.shifts *= np.exp(-_FADING[0] * (1 - epoch / epochs))
            self.values.logs *= np.exp(-_FADING[1] * (1 - epoch / epochs))
            for at, (pairs, loss) in enumerate(some := batches()):
                self._step(pairs, loss, 1 - (epoch + at / len(some)) / epochs)
            advance(1 / epochs)

    def _step(self, pairs: Ids, loss: Loss, pace: float) -> None:
        values, self._steps = self.values, self._steps + 1
        rows, slopes = self.gradient(pairs, loss, self._steps % _CONSTANTS_EVERY == 0, _LEAK)
        values.turn -= pace * self._by_turn.step(slopes.turn)
        if len(slopes.constants):
            values.constants -= pace * self._by_constants.step(slopes.constants)
        shares = values.constants[: len(_SHARES[self._by])]
        np.clip(shares, -_MOST_SHARE, _MOST_SHARE, out=shares)
        self._squares[0, rows] += np.einsum("ij,ij->i", slopes.shifts, slopes.shifts)
        self._squares[1, rows] += slopes.logs**2
        rates = pace * _WORD_RATES / np.sqrt(self._squares[:, rows] + _FIRST_SQUARES)
        values.shifts[rows] -= rates[0][:, None] * slopes.shifts
        np.subtract.at(values.logs, self.senses[rows], rates[1] * slopes.logs)

    def common_words(self) -> list[str]:
        """Those that the texts have several times, without stop words."""
        counts = np.bincount(self._draft.words_in(np.arange(self._count)), minlength=len(self.words)) * self.moves
        rows = np.argsort(-counts, kind="stable")[: min(1000, int((counts >= 3).sum()))]
        stops = set(self._engine.recipe.stop_words)
        return [word for row in rows.tolist() if (word := self.words[row]) not in stops]

    def recipe(self) -> Recipe:
        engine, recipe = self._engine, self._engine.recipe
        rows = np.flatnonzero(np.linalg.norm(self.values.shifts, axis=1) > _LEAST_CHANGE)
        vectors = recipe.vectors
        if len(vectors):
            vectors = vectors.moved(self.values.turn, [self.words[row] for row in rows], self._vectors(rows))
        learned = {
            word: log
            for word, log in zip(self._heads, self.values.logs.tolist(), strict=True)
            if abs(log) > _LEAST_CHANGE
        }
        weights = dict.fromkeys(learned, 1.0) | engine.weights
        for word, weight in weights.items():
            if log := learned.get(engine.heads.get(word, word)):
                weights[word] = round(min(max(weight * float(np.exp(log)), 0.001), 1000), 4)
        settings = recipe.settings.changed(**self._constants(self.values.constants))
        return replace(recipe, settings=settings, vectors=vectors, word_weights=weights)
