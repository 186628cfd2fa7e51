"""`pairs`, `match` and `dedup`, from file to file."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.analysis.cutting import Text
from pysim.batch import tasks
from pysim.batch.runner import Plan, Runner, Shard, running
from pysim.model import Model, default_model
from pysim.scoring.duplicates import first_equal, pair_count
from pysim.scoring.pairs import Ids
from pysim.scoring.topk import ranked
from pysim.support.checks import number_between, whole_number
from pysim.support.decoding import PathLike
from pysim.support.errors import DataError
from pysim.support.workers import Progress, reporting
from pysim.tables.cells import Cells, Column, Row
from pysim.tables.columns import Field, is_missing, pair_fields, text_fields
from pysim.tables.reader import Choice, Source, Table, as_source, needs_columns
from pysim.tables.writer import Output, check_not_input, output_format, write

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


def _texts(field: Field, rows: Sequence[Row]) -> list[Text]:
    return list(map(field.text, rows))


def _open(
    source: Source | PathLike, own: Sequence[Choice], shared: Sequence[Choice], without_text: str, option: str
) -> tuple[Table, list[Field]]:
    """`shared` is a choice made for two files at once, which a file of one column has no need of."""
    table = Table(source, own or shared, is_wide=needs_columns(own))
    choices = own or (shared if len(table.columns) > 1 else ())
    return table, text_fields(table, choices, len(choices) or 1, without_text, option)


def _several(choice: Choice | Sequence[Choice] | None) -> list[Choice]:
    return [] if choice is None else [choice] if isinstance(choice, str | int) else list(choice)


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
    fields = pair_fields(table, columns, "gets no score", "scores 0")

    def shards() -> Iterator[tuple[tuple[list[Row], list[Text], list[Text]], Shard]]:
        for chunk in table.chunks(plan.rows(PAIRS_SHARD)):
            a, b = (_texts(field, chunk) for field in fields)
            yield (chunk, a, b), Shard(tasks.score_pairs, (a, b))

    def rows(runner: Runner) -> Iterator[Cells]:
        for (chunk, *texts), scores in runner.map(shards()):
            for (_, cells), a, b, score in zip(chunk, *texts, rounded(scores), strict=True):
                yield [*cells, None if is_missing(a) and is_missing(b) else score]
            runner.advance(len(chunk))

    with reporting(progress, 0, "Rows") as advance, running(model or default_model(), plan, output, advance) as runner:
        write(Output([*table.columns, SCORE], rows(runner), table.has_header), output, format)


def match(
    queries: Source | PathLike,
    corpus: Source | PathLike,
    output: PathLike | None = None,
    *,
    column: Choice | Sequence[Choice] | None = None,
    query_column: Choice | None = None,
    corpus_column: Choice | Sequence[Choice] | None = None,
    k: int = 1,
    cutoff: float = 0.0,
    model: Model | None = None,
    format: str | None = None,
    plan: Plan = _HERE,
    progress: Progress = None,
) -> None:
    """Write a row for each of a query's best k rows of the corpus; one with empty cells if it has none.

    `column` names the text in whichever file has several columns. Several columns of the corpus are phrasings
    of their row, whose best one counts. The corpus is held in memory.
    """
    k, cutoff = whole_number(k, "k"), number_between(cutoff, "cutoff")
    _check_output(output, format, queries, corpus)
    if as_source(queries).path == as_source(corpus).path == "-":
        raise DataError("the queries and the corpus cannot both come from standard input")
    shared = _several(column)
    asked, fields = _open(queries, _several(query_column), shared, "gets no match", "--query-column")
    if len(fields) > 1:
        raise DataError(f"{asked.name}: a query is one column; choose it with --query-column")
    known, phrasings = _open(corpus, _several(corpus_column), shared, "matches nothing", "--corpus-column")
    entries: list[Cells] = []
    parts: list[tuple[list[Text], Ids]] = []  # texts, and the entry of each
    for part in known.chunks(plan.rows(CORPUS_SHARD)):
        owned = [(field.text(row), at) for at, row in enumerate(part, len(entries)) for field in phrasings]
        if owned := [each for each in owned if not is_missing(each[0])]:
            parts.append(([text for text, _ in owned], np.array([at for _, at in owned], np.int64)))
        entries += [cells for _, cells in part]
    if not parts:
        raise DataError(f"{known.name} has no rows to match against")
    k = min(k, len(entries))
    most = k * len(phrasings)  # so many texts belong to at least k rows

    def shards(runner: Runner) -> Iterator[tuple[tuple[list[Row], list[Text]], Shard]]:
        stored = [runner.share(texts) for texts, _ in parts]
        for chunk in asked.chunks(max(1, min(plan.rows(QUERIES_SHARD), 2_000_000 // most))):
            texts = _texts(fields[0], chunk)
            yield from (((chunk, texts), Shard(tasks.best_matches, (texts, each, most, cutoff))) for each in stored)

    def rows(runner: Runner) -> Iterator[Cells]:
        for part, ((chunk, texts), hits) in zip(itertools.cycle(range(len(parts))), runner.map(shards(runner))):
            found = np.where(hits["place"] >= 0, parts[part][1][hits["place"]], -1)
            if part == 0:
                best, scores = found[:, :0], hits["score"][:, :0]
            best, scores = ranked(np.hstack([best, found]), np.hstack([scores, hits["score"]]), most)
            if part == len(parts) - 1:
                best[list(map(is_missing, texts))] = -1
                yield from _match_rows(chunk, best, scores, entries, k)
                runner.advance(len(chunk))

    matched = [Column(f"match_{each.name}", each.kind) for each in known.columns]
    columns = [*asked.columns, Column("rank", int), SCORE, *matched, Column("match_row", int)]
    with reporting(progress, 0, "Rows") as advance, running(model or default_model(), plan, output, advance) as runner:
        write(Output(columns, rows(runner), asked.has_header or known.has_header), output, format)


def _match_rows(chunk: list[Row], best: Ids, scores: NDArray[Any], entries: list[Cells], k: int) -> Iterator[Cells]:
    for (_, cells), places, values in zip(chunk, best.tolist(), rounded(scores), strict=True):
        if places[0] < 0:
            yield [*cells, *[None] * (len(entries[0]) + 3)]
        seen = {-1}
        for place, score in zip(places, values, strict=True):
            if place not in seen and len(seen) <= k:
                yield [*cells, len(seen), score, *entries[place], place + 1]
                seen.add(place)


def _same_originals(runner: Runner, texts: list[Text], places: Ids, size: int) -> Ids:
    parts = ([texts[row] for row in places[start : start + size].tolist()] for start in range(0, len(places), size))
    keys = [digests for _, digests in runner.map((None, Shard(tasks.digests, (part,), len(part))) for part in parts)]
    found, first = np.full(len(texts), -1, np.int64), first_equal(np.concatenate(keys or [places]))
    found[places[first >= 0]] = places[first[first >= 0]]
    return found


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
    """Write the rows that are no copy of an earlier kept one; with `mark`, every row and what it copies.

    A copy is `same` as that row, or reaches the threshold against it if there is one.
    A row whose text is missing, or all punctuation, is always kept. The rows are held in memory.
    """
    model = model or default_model()
    threshold = model.settings.threshold_of_duplicates(threshold)
    _check_output(output, format, source)
    table, (field,) = _open(source, [] if column is None else [column], (), "is kept", "--column")
    rows = list(table)
    texts = _texts(field, rows)
    places = np.flatnonzero([_has_words(model, text) for text in texts])
    total = len(places) if threshold is None else pair_count(len(places))
    with reporting(progress, total, "Comparing") as advance, running(model, plan, output, advance) as runner:
        if threshold is None:
            found = _same_originals(runner, texts, places, plan.rows(PAIRS_SHARD)).tolist()
        else:
            found = _originals(runner, texts, places, threshold, plan.rows(CORPUS_SHARD)).tolist()
        if mark:
            columns = [*table.columns, Column("row", int), Column("duplicate_of", int), SCORE]
            lines = _marked_rows(model, rows, texts, found)
        else:
            columns, lines = table.columns, (cells for (_, cells), kept in zip(rows, found, strict=True) if kept < 0)
        write(Output(columns, lines, table.has_header, table.is_plain), output, format)
    kept_rows = found.count(-1)
    looser = "that say the same; for looser matching, pass --threshold 0.9 or the like"
    copies = f"copies {looser}" if threshold is None else f"near copies at {threshold:g} or above"
    notes.info(f"{len(rows):,} rows: {kept_rows:,} kept, {len(rows) - kept_rows:,} {copies}")
