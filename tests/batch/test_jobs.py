import logging
import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import SENTENCES, assert_close, read_csv, read_tsv

import pysim
from pysim import batch


def run_all(folder, **options):
    batch.pairs(folder / "pairs.tsv", folder / "1.tsv", **options)
    batch.match(folder / "a.txt", folder / "b.txt", folder / "2.tsv", k=3, cutoff=0.4, **options)
    batch.dedup(folder / "a.txt", folder / "3.tsv", mark=True, **options)
    batch.dedup(folder / "a.txt", folder / "4.tsv", mark=True, threshold=0.9, **options)
    return [read_tsv(folder / f"{number}.tsv") for number in (1, 2, 3, 4)]


def test_jobs_agree_with_the_library(model, files, tmp_path):
    (a, b), (pairs, matches, *marked) = files, run_all(tmp_path)
    assert [row[:3] for row in pairs] == read_tsv(tmp_path / "pairs.tsv")
    assert_close([float(row[3]) for row in pairs[1:]], model.paired(a, b))
    places, scores = model.topk(a, b, 3, 0.4)
    assert_close([float(row[2]) for row in matches if row[1]], scores[places >= 0])
    assert all(b[int(row[4]) - 1] == row[3] for row in matches if row[1])
    assert [row[0] for row in matches if row[1] in ("", "1")] == a
    for marks, threshold in zip(marked, (None, 0.9), strict=True):
        copies = {copy + 1: group[0] + 1 for group in model.duplicates(a, threshold) for copy in group[1:]}
        assert {int(row[1]): int(row[2]) for row in marks if row[2]} == copies != {}


@pytest.mark.parametrize("kind", ["inline", "threads", "processes"])
def test_shards_change_nothing(files, tmp_path, kind):
    wanted = run_all(tmp_path)
    spawned = {"mp_context": multiprocessing.get_context("spawn")}
    with ProcessPoolExecutor(2, **spawned) if kind == "processes" else ThreadPoolExecutor(2) as executor:
        assert run_all(tmp_path, plan=batch.Plan(None if kind == "inline" else executor, shard_size=130)) == wanted
    assert not list(tmp_path.glob("*.shards"))


def test_a_changed_input_or_model_is_noticed(files, tmp_path, caplog, paper):
    caplog.set_level(logging.INFO, "pysim")
    source, plan = tmp_path / "pairs.tsv", batch.Plan(work_dir=tmp_path / "work", shard_size=100)

    def scored(**options):
        caplog.clear()
        batch.pairs(source, tmp_path / "kept.tsv", plan=plan, **options)
        batch.pairs(source, tmp_path / "fresh.tsv", **options)
        assert read_tsv(tmp_path / "kept.tsv") == read_tsv(tmp_path / "fresh.tsv")
        return caplog.text

    assert "reused" not in scored()
    assert "reused 6 of 6" in scored()
    next((tmp_path / "work").glob("shard-*")).write_bytes(b"\x93NUM")
    assert "reused 5 of 6" in scored()
    shard = max((tmp_path / "work").glob("shard-*"))
    shard.write_bytes(shard.read_bytes()[:200] + bytes(100) + shard.read_bytes()[300:])
    assert "reused 5 of 6" in scored()
    source.write_text(source.read_text("utf-8").replace("0599\t", "0599\t改了"), "utf-8")
    assert "reused 5 of 6" in scored()
    assert "reused 0 of 6" in scored(model=paper)
    for reused, tokenizer in ((0, lambda text: [text]), (0, lambda text: [*text]), (6, lambda text: list(text))):
        assert f"reused {reused} of 6" in scored(model=pysim.Model(tokenizer=tokenizer))


def test_another_pysim_does_the_shards_again(files, tmp_path, run):
    copy = shutil.copytree(Path(pysim.__file__).parent, tmp_path / "newer" / "pysim")
    job = ["pairs", "pairs.tsv", "--work-dir", "work", "--shard-size", 300]
    run(*job)
    assert "reused 2 of 2" in run(*job, notes=True, PYTHONPATH=str(copy.parent))[1]
    with (copy / "model.py").open("a") as file:
        file.write("# a later commit")
    assert "reused 0 of 2" in run(*job, notes=True, PYTHONPATH=str(copy.parent))[1]


def test_a_folder_replaces_only_an_earlier_output(folder, tmp_path):
    for _ in range(2):
        batch.dedup(tmp_path / "in", f"{tmp_path}/out/", column="a")
    assert 0 < len(pq.read_table(tmp_path / "out")) < 600
    (tmp_path / "out" / "notes.txt").touch()
    with pytest.raises(pysim.DataError, match="holds other files"):
        batch.dedup(tmp_path / "in", tmp_path / "out", column="a")
    (tmp_path / "out" / "notes.txt").unlink()
    for source in (tmp_path / "out", next((tmp_path / "out").iterdir())):
        with pytest.raises(pysim.DataError, match="is an input"):
            batch.dedup(source, tmp_path / "out", column="a")


