"""Whether a fit helps: what is held out from it, and when a difference is more than chance.

Texts that are `same` count as one when some are held out.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pysim._core import Texts
from pysim.analysis.cutting import Text
from pysim.learn.metrics import Numbers
from pysim.scoring.engine import Engine
from pysim.support.arrays import Ids, Mask, numbered

FOLDS = 5
ENOUGH = 1500  # held-out items, after which no further fold is tried
_CLEAR = 2.0  # standard errors of a gain
_BEYOND_CHANCE = 3.5  # the same, of the measure itself
_LEAST_GAIN, _MOST_LOSS = 0.002, 0.025
_LARGEST_SHARE = 0.04  # of the texts, in one piece that is held out whole


def distinct(texts: list[Text]) -> tuple[list[Text], Ids]:
    """The different ones, and where each text is among them."""
    keys = list(map(repr, texts))
    return list(dict(zip(keys, texts, strict=True)).values()), numbered(keys)


def unseen(engine: Engine, texts: list[Text]) -> tuple[Mask, NDArray[np.uint32]]:
    """Which texts no earlier fit has learned from, since only those can judge; and the record with these in it too."""
    own = engine.scorer().analyser.encode(Texts(texts), 0, len(texts), joins=False).signatures()
    return ~np.isin(own, engine.recipe.fitted_on), np.union1d(own, engine.recipe.fitted_on)


def components(links: Ids, count: int) -> Ids:
    """For each of so many things, the lowest that these links lead to."""
    roots = np.arange(count)
    while len(links := links[links[:, 0] != links[:, 1]]):
        np.minimum.at(roots, links.max(axis=1), links.min(axis=1))
        while (roots != roots[roots]).any():
            roots = roots[roots]
        links = roots[links]
    return roots


def pieces(pairs: Ids, is_same: Mask) -> Ids:
    """For each text, the piece that it is held out with: all that its pairs link it to, unless that is too much of
    the data; or else all that it is the same as; or else itself."""
    count = int(pairs.max()) + 1
    found, is_used = np.arange(count), np.bincount(pairs.ravel()) > 0
    for links in (pairs[is_same], pairs):
        roots = components(links, count)
        found = np.where(np.bincount(roots)[roots] <= max(_LARGEST_SHARE * is_used.sum(), 4), roots, found)
    return found


def pair_splits(pairs: Ids, random: np.random.Generator) -> Iterator[tuple[Mask, Mask]]:
    """Given each pair's two pieces: the pairs to learn from and those to judge by. One that spans both is neither."""
    names, numbers = np.unique(pairs, return_inverse=True)
    folds = (random.permutation(len(names)) % FOLDS)[numbers.reshape(pairs.shape)]
    for fold in range(FOLDS):
        yield (folds != fold).all(axis=1), (folds == fold).all(axis=1)


@dataclass
class Trial:
    """A measure that is a mean over held-out items, by the model before a fit and by that after it.

    Items of one cluster may be alike, so they count as one when chance is reckoned.
    """

    _parts: list[tuple[Numbers, Numbers, Ids]] = field(default_factory=list)

    def add(self, before: Numbers, after: Numbers, clusters: Ids) -> None:
        self._parts.append((before, after, clusters))

    def __len__(self) -> int:
        return sum(len(part[0]) for part in self._parts)

    def _all(self, which: int) -> Numbers:
        return np.concatenate([np.zeros(0), *(part[which] for part in self._parts)])

    def mean(self, is_after: bool) -> float:
        return float(self._all(is_after).sum()) / max(len(self), 1)

    def _standard_errors(self, values: Numbers) -> float:
        """How many of them the mean of these values lies above 0."""
        _, clusters = np.unique(self._all(2), return_inverse=True)
        if clusters.max(initial=0) < FOLDS:
            return 0
        spread = np.linalg.norm(np.bincount(clusters, values - values.mean()))
        return float(values.sum() / (spread + 1e-9))

    def beats(self, chance: float, is_after: bool) -> bool:
        return self._standard_errors(self._all(is_after) - chance) > _BEYOND_CHANCE

    def gains(self) -> bool:
        gain = self.mean(True) - self.mean(False)
        return gain > _LEAST_GAIN and self._standard_errors(self._all(1) - self._all(0)) > _CLEAR

    def falls(self) -> bool:
        """By more than any other gain makes up for. A loss that may be chance must be twice as large."""
        loss = self.mean(False) - self.mean(True)
        is_clear = self._standard_errors(self._all(0) - self._all(1)) > _CLEAR
        return loss > (_MOST_LOSS if is_clear else 2 * _MOST_LOSS)
