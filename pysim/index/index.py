"""The public index."""

import copy
import itertools
import os
import secrets
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pysim._core import Strings, plain_text
from pysim.analysis.cutting import Text, Tokenize
from pysim.index.contents import Contents
from pysim.index.default_score import score_for
from pysim.index.filters import Filter, Where, conditions
from pysim.index.page import hits
from pysim.index.records import Id, id_key, id_of, integer_keys, metadata_records, text_record
from pysim.index.searching import Request
from pysim.index.stored import contents_state, is_current, stored_by, stored_contents
from pysim.model import Model, Texts, default_model
from pysim.scoring.corpus import Corpus
from pysim.scoring.hits import Hit
from pysim.scoring.recipe import Recipe
from pysim.scoring.same import digests
from pysim.scoring.settings import SIMILARITY, By, checked_by
from pysim.support import storage
from pysim.support.checks import as_list, number_between, same_length, whole_number
from pysim.support.decoding import PathLike
from pysim.support.errors import ConflictError, DataError
from pysim.support.workers import Progress, reporting, thread_count

_KEPT_REVISIONS = 64


@dataclass
class _Origin:
    """A folder that an index was loaded from or saved to, and the index's edits since."""

    identity: str  # the same through all saves of one index
    revisions: list[str]  # its last few saves, the latest first
    by: By | None  # as it was saved there
    edited: dict[str, bool] = field(default_factory=dict)  # by key: whether the index chose the id itself


def _revisions(state: storage.Tree) -> list[str]:
    return [state["revision"], *state.get("earlier", ())]


def _fingerprint(model: Model) -> str:
    return storage.fingerprint(model.engine.recipe.state())


def _keys(ids: Any) -> list[str]:
    return [id_key(id) for id in (ids if isinstance(ids, set | frozenset) else as_list(ids, "ids"))]


