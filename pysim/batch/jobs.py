"""`pairs`, `match` and `dedup`, from file to file."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.batch import tasks
from pysim.batch.runner import Plan, Runner, Shard, running
from pysim.model import Model, default_model
from pysim.search.duplicates import pair_count
from pysim.search.topk import ranked
from pysim.sentences.scoring import Ids
from pysim.support.checks import number_between, whole_number
from pysim.support.decoding import PathLike
from pysim.support.errors import DataError
from pysim.support.workers import Progress, reporting
from pysim.tables.cells import Cells, Column, Row, format_of
from pysim.tables.reader import Choice, Source, Table, as_source
from pysim.tables.writer import Output, check_not_input, output_format, write
from pysim.text.cutting import Text

PAIRS_SHARD = 20_000
QUERIES_SHARD = 6_000
CORPUS_SHARD = 100_000
SCORE = Column("score", float)
_HERE = Plan()
notes = logging.getLogger("pysim")


def rounded(scores: NDArray[Any]) -> list[Any]:
    """To the six places that mean something; only equal texts come out as 1."""
    values: list[Any] = np.where(scores < 1, np.minimum(scores.astype(float).round(6), 0.999999), 1.0).tolist()
    return values


def _check_output(output: PathLike | None, format: str | None, *sources: Source | PathLike) -> None:
    output_format(output, format)
    check_not_input(output, [as_source(source).path for source in sources])


def _texts(table: Table, rows: Sequence[Row], place: int) -> list[Text]:
    return [table.text(row, place) for row in rows]


def _one_column(source: Source | PathLike, own: Choice | None, shared: Choice | None, option: str) -> tuple[Table, int]:
    """`shared` is a choice made for two files at once, which a file of one column has no need of."""
    source = as_source(source)
    is_plain = (source.format or format_of(source.path)) in (None, "lines") and not Path(source.path).is_dir()
    column = shared if own is None and not is_plain else own
    table = Table(source, [column])
    choices = [] if column is None or (own is None and len(table.columns) == 1) else [column]
    return table, table.text_places(choices, 1, option)[0]


def pairs(
    source: Source | PathLike,
    output: PathLike | None = None,
    *,
    columns: Sequence[Choice] = (),
    model: Model | None = None,
    format: str | None = None,
    plan: Plan = _HERE,
    progress: Progress = None,
) -> None:
    """Write each row with the score of its two texts. Without `output`, rows go to standard output."""
    _check_output(output, format, source)
    table = Table(source, columns, is_wide=True)
    places = table.text_places(columns, 2)

    def rows(runner: Runner) -> Iterator[Cells]:
        chunks = table.chunks(plan.rows(PAIRS_SHARD))
        shards = (
            (chunk, Shard(tasks.score_pairs, tuple(_texts(table, chunk, at) for at in places))) for chunk in chunks
        )
        for chunk, scores in runner.map(shards):
            yield from ([*cells, score] for (_, cells), score in zip(chunk, rounded(scores), strict=True))
            runner.advance(len(chunk))

    with reporting(progress, 0, "Rows") as advance, running(model or default_model(), plan, output, advance) as runner:
        write(Output([*table.columns, SCORE], rows(runner), table.has_header), output, format)


def match(
    queries: Source | PathLike,
    corpus: Source | PathLike,
    output: PathLike | None = None,
    *,
    column: Choice | None = None,
    query_column: Choice | None = None,
    corpus_column: Choice | None = None,
    k: int = 1,
    cutoff: float = 0.0,
    model: Model | None = None,
    format: str | None = None,
    plan: Plan = _HERE,
    progress: Progress = None,
) -> None:
    """Write a row for each of a query's best k rows of the corpus; one with empty cells if it has none.

    `column` names the text in whichever file has several columns. The corpus is held in memory.
    """
    k, cutoff = whole_number(k, "k"), number_between(cutoff, "cutoff")
    _check_output(output, format, queries, corpus)
    if as_source(queries).path == as_source(corpus).path == "-":
        raise DataError("the queries and the corpus cannot both come from standard input")
    asked, place = _one_column(queries, query_column, column, "--query-column")
    known, known_place = _one_column(corpus, corpus_column, column, "--corpus-column")
    parts = list(known.chunks(plan.rows(CORPUS_SHARD)))
    if not parts:
        raise DataError(f"{known.name} has no rows to match against")
    entries = [cells for part in parts for _, cells in part]
    starts = np.cumsum([0, *map(len, parts)])
    k = min(k, len(entries))

    def shards(runner: Runner) -> Iterator[tuple[list[Row], Shard]]:
        shared = [runner.share(_texts(known, part, known_place)) for part in parts]
        for chunk in asked.chunks(max(1, min(plan.rows(QUERIES_SHARD), 2_000_000 // k))):
            texts = _texts(asked, chunk, place)
            yield from ((chunk, Shard(tasks.best_matches, (texts, each, k, cutoff))) for each in shared)

    def rows(runner: Runner) -> Iterator[Cells]:
        for part, (chunk, hits) in zip(itertools.cycle(range(len(parts))), runner.map(shards(runner))):
            found = np.where(hits["place"] >= 0, hits["place"] + starts[part], -1)
            if part == 0:
                best, scores = found[:, :0], hits["score"][:, :0]
            best, scores = ranked(np.hstack([best, found]), np.hstack([scores, hits["score"]]), k)
            if part == len(parts) - 1:
                yield from _match_rows(chunk, best, scores, entries)
                runner.advance(len(chunk))

    matched = [Column(f"match_{each.name}", each.kind) for each in known.columns]
    columns = [*asked.columns, Column("rank", int), SCORE, *matched, Column("match_row", int)]
    with reporting(progress, 0, "Rows") as advance, running(model or default_model(), plan, output, advance) as runner:
        write(Output(columns, rows(runner), asked.has_header or known.has_header), output, format)


def _match_rows(chunk: list[Row], best: Ids, scores: NDArray[Any], entries: list[Cells]) -> Iterator[Cells]:
    for (_, cells), places, values in zip(chunk, best.tolist(), rounded(scores), strict=True):
        if places[0] < 0:
            yield [*cells, *[None] * (len(entries[0]) + 3)]
        for rank, (place, score) in enumerate(zip(places, values, strict=True), 1):
            if place >= 0:
                yield [*cells, rank, score, *entries[place], place + 1]


def _originals(runner: Runner, texts: list[Text], places: Ids, threshold: float, size: int) -> Ids:
    """Settle one shard, then strike its copies from all later shards at once, and go on to the next."""
    found = np.full(len(texts), -1, np.int64)

    def taken(rows: Ids) -> list[Text]:
        return [texts[row] for row in rows.tolist()]

    while len(places):
        head, later = places[:size], places[size:]
        ((_, copies),) = runner.map([(None, Shard(tasks.settle, (taken(head), threshold), pair_count(len(head))))])
        found[head[copies >= 0]] = head[copies[copies >= 0]]
        if len(later) == 0:
            break
        kept = head[copies < 0]
        shared = runner.share(taken(kept))
        parts = (later[start : start + size] for start in range(0, len(later), size))
        shards = (
            (part, Shard(tasks.strike, (taken(part), shared, threshold), len(part) * len(kept))) for part in parts
        )
        for part, copies in runner.map(shards):
            found[part[copies >= 0]] = kept[copies[copies >= 0]]
        places = later[np.flatnonzero(found[later] < 0)]
        runner.advance((len(head) - len(kept)) * len(later) + pair_count(len(later)) - pair_count(len(places)))
    return found


def _has_words(model: Model, text: Text) -> bool:
    return (isinstance(text, str) and text[:1].isalnum()) or bool(model.cut(text))


def _marked_rows(model: Model, rows: list[Row], texts: list[Text], found: list[int]) -> Iterator[Cells]:
    copies = [at for at, kept in enumerate(found) if kept >= 0]
    scores = iter(rounded(model.paired([texts[at] for at in copies], [texts[found[at]] for at in copies])))
    for number, ((_, cells), kept) in enumerate(zip(rows, found, strict=True), 1):
        yield [*cells, number, *((kept + 1, next(scores)) if kept >= 0 else (None, None))]


def dedup(
    source: Source | PathLike,
    output: PathLike | None = None,
    *,
    column: Choice | None = None,
    threshold: float | None = None,
    mark: bool = False,
    model: Model | None = None,
    format: str | None = None,
    plan: Plan = _HERE,
    progress: Progress = None,
) -> None:
    """Write the rows that are no near copy of an earlier kept one; with `mark`, every row and what it copies.

    A row whose text is missing, or all punctuation, is always kept. The rows are held in memory.
    """
    model = model or default_model()
    threshold = model.settings.duplicate_threshold if threshold is None else number_between(threshold, "threshold")
    _check_output(output, format, source)
    table, place = _one_column(source, column, None, "--column")
    rows = list(table)
    texts = _texts(table, rows, place)
    places = np.flatnonzero([_has_words(model, text) for text in texts])
    total = pair_count(len(places))
    with reporting(progress, total, "Comparing") as advance, running(model, plan, output, advance) as runner:
        found = _originals(runner, texts, places, threshold, plan.rows(CORPUS_SHARD)).tolist()
        if mark:
            columns = [*table.columns, Column("row", int), Column("duplicate_of", int), SCORE]
            lines = _marked_rows(model, rows, texts, found)
        else:
            columns, lines = table.columns, (cells for (_, cells), kept in zip(rows, found, strict=True) if kept < 0)
        write(Output(columns, lines, table.has_header, table.is_plain), output, format)
    kept_rows = found.count(-1)
    notes.info(
        f"{len(rows):,} rows: {kept_rows:,} kept, {len(rows) - kept_rows:,} near copies at {threshold:g} or above"
    )
