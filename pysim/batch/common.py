"""What the jobs share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.batch.runner import Plan
from pysim.support.decoding import PathLike
from pysim.support.errors import DataError
from pysim.tables.cells import Column
from pysim.tables.columns import Field, id_column, named, skipping_long_texts, text_fields
from pysim.tables.reader import Choice, Source, Table, as_source, needs_columns
from pysim.tables.writer import check_not_input, output_format

CORPUS_SHARD = 100_000
SCORE = Column("score", float)
HERE = Plan()


def rounded(scores: NDArray[Any]) -> list[Any]:
    """To the six places that mean something; only equal texts come out as 1. NaN becomes None."""
    values: list[Any] = np.where(scores < 1, np.minimum(scores.astype(float).round(6), 0.999999), 1.0).tolist()
    for at in np.flatnonzero(np.isnan(scores)).tolist():
        values[at] = None
    return values


def check_output(output: PathLike | None, format: str | None, plan: Plan, *sources: Source | PathLike) -> None:
    output_format(output, format)
    check_not_input(output, paths := [as_source(source).path for source in sources])
    for path in filter(None, [output, *paths]):
        if plan.work_dir is not None and Path(plan.work_dir).resolve().is_relative_to(Path(path).resolve()):
            raise DataError(f"the work folder cannot lie inside {path}; choose another (--work-dir)")


def open_texts(
    source: Source | PathLike,
    own: Sequence[Choice],
    shared: Sequence[Choice],
    without_text: str,
    option: str,
    others: Sequence[Choice] = (),
    is_faq: bool = False,
) -> tuple[Table, list[Field]]:
    """`shared` is a choice made for two files at once, which a file of one column has no need of.

    `others` are columns that the job reads for something else, as it does the ids of an FAQ.
    """
    table = Table(source, [*(own or shared), *others], is_wide=needs_columns(own) or bool(others))
    choices = own or (shared if len(table.columns) > 1 else ())
    besides = [*(named(table, each) for each in others), id_column(table) if is_faq else None]
    fields = text_fields(table, choices, len(choices) or 1, without_text, option, besides)
    return table, skipping_long_texts(fields, without_text)
