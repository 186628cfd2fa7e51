"""Files that are easy to misread without any error."""

import json
import os
import subprocess
import sys

import pytest
from helpers import DATA

import pysim
from pysim.support.files import replacing

AWKWARD = DATA / "awkward"


def records(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize(
    ("command", "name", "words"),
    [
        ("pairs", "source_target.csv", "--column twice, by name or position: 2 (source), 3 (target), 4 (备注)"),
        ("dedup", "wrong_column.csv", "--column, by name or position: 2 (name), 3 (brand)"),
        ("dedup", "nested.jsonl", "--column, by name or position: 2 (tags), q.text"),
        ("evaluate", "scored.csv", "--label: 3 (人工标注), 4 (score)"),
        ("dedup", "gbk_bad_line_6.txt", "no encoding fits its bytes; name the one that it should have (--encoding)"),
    ],
)
def test_what_is_ambiguous_is_refused_in_one_line(run, command, name, words):
    (line,) = run(command, AWKWARD / name, status=1).splitlines()
    assert words in line


def test_the_way_out_works(run):
    assert "line 6" in run("dedup", AWKWARD / "gbk_bad_line_6.txt", "--encoding", "gbk", status=1)
    assert len(run("dedup", AWKWARD / "nested.jsonl", "--column", "q.text", "--to", "jsonl").splitlines()) == 2
    report = json.loads(run("evaluate", AWKWARD / "scored.csv", "--label", "人工标注", "--json"))
    assert report["methods"]["pysim"]["spearman"] < 0.5


@pytest.mark.parametrize("option", ["--corpus-column", "--column"])
def test_a_rows_best_phrasing_counts_once(run, option):
    columns = [part for name in ("标准问", "相似问1", "相似问2") for part in (option, name)]
    asked = "如何退货\n邮费怎么算\n我要退货\n".encode()
    for size in (1, 9):
        job = ["match", "-", AWKWARD / "faq_wide.xlsx", *columns, "-k", 2, "--shard-size", size, "--to", "jsonl"]
        found = [(row["rank"], row["match_row"], row["score"] == 1) for row in records(run(*job, stdin=asked))]
        assert found == [(1, 1, True), (2, 2, False), (1, 2, True), (2, 1, False), (1, 1, True), (2, 2, False)]


def test_a_guess_quotes_what_it_leaves_out(run):
    out, notes = run("pairs", AWKWARD / "firstword.csv", "--to", "jsonl", notes=True)
    assert (len(records(out)), notes.count("\n")) == (2, 1)
    assert '"问题 | 难题"' in notes
    assert len(records(run("pairs", AWKWARD / "firstword.csv", "--no-header", "--to", "jsonl"))) == 3
    assert len(records(run("pairs", AWKWARD / "hdrtitle.tsv", "--to", "jsonl"))) == 5


def test_a_row_with_no_text_gets_no_score(run):
    totals, report = AWKWARD / "totals.csv", 'line 6: "合计 | 2" has no text'
    out, notes = run("pairs", totals, "--to", "jsonl", notes=True)
    assert [row["score"] is None for row in records(out)] == [False] * 4 + [True]
    assert report in notes
    out, notes = run("evaluate", totals, notes=True)
    assert "4 sentence pairs" in out
    assert report in notes
    found = records(run("match", totals, totals, "--column", "text_a", "-k", 9, "--to", "jsonl"))
    assert [row["match_row"] for row in found if row["id"] == "合计"] == [None]
    assert {row["match_row"] for row in found} == {1, 2, 3, 4, None}


def test_json_is_a_table(run):
    assert [row["a"] for row in json.loads(run("pairs", AWKWARD / "arr.json", "--to", "json"))] == [
        "怎么修改密码",
        "如何退货",
    ]
    assert run("dedup", AWKWARD / "wrapped.json") == "text\n如何退货\n运费多少\n"


def test_our_own_csv_reads_back(run, tmp_path):
    wanted = run("dedup", AWKWARD / "at.csv")
    run("dedup", AWKWARD / "at.csv", "-o", "named.csv")
    with (tmp_path / "redirected.csv").open("wb") as file:
        subprocess.run([sys.executable, "-m", "pysim", "dedup", AWKWARD / "at.csv", "--to", "csv"], stdout=file)
    piped = run("dedup", AWKWARD / "at.csv", "--to", "csv")
    assert "'@客服" in piped
    assert run("dedup", "named.csv") == run("dedup", "redirected.csv") == wanted
    assert run("dedup", "-", "--format", "csv", stdin=piped.encode()) == wanted


def test_quotation_marks_and_hong_kongs_characters_are_kept(run):
    assert records(run("pairs", AWKWARD / "quotes.tsv", "--to", "jsonl"))[1]["a"] == '"Good, very good"'
    assert run("dedup", AWKWARD / "big5_hk.txt").splitlines()[::8] == ["怎麼修改登錄密碼", "我嘅密碼唔記得"]


def test_a_result_that_cannot_take_its_place_is_kept(tmp_path):
    with (
        pytest.raises(OSError, match=r"the result is in .*-out\.csv"),
        replacing(tmp_path / "out.csv", keep=True) as file,
    ):
        file.write(b"hours of work")
        (tmp_path / "out.csv").mkdir()  # as little replaceable as a file that Excel has open
    assert [path.read_bytes() for path in tmp_path.iterdir() if path.is_file()] == [b"hours of work"]


def test_windows_leaves_arguments_as_typed(tmp_path):
    (tmp_path / "退款吗").touch()
    code = """
import os, types, click.core
click.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
from pysim.cli.main import main
main()
"""
    command = [sys.executable, "-c", code, "score", "退款?", "退款"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, env=os.environ).stdout.strip() == b"1.0000"


def test_short_gbk_files(run):
    assert run("dedup", AWKWARD / "gbk_one_word.txt") == "退货\n"
    assert "轴承\tΦ10×20mm" in run("dedup", AWKWARD / "gbk_prices.csv", "--column", "名称")


def test_a_pair_that_lacks_a_text_scores_0_as_the_note_says(run):
    out, notes = run("pairs", AWKWARD / "dash.csv", "--column", "a", "--column", "b", "--to", "jsonl", notes=True)
    assert notes.count("scores 0") == 2
    assert [row["score"] for row in records(out)][:2] == [0, 0]


def test_each_of_two_files_has_its_own_header(run, tmp_path):
    def matched(queries, *options):
        out = run("match", queries, AWKWARD / "long_header.csv", "--corpus-column", "3", "--to", "jsonl", *options)
        return [row["match_row"] for row in records(out)]

    for name in ("queries.txt", "queries.csv"):
        (tmp_path / name).write_text("如何退货\n邮费怎么算\n", "utf-8")
        assert matched(name, "--header") == matched(name, "--corpus-header") == [1, 2]
        assert matched(name, "--corpus-header", "--query-header") == [2]
    (tmp_path / "wide.csv").write_text("如何退货,1\n邮费怎么算,2\n", "utf-8")
    assert matched("wide.csv", "--header", "--no-query-header") == [1, 2]
    (tmp_path / "kept.txt").write_text("如何退货\n", "utf-8")
    assert run("dedup", "queries.txt", "--against", "kept.txt", "--against-header") == "如何退货\n邮费怎么算\n"


def test_vectors_under_a_header_of_three_numbers(tmp_path):
    vectors = pysim.Vectors.load(AWKWARD / "three_number_header.vec")
    assert (vectors.dimensions, "汽车" in vectors) == (4, True)
    (tmp_path / "odd.vec").write_text("vectors 2 4\n猫 1 2 3 4\n狗 4 3 2 1\n", "utf-8")
    with pytest.raises(pysim.DataError, match="has 2 numbers, and most have more"):
        pysim.Vectors.load(tmp_path / "odd.vec")
