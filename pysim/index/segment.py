"""A batch of an index's entries. It never changes, so searches read it without a lock."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pysim._core import Builder, Encoded, Strings, check_int8
from pysim.scoring.engine import Engine
from pysim.scoring.sentences import Ids
from pysim.support import storage
from pysim.support.decoding import PathLike
from pysim.words.packing import stored_strings, strings_state

Id = int | str
_CHECKED_AT_OPEN = 100_000  # entries; a larger segment is checked at its first use, so that opening stays quick
_TEXT, _WORDS = "t", "w"


def id_key(id: object) -> str:
    """One string for either kind of id: 7 and "7" are different ids."""
    if isinstance(id, str):
        return f"s{id}"
    if isinstance(id, int | np.integer) and not isinstance(id, bool):
        return f"i{id}"
    raise TypeError(f"an id is an int or a str, not {type(id).__name__}")


def id_of(key: str) -> Id:
    return key[1:] if key[0] == "s" else int(key[1:])


def text_record(text: str | list[str]) -> str:
    return _TEXT + text if isinstance(text, str) else _WORDS + json.dumps(text, ensure_ascii=False)


def text_of(record: str) -> str | list[str]:
    return record[1:] if record[0] == _TEXT else list(json.loads(record[1:]))


def _gather(parts: Sequence[tuple[Strings, Ids]]) -> Strings:
    taken = [strings.take(rows) for strings, rows in parts]
    lengths = np.concatenate([[0], *(np.diff(strings.offsets) for strings in taken)])
    return Strings(np.concatenate([strings.blob for strings in taken]), np.cumsum(lengths))


@dataclass(frozen=True, eq=False)
class Entries:
    """`ranks` say where each entry stands in the whole index, which is what breaks ties. A segment's ascend."""

    encoded: Encoded
    keys: Strings
    texts: Strings
    metadata: Strings  # JSON, or "" for none
    ranks: Ids

    @classmethod
    def gathered(cls, parts: Sequence[tuple["Entries", Ids]]) -> "Entries":
        """The chosen rows of several, without cutting any text again."""
        builder = Builder(parts[0][0].encoded.arrays["vectors"].shape[1])
        for entries, rows in parts:
            builder.extend(entries.encoded, rows)
        keys, texts, metadata = (
            _gather([(getattr(entries, name), rows) for entries, rows in parts])
            for name in ("keys", "texts", "metadata")
        )
        ranks = np.concatenate([entries.ranks[rows] for entries, rows in parts])
        return cls(builder.finish(), keys, texts, metadata, ranks).by_rank()

    def by_rank(self) -> "Entries":
        return self if (np.diff(self.ranks) >= 0).all() else Entries.gathered([(self, np.argsort(self.ranks))])

    def state(self) -> storage.Tree:
        strings = {name: strings_state(getattr(self, name)) for name in ("keys", "texts", "metadata")}
        return {"encoded": self.encoded.arrays, "ranks": self.ranks, **strings}

    @classmethod
    def from_state(cls, state: storage.Tree, engine: Engine, count: int) -> "Entries":
        encoded = Encoded(**{name: stored.array() for name, stored in state["encoded"].items()})
        encoded.check(engine.recipe.vectors.table.row_bytes, engine.recipe.thesaurus.table.size)
        if engine.recipe.vectors.table.quantised:
            check_int8(encoded.arrays["vectors"].view(np.int8))
        keys, texts, metadata = (stored_strings(state[name]) for name in ("keys", "texts", "metadata"))
        ranks = state["ranks"].array()
        if {len(encoded), len(keys), len(texts), len(metadata)} != {count} or ranks.shape != (count,):
            raise ValueError("a segment's arrays disagree in length")
        if ranks.dtype != np.int64 or (ranks <= np.append(-1, ranks[:-1])).any():
            raise ValueError("a segment's ranks make no sense")
        return cls(encoded, keys, texts, metadata, ranks)


@dataclass(frozen=True, eq=False)
class Segment:
    """Entries, and which of them have not been deleted or replaced since."""

    entries: Callable[[], Entries]
    alive: np.ndarray
    size: int

    @classmethod
    def of(cls, entries: Entries, alive: np.ndarray | None = None) -> "Segment":
        alive = np.ones(len(entries.ranks), np.bool_) if alive is None else alive
        return cls(lambda: entries, alive, int(np.count_nonzero(alive)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Segment.of, (self.entries(), self.alive)

    def without(self, rows: list[int]) -> "Segment":
        if not rows:
            return self
        alive = self.alive.copy()
        alive[rows] = False
        return Segment(self.entries, alive, self.size - len(rows))

    def living(self) -> tuple[Entries, Ids]:
        return self.entries(), np.flatnonzero(self.alive)

    def state(self) -> storage.Tree:
        return {"count": len(self.alive), "dead": np.flatnonzero(~self.alive), **self.entries().state()}

    @classmethod
    def from_state(cls, state: storage.Tree, engine: Engine, folder: PathLike) -> "Segment":
        count, opened = state["count"], list[Entries]()
        if not 0 <= count <= state["ranks"].size:
            raise ValueError("a segment's count makes no sense")

        def entries() -> Entries:
            if not opened:
                with storage.damage_reported(folder):
                    opened.append(Entries.from_state(state, engine, count))
            return opened[0]

        alive = np.ones(count, np.bool_)
        alive[state["dead"].array()] = False
        if count < _CHECKED_AT_OPEN:
            entries()
        return cls(entries, alive, int(np.count_nonzero(alive)))


def metadata_record(metadata: Any) -> str:
    """Refuses what would not come back the same."""
    if metadata is None:
        return ""
    try:
        record = json.dumps(metadata, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise TypeError(f"metadata must be plain JSON values: {error}") from None
    if json.loads(record) != metadata:
        raise TypeError("metadata must be plain JSON values: use lists for tuples, and str for the keys of a dict")
    return record
