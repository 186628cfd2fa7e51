"""`match`, from file to file."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.analysis.cutting import Text
from pysim.batch import tasks
from pysim.batch.common import CORPUS_SHARD, HERE, SCORE, check_output, open_texts, rounded, texts_in
from pysim.batch.runner import Plan, Runner, Shard, running
from pysim.model import Model, default_model
from pysim.scoring.labelled import best_of_labels
from pysim.scoring.pairs import Ids
from pysim.scoring.settings import SIMILARITY, By, checked_by
from pysim.support.checks import number_between, whole_number
from pysim.support.decoding import PathLike
from pysim.support.errors import DataError
from pysim.support.workers import Progress, reporting
from pysim.tables.cells import Cells, Column, Row
from pysim.tables.columns import Field, id_column, is_missing, named
from pysim.tables.conditions import cell_key, parsed
from pysim.tables.faq import Phrasings
from pysim.tables.reader import Choice, Source, as_source
from pysim.tables.writer import Output, write

QUERIES_SHARD = 6_000


@dataclass
class _Part:
    """A shard of the corpus. Each text has its row, the group that it is compared within, and a label."""

    texts: list[Text] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)  # of which only the best text counts


def _several(choice: Any) -> list[Any]:
    return [] if choice is None else [choice] if isinstance(choice, str | int) else list(choice)


def match(
    queries: Source | PathLike,
    corpus: Source | PathLike,
    output: PathLike | None = None,
    *,
    column: Choice | Sequence[Choice] | None = None,
    query_column: Choice | None = None,
    corpus_column: Choice | Sequence[Choice] | None = None,
    groups: bool = False,
    k: int = 1,
    cutoff: float = 0.0,
    by: By = SIMILARITY,
    on: Choice | Sequence[Choice] | None = None,
    where: str | Sequence[str] | None = None,
    distinct: Choice | None = None,
    strict: bool = False,
    model: Model | None = None,
    format: str | None = None,
    plan: Plan = HERE,
    progress: Progress = None,
) -> None:
    """Write a row for each of a query's best k rows of the corpus; one with empty cells if it has none.

    `column` names the text in whichever file has several columns. Several columns of the corpus are phrasings
    of their row, whose best one counts, as are the sentences of a list. With `groups` the lines of a cell are too,
    and rows with one id count as one. The corpus is held in memory.

    A query meets only the rows that agree with it in the columns `on`, that pass conditions such as "year>=2024"
    in `where`, and with `strict` that are `same`. Of rows that agree in `distinct`, only the best counts.
    """
    model, k, cutoff, by = (
        model or default_model(),
        whole_number(k, "k"),
        number_between(cutoff, "cutoff"),
        checked_by(by),
    )
    check_output(output, format, queries, corpus)
    if as_source(queries).path == as_source(corpus).path == "-":
        raise DataError("the queries and the corpus cannot both come from standard input")
    if not isinstance(where, str | list | tuple | None):
        raise TypeError('where takes conditions as they are typed, such as ["shop=007", "year>=2024"]')
    shared, keys, tests = _several(column), _several(on), parsed(_several(where))
    asked, fields = open_texts(queries, _several(query_column), shared, "gets no match", "--query-column", keys)
    if len(fields) > 1:
        raise DataError(f"{asked.name}: a query is one column; choose it with --query-column")
    others = [*keys, *tests, *_several(distinct)]
    known, theirs = open_texts(
        corpus, _several(corpus_column), shared, "matches nothing", "--corpus-column", others, groups
    )
    phrasings = Phrasings(theirs, groups)
    own_keys, their_keys = ([named(table, each) for each in keys] for table in (asked, known))
    filters = [(named(known, name), test) for name, test in tests.items()]
    label_field = None if distinct is None else named(known, distinct)
    if groups and label_field is None:
        label_field = id_column(known) or theirs[0]
    numbers: dict[tuple[str, ...], int] = {}
    labels: dict[str, int] = {}

    def group(key_fields: list[Field], row: Row, text: Text) -> tuple[str, ...]:
        return *[cell_key(each.of(row[1])) for each in key_fields], model.engine.gist(text) if strict else ""

    entries: list[Cells] = []
    parts: list[_Part] = []
    has_texts = False
    for chunk in known.chunks(plan.rows(CORPUS_SHARD)):
        part = _Part()
        for at, row in enumerate(chunk, len(entries)):
            texts = phrasings.of(row)
            has_texts |= bool(texts)
            if texts and all([test(each.of(row[1])) for each, test in filters]):  # noqa: C419
                label = cell_key(label_field.of(row[1])) if label_field else ""
                part.texts += texts
                part.rows += [at] * len(texts)
                part.groups += [numbers.setdefault(group(their_keys, row, text), len(numbers)) for text in texts]
                part.labels += [labels.setdefault(label, at) if label else at] * len(texts)
        parts += [part] if part.texts else []
        entries += [cells for _, cells in chunk]
    if not parts:
        raise DataError(f"{known.name} has no rows to match against" + " that pass --where" * has_texts)
    k = min(k, len(entries))

    def shards(runner: Runner) -> Iterator[tuple[list[Row], Shard]]:
        stored = [runner.share(part.texts) for part in parts]
        for chunk in asked.chunks(max(1, min(plan.rows(QUERIES_SHARD), 2_000_000 // (k * len(theirs))))):
            texts = texts_in(fields[0], chunk)
            own = [
                -1 if is_missing(text) else numbers.get(group(own_keys, row, text), -1)
                for row, text in zip(chunk, texts, strict=True)
            ]
            for shared_texts, part in zip(stored, parts, strict=True):
                given = {"query_groups": own, "groups": part.groups, "labels": part.labels}
                yield chunk, Shard(tasks.best_matches, (texts, shared_texts, given, k, cutoff, by))

    def rows(runner: Runner) -> Iterator[Cells]:
        arrays = [(np.array(part.rows), np.array(part.labels)) for part in parts]
        found: Sequence[NDArray[Any]] = ()
        for part, (chunk, hits) in zip(itertools.cycle(range(len(parts))), runner.map(shards(runner))):
            owners, own_labels = (each[hits["place"]] for each in arrays[part])
            new = hits["query"], owners, own_labels, hits["score"]
            found = new if part == 0 else [np.concatenate(pair) for pair in zip(found, new, strict=True)]
            kept = best_of_labels(found[0], found[1], found[2], found[3], k)
            found = [each[kept] for each in found]
            if part == len(parts) - 1:
                yield from _match_rows(chunk, found[0], found[1], found[3], entries)
                runner.advance(len(chunk))

    matched = [Column(f"match_{each.name}", each.kind) for each in known.columns]
    columns = [*asked.columns, Column("rank", int), SCORE, *matched, Column("match_row", int)]
    with reporting(progress, 0, "Rows") as advance, running(model, plan, output, advance) as runner:
        write(Output(columns, rows(runner), asked.has_header or known.has_header), output, format)


def _match_rows(
    chunk: list[Row], queries: Ids, owners: Ids, scores: NDArray[Any], entries: list[Cells]
) -> Iterator[Cells]:
    hits = zip(owners.tolist(), rounded(scores), strict=True)
    for (_, cells), count in zip(chunk, np.bincount(queries, minlength=len(chunk)).tolist(), strict=True):
        if count == 0:
            yield [*cells, *[None] * (len(entries[0]) + 3)]
        for rank, (owner, score) in enumerate(itertools.islice(hits, count), 1):
            yield [*cells, rank, score, *entries[owner], owner + 1]
