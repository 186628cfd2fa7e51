"""An edited copy of a file, added to the index that the file made."""

import json

import pytest

import pysim


@pytest.fixture
def add(run, tmp_path):
    def add(table, *options, **how):
        (tmp_path / "faq.csv").write_text(table, "utf-8")
        return run("index", "add", "i", "faq.csv", "--column", "问题", *options, **how)

    return add


def entries(folder):
    index = pysim.Index.load(folder / "i")
    return sorted((hit.text, hit.metadata["答案"]) for hit in map(index.get, index.ids()))


def test_a_chinese_id_column_replaces(add, run):
    add("编号,问题,答案\n1,怎么退货,七天内\n")
    add("编号,问题,答案\n1,怎么退货,十五天内\n")
    (hit,) = json.loads(run("index", "search", "i", "怎么退货", "--to", "json"))
    assert (hit["id"], hit["答案"]) == ("1", "十五天内")


def test_a_column_that_holds_no_ids(add, tmp_path):
    table = "编号,问题,答案\n1,怎么退货,七天内\n1,怎么开票,订单页\n"
    assert "--no-ids" in add(table, status=1)
    add(table, "--no-ids")
    assert pysim.Index.load(tmp_path / "i").get(1).metadata == {"编号": "1", "答案": "订单页"}


def test_a_changed_answer_is_refused_replaced_or_kept(add, tmp_path):
    add("问题,答案\n怎么退货,七天内\n怎么开票,订单页\n")
    before, edited = entries(tmp_path), "问题,答案\n怎么退货？,十五天内\n怎么开票,订单页\n运费多少,八元\n"
    assert "--on-same replace" in add(edited, status=1)
    assert entries(tmp_path) == before
    assert "added 1 and replaced 1, with 1 there already" in add(edited, "--on-same", "replace", notes=True)[1]
    assert entries(tmp_path) == [("怎么开票", "订单页"), ("怎么退货？", "十五天内"), ("运费多少", "八元")]
    add("问题,答案\n运费多少,十元\n", "--on-same", "keep")
    assert len(entries(tmp_path)) == 4


def test_a_file_that_only_grew_adds_its_new_rows(add, tmp_path):
    table = "问题,答案\n怎么退货,甲店\n怎么退货,乙店\n"
    add(table)
    add(table + "怎么退货,丙店\n")
    assert [answer for _, answer in entries(tmp_path)] == sorted(["甲店", "乙店", "丙店"])


def test_an_edited_group_leaves_no_phrasing_with_the_old_answer(add, tmp_path):
    more = "--column", "相似问"
    add("问题,相似问,答案\n怎么退货,东西不想要了,七天内\n怎么开票,发票在哪,订单页\n", *more)
    add("问题,相似问,答案\n怎么退货,退货流程,十五天内\n运费多少,发票在哪,八元\n", *more, "--on-same", "replace")
    assert dict(entries(tmp_path)) == {
        "怎么退货": "十五天内",
        "退货流程": "十五天内",
        "怎么开票": "订单页",
        "运费多少": "八元",
        "发票在哪": "八元",
    }
    assert len(entries(tmp_path)) == 5
