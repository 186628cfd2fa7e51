"""File jobs beside the library, in rows a second."""

import csv
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import workloads

import pysim
from pysim import batch

Measure = Callable[..., None]
ROWS = 1_000_000


@pytest.fixture(scope="module")
def pairs(data: Path) -> tuple[list[str], list[str]]:
    a, b = workloads.halves(data)
    return a * (ROWS // len(a)), [b[(n + n // len(b)) % len(b)] for n in range(ROWS)]


def test_paired(measure: Measure, model: pysim.Model, pairs: tuple[list[str], list[str]]) -> None:
    measure("paired, a million", lambda: model.paired(*pairs), ROWS, 3)


@pytest.mark.parametrize("kind", ["CSV", "Parquet"])
def test_pairs(
    measure: Measure, model: pysim.Model, pairs: tuple[list[str], list[str]], tmp_path: Path, kind: str
) -> None:
    source, output = (tmp_path / f"{name}.{kind.lower()}" for name in ("in", "out"))
    columns = {"id": range(ROWS), "a": pairs[0], "b": pairs[1]}
    if kind == "CSV":
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    else:
        pq.write_table(pa.table(columns), source)
    measure(f"pairs, {kind}", lambda: batch.pairs(source, output, model=model), ROWS, 3)