class Index:
    """Texts by id, searched exactly. Any number of threads may search while others edit.

    Args:
        model: What scores the texts; the default model if None.
        by: The score that searches use. If None, it is the score that the model was fitted for. Failing that, the
            first texts that are added settle it: relevance for passages, and similarity for sentences.
    """

    def __init__(self, model: Model | None = None, *, by: By | None = None) -> None:
        if model is not None and not isinstance(model, Model):
            raise TypeError(f"an Index takes a Model, not {type(model).__name__}; add texts with index.add(texts)")
        self._model = default_model() if model is None else model
        self._by = self._model.engine.recipe.fitted_for if by is None else checked_by(by)
        self._contents = Contents()
        self._model_state: storage.Tree | None = None  # as last loaded or saved, so that it is hashed only once
        self._origins: dict[Path, _Origin] = {}
        self._lock = threading.RLock()
        _INDEXES.add(self)

    def __getstate__(self) -> tuple[Model, By | None, Contents, dict[Path, _Origin]]:
        with self._lock:
            return self._model, self._by, self._contents, copy.deepcopy(self._origins)

    def __setstate__(self, state: tuple[Model, By | None, Contents, dict[Path, _Origin]]) -> None:
        Index.__init__(self, state[0])
        _, self._by, self._contents, self._origins = state

    @property
    def model(self) -> Model:
        return self._model

    @property
    def contents(self) -> Contents:
        """For the rest of pysim; not part of the public API."""
        return self._contents

    @property
    def by(self) -> By | None:
        """The score that searches use by default. It is saved, and is None until it is settled."""
        return self._by

    @by.setter
    def by(self, by: By) -> None:
        with self._lock:
            self._by = checked_by(by)

    def __len__(self) -> int:
        return len(self._contents)

    def __contains__(self, id: object) -> bool:
        return self._contents.find(id_key(id)) is not None

    def __repr__(self) -> str:
        score = f", by {self._by}" if self._by else ""
        return f"<Index of {len(self):,} texts{score}>"

    def ids(self) -> list[Id]:
        """In the order of adding."""
        return list(map(id_of, self._contents.keys()))

    def metadata_keys(self) -> list[str]:
        """Every key that a filter could use."""
        pages = self._contents.masked_pages()
        records = (each for page, alive in pages for each in itertools.compress(page.entries().mappings(), alive))
        return list(dict.fromkeys(itertools.chain.from_iterable(records)))

    def get(self, id: Id) -> Hit:
        contents = self._contents
        if (place := contents.find(id_key(id))) is None:
            raise KeyError(f"the index has no id {id!r}")
        return hits([(1.0, *contents.at(place))])[0]

    def add(
        self,
        texts: Texts,
        ids: Iterable[Id] | None = None,
        metadata: Iterable[Any] | None = None,
        *,
        workers: int | None = None,
        progress: Progress = None,
    ) -> list[Id]:
        """Add texts, replacing any that have the same ids. Without ids, each gets an integer never used before."""
        engine, threads = self._model.engine, thread_count(workers)
        plain = list(map(plain_text, as_list(texts, "texts")))
        keys = None if ids is None else [id_key(id) for id in as_list(ids, "ids")]
        records = [""] * len(plain) if metadata is None else metadata_records(as_list(metadata, "metadata"))
        same_length(texts=plain, **({} if keys is None else {"ids": keys}))
        same_length(texts=plain, metadata=records)
        seen: set[str] = set()
        for key in keys or ():
            if key in seen:
                raise ValueError(f"the id {id_of(key)!r} is given twice")
            seen.add(key)
        with reporting(progress, len(plain), "Indexing") as advance:
            tokens = engine.encode(texts if isinstance(texts, Corpus) else plain, threads, advance)
        stored = Strings.pack(map(text_record, plain)), Strings.pack(records)
        with self._lock:
            if keys is None:
                next_id = self._contents.next_id + len(plain)
                added: list[Id] = list(range(self._contents.next_id, next_id))
                keys = integer_keys(added)
            else:
                added = list(map(id_of, keys))
                next_id = max((id + 1 for id in added if isinstance(id, int)), default=0)
            contents = self._contents.with_entries(engine, Strings.pack(keys), *stored, tokens, next_id, ids is None)
            self._by = self._by or score_for(tokens.lengths())
            self._edit(contents, keys, ids is None)
        return added

    def delete(self, ids: Iterable[Id]) -> None:
        """Deletes nothing if any of the ids is unknown."""
        keys = _keys(ids)
        with self._lock:
            for key in keys:
                if self._contents.find(key) is None:
                    raise KeyError(f"the index has no id {id_of(key)!r}; nothing was deleted")
            self._edit(self._contents.without(self._model.engine, keys), keys, False)

    def _edit(self, contents: Contents, keys: list[str], chosen_here: bool) -> None:
        for origin in self._origins.values():
            for key in keys:
                origin.edited.setdefault(key, chosen_here)
        self._contents = contents

    def search(
        self,
        query: Text,
        k: int = 10,
        cutoff: float = 0.0,
        *,
        by: By | None = None,
        ids: Iterable[Id] | None = None,
        where: Where | Filter | None = None,
        distinct: str | None = None,
        strict: bool = False,
        workers: int | None = None,
    ) -> list[Hit]:
        """The best k that reach the cutoff. Ties rank in the order of adding. `by` is the index's own unless given.

        Only texts count that are among `ids`, whose metadata meets `where`, and with `strict` that are `same` as the
        query. With `distinct`, only the best one counts for each value of that metadata key.
        """
        k, cutoff, engine = whole_number(k, "k"), number_between(cutoff, "cutoff"), self._model.engine
        if not isinstance(distinct, str | None):
            raise TypeError(f"distinct is one key of the metadata, as a str; not {type(distinct).__name__}")
        if not isinstance(strict, bool | np.bool_):
            raise TypeError("strict must be True or False")
        filters = conditions(where), distinct, tuple(digests(engine, [query])[0].tolist()) if strict else None
        by = (self._by or SIMILARITY) if by is None else checked_by(by)
        request = Request(engine.encode([query]), by, k, cutoff, *filters, thread_count(workers))
        return hits(self._contents.search(engine, request, None if ids is None else _keys(ids)))

    def save(self, folder: PathLike) -> None:
        """Write the index and its model, all or nothing.

        If another writer has saved this index there since it was loaded, the edits made here go on top of theirs.
        """
        path = Path(folder).resolve()
        with storage.writing(folder, "index"), self._lock:
            contents, by, origin = self._contents, self._by, self._origins.get(path)
            if manifest := storage.check_target(path, "index"):
                origin = origin or self._moved_origin(manifest["content"], path)
                if origin and manifest["content"]["revision"] != origin.revisions[0]:
                    theirs = storage.load(path, "index")
                    contents = self._merged(theirs, origin, path)
                    by = (theirs.get("by") or by) if by == origin.by else by
            earlier = _revisions(manifest["content"])[:_KEPT_REVISIONS] if origin and manifest else []
            identity = origin.identity if origin else secrets.token_hex(16)
            saved = _Origin(identity, [secrets.token_hex(16), *earlier], by)
            self._model_state = self._model_state or storage.frozen(self._model.engine.recipe.state())
            state = {
                "identity": saved.identity,
                "revision": saved.revisions[0],
                "earlier": earlier,
                "by": by,
                "model": self._model_state,
            } | contents_state(contents, self._model.engine)
            storage.save(folder, "index", state)
            self._contents, self._by, self._origins[path] = contents, by, saved

    def _moved_origin(self, state: storage.Tree, folder: Path) -> _Origin | None:
        """An origin that was renamed or copied to this folder. None if what is there may simply be replaced."""
        relatives = [origin for origin in self._origins.values() if origin.identity == state["identity"]]
        if any(state["revision"] in origin.revisions[1:] for origin in relatives):  # an older copy
            return None
        origin = next((origin for origin in relatives if origin.revisions[0] in _revisions(state)), None)
        if relatives and not origin:
            raise ConflictError(f"{folder} holds a copy of this index with edits of its own; save to another folder")
        return origin

    def _merged(self, state: storage.Tree, origin: _Origin, folder: Path) -> Contents:
        if state["identity"] != origin.identity:
            raise ConflictError(f"another index has taken this one's place in {folder}; save to another folder")
        engine = self._model.engine
        ours, theirs = self._contents, stored_contents(state, engine, folder)
        places = {key: ours.find(key) for key in origin.edited}
        for key, chosen_here in origin.edited.items():
            if chosen_here and places[key] and int(id_of(key)) < theirs.next_id:
                raise ConflictError(
                    f"another writer has used the id {id_of(key)} in {folder}, so nothing was saved; load it and "
                    "add again. Writers at work together should give ids of their own, or use Index.editing"
                )
        theirs = theirs.without(engine, (key for key, place in places.items() if not place and not origin.edited[key]))
        if any(places.values()):
            new = ours.gathered(engine, filter(None, places.values()))
            return theirs.with_entries(
                engine, new.keys, new.texts, new.metadata, new.tokens(engine), ours.next_id, False
            )
        return Contents(theirs.segments, theirs.next_rank, max(ours.next_id, theirs.next_id))

    @classmethod
    def load(cls, folder: PathLike, *, tokenizer: Tokenize | None = None) -> "Index":
        """Map a saved index into memory. `tokenizer` is as for `Model.load`."""
        state = storage.load(folder, "index")
        with storage.damage_reported(folder):
            index = cls(Model.from_recipe(Recipe.from_state(state["model"], state["version"], tokenizer)))
            index._contents = stored_contents(state, index.model.engine, folder)
            index._by = stored_by(state, index._contents, index.model.engine)
            index._model_state = state["model"] if is_current(state, index.model.engine) else None
            index._origins[Path(folder).resolve()] = _Origin(state["identity"], _revisions(state), index._by)
        return index

    @classmethod
    @contextmanager
    def editing(
        cls, folder: PathLike, model: Model | None = None, *, tokenizer: Tokenize | None = None
    ) -> Iterator["Index"]:
        """Load an index, or start one with `model`, and save it after the block. Other writers wait meanwhile.

        `tokenizer` is as for `load`; the model's own function serves too.
        """
        if tokenizer is None and model is not None and callable(model.engine.recipe.tokenizer):
            tokenizer = model.engine.recipe.tokenizer
        with storage.writing(folder, "index"):
            if Path(folder, storage.MANIFEST).exists():
                index = cls.load(folder, tokenizer=tokenizer)
            else:
                index = cls(Model(tokenizer=tokenizer) if tokenizer and model is None else model)
            if model is not None and model is not index.model and _fingerprint(model) != _fingerprint(index.model):
                raise DataError(f"{folder} was built with another model, and keeps it; give none, or start a new index")
            yield index
            index.save(folder)


_INDEXES: "weakref.WeakSet[Index]" = weakref.WeakSet()


def _renew_locks() -> None:
    """A thread that held a lock does not exist in a forked child, and would never release it."""
    for index in _INDEXES:
        index._lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)
