import datetime
import tracemalloc

import openpyxl
import pytest
import xlsxwriter
from helpers import DATA

import pysim
from pysim.tables.reader import Source, Table

AWKWARD = DATA / "awkward"


def read(path, *wanted, **options):
    return [cells for _, cells in Table(Source(path, **options), wanted)]


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_a_title_and_several_sheets(tmp_path):
    book = book_of(["标题"], [], ["id", "问题"], ["007", "如何退货"], ["008", None])
    book.active.merge_cells("A1:B1")
    book.create_sheet("空")
    book.save(tmp_path / "t.XLSX")
    assert read(tmp_path / "t.XLSX") == [["007", "如何退货"], ["008", None]]
    book["空"].append(["别的"])
    book.save(tmp_path / "two.xlsx")
    with pytest.raises(pysim.DataError, match="--sheet: Sheet, 空"):
        read(tmp_path / "two.xlsx")
    assert len(read(tmp_path / "two.xlsx", "问题")) == 2
    assert read(tmp_path / "two.xlsx", sheet="空") == [["别的"]]


def test_numbers_have_the_digits_that_excel_shows(tmp_path):
    ids = [110101199003071000, 320583198812120000, 2024031512345670000]
    assert [row[0] for row in read(AWKWARD / "id18.xlsx")] == ids
    book = book_of([7, 7.0, 0.1 + 0.2, True, datetime.date(2024, 10, 1), datetime.datetime(2024, 10, 1, 9, 30)])
    book.active["A1"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    assert list(map(str, *read(tmp_path / "t.xlsx"))) == [
        "007",
        "7",
        "0.3",
        "True",
        "2024-10-01",
        "2024-10-01 09:30:00",
    ]


def test_a_merged_value_fills_its_range(tmp_path):
    assert [row[1] for row in read(AWKWARD / "merged.xlsx")] == ["七天内可退", "七天内可退", "十元"]
    book = book_of(["id", "a", "b"], [1, "同"], [2])
    book.active.merge_cells("B2:C3")
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx") == [[1, "同", "同"], [2, "同", "同"]]


def test_a_cell_without_a_value_keeps_its_row(tmp_path, caplog):
    assert read(AWKWARD / "err.xlsx") == [["如何退货"], ["#NAME?"], ["运费多少"]]
    assert "line 3: question holds an error, #NAME?" in caplog.text
    book_of(["question"], ['="如何"&"退货"']).save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx") == [['="如何"&"退货"']]
    assert "line 2: question holds a formula with no stored value" in caplog.text


def test_hidden_sheets_count_only_by_name():
    assert [column.name for column in Table(AWKWARD / "hidden.xlsx").columns] == ["question", "answer"]
    hidden = next(
        each.title for each in openpyxl.load_workbook(AWKWARD / "hidden.xlsx") if each.sheet_state != "visible"
    )
    assert read(AWKWARD / "hidden.xlsx", sheet=hidden) == [["选项"]]


def test_a_stray_cell_costs_nothing_or_is_named(tmp_path):
    tracemalloc.start()
    assert read(AWKWARD / "stray_z.xlsx") == [[1, "如何退货"], [2, "运费多少"]]
    assert tracemalloc.get_traced_memory()[1] < 5e6
    tracemalloc.stop()
    book = book_of(*[["退款"]] * 100)
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(pysim.DataError, match="line 1048576: a cell in column 16,384"):
        read(tmp_path / "t.xlsx")


def test_the_old_format():
    assert read(AWKWARD / "old.xls") == [
        [110101199003071000, "如何退货", "七天内可退"],
        [2, "怎么把东西退掉", "七天内可退"],
    ]


@pytest.mark.parametrize("full", ["output", "temporary"])
def test_a_full_disk_is_one_line(tmp_path, with_mount, full):
    for name in ("output", "temporary"):
        (tmp_path / name).mkdir()
    (tmp_path / "in.txt").write_text("\n".join(f"第{n}条" for n in range(3000)), "utf-8")
    command = f"cd {tmp_path}; TMPDIR=$PWD/temporary $PYTHON -m pysim dedup in.txt -o output/o.xlsx || ls -A output"
    done = with_mount(tmp_path / full, "16k", command)
    assert (done.stdout, done.stderr) == ("", "pysim: error: No space left on device\n")


def cells_of(path):
    return [cell for _, cells in Table(path) for cell in cells]


def test_chinese_date_formats_are_dates():
    cells = cells_of(DATA / "awkward" / "zh_dates.xlsx")
    assert datetime.date(2024, 3, 15) in cells
    assert 45366 not in cells


def test_an_escaped_line_break_is_one_and_a_typed_escape_is_not(tmp_path):
    cells = cells_of(DATA / "awkward" / "crlf.xlsx")
    assert "\r\n" in "".join(map(str, cells))
    assert "_x000D_" not in "".join(map(str, cells))
    with xlsxwriter.Workbook(tmp_path / "typed.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["为什么有_x000D_", "第一行\r\n第二行"])
    assert cells_of(tmp_path / "typed.xlsx") == ["为什么有_x000D_", "第一行\r\n第二行"]
