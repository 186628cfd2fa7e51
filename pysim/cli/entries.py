"""A table's rows as entries of an index.

An FAQ's phrasings are entries of their own, with the same metadata. Under the id 7 they are 7, 7#2, 7#3 and so on.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Literal

from pysim.analysis.cutting import Text
from pysim.cli.repeats import Repeats
from pysim.index.index import Index
from pysim.index.records import resolved
from pysim.support.errors import DataError
from pysim.support.workers import Advance
from pysim.tables.blocks import Block, are_strings, missing
from pysim.tables.cells import Column, Row, as_text, distinct
from pysim.tables.columns import id_column, named, text_fields
from pysim.tables.faq import Groups, Phrasings
from pysim.tables.reader import Choice, Table

GROUP = "group"  # the key of an FAQ's metadata that holds the id, or else the standard question
_ROWS_AT_A_TIME = 200_000
OnSame = Literal["refuse", "replace", "keep"]
Entry = tuple[Text, str, dict[str, Any]]
Batch = tuple[Sequence[Text], Sequence[str], Sequence[Any] | None]  # texts, ids and metadata


@dataclass(frozen=True)
class Counts:
    """How many texts were new, how many replaced others, and how many the index held already."""

    added: int
    replaced: int = 0
    unchanged: int = 0

    def __str__(self) -> str:
        passed_over = f", with {self.unchanged:,} there already" if self.unchanged else ""
        return f"added {self.added:,} and replaced {self.replaced:,}{passed_over}"


def _as_json(values: Sequence[Any]) -> Sequence[Any]:
    """Dates and the like become text, and NaN null."""
    if are_strings(values):
        return values
    return list(json.loads(json.dumps(values, default=as_text), parse_constant=lambda name: None))


def _numbered(id: str, number: int) -> str:
    return id if number == 1 else f"{id}#{number}"


def _is_phrasing(stored: Index, id: str) -> bool:
    metadata = stored.get(id).metadata if id in stored else None
    return isinstance(metadata, dict) and next(iter(metadata), None) == GROUP


def other_phrasings(stored: Index, ids: Iterable[str]) -> list[str]:
    """The ids of these ids' phrasings after the first."""
    wanted = {id for id in ids if _is_phrasing(stored, id)}
    parts = (id.rpartition("#") for id in (stored.ids() if wanted else ()) if isinstance(id, str))
    return [f"{id}#{n}" for id, _, n in parts if id in wanted and n.isdigit() and _is_phrasing(stored, f"{id}#{n}")]


