"""The kinds of array that all parts pass around, and a few operations on them."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]


def counts_before(values: NDArray[Any]) -> Ids:
    """Of sorted values: how many equal ones stand before each."""
    return np.arange(len(values)) - np.searchsorted(values, values)


def within(rows: Ids, first: int, count: int) -> slice:
    """Where, among rising rows, those from `first` on stand, up to so many rows later."""
    return slice(*np.searchsorted(rows, [first, first + count]))


def numbered(names: Iterable[Hashable]) -> Ids:
    """From 0, in the order of meeting them."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
