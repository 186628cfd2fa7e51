"""Strings and lists as arrays, and back."""

import codecs
import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from pysim._core import Strings
from pysim.support.storage import Tree

_BLOCK = 1 << 20


def strings_state(strings: Strings) -> Tree:
    return {"blob": strings.blob, "offsets": strings.offsets}


def stored_strings(state: Tree) -> Strings:
    strings = Strings(state["blob"].array(), state["offsets"].array())
    blob, decoder = strings.blob.ravel(), codecs.getincrementaldecoder("utf-8")("surrogatepass")
    for start in range(0, len(blob), _BLOCK):
        decoder.decode(blob[start : start + _BLOCK].tobytes(), start + _BLOCK >= len(blob))
    if (blob[strings.offsets[strings.offsets < len(blob)]] & 0xC0 == 0x80).any():
        raise ValueError("a string starts inside a character")
    return strings


def flatten(lists: Iterable[Sequence[int]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The values end to end, and where each list starts."""
    lists = list(lists)
    values = np.fromiter(itertools.chain.from_iterable(lists), np.int64)
    return values, np.cumsum([0, *map(len, lists)], dtype=np.int64)
