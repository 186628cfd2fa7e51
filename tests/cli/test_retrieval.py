"""Relevance and filters, from the commands."""

import csv
import io
import json
import random

import numpy as np
import pytest
from helpers import SENTENCES, assert_close, read_csv

from pysim import batch

FAQ = """id,question,answer,shop,year,day
a,怎么退货,退货说明,007,2023,2023/9/30
b,如何申请退货,退货说明,007,2024,2024/10/1
c,怎么退货,另一家的说明,7,2025,2025-01-02
d,退货要运费吗,运费说明,007,,
e,怎么开发票,发票说明,７,2024.0,2024年2月3日
"""


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def faq(tmp_path):
    (tmp_path / "faq.csv").write_text(FAQ, "utf-8")
    (tmp_path / "asked.csv").write_text("question,shop\n怎么退货,7\n怎么退货, 007\n怎么退货,8\n", "utf-8")
    (tmp_path / "one.txt").write_text("请问怎么退货\n", "utf-8")


def test_score_and_pairs(run, model, tmp_path):
    query, text = "退货运费", "七天内可以退货。退货的运费由我们承担。"
    assert float(run("score", query, text, "--by", "relevance")) == round(model.relevance(query, text), 4)
    assert json.loads(run("score", query, text, "--by", "relevance", "--json"))["sentence"] == text[8:]
    assert "[退货]的[运费]由我们承担。" in run(
        "score", query, text, "--by", "Relevance", "--explain", "--html", "why.html"
    )
    assert "<mark>" in (tmp_path / "why.html").read_text("utf-8")
    scored = run("pairs", "-", "--by", "relevance", "--to", "csv", stdin=f"{query}\t{text}\n".encode())
    assert_close(float(scored.split(",")[-1]), model.relevance(query, text))
    assert "queries second" in run(
        "pairs", "-", "--by", "relevance", stdin=f"passage\tquery\n{text}\t{query}\n".encode(), status=1
    )


CASES = [
    (["--where", "shop=7"], "ce"),
    (["--where", "SHOP=007", "--where", "year >= 2024"], "b"),
    (["--where", "year=2023", "--where", "year=2025"], "ac"),
    (["--where", "day>=2024-02-03", "--where", "day<=2024.10.1"], "be"),
    (["--distinct", "answer"], "acde"),
    (["--strict"], "ac"),
    (["--strict", "--where", "shop=7", "--by", "relevance"], "c"),
]


def test_filters_of_both_commands(run, faq):
    run("index", "add", "index", "faq.csv", "--column", "question")
    search = "index", "search", "index", "请问怎么退货", "--to", "csv"
    match = "match", "one.txt", "faq.csv", "--column", "question", "-k", 9, "--to", "csv"
    for options, wanted in CASES:
        assert "".join(row["id"] for row in rows(run(*search, *options))) == wanted, options
        assert "".join(row["match_id"] for row in rows(run(*match, *options))) == wanted, options
    for command in (search, match):
        assert "has no column 'store'" in run(*command, "--where", "store=7", status=1)
        assert "write NAME=VALUE" in run(*command, "--where", "year>2023", status=1)
        assert "which is not a number" in run(*command, "--where", "answer>=3", status=1)


def test_match_on(run, faq):
    found = rows(run("match", "asked.csv", "faq.csv", "--column", "question", "--on", "shop", "--to", "csv"))
    assert [row["match_id"] for row in found] == ["c", "a", ""]
    assert "has no column 'year'" in run("match", "asked.csv", "faq.csv", "--on", "year", status=1)


@pytest.mark.parametrize("shard_size", [None, 170])
@pytest.mark.parametrize(("on", "distinct"), [("shop", None), (None, "answer"), ("shop", "answer"), (None, "shop")])
def test_match_equals_brute_force(model, tmp_path, by, on, distinct, shard_size):
    choose = random.Random(0)
    shops = [0] * 40 + [1] * 10 + list(range(2, 30))
    tables = {}
    for name, count in (("asked", 60), ("known", 700)):
        tables[name] = [[choose.choice(SENTENCES[:300]), f"s{choose.choice(shops)}", f"a{n % 9}"] for n in range(count)]
        with open(tmp_path / f"{name}.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["text", "shop", "answer"], *tables[name]])
    files, plan = (tmp_path / f"{name}.csv" for name in ("asked", "known", "out")), batch.Plan(shard_size=shard_size)
    batch.match(*files, column="text", k=4, by=by, on=on, distinct=distinct, model=model, plan=plan)
    wanted = []
    for text, shop, _ in tables["asked"]:
        scores, best = model.paired([text] * 700, [row[0] for row in tables["known"]], by=by), {}
        for at in np.argsort(-scores, kind="stable").tolist():
            _, its_shop, answer = tables["known"][at]
            if not on or its_shop == shop:
                best.setdefault({"shop": its_shop, "answer": answer, None: at}[distinct], str(at + 1))
        wanted += list(best.values())[:4] or [""]
    assert [row[-1] for row in read_csv(tmp_path / "out.csv")[1:]] == wanted


PASSAGES = ["七天内可以退货，运费由我们承担。", "发票在订单页申请。", "密码可以在设置里修改。"]
QUERIES = [("怎么退货", 0), ("如何改密码", 2), ("退货运费", 1), ("如何改密码", 1)]


@pytest.mark.parametrize("naming", ["inline", "from 0", "from 1", "id", "text"])
def test_evaluate_retrieval(run, model, tmp_path, naming):
    names = {"from 0": [0, 1, 2], "from 1": [1, 2, 3], "id": ["p-a", "p-b", "p-c"]}.get(naming, PASSAGES)
    (tmp_path / "asked.tsv").write_text("".join(f"{query}\t{names[at]}\n" for query, at in QUERIES), "utf-8")
    lines = ["id\ttext", *map("\t".join, zip(names, PASSAGES, strict=True))] if naming == "id" else PASSAGES
    (tmp_path / "passages.txt").write_text("\n".join(lines), "utf-8")
    options = ["--retrieval"] if naming == "inline" else ["--passages", "passages.txt"]
    report = json.loads(run("evaluate", "asked.tsv", *options, "--json"))
    wanted = model.evaluate_retrieval(["怎么退货", "如何改密码", "退货运费"], PASSAGES, [0, [1, 2], 1])
    assert report["methods"]["pysim"] == pytest.approx(wanted.methods["pysim"])
    assert 0.5 < report["methods"]["pysim"]["ndcg@10"] < 1


def test_evaluate_asks_where_numbers_are_unclear(run, tmp_path):
    (tmp_path / "passages.txt").write_text("\n".join(PASSAGES), "utf-8")
    (tmp_path / "asked.tsv").write_text("发票\t1\n密码\t2\n", "utf-8")
    command = "evaluate", "asked.tsv", "--passages", "passages.txt"
    assert "pass --count-from" in run(*command, status=1)
    assert "ndcg@10" in run(*command, "--count-from", 0, "--plot", "ranks.png")
    (tmp_path / "asked.tsv").write_text("发票\t0\n密码\t9\n", "utf-8")
    assert "line 2: passages.txt has no passage with the number '9'" in run(*command, status=1)
