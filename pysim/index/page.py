"""A bounded run of an index's entries: what is saved, checked and rewritten as one. It never changes."""

import bisect
import functools
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import Strings, Tokens
from pysim.index.records import id_of, metadata_of, text_of
from pysim.scoring.engine import Engine
from pysim.scoring.hits import Hit
from pysim.scoring.same import Digests, digests
from pysim.support import storage
from pysim.support.arrays import Ids, Mask
from pysim.support.decoding import PathLike
from pysim.support.packing import checked_strings, gathered_strings, packed, runs, unpacked

MOST_ENTRIES, MOST_BYTES = 65_536, 8 << 20
RANKS = 1 << 33  # a search packs a rank and a place into 63 bits
Analysis = tuple[NDArray[Any], NDArray[Any], Strings]  # as Tokens.state gives it


@dataclass(frozen=True, eq=False)
class Entries:
    """`ranks` say where each entry stands in the whole index, which is what breaks ties."""

    keys: Strings
    texts: Strings
    metadata: Strings  # JSON, or "" for none
    ranks: Ids
    analysis: Analysis

    def __post_init__(self) -> None:
        if {len(self.texts), len(self.metadata), len(self.analysis[1]), self.ranks.size} != {len(self.keys)}:
            raise ValueError("its entries' arrays disagree in length")
        if self.ranks.dtype != np.int64 or self.ranks.ndim != 1 or ((self.ranks < 0) | (self.ranks >= RANKS)).any():
            raise ValueError("its entries' ranks make no sense")

    def tokens(self, engine: Engine, into: Tokens | None = None) -> Tokens:
        with storage.damage_reported("the index"):
            return (Tokens(engine.lexicon) if into is None else into).load(*self.analysis)

    def digests(self, engine: Engine, threads: int) -> Digests:
        """Equal for texts that are `same`."""
        return digests(engine, list(map(text_of, self.texts)), threads)

    def mappings(self) -> list[dict[str, Any]]:
        """The metadata, read all at once. What is no object counts as an empty one."""
        with storage.damage_reported("the index"):
            values = json.loads("[" + ",".join([each if each[:1] == "{" else "{}" for each in self.metadata]) + "]")
            if len(values) != len(self.keys) or not all(isinstance(each, dict) for each in values):
                raise ValueError("its metadata makes no sense")
        return list(values)

    @classmethod
    def gathered(cls, engine: Engine, parts: Sequence[tuple["Entries", Ids]]) -> "Entries":
        """The chosen rows of several, without analysing any text again, and with no trace of the other rows."""
        tokens = Tokens(engine.lexicon)
        for entries, rows in parts:
            tokens.extend(entries.tokens(engine), rows)
        keys, texts, metadata = (
            gathered_strings([getattr(entries, name).take(rows) for entries, rows in parts])
            for name in ("keys", "texts", "metadata")
        )
        return cls(
            keys, texts, metadata, np.concatenate([entries.ranks[rows] for entries, rows in parts]), tokens.state()
        )


def hits(found: list[tuple[float, Entries, int]]) -> list[Hit]:
    """From each one's score, its page's entries and its row there."""
    with storage.damage_reported("the index"):
        return [
            Hit(id_of(page.keys[row]), text_of(page.texts[row]), score, metadata_of(page.metadata[row]))
            for score, page, row in found
        ]


def _strings_arrays(name: str, strings: Strings) -> dict[str, NDArray[Any]]:
    return {name: strings.blob, f"{name} lengths": np.diff(strings.offsets).astype(np.uint32)}


def _strings_from(arrays: dict[str, NDArray[Any]], name: str) -> Strings:
    return checked_strings(arrays[name], np.append(0, arrays[f"{name} lengths"].cumsum(dtype=np.int64)))


class Page:
    """Its keys have a file of their own, so that finding an id reads nothing else."""

    def __init__(self, count: int, size: int, keys: Callable[[], Strings], entries: Callable[[], Entries]) -> None:
        self.count, self.size, self.keys, self.entries = count, size, keys, entries
        self._saved: tuple[bytes, storage.Tree] | None = None  # of which rows

    @classmethod
    def of(cls, entries: Entries) -> "Page":
        size = entries.keys.blob.size + entries.texts.blob.size + entries.metadata.blob.size
        return cls(len(entries.keys), size, lambda: entries.keys, lambda: entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return Page.of, (self.entries(),)

    def state(self, engine: Engine, alive: Mask) -> storage.Tree:
        """Of the living rows alone. The files are hashed once, and later saves find them in place."""
        if self._saved is None or self._saved[0] != alive.tobytes():
            page = self if alive.all() else Page.of(Entries.gathered(engine, [(self.entries(), np.flatnonzero(alive))]))
            entries = page.entries()
            tokens, lengths, overflow = entries.analysis
            body = {"ranks": entries.ranks, "tokens": tokens, "token counts": lengths}
            for name, strings in (("texts", entries.texts), ("metadata", entries.metadata), ("overflow", overflow)):
                body |= _strings_arrays(name, strings)
            files = {"keys": packed(_strings_arrays("keys", entries.keys)), "body": packed(body)}
            self._saved = alive.tobytes(), {"count": page.count, "size": page.size, **storage.frozen(files)}
        return self._saved[1]

    @classmethod
    def from_state(cls, state: storage.Tree, folder: PathLike) -> "Page":
        """Each file is checked at its first use."""
        count = state["count"]
        if type(count) is not int or not 0 < count <= state["body"]["file"].size:
            raise ValueError("a page's count makes no sense")

        @functools.cache
        def keys() -> Strings:
            with storage.damage_reported(folder):
                if len(strings := _strings_from(unpacked(state["keys"]), "keys")) != count:
                    raise ValueError("a page's count makes no sense")
                return strings

        @functools.cache
        def entries() -> Entries:
            with storage.damage_reported(folder):
                arrays = unpacked(state["body"])
                texts, metadata, overflow = (_strings_from(arrays, name) for name in ("texts", "metadata", "overflow"))
                return Entries(
                    keys(), texts, metadata, arrays["ranks"], (arrays["tokens"], arrays["token counts"], overflow)
                )

        page = cls(count, int(state["size"]), keys, entries)
        page._saved = b"\1" * count, state
        return page


def located(starts: list[int], row: int) -> tuple[int, int]:
    """Of a row of some pages together: its page, and its row there."""
    number = bisect.bisect(starts, row) - 1
    return number, row - starts[number]


def page_runs(counts: Sequence[int] | Ids, sizes: Sequence[int] | Ids) -> Iterator[range]:
    return runs(counts, sizes, MOST_ENTRIES, MOST_BYTES)


def paginated(
    engine: Engine, keys: Strings, texts: Strings, metadata: Strings, ranks: Ids, tokens: Tokens
) -> list[Page]:
    sizes = np.diff(keys.offsets + texts.offsets + metadata.offsets)
    pages = []
    for run in page_runs(np.ones(len(keys), np.int64), sizes):
        rows = np.arange(run.start, run.stop)
        analysis = Tokens(engine.lexicon).extend(tokens, rows).state()
        pages.append(Page.of(Entries(keys.take(rows), texts.take(rows), metadata.take(rows), ranks[rows], analysis)))
    return pages
