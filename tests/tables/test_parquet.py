import datetime
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import read_tsv

from pysim import DataError, batch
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


def test_links_in_a_folder_are_followed(tmp_path):
    save(tmp_path / "elsewhere" / "part.parquet", text=["乙"])
    (root := tmp_path / "in").mkdir()
    save(root / "day=1" / "part.parquet", text=["甲"])
    (root / "day=2").symlink_to(tmp_path / "elsewhere")
    (root / "day=1" / "circle").symlink_to(root)
    assert read(root) == [["text", "day"], ["甲", "1"], ["乙", "2"]]
    (root / "lost.parquet").symlink_to(tmp_path / "nothing")
    with pytest.raises(DataError, match=r"lost\.parquet cannot be read"):
        read(root)


def test_categories_and_tensors_of_a_corpus(tmp_path):
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(200.0).reshape(100, 2))
    for part in range(2):
        names = [f"订单{100 * part + n}" for n in range(100)]
        category = pa.array(names, pa.dictionary(pa.int8(), pa.string()))
        save(tmp_path / "in" / f"{part}.parquet", text=category if part else names, kind=category, vector=tensors)
    batch.match(tmp_path / "in", tmp_path / "in", tmp_path / "out.parquet", column="text")
    found = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert (
        found["match_kind"] == found["text"] and found["match_vector"] == found["vector"] and len(found["text"]) == 200
    )


@pytest.mark.parametrize(
    ("other", "cause"), [(pa.array([2**63], pa.uint64()), "column n has a value"), (["一"], r"1\.parquet .*Field n ")]
)
def test_files_that_disagree_on_a_type(tmp_path, other, cause):
    save(tmp_path / "in" / "0.parquet", text=["甲"], n=[-1])
    save(tmp_path / "in" / "1.parquet", text=["乙"], n=other)
    with pytest.raises(DataError, match=cause):
        batch.dedup(tmp_path / "in", tmp_path / "out.parquet", column="text")


def test_floats_as_json(tmp_path):
    save(tmp_path / "in.parquet", text=["甲"], short=pa.array([0.1], pa.float32()), inner=[[{"x": float("nan")}]])
    batch.dedup(tmp_path / "in.parquet", tmp_path / "out.jsonl", column="text")
    assert (tmp_path / "out.jsonl").read_text("utf-8") == '{"text": "甲", "short": 0.1, "inner": [{"x": null}]}\n'


def test_an_output_folder_stays_private_and_holds_no_work(tmp_path, monkeypatch):
    save(source := tmp_path / "in" / "part.parquet", text=["甲"])
    (output := tmp_path / "out").mkdir(0o700)
    batch.dedup(source, output)
    assert output.stat().st_mode & 0o777 == 0o700
    for folder in (output, source.parent):
        with pytest.raises(DataError, match="work folder cannot lie inside"):
            batch.dedup(source.parent, output, plan=batch.Plan(work_dir=folder / "work"))
    monkeypatch.chdir(output)
    with pytest.raises(DataError, match="current folder"):
        batch.dedup(source, ".")
