"""`dedup`, from file to file. Texts go to the shards in lots, and this process keeps a few numbers for each."""

import functools
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pysim.batch import tasks
from pysim.batch.common import CORPUS_SHARD, HERE, SCORE, check_output, open_texts, rounded
from pysim.batch.pieces import Finish, Piece, Share
from pysim.batch.runner import Plan, Runner, Shard, running
from pysim.model import Model, default_model
from pysim.scoring.duplicates import copies_of
from pysim.scoring.engine import Engine
from pysim.scoring.same import first_equal
from pysim.support.arrays import Ids, Scores, within
from pysim.support.decoding import PathLike
from pysim.support.errors import DataError
from pysim.support.workers import Progress, reporting
from pysim.tables.blocks import Block
from pysim.tables.cells import Column
from pysim.tables.columns import Field
from pysim.tables.reader import Choice, Source, as_source
from pysim.tables.writer import Output

WORKERS_LOT = 500_000  # texts; a worker holds two lots
notes = logging.getLogger("pysim")


@dataclass
class _Lot:
    shares: list[Share]
    start: int  # among all texts that have words, those of `against` first
    stop: int


def _extract(field: Field, engine: Engine, first: int, block: Block) -> dict[str, list[Any]]:
    """The texts that have words."""
    texts = field.texts(block)
    places = [
        at for at, text in enumerate(texts) if (isinstance(text, str) and text[:1].isalnum()) or engine.words(text)
    ]
    return {"texts": list(map(texts.__getitem__, places)), "rows": [first + at for at in places]}


def _lots(shares: list[Share], start: int, most: float) -> list[_Lot]:
    lots: list[_Lot] = []
    for share in shares:
        if not lots or lots[-1].stop - lots[-1].start + share.count > most:
            lots.append(_Lot([], start, start))
        lots[-1].shares.append(share)
        lots[-1].stop = start = start + share.count
    return lots


def _rows(runner: Runner, lots: list[_Lot]) -> Ids:
    shards = ((0, Shard(tasks.rows, (lot.shares,))) for lot in lots)
    return np.concatenate([np.zeros(0, np.int64), *(each for _, each in runner.map(shards))])


def _same(runner: Runner, lots: list[_Lot], given: int) -> Ids:
    shards = ((0, Shard(tasks.digests, (lot.shares,))) for lot in lots)
    digests = np.concatenate([np.zeros((0, 2), np.uint64), *(each for _, each in runner.map(shards))])
    return copies_of(first_equal(digests), given)


def _near(runner: Runner, lots: list[_Lot], given: int, threshold: float) -> Ids:
    """Settle one lot, then strike its copies from all later ones at once, and go on to the next."""
    found = np.full(lots[-1].stop if lots else 0, -1, np.int64)

    def left(lot: _Lot) -> Ids:
        return np.flatnonzero(found[lot.start : lot.stop] < 0)

    def note(shards: Iterator[tuple[tuple[Ids, Ids], Shard]]) -> None:
        for (places, among), copies in runner.map(shards):
            found[places[copies >= 0]] = among[copies[copies >= 0]]

    def struck(head: _Lot, kept: Ids, later: list[_Lot]) -> Iterator[tuple[tuple[Ids, Ids], Shard]]:
        for lot in later:
            if lot.start >= given and len(kept) and len(places := left(lot)):
                arguments = head.shares, kept, lot.shares, places, threshold, False
                yield (lot.start + places, head.start + kept), Shard(tasks.originals, arguments)

    for at, head in enumerate(lots):
        if head.start >= given and len(places := left(head)):
            shard = Shard(tasks.originals, ([], places[:0], head.shares, places, threshold, True), len(places))
            note(iter([((head.start + places,) * 2, shard)]))
        note(struck(head, left(head), lots[at + 1 :]))
    return found


def _scores(runner: Runner, lots: list[_Lot], found: Ids) -> Scores:
    """Of each copy against its original."""
    scores, starts = np.full(len(found), np.nan, np.float32), [lot.start for lot in lots]

    def shards() -> Iterator[tuple[Ids, Shard]]:
        for lot in lots:
            copies = lot.start + np.flatnonzero(found[lot.start : lot.stop] >= 0)
            owners = np.searchsorted(starts, found[copies], "right") - 1
            for at in np.unique(owners).tolist():
                own, other = copies[owners == at], lots[at]
                yield own, Shard(tasks.scores, (lot.shares, own - lot.start, other.shares, found[own] - other.start))

    for own, values in runner.map(shards()):
        scores[own] = values
    return scores


