"""`pairs`, from file to file."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from pysim.batch import tasks
from pysim.batch.common import HERE, SCORE, check_output, rounded
from pysim.batch.pieces import Finish, Piece
from pysim.batch.runner import Plan, Runner, Shard, running
from pysim.model import Model, default_model
from pysim.scoring.engine import Engine
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By, checked_by
from pysim.support.arrays import Scores
from pysim.support.decoding import PathLike
from pysim.support.workers import Progress, reporting
from pysim.tables.blocks import Block, missing
from pysim.tables.columns import Field, pair_fields, skipping_long_texts
from pysim.tables.reader import Choice, Source, Table
from pysim.tables.writer import Output

PAIRS_SHARD = 50_000


def _extract(fields: list[Field], engine: Engine, first: int, block: Block) -> dict[str, list[Any]]:
    a, b = (field.texts(block) for field in fields)
    lack_a, lack_b = missing(a), missing(b)
    unscored = (lack_a & lack_b).union(*(field.too_long(block) for field in fields if lack_a or lack_b))
    return {"texts": a, "others": b, "unscored": sorted(unscored), "halves": sorted(lack_a ^ lack_b)}


def _scored(start: int, scores: Scores, first: int, block: Block) -> Block:
    return block.beside(rounded(scores[first - start :][: len(block)]))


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
    check_output(output, format, plan, source)
    table = Table(source, columns, is_wide=True)
    fields = pair_fields(table, columns, "gets no score", "scores 0", has_query=checked_by(by) == RELEVANCE)
    fields = skipping_long_texts(fields, "gets no score")

    def finished(runner: Runner) -> Iterator[tuple[Piece, Finish]]:
        pieces = runner.read(table, functools.partial(_extract, fields), plan.rows(PAIRS_SHARD))
        for piece, scores in runner.map_beside(
            (each, Shard(tasks.score_pairs, (shares, by))) for each, shares in pieces
        ):
            yield piece, functools.partial(_scored, piece.first, scores)
            runner.advance(len(piece))

    with reporting(progress, 0, "Rows") as advance, running(model or default_model(), plan, output, advance) as runner:
        runner.write(Output([*table.columns, SCORE], (), table.has_header), finished(runner), output, format)
