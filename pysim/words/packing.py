"""Strings and lists as arrays, and back."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from pysim._core.strings import Strings
from pysim.support.storage import Tree


def strings_state(strings: Strings) -> Tree:
    return {"blob": strings.blob, "offsets": strings.offsets}


def stored_strings(state: Tree) -> Strings:
    return Strings(state["blob"].array(), state["offsets"].array())


def flatten(lists: Iterable[Sequence[int]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The values end to end, and where each list starts."""
    lists = list(lists)
    values = np.fromiter(itertools.chain.from_iterable(lists), np.int64)
    return values, np.cumsum([0, *map(len, lists)], dtype=np.int64)