def _kept(rows: Ids, first: int, block: Block) -> Block:
    """Without these rows."""
    dropped = rows[within(rows, first, len(block))] - first
    return block.take(np.delete(np.arange(len(block)), dropped).tolist()) if len(dropped) else block


def _marked(rows: Ids, originals: list[Ids], scores: Scores, first: int, block: Block) -> Block:
    """These rows are copies. Each list of `originals` has a row number for each, or 0."""
    span = within(rows, first, len(block))
    columns = np.full((len(originals) + 1, len(block)), None)
    columns[:, rows[span] - first] = [
        *([n or None for n in each[span].tolist()] for each in originals),
        rounded(scores[span]),
    ]
    return block.beside(list(range(first + 1, first + len(block) + 1)), *columns.tolist())


def dedup(
    source: Source | PathLike,
    output: PathLike | None = None,
    *,
    column: Choice | None = None,
    threshold: float | None = None,
    against: Source | PathLike | None = None,
    against_column: Choice | None = None,
    mark: bool = False,
    model: Model | None = None,
    format: str | None = None,
    plan: Plan = HERE,
    progress: Progress = None,
) -> None:
    """Write the rows that are no copy of an earlier kept one, nor of any row of `against`; with `mark`, every row and
    what it copies.

    A copy is `same` as that row, or reaches the threshold against it if there is one. A row whose text is missing, or
    all punctuation, is always kept. The rows are held in memory, unless workers read them from Parquet.
    """
    model = model or default_model()
    threshold, own = model.settings.threshold_of_duplicates(threshold), [] if column is None else [column]
    check_output(output, format, plan, source, *([] if against is None else [against]))
    if against is not None and as_source(source).path == as_source(against).path == "-":
        raise DataError("the rows and --against cannot both come from standard input")
    if against is None and against_column is not None:
        raise DataError("--against-column goes with --against")
    tables = [open_texts(source, own, (), "is kept", "--column")]
    if against is not None:
        theirs = [] if against_column is None else [against_column]
        tables.insert(0, open_texts(against, theirs, own, "matches nothing", "--against-column"))
    table, most = tables[-1][0], plan.shard_size or (WORKERS_LOT if plan.executor or plan.work_dir else np.inf)
    with reporting(progress, 0, "Comparing") as advance, running(model, plan, output, advance) as runner:
        lots, given = list[_Lot](), 0
        for each, (field,) in tables:
            read = list(runner.read(each, functools.partial(_extract, field), plan.rows(CORPUS_SHARD), True))
            given = lots[-1].stop if lots else 0
            lots += _lots([share for _, shares in read for share in shares], given, most)
        found = _same(runner, lots, given) if threshold is None else _near(runner, lots, given, threshold)
        rows, copies = _rows(runner, lots), np.flatnonzero(found >= 0)
        is_given, dropped, numbers = found[copies] < given, rows[copies], rows[found[copies]] + 1
        originals = [numbers * ~is_given, numbers * is_given][: len(tables)]
        scores = _scores(runner, lots, found)[copies] if mark else np.zeros(0, np.float32)

        def finished(piece: Piece) -> tuple[Piece, Finish]:
            span = within(dropped, piece.first, len(piece))
            if mark:
                return piece, functools.partial(
                    _marked, dropped[span], [each[span] for each in originals], scores[span]
                )
            return piece, functools.partial(_kept, dropped[span])

        marks = [Column(name, int) for name in ("row", "duplicate_of", "against_row")[: len(tables) + 1]]
        written = Output(
            [*table.columns, *marks, SCORE] if mark else table.columns, (), table.has_header, table.is_plain
        )
        runner.write(written, (finished(piece) for piece, _ in read), output, format)
    count, old = sum(len(piece) for piece, _ in read), int(is_given.sum())
    looser = "that say the same; for looser matching, pass --threshold 0.9 or the like"
    kind = f"copies {looser}" if threshold is None else f"near copies at {threshold:g} or above"
    already = f"{old:,} already in {tables[0][0].name}, " * (against is not None)
    notes.info(f"{count:,} rows: {count - len(copies):,} kept, {already}{len(copies) - old:,} {kind}")
