"""`pairs` and `dedup`, from file to file."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np

from pysim.analysis.cutting import Text
from pysim.batch import tasks
from pysim.batch.common import CORPUS_SHARD, HERE, SCORE, check_output, open_texts, rounded, texts_in
from pysim.batch.runner import Plan, Runner, Shard, running
from pysim.model import Model, default_model
from pysim.scoring.duplicates import first_equal, pair_count
from pysim.scoring.pairs import Ids
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By, checked_by
from pysim.support.decoding import PathLike
from pysim.support.workers import Progress, reporting
from pysim.tables.cells import Cells, Column, Row
from pysim.tables.columns import is_missing, pair_fields
from pysim.tables.reader import Choice, Source, Table
from pysim.tables.writer import Output, write

PAIRS_SHARD = 20_000
notes = logging.getLogger("pysim")


def pairs(
    source: Source | PathLike,
    output: PathLike | None = None,
    *,
    columns: Sequence[Choice] = (),
    by: By = SIMILARITY,
    model: Model | None = None,
    format: str | None = None,
    plan: Plan = HERE,
    progress: Progress = None,
) -> None:
    """Write each row with the score of its two texts. Without `output`, rows go to standard output."""
    check_output(output, format, source)
    table = Table(source, columns, is_wide=True)
    fields = pair_fields(table, columns, "gets no score", "scores 0", has_query=checked_by(by) == RELEVANCE)

    def shards() -> Iterator[tuple[tuple[list[Row], list[Text], list[Text]], Shard]]:
        for chunk in table.chunks(plan.rows(PAIRS_SHARD)):
            a, b = (texts_in(field, chunk) for field in fields)
            yield (chunk, a, b), Shard(tasks.score_pairs, (a, b, by))

    def rows(runner: Runner) -> Iterator[Cells]:
        for (chunk, *texts), scores in runner.map(shards()):
            for (_, cells), a, b, score in zip(chunk, *texts, rounded(scores), strict=True):
                yield [*cells, None if is_missing(a) and is_missing(b) else score]
            runner.advance(len(chunk))

    with reporting(progress, 0, "Rows") as advance, running(model or default_model(), plan, output, advance) as runner:
        write(Output([*table.columns, SCORE], rows(runner), table.has_header), output, format)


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
    plan: Plan = HERE,
    progress: Progress = None,
) -> None:
    """Write the rows that are no copy of an earlier kept one; with `mark`, every row and what it copies.

    A copy is `same` as that row, or reaches the threshold against it if there is one.
    A row whose text is missing, or all punctuation, is always kept. The rows are held in memory.
    """
    model = model or default_model()
    threshold = model.settings.threshold_of_duplicates(threshold)
    check_output(output, format, source)
    table, (field,) = open_texts(source, [] if column is None else [column], (), "is kept", "--column")
    rows = list(table)
    texts = texts_in(field, rows)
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
