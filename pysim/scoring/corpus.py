"""Texts that are already cut and encoded."""

from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np

from pysim._core import Tokens
from pysim.analysis.cutting import Text


class Corpus(Sequence[Text]):
    """What `Model.encode` returns: a sequence of the texts, which that model need not cut again.

    Any other model accepts it too, and encodes the texts afresh.
    """

    def __init__(self, texts: Sequence[Text], encoded: Tokens | None = None, owner: object = None) -> None:
        self._texts, self._encoded, self._owner = texts, encoded, owner

    def encoded_by(self, owner: object) -> Tokens | None:
        return self._encoded if owner is self._owner else None

    def __len__(self) -> int:
        return len(self._texts)

    def __iter__(self) -> Iterator[Text]:
        return iter(self._texts)

    @overload
    def __getitem__(self, at: int) -> Text: ...
    @overload
    def __getitem__(self, at: slice) -> "Corpus": ...
    def __getitem__(self, at: int | slice) -> "Text | Corpus":
        if not isinstance(at, slice):
            return self._texts[at]
        encoded = None if self._encoded is None else self._encoded.take(np.arange(*at.indices(len(self))))
        return Corpus(self._texts[at], encoded, self._owner)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} texts>"

    def __reduce__(self) -> tuple[type["Corpus"], tuple[Sequence[Text]]]:
        return Corpus, (self._texts,)
