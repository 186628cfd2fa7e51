"""Strings and lists as arrays, many arrays as one, and back."""

import codecs
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysim._core import Strings
from pysim.support.storage import Tree

_BLOCK = 1 << 20
_TYPES = {name: np.dtype(name) for name in ("uint8", "uint32", "int64")}


def strings_state(strings: Strings) -> Tree:
    return {"blob": strings.blob, "offsets": strings.offsets}


def checked_strings(blob: NDArray[Any], offsets: NDArray[Any]) -> Strings:
    """From a file, which may be damaged."""
    strings = Strings(blob, offsets)
    blob, decoder = strings.blob.ravel(), codecs.getincrementaldecoder("utf-8")("surrogatepass")
    for start in range(0, len(blob), _BLOCK):
        decoder.decode(blob[start : start + _BLOCK].tobytes(), start + _BLOCK >= len(blob))
    if (blob[strings.offsets[strings.offsets < len(blob)]] & 0xC0 == 0x80).any():
        raise ValueError("a string starts inside a character")
    return strings


def stored_strings(state: Tree) -> Strings:
    return checked_strings(state["blob"].array(), state["offsets"].array())


def gathered_strings(parts: Sequence[Strings]) -> Strings:
    lengths = np.concatenate([[0], *(np.diff(strings.offsets) for strings in parts)])
    return Strings(np.concatenate([strings.blob for strings in parts]), np.cumsum(lengths))


def packed(arrays: dict[str, NDArray[Any]]) -> Tree:
    """One file for several arrays, since each mapped file holds a descriptor. The widest come first, to align."""
    ordered = sorted(arrays.items(), key=lambda item: -item[1].itemsize)
    file = np.concatenate([np.ascontiguousarray(array).view(np.uint8) for _, array in ordered])
    return {"file": file, "layout": [[name, array.dtype.name, array.size] for name, array in ordered]}


def unpacked(state: Tree) -> dict[str, NDArray[Any]]:
    file, arrays, start = state["file"].array(), {}, 0
    for name, kind, count in state["layout"]:
        arrays[name] = np.require(np.frombuffer(file, _TYPES[kind], count, start), requirements="A")
        start += arrays[name].nbytes
    return arrays


def flatten(lists: Iterable[Sequence[int]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The values end to end, and where each list starts."""
    lists = list(lists)
    values = np.fromiter(itertools.chain.from_iterable(lists), np.int64)
    return values, np.cumsum([0, *map(len, lists)], dtype=np.int64)


def runs(counts: ArrayLike, sizes: ArrayLike, most_count: int, most_size: int) -> Iterator[range]:
    """Consecutive places that keep within both limits together; or one alone that does not."""
    count_ends, size_ends = np.cumsum(np.append(0, counts)), np.cumsum(np.append(0, sizes))
    start = 0
    while start < len(count_ends) - 1:
        by_count = np.searchsorted(count_ends, count_ends[start] + most_count, "right")
        by_size = np.searchsorted(size_ends, size_ends[start] + most_size, "right")
        stop = max(int(min(by_count, by_size)) - 1, start + 1)
        yield range(start, stop)
        start = stop
