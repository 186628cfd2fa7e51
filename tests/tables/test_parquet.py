import datetime
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import read_tsv

from pysim import batch
from pysim.tables.reader import Table


def save(path, **columns):
    path.parent.mkdir(exist_ok=True)
    pq.write_table(pa.table(columns), path)


def read(path):
    table = Table(path)
    return [[column.name for column in table.columns], *(cells for _, cells in table)]


def test_partition_values_are_text(tmp_path):
    save(tmp_path / "shop=7" / "part.parquet", text=["乙"], n=[5])
    save(tmp_path / "shop=007" / "part.parquet", text=["甲"])
    save(tmp_path / "shop=a%2Fb" / "part.parquet", text=["丙"])
    (tmp_path / "_SUCCESS").touch()
    assert read(tmp_path) == [["text", "n", "shop"], ["甲", None, "007"], ["乙", 5, "7"], ["丙", None, "a/b"]]


def test_only_partitions_below_what_is_named_count(tmp_path):
    save(tmp_path / "day=2024" / "part.parquet", text=["甲"])
    assert read(tmp_path / "day=2024" / "part.parquet") == read(tmp_path / "day=2024") == [["text"], ["甲"]]


def test_a_partition_named_like_a_column(tmp_path):
    save(tmp_path / "day=1" / "part.parquet", text=["甲"], day=[1])
    save(tmp_path / "day=2" / "part.parquet", text=["乙"], day=[2])
    assert read(tmp_path) == [["text", "day"], ["甲", 1], ["乙", 2]]


def test_nanoseconds_pass_through_without_pandas(tmp_path):
    fine, moment = 1_700_000_000_123_456_789, pa.timestamp("ns")
    columns = {
        "text": ["甲", "乙"],
        "at": pa.array([fine, None], moment),
        "round": pa.array([10**18, None], moment),
        "zoned": pa.array([fine, 0], pa.timestamp("ns", "UTC")),
        "took": pa.array([1, 2000], pa.duration("ns")),
        "clock": pa.array([1, 2000], pa.time64("ns")),
        "deep": pa.array([[{"t": fine}], []], pa.list_(pa.struct({"t": moment}))),
        "far": pa.array([3_000_000, 0], pa.date32()),
    }
    save(tmp_path / "in.parquet", **columns)
    code = """
import sys
class NoPandas:
    def find_spec(name, *rest):
        if name == "pandas":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, NoPandas)
from pysim import batch
for name in ("out.parquet", "out.tsv", "out.jsonl", "out.xlsx"):
    batch.dedup("in.parquet", name)
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert pq.read_table(tmp_path / "out.parquet").equals(pq.read_table(tmp_path / "in.parquet"))
    assert read_tsv(tmp_path / "out.tsv")[1][1:3] == ["2023-11-14 22:13:20.123456789", "2001-09-09 01:46:40"]


@pytest.mark.parametrize("values", [pa.array([datetime.datetime(9999, 12, 31)]), pa.array([123], pa.timestamp("ns"))])
def test_int96_times_pass_through(tmp_path, values):
    pq.write_table(
        pa.table({"text": ["甲"], "at": values}), tmp_path / "in.parquet", use_deprecated_int96_timestamps=True
    )
    batch.dedup(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["at"].chunk(0).equals(values)
