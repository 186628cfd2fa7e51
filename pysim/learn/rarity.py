"""IDF from a user's texts, blended with a model's own as far as the evidence is thin."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from pysim.analysis.cutting import Text
from pysim.analysis.folding import extended, names_of
from pysim.learn import trial
from pysim.learn.metrics import Numbers
from pysim.learn.outcome import FitReport
from pysim.learn.trial import Trial
from pysim.scoring.engine import Engine
from pysim.scoring.recipe import Recipe
from pysim.scoring.same import first_same
from pysim.words.idf import Idf

_SPAN = 14.0  # the bundled IDF is the logarithm of a word's share of all words, over this, and negated
_HALF_TEXTS, _HALF_SIGHTINGS = 500, 5  # at which each gives half the trust


def holders(engine: Engine, texts: Iterable[Text]) -> tuple[Counter[str], int]:
    """How many of the texts hold each word, and how many hold any."""
    counts: Counter[str] = Counter()
    total = 0
    for words in map(engine.words, texts):
        counts.update(dict.fromkeys(map(engine.sense, words), 1))
        total += bool(words)
    return counts, total


def blended(start: Idf, counts: Mapping[str, int], texts: int) -> Idf:
    """A word moves as far as there are many texts, and as it was seen or should have been seen several times."""
    words, places = extended(start.names, list(counts))
    before = np.concatenate([start.values, np.ones(len(words) - len(start.values))])
    seen = np.bincount(places, np.fromiter(counts.values(), float), len(before))
    expected = seen.sum() * np.exp(-_SPAN * before)
    evidence = np.maximum(seen, expected)
    trust = texts / (texts + _HALF_TEXTS) * evidence / (evidence + _HALF_SIGHTINGS)
    after = before - trust * np.log((seen + 1) / (expected + 1)) / _SPAN
    return Idf(names_of(words), np.clip(after, 0.05, 1).astype(np.float32))


def _surprise(idf: Idf, texts: list[list[str]]) -> Numbers:
    """The mean IDF of each text's words, once the shares that they stand for add up to 1."""
    whole = np.log(np.exp(-_SPAN * idf.values.astype(float)).sum()) / _SPAN
    return np.array([np.mean([idf[word] for word in words]) + whole for words in texts])


def fit_idf(engine: Engine, texts: list[Text], seed: int) -> tuple[Recipe, FitReport]:
    """IDF is there to say which words are common, so it is judged by how little held-out texts surprise it."""
    random, start = np.random.default_rng(seed), engine.recipe.idf
    counts, total = holders(engine, texts)
    if total < 2:
        raise ValueError(f"IDF needs at least two texts that hold words, and there are {total}")
    identity = first_same(engine, texts)
    names = random.permutation(np.unique(identity))
    held = np.flatnonzero(np.isin(identity, names[: min(len(names) // trial.FOLDS, trial.ENOUGH)])).tolist()
    own, count = holders(engine, (texts[at] for at in held))
    cuts = {identity[at]: words for at in held if (words := list(map(engine.sense, engine.words(texts[at]))))}
    before, after = (_surprise(each, [*cuts.values()]) for each in (start, blended(start, counts - own, total - count)))
    fit = Trial()
    fit.add(1 - before, 1 - after, np.arange(len(cuts)))
    report = FitReport(
        "texts", total, len(fit), {"words foreseen × 100": (fit.mean(False), fit.mean(True))}, fit.gains()
    )
    return replace(engine.recipe, idf=blended(start, counts, total)) if report.learned else engine.recipe, report
