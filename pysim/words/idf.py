"""Inverse document frequency. It belongs to a model, never to a batch."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import Names, Strings
from pysim.analysis.folding import names_of
from pysim.support.bundled import bundled_state
from pysim.support.packing import stored_strings, strings_state
from pysim.support.storage import Tree
from pysim.words.vectors import Vectors


@dataclass(frozen=True, eq=False)
class Idf:
    """Scaled to (0, 1], where 1 is a word that was never seen."""

    names: Names
    values: NDArray[np.float32]

    def __post_init__(self) -> None:
        if self.values.shape != (len(self.names.words),) or not ((self.values > 1e-6) & (self.values <= 1)).all():
            raise ValueError("IDF needs a value above 0 and at most 1 for each word")

    def __getitem__(self, word: str) -> float:
        place = self.names.find(word)
        return float(self.values[place]) if place >= 0 else 1.0

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.names.words, self.values)

    @staticmethod
    @functools.cache
    def bundled() -> "Idf":
        """From jieba's and wordfreq's counts."""
        with bundled_state("vectors") as state:
            return Idf(Vectors.bundled().table.names, state["idf"]["values"].array())

    @classmethod
    def from_counts(cls, counts: Mapping[str, int], texts: int) -> "Idf":
        """From how many of some texts hold each word."""
        values = np.log((2 * texts + 2) / (np.fromiter(counts.values(), float) + 1)) / np.log(2 * texts + 2)
        return cls(names_of(Strings.pack(counts)), values.astype(np.float32))

    def state(self) -> Tree:
        return {"words": strings_state(self.names.words), "values": self.values}

    @classmethod
    def from_state(cls, state: Tree) -> "Idf":
        return cls(names_of(stored_strings(state["words"])), state["values"].array())


def _unpickled(words: Strings, values: NDArray[np.float32]) -> Idf:
    return Idf(names_of(words), values)