@pytest.mark.parametrize("threshold", [None, 0.9])
def test_dedup_against_a_file(model, files, tmp_path, caplog, threshold):
    caplog.set_level(logging.INFO, "pysim")
    a, b = files
    groups = model.duplicates(a, threshold, against=b)
    wanted = {
        copy - 599: (str(first - 599), "") if first >= 600 else ("", str(first + 1))
        for first, *rest in groups
        for copy in rest
        if model.cut(a[copy - 600])
    }
    for size in (None, 130):
        options = {"against": tmp_path / "b.txt", "threshold": threshold, "plan": batch.Plan(shard_size=size)}
        batch.dedup(tmp_path / "a.txt", tmp_path / "out.tsv", mark=True, **options)
        rows = read_tsv(tmp_path / "out.tsv")
        assert {int(row[1]): (row[2], row[3]) for row in rows if row[4]} == wanted
    old = sum(bool(row[3]) for row in rows)
    assert (
        f"600 rows: {600 - len(wanted)} kept, {old} already in {tmp_path / 'b.txt'}, {len(wanted) - old} "
        in caplog.text
    )


def test_spreadsheets_keep_text_as_text(tmp_path):
    texts = ["=1+1", "+86 123", "-2+3", "@人", "<r><t>标记</t></r>", "http://127.0.0.1/"]
    (tmp_path / "in.tsv").write_text("id\ta\tb\n" + "".join(f"007\t{text}\t-3.5\n" for text in texts), "utf-8")
    for name in ("out.csv", "out.xlsx"):
        batch.pairs(tmp_path / "in.tsv", tmp_path / name, columns=["a", "b"])
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,a,b,score\r\n")
    escaped = ["'" + text for text in texts[:4]] + texts[4:]
    assert [row[:3] for row in read_csv(tmp_path / "out.csv")[1:]] == [["007", text, "-3.5"] for text in escaped]
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2))
    assert [[cell.value for cell in row[:2]] for row in rows] == [["007", text] for text in texts]
    assert {tuple(cell.data_type for cell in row) for row in rows} == {("s", "s", "s", "n")}


def test_parquet_keeps_its_types_and_a_name_is_never_reused(tmp_path):
    table = pa.table({"score": pa.array([1, None], pa.int8()), "a": ["退款", None], "b": [["退款"], ["好"]]})
    pq.write_table(table, tmp_path / "in.parquet")
    batch.pairs(tmp_path / "in.parquet", tmp_path / "out.parquet", columns=["a", "b"])
    assert pq.read_table(tmp_path / "out.parquet").equals(table.append_column("score_2", pa.array([1.0, 0.0])))


def test_rows_without_a_text_are_not_copies_of_each_other(tmp_path):
    (tmp_path / "in.csv").write_text("id,text\n1,\n2,退款\n3,\n4,退款！\n", "utf-8")
    batch.dedup(tmp_path / "in.csv", tmp_path / "out.csv")
    assert [row[0] for row in read_csv(tmp_path / "out.csv")] == ["id", "1", "2", "3"]


def test_an_output_appears_whole_or_not_at_all(tmp_path):
    (tmp_path / "in.tsv").write_text("".join(f"{text}\t好\n" for text in SENTENCES) + "好\t好\t好", "utf-8")
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(pysim.DataError, match=f"line {len(SENTENCES) + 1}: 3 cells"):
        batch.pairs(tmp_path / "in.tsv", tmp_path / "out.csv", plan=batch.Plan(shard_size=50))
    assert (tmp_path / "out.csv").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_text_over_the_limit_is_kept_unscored_and_reported(tmp_path, caplog):
    texts = ["怎么退货", "长" * 100_001, "如何退货", "长" * 100_001]
    (tmp_path / "in.tsv").write_text("a\tb\n" + "".join(f"{text}\t怎么退货\n" for text in texts), "utf-8")
    source, output = tmp_path / "in.tsv", tmp_path / "out.csv"
    for job, column, wanted in [
        (lambda: batch.dedup(source, output, column="a", mark=True), "duplicate_of", ["", "", "1", ""]),
        (lambda: batch.dedup(source, output, column="a", threshold=0.9), "a", [texts[0], texts[1], texts[3]]),
        (lambda: batch.match(source, source, output, column="a"), "match_row", ["1", "", "3", ""]),
        (lambda: batch.cluster(source, output, column="a"), "cluster", ["0", "-1", "0", "-1"]),
        (lambda: batch.pairs(source, output, by="relevance"), "score", None),
    ]:
        caplog.clear()
        job()
        header, *rows = read_csv(output)
        cells = [row[header.index(column)] for row in rows]
        assert cells == wanted or (wanted is None and list(map(bool, cells)) == [True, False, True, False])
        assert "line 3: the text in a has 100,001 characters, over the limit" in caplog.text


def test_an_output_never_replaces_an_input(files, tmp_path):
    (tmp_path / "link.txt").hardlink_to(tmp_path / "b.txt")
    with pytest.raises(pysim.DataError, match="is an input"):
        batch.match(tmp_path / "a.txt", tmp_path / "b.txt", tmp_path / "link.txt")
