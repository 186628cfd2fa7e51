"""Word vectors: the bundled ones, or a user's own."""

import functools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import LARGEST_INT8, MOST_INT8_DIMENSIONS, Strings, VectorTable
from pysim.analysis.folding import extended, names_of
from pysim.support import storage
from pysim.support.bundled import bundled_state
from pysim.support.checks import as_words, whole_number
from pysim.support.decoding import PathLike
from pysim.support.packing import stored_strings, strings_state
from pysim.words.vector_files import read_vectors

_ROWS_AT_A_TIME = 1 << 14


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Each row at length 1; a row of zeros stays so."""
    result: NDArray[np.float32] = vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-30)[:, None]
    return result


def _blank_rows(count: int, dimensions: int, quantise: bool) -> NDArray[Any]:
    step = 64 if quantise else 16  # the kernels read 64 bytes at a time
    return np.zeros((count, -(-dimensions // step) * step), np.int8 if quantise else np.float32)


def _stored(units: NDArray[Any], quantise: bool) -> NDArray[Any]:
    if quantise:
        units = np.rint(units * (LARGEST_INT8 / (np.abs(units).max(axis=1, keepdims=True) + 1e-30)))
    return units


class Vectors:
    """A table of word vectors. Make one with `load`, `from_gensim`, `from_arrays` or `bundled`.

    `skipped` counts the rows that were left out, by cause.
    """

    def __init__(
        self,
        words: Strings,
        rows: NDArray[Any],
        lengths: NDArray[np.float32],
        dimensions: int,
        skipped: dict[str, int],
    ) -> None:
        self._parts = words, rows, lengths, dimensions, skipped
        self.words, self.dimensions, self.skipped = words, dimensions, skipped
        # The median; np.median imports numpy.ma, which is a twentieth of a command's start.
        middle = [(len(lengths) - 1) // 2, len(lengths) // 2]
        self._typical_length = float(np.partition(lengths, middle)[middle].mean()) if len(lengths) else 1.0
        if not 0 < self._typical_length < np.inf:
            raise ValueError("a vector's length is not a positive number")
        relative = np.clip(lengths.astype(float) / self._typical_length, 1e-6, 1e6)
        self.table = VectorTable(names_of(words), rows, relative)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        """Whether the table holds the word itself. The bundled one composes a vector for any other."""
        return isinstance(word, str) and self.table.names.find(word) >= 0

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        row, length = self.table.vector(word)
        if not length:
            raise KeyError(word)
        vector = row[: self.dimensions].astype(np.float32)
        return vector * np.float32(length * self._typical_length / np.linalg.norm(vector))

    def __repr__(self) -> str:
        return f"<Vectors of {len(self):,} words in {self.dimensions} dimensions>"

    def __reduce__(self) -> tuple[Any, ...]:
        is_bundled = self.table.composes and self is Vectors.bundled()
        return (Vectors.bundled, ()) if is_bundled else (Vectors, self._parts)

    @staticmethod
    @functools.cache
    def bundled() -> "Vectors":
        with bundled_state("vectors") as state:
            return Vectors.from_state(state)

    @staticmethod
    def empty() -> "Vectors":
        return Vectors(Strings.pack([]), np.zeros((0, 0), np.int8), np.zeros(0, np.float32), 0, {})

    @classmethod
    def load(cls, path: PathLike, *, limit: int | None = None, encoding: str | None = None) -> "Vectors":
        """Read word2vec text or binary, or fastText .vec, plain or packed; or map a folder that `save` wrote.

        `limit` keeps only the first so many rows.
        """
        limit = None if limit is None else whole_number(limit, "limit")
        if Path(path).is_dir():
            with storage.damage_reported(path):
                vectors = cls.from_state(storage.load(path, "vectors"))
            return vectors if limit is None or limit >= len(vectors) else vectors._first(limit)
        return cls._from_rows(*read_vectors(path, limit, encoding))

    @classmethod
    def from_gensim(cls, keyed_vectors: Any, *, limit: int | None = None) -> "Vectors":
        if not hasattr(keyed_vectors, "index_to_key"):
            raise TypeError(f"expected gensim's KeyedVectors, such as model.wv, not {type(keyed_vectors).__name__}")
        keys = keyed_vectors.index_to_key[: None if limit is None else whole_number(limit, "limit")]
        return cls._from_rows(
            [key if isinstance(key, str) else None for key in keys], keyed_vectors.vectors[: len(keys)]
        )

    @classmethod
    def from_arrays(cls, words: Sequence[str], vectors: Any, *, quantise: bool = False) -> "Vectors":
        """A row for each word. With `quantise`, rows are stored as int8 and unknown words are composed."""
        words, vectors = as_words(words, "words"), np.asarray(vectors, np.float32)
        if vectors.ndim != 2 or len(vectors) != len(words) or not vectors.shape[1]:
            raise ValueError(f"expected a row of numbers for each of {len(words):,} words, not shape {vectors.shape}")
        return cls._from_rows(words, vectors, quantise)

    @classmethod
    def _from_rows(cls, words: Sequence[str | None], vectors: NDArray[Any], quantise: bool = False) -> "Vectors":
        with np.errstate(all="ignore"):
            lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float)).astype(np.float32)
        kept: dict[str, int] = {}
        skipped: Counter[str] = Counter()
        for row, (word, length) in enumerate(zip(words, lengths.tolist(), strict=True)):
            if not word:
                skipped["broken word"] += 1
            elif word in kept:
                skipped["duplicate"] += 1
            elif not 0 < length < np.inf:
                skipped["zero" if length == 0 else "not a number"] += 1
            else:
                kept[word] = row
        chosen, dimensions = np.fromiter(kept.values(), np.int64), vectors.shape[1]
        rows = _blank_rows(len(chosen), dimensions, quantise)
        for start in range(0, len(chosen), _ROWS_AT_A_TIME):
            part = chosen[start : start + _ROWS_AT_A_TIME]
            rows[start : start + len(part), :dimensions] = _stored(vectors[part] / lengths[part, None], quantise)
        return cls(Strings.pack(kept), rows, lengths[chosen], dimensions, {**skipped})

    def moved(self, turn: NDArray[np.float32] | None, words: Sequence[str], directions: NDArray[Any]) -> "Vectors":
        """A table in which these words, which may be new, point in these directions, and every other row is
        multiplied by `turn`. Lengths stay, and so the words' weights do."""
        _, old, lengths, _, skipped = self._parts
        (names, places), dimensions = extended(self.table.names, words), directions.shape[1]
        new = [names[row] for row in range(len(self), len(names))]
        quantise = self.table.composes and dimensions <= MOST_INT8_DIMENSIONS
        rows = _blank_rows(len(names), dimensions, quantise)
        for start in range(0, len(self), _ROWS_AT_A_TIME):
            block = old[start : start + _ROWS_AT_A_TIME, : self.dimensions]
            block = block if turn is None else _stored(unit(block.astype(np.float32) @ turn), quantise)
            rows[start : start + len(block), :dimensions] = block
        rows[places, :dimensions] = _stored(unit(directions), quantise)
        added = np.array([self.table.vector(word)[1] or 1 for word in new], np.float32) * self._typical_length
        return Vectors(names, rows, np.concatenate([lengths, added]), dimensions, skipped)

    def _first(self, count: int) -> "Vectors":
        words = [self.words[row] for row in range(count)]
        return self._from_rows(words, np.array([self[word] for word in words]), self.table.composes)

    def save(self, folder: PathLike) -> None:
        """Write a folder that `load` maps into memory, so that processes share one copy."""
        storage.save(folder, "vectors", self.state())

    def state(self) -> storage.Tree:
        words, rows, lengths, dimensions, skipped = self._parts
        return {
            "words": strings_state(words),
            "rows": rows,
            "lengths": lengths,
            "dimensions": dimensions,
            "skipped": skipped,
        }

    @classmethod
    def from_state(cls, state: storage.Tree) -> "Vectors":
        rows, lengths = state["rows"].array(), state["lengths"].array()
        return cls(stored_strings(state["words"]), rows, lengths, int(state["dimensions"]), state["skipped"])