class Entries:
    def __init__(self, table: Table, columns: Sequence[Choice], id: Choice | None, is_faq: bool, has_ids: bool) -> None:
        self._table = table
        ids = id_column(table) if id is None else named(table, id)
        self._ids = ids if has_ids else None
        if id is None and self._ids:
            table.notes.infer(f"the ids are in the column {self._ids.name}")
        count = len(columns) or 1
        fields = text_fields(table, columns, count, "is added with an empty one", besides=[ids])
        self._phrasings = Phrasings(fields, is_faq)
        self._groups = Groups(table, self._phrasings, self._ids)
        names = [each.name for each in distinct([Column(GROUP)] * self._phrasings.is_faq + table.columns)]
        self._names = {at: names[at + self._phrasings.is_faq] for at in self._groups.others}
        self._lines: dict[str, int] = {}  # of each id
        self._counts = Counter[str]()  # of each id's phrasings so far
        self._seen: set[str] = set()

    def _claim(self, id: str, line: int) -> str:
        notes = self._table.notes
        if self._lines.setdefault(id, line) != line:
            hint = "" if self._phrasings.is_faq else ". If they are phrasings of one question, pass --groups"
            hint += ". If that column holds no ids, pass --no-ids"
            raise DataError(
                f"{notes.where(line)}: the id {id!r} is on {notes.unit} {self._lines[id]} too; nothing was added{hint}"
            )
        return id

    def _id(self, stored: Index, cell: Any, line: int) -> str:
        typed, where = as_text(cell).strip(), self._table.notes.where
        if not typed:
            raise DataError(f"{where(line)}: the id is missing; nothing was added")
        if resolved(stored, typed) != typed:
            raise DataError(
                f"{where(line)}: the index gave the id {typed} to a text of its own; "
                "delete that one first if this is to replace it. Nothing was added"
            )
        return typed

    def _plain(self, stored: Index, block: Block) -> Batch:
        """A column at a time, where each row is one entry."""
        texts, ids = self._phrasings.fields[0].texts(block), []
        for at in missing(texts):
            texts[at] = ""
        if self._ids:
            ids = [
                self._claim(self._id(stored, cell, line), line)
                for cell, line in zip(self._ids.cells(block), block.lines, strict=True)
            ]
        names, rows = [*self._names.values()], zip(*(_as_json(block.cells(at)) for at in self._names), strict=True)
        return texts, ids, list(map(dict, map(zip, repeat(names), rows))) if names else None

    def _faq(self, stored: Index, block: Block) -> Batch:
        entries = [entry for row in block.rows() for entry in self._phrased(stored, row)]
        texts, ids, records = zip(*entries, strict=True) if entries else ((), (), ())
        return texts, ids, _as_json(records)

    def _phrased(self, stored: Index, row: Row) -> list[Entry]:
        id, texts = self._id(stored, self._ids.of(row[1]), row[0]) if self._ids else "", self._phrasings.of(row)
        group, cells = self._groups.of(row)
        record = {name: cells[at] for at, name in self._names.items()}
        found: list[Entry] = []
        for at, text in enumerate(texts or [""] * (not self._counts[id]), 1):
            is_needed = id and not self._counts[id] and at >= len(texts)  # or the id would keep its old text
            if (key := as_text([group, text, record])) not in self._seen or is_needed:
                self._seen.add(key)
                self._counts[id] += 1
                found.append(
                    (text, id and self._claim(_numbered(id, self._counts[id]), row[0]), {GROUP: group, **record})
                )
        return found

    def _batches(self, stored: Index, advance: Advance) -> Iterator[Batch]:
        for block in self._table.blocks(_ROWS_AT_A_TIME):
            yield (self._faq if self._phrasings.is_faq else self._plain)(stored, block)
            advance(len(block))

    def _add_by_id(self, stored: Index, advance: Advance) -> Counts:
        before, count, stale = len(stored), 0, list[str]()
        for texts, ids, metadata in self._batches(stored, advance):
            stale += other_phrasings(stored, ids if before else ())
            stored.add(texts, ids, metadata)
            count += len(texts)
        added = len(stored) - before
        stored.delete(sorted(set(stale).difference(self._lines)))
        return Counts(added, replaced=count - added)

    def _add_by_text(self, stored: Index, advance: Advance, on_same: OnSame) -> Counts:
        repeats, before, unchanged = Repeats(stored), len(stored), 0
        for texts, _, metadata in self._batches(stored, advance):
            records = metadata or []
            new = repeats.new_rows(texts, records)
            stored.add([texts[at] for at in new], None, [records[at] for at in new])
            unchanged += len(texts) - len(new)
        outdated = repeats.outdated()
        if outdated and on_same == "refuse":
            example = as_text(outdated[0][0].text)[:40]
            raise DataError(
                f"the index has {len(outdated):,} of the texts of {self._table.name} with other values beside them, "
                f"such as {example!r}; nothing was added. Pass --on-same replace, or --on-same keep to hold both"
            )
        added = len(stored) - before
        stored.delete(repeats.with_their_groups(GROUP))
        replaced = min(added, len(outdated))
        return Counts(added - replaced, replaced, unchanged)

    def add_to(self, stored: Index, advance: Advance, on_same: OnSame) -> Counts:
        if self._ids:
            return self._add_by_id(stored, advance)
        has_metadata = self._phrasings.is_faq or self._names
        if len(stored) and has_metadata and on_same != "keep":
            return self._add_by_text(stored, advance, on_same)
        before = len(stored)
        for texts, _, metadata in self._batches(stored, advance):
            stored.add(texts, None, metadata)
        return Counts(len(stored) - before)
