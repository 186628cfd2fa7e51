"""Files as people save them give the same rows as a clean one."""

import bz2
import csv
import gzip
import io
import json
import lzma

import pytest
from hypothesis import example, given, strategies

import pysim
from pysim import batch
from pysim._core import odd_cells
from pysim.support import decoding
from pysim.support.decoding import read_lines
from pysim.tables.blocks import blocks_of
from pysim.tables.cells import Column
from pysim.tables.columns import named, text_fields
from pysim.tables.reader import Source, Table
from pysim.tables.writer import Output, write

NAMES = ["id", "问题", "答案"]
ROWS = [
    ["007", "如何申請退貨", "請在訂單頁面\n點選退貨"],
    ["008", '他說"可以",對嗎', "對;可以"],
    ["009", "運費多少", ""],
]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


CLEAN = delimited([NAMES, *ROWS])
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
JSONL = "".join(json.dumps(record) + "\n\n" for record in RECORDS)
FILES = {
    "clean.csv": CLEAN.encode(),
    "bom.CSV": CLEAN.encode("utf-8-sig"),
    "gbk.csv": CLEAN.encode("gbk"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "crlf.csv": delimited([NAMES, *ROWS], lineterminator="\r\n").encode(),
    "semicolons.csv": delimited([NAMES, *ROWS], delimiter=";").encode(),
    "hint.csv": ("sep=;\n" + delimited([NAMES, *ROWS], delimiter=";")).encode(),
    "excel.txt": delimited([NAMES, *ROWS], delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "quoted.tsv": delimited([NAMES, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL).encode(),
    "empty-rows.csv": delimited([[], NAMES, ROWS[0], ["", "", ""], [], *ROWS[1:], [" "]]).encode(),
    "title.csv": delimited([["常见问题汇总"], ["2024年", "", ""], [], NAMES, *ROWS]).encode(),
    "two-rows.csv": delimited([["编码", "", "详情"], NAMES, *ROWS]).encode(),
    "spaces.csv": delimited([[" ID ", "问题 ", "\u3000答案"], *ROWS]).encode(),
    "trailing.csv": delimited([[*row, ""] for row in [NAMES, *ROWS]]).encode(),
    "packed.csv.GZ": gzip.compress(CLEAN.encode("gbk")),
    "packed.csv.bz2": bz2.compress(CLEAN.encode()),
    "packed.csv.xz": lzma.compress(CLEAN.encode()),
    "array.json": json.dumps(RECORDS, indent=1, ensure_ascii=False).encode("gbk"),
    "wrapped.json": json.dumps({"total": 3, "data": RECORDS}).encode("utf-8-sig"),
    "arrays.json": json.dumps([NAMES, *ROWS]).encode(),
    "lines.json": JSONL.encode(),
    "lines.jsonl": JSONL.encode(),
    "packed.jsonl.gz": gzip.compress(JSONL.encode()),
}


def read(path, *wanted, **options):
    return [cells for _, cells in Table(Source(path, **options), wanted, is_wide=True)]


@pytest.mark.parametrize("wanted", [(), ("Id", "问题")])
@pytest.mark.parametrize("name", FILES)
def test_forms_of_one_table(tmp_path, name, wanted):
    (tmp_path / name).write_bytes(FILES[name])
    assert read(tmp_path / name, *wanted) == ROWS
    table = Table(tmp_path / name, wanted, is_wide=True)
    assert [field.at for field in (*text_fields(table, [], 2, ""), named(table, "iD"), named(table, 3))] == [1, 2, 0, 2]


def test_big5(tmp_path):
    (tmp_path / "t.csv").write_bytes(delimited([["編號", "問題", "答案"], *ROWS]).encode("big5"))
    assert read(tmp_path / "t.csv") == ROWS


def test_chinese_that_starts_late_and_a_character_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK", 301)
    lines = ["plain"] * 200 + ["如何申请退货，运费多少"] * 200
    for encoding in ("gbk", "utf-8", "utf-16"):
        (tmp_path / "t.txt").write_bytes("\r\n".join(lines).encode(encoding))
        assert list(Table(tmp_path / "t.txt")) == [(number, [line]) for number, line in enumerate(lines, 1)]


@pytest.mark.parametrize(
    "rows",
    [
        [['"他说', "好"], ["第二行", "对"], ["第三行", '完"']],
        [["好", '"他说'], ["第二行", '完"']],
        [['"好，很好" he said, "ok"', "好"], ['"Good, very good"', "好"]],
        [['"引用"', '5"屏'], ["第二行", "对"]],
    ],
)
def test_a_bare_quotation_mark_swallows_no_rows(tmp_path, rows):
    (tmp_path / "t.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    assert read(tmp_path / "t.tsv") == rows


def test_a_first_row_of_data_is_never_taken_for_a_header(tmp_path):
    for text in ("退款\t退钱\t1\n发货\t天气\t0\n", "你好\t您好\n发货\t天气\n", "只有左边\t\n发货\t天气\n再来\t一行\n"):
        (tmp_path / "t.tsv").write_text(text, "utf-8")
        assert len(read(tmp_path / "t.tsv")) == text.count("\n")


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("t.csv", "a,b\n好,坏\n好,坏,多\n好,坏\n".encode(), "t.csv, line 3: 3 cells"),
        ("t.csv", 'a,b\n好,"坏\n好,坏\n'.encode(), "line 2: a quotation mark"),
        ("t.jsonl", b'{"a": 1}\n{"a": \n', "line 2: not one JSON object"),
        ("t.txt", "退款申请\n".encode() * 50 + b"\xff\xff\n", "no encoding fits"),
        ("t.json", b'[{"a": 1},\n{"a": ]', "line 2: not JSON"),
        ("t.json", b'[{"a": 1}, 7]', "item 2: expected a JSON object"),
        ("t.json", b'{"a": ["x"], "b": ["y"]}', r"several lists \(a, b\)"),
        ("t.json", b"[" * 100_000, "nested too deeply"),
        ("t.jsonl", b'[{"a": 1}]', "--format json"),
        ("t.csv.xz", lzma.compress(b"a,b\n" * 99)[:-9], "not a whole lzma"),
        ("t.txt", b"a\nb\0\n", "line 2: a zero byte"),
        ("t.txt", b"a\n" + b"b" * 11_000_000, "line 2: longer than"),
        ("t.csv.gz", gzip.compress(b"a,b\n" * 99)[:-9], "not a whole gzip"),
        ("t.xlsx", b"nothing", "Excel workbook"),
        ("t.parquet", b"nothing", "Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_broken_is_named(tmp_path, name, data, words):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(pysim.DataError, match=words):
        read(tmp_path / name)


def test_a_header_over_an_index_and_a_label_that_is_no_text(tmp_path):
    (tmp_path / "t.csv").write_text(",text\n0,退款\n1,发货\n", "utf-8")
    assert read(tmp_path / "t.csv") == [["0", "退款"], ["1", "发货"]]
    (tmp_path / "t.csv").write_text("text,label\n退款,1\n", "utf-8")
    with pytest.raises(pysim.DataError, match="which columns hold the texts"):
        text_fields(Table(tmp_path / "t.csv"), [], 2, "")


def test_one_column_never_loses_rows_to_a_guess(tmp_path):
    (tmp_path / "t.csv").write_text("苹果手机\n华为手机\niPhone\n小米手机\n", "utf-8")
    assert len(read(tmp_path / "t.csv")) == 4
    (tmp_path / "t.csv").write_text("常见问题汇总\n问题\n如何退货\n", "utf-8")
    with pytest.raises(pysim.DataError, match="--column 问题 or --no-header"):
        read(tmp_path / "t.csv")
    assert read(tmp_path / "t.csv", "问题") == [["如何退货"]]


def test_a_text_file_with_a_plain_header_is_a_table(tmp_path):
    (tmp_path / "t.txt").write_text("id\tquestion\n1\t如何退货\n", "utf-16")
    assert list(Table(tmp_path / "t.txt")) == [(2, ["1", "如何退货"])]


def test_a_short_row_is_kept_and_reported(tmp_path, caplog):
    (tmp_path / "t.csv").write_text("a,b\n好,坏\n只有\n", "utf-8")
    assert read(tmp_path / "t.csv")[-1] == ["只有", ""]
    assert "line 3: 1 of 2 cells" in caplog.text


def test_a_late_text_in_another_column_is_not_passed_over(tmp_path):
    rows = [["query", "shop"], *([10000 + n, "旗舰店"] for n in range(999)), ["N/A", "旗舰店"], ["退款", "旗舰店"]]
    (tmp_path / "t.csv").write_text(delimited(rows), "utf-8")
    table = Table(tmp_path / "t.csv")
    text_fields(table, [], 1, "")
    assert len(next(table.blocks(1000))) == 1000
    with pytest.raises(pysim.DataError, match=r"2 columns that could be text.*1 \(query\), 2 \(shop\)"):
        list(table)


def test_one_note_quotes_every_row_that_is_left_out(tmp_path, caplog):
    (tmp_path / "t.csv").write_bytes(FILES["title.csv"].decode().encode("gbk"))
    table = Table(tmp_path / "t.csv")
    text_fields(table, [], 2, "")
    assert len(list(table)) == len(ROWS)
    (note,) = caplog.messages
    for words in ("GBK", '"常见问题汇总", "2024年"', '"id | 问题 | 答案"', "columns 2 (问题), 3 (答案)"):
        assert words in note


def test_many_odd_rows_are_counted(tmp_path, caplog):
    (tmp_path / "t.csv").write_text("a,b\n" + "好,坏\n" * 20 + "只有\n" * 12, "utf-8")
    read(tmp_path / "t.csv", "a")
    assert (len(caplog.messages), caplog.messages[-1].split(": ")[-1]) == (6, "and 7 more such rows")


def test_an_apostrophe_in_someone_elses_csv_is_text(tmp_path):
    (tmp_path / "t.csv").write_bytes("text\r\n'-' 是什么符号\r\n".encode())
    assert read(tmp_path / "t.csv") == [["'-' 是什么符号"]]


CELLS = strategies.text("好a\"'=-\t\n,; ", max_size=5).filter(str.strip)


@example(rows=[[";", ";", "\n;\n"]] * 3)
@given(rows=strategies.lists(strategies.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=4))
def test_what_is_written_reads_back(tmp_path_factory, rows):
    rows = [[str(number), *row, "完"] for number, row in enumerate([["=1", "'=1", "'"], *rows])]
    for suffix in ("csv", "tsv", "json", "jsonl.gz", "csv.bz2", "tsv.xz", "parquet"):
        path = tmp_path_factory.mktemp("t") / f"t.{suffix}"
        write(Output([Column(name) for name in ("id", "a", "b", "q", "s")], blocks_of(rows)), path)
        assert read(path) == rows


def test_a_single_column_of_tsv_reads_back(tmp_path):
    (tmp_path / "in.csv").write_text('问题\n"怎么\n退货"\n运费\n', "utf-8")
    batch.dedup(tmp_path / "in.csv", tmp_path / "out.tsv")
    assert [cells for _, cells in Table(tmp_path / "out.tsv")] == [["怎么\n退货"], ["运费"]]


def test_gbk_that_starts_at_the_edge_of_a_block(tmp_path):
    text = "abcdefg\n" * (2**17 - 1) + "这个商品的质量很好，我们全家都喜欢\n" * 20
    (tmp_path / "late.txt").write_text(text, "gbk")
    assert "".join(read_lines(tmp_path / "late.txt")) == text


@given(strategies.lists(strategies.none() | strategies.integers() | strategies.text("a=,\x80 \u3000好😀", max_size=4)))
def test_odd_cells(cells):
    def is_odd(cell):
        return not (isinstance(cell, str) and 0 < len(cell) < 4) or cell[0] in "= \u3000" or "," in cell

    assert odd_cells(cells, "=", ",", 3) == [at for at, cell in enumerate(cells) if is_odd(cell)]


@pytest.mark.parametrize("ascii_lines", [0, 30_000])
def test_a_little_gbk_among_much_ascii(tmp_path, ascii_lines):
    text = "1001,a@example.com\n" * ascii_lines + "1002,怎么退货，如何申请退款\n"
    (tmp_path / "late.csv").write_text(text, "gbk")
    assert "".join(read_lines(tmp_path / "late.csv")) == text


@pytest.mark.parametrize("opening", ["```", "```csv"])
def test_the_fence_of_a_code_block_is_no_row(tmp_path, opening):
    (tmp_path / "copied.csv").write_text(f"{opening}\nid,question\n1,怎么退货\n2,怎么开票\n```\n", "utf-8")
    assert [cells for _, cells in Table(tmp_path / "copied.csv")] == [["1", "怎么退货"], ["2", "怎么开票"]]
