"""Each shape of an FAQ gives the same groups, the same matches and the same index."""

import csv
import json

import pytest
from helpers import ROOT, read_csv

import pysim
from pysim.tables.faq import read_groups
from pysim.tables.reader import Table

HELP = ROOT / "examples" / "help.csv"
ROWS = [
    (id, question, rest.split("\n")[: 2 + int(id) % 3], answer) for id, question, rest, answer in read_csv(HELP)[1:9]
]
SHAPES = {
    "columns.csv": (
        [["id", "q", "a", "b", "c", "d", "answer"], *([i, q, *r, *[""] * (4 - len(r)), a] for i, q, r, a in ROWS)],
        "qabcd",
    ),
    "lines.csv": ([["id", "q", "more", "answer"], *([i, q, "\r\n".join(r), a] for i, q, r, a in ROWS)], ["q", "more"]),
    "one_cell.csv": ([["id", "q", "answer"], *([i, "\n\n".join([q, *r]), a] for i, q, r, a in ROWS)], "q"),
    "json.csv": ([["id", "q", "more", "answer"], *([i, q, json.dumps(r), a] for i, q, r, a in ROWS)], ["q", "more"]),
    "list.jsonl": ([{"id": i, "q": [q, *r], "answer": a} for i, q, r, a in ROWS], "q"),
    "ids.csv": ([["ID", "q", "answer"], *([i, text, a] for i, q, r, a in ROWS for text in (q, *r))], "q"),
    "repeated.csv": (
        [["id", "q", "like", "answer"], *([i, q, text, a] for i, q, r, a in ROWS for text in r)],
        ["q", "like"],
    ),
}


def saved(folder, name, rows):
    with (folder / name).open("w", encoding="gbk", newline="") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows) if name.endswith("l") else csv.writer(file).writerows(
            rows
        )
    return folder / name


def options(name, columns):
    return [each for column in columns for each in (name, column)]


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape(name, tmp_path, run):
    rows, columns = SHAPES[name]
    path = saved(tmp_path, name, rows)
    texts, groups = read_groups(Table(path, columns, is_wide=True), columns, None)
    assert [
        [text for text, own in zip(texts, groups, strict=True) if own == group] for group in dict.fromkeys(groups)
    ] == [[question, *rest] for _, question, rest, _ in ROWS]
    (tmp_path / "asked.txt").write_text("\n".join(rest[-1] for _, _, rest, _ in ROWS), "utf-8")
    found = json.loads(
        run("match", "asked.txt", name, "--groups", *options("--corpus-column", columns), "-k", 2, "--to", "json")
    )
    assert [(row["score"], row["match_answer"]) for row in found[::2]] == [(1, answer) for *_, answer in ROWS]
    assert all(
        first["match_answer"] != second["match_answer"] for first, second in zip(found[::2], found[1::2], strict=True)
    )
    run("index", "add", "i", name, "--groups", *options("--column", columns))
    index = pysim.Index.load(tmp_path / "i")
    assert [(hit.id, hit.text, hit.metadata) for hit in map(index.get, index.ids())] == [
        (id + f"#{number}" * (number > 1), text, {"group": id, "answer": answer})
        for id, question, rest, answer in ROWS
        for number, text in enumerate([question, *rest], 1)
    ]


def test_rows_with_ids_of_their_own_and_the_answer_once(tmp_path, run):
    rows = [[q, text, a * (text == r[0])] for _, q, r, a in ROWS for text in r]
    saved(tmp_path, "faq.csv", [["id", "q", "like", "answer"], *([n, *row] for n, row in enumerate(rows, 1))])
    (tmp_path / "asked.txt").write_text(asked := ROWS[2][2][-1], "utf-8")
    run("index", "add", "i", "faq.csv", "--groups", "--column", "q", "--column", "like")
    assert len(pysim.Index.load(tmp_path / "i")) == len(rows) + len(ROWS)
    hits = json.loads(run("index", "search", "i", asked, "--distinct", "group", "--to", "json"))
    found = json.loads(
        run("match", "asked.txt", "faq.csv", "--groups", *options("--corpus-column", [2, 3]), "-k", 9, "--to", "json")
    )
    assert [hit["answer"] for hit in hits] == [row["match_answer"] for row in found]
    assert (hits[0]["answer"], len(hits)) == (ROWS[2][3], len(ROWS))


def test_a_list_of_sentences_needs_no_option_and_a_cut_text_stays_one(tmp_path, run):
    saved(tmp_path, "faq.jsonl", [{"q": ["怎么申请退货", "东西不想要了"]}, {"q": ["运费怎么计算"]}])
    saved(tmp_path, "cut.jsonl", [{"q": ["怎么", "申请", "退货"]}])
    assert "holds 3 texts" in run("index", "add", "i", "faq.jsonl", notes=True)[1]
    assert "holds 4 texts" in run("index", "add", "i", "cut.jsonl", notes=True)[1]


def test_a_group_is_replaced_and_deleted_whole(tmp_path, run):
    run("index", "add", "i", HELP, "--column", "标准问", "--column", "相似问")
    run("index", "delete", "i", "001#2")
    saved(tmp_path, "new.csv", [["id", "q"], ["001", "改密码\n换密码"], ["031", "开门\n关门"]])
    run("index", "add", "i", "new.csv", "--groups")
    run("index", "delete", "i", "002")
    ids = pysim.Index.load(tmp_path / "i").ids()
    assert sorted(id for id in ids if id[:3] in ("001", "002", "031")) == ["001", "001#2", "031", "031#2"]
    assert len(ids) == 28 * 6 + 4


def test_an_id_whose_phrasings_are_all_repeats_is_still_replaced(tmp_path, run):
    for second in ("开发票", "怎么退货"):
        saved(tmp_path, "faq.csv", [["id", "q"], ["a", "怎么退货"], ["b", second]])
        run("index", "add", "i", "faq.csv", "--groups")
    assert pysim.Index.load(tmp_path / "i").get("b").text == "怎么退货"


def test_fit_and_the_models_cutoff(tmp_path, run):
    out = run(
        "fit",
        HELP,
        "--column",
        2,
        "--column",
        3,
        "--groups",
        "--outside",
        ROOT / "examples" / "off_topic.txt",
        "-o",
        "m",
    )
    assert all(words in out for words in ("top-1", "answered rightly", "wrongly", "not at all", "moved most"))
    job = ["match", ROOT / "examples" / "off_topic.txt", HELP, "--corpus-column", 2, "--model", "m"]
    threshold = pysim.Model.load(tmp_path / "m").settings.threshold
    assert run(*job, "--cutoff", "model") == run(*job, "--cutoff", threshold) != run(*job)


def test_right_and_wrong_texts(tmp_path, run):
    rows = [
        {"query": text, "pos": [a], "neg": [each[3] for each in ROWS if each[0] != i]}
        for i, _, r, a in ROWS
        for text in r
    ]
    saved(tmp_path, "t.jsonl", rows)
    out = run("fit", "t.jsonl", "--right", "pos", "--wrong", "neg", "--by", "relevance", "-o", "m")
    assert f"{8 * len(rows)}, of which" in out


@pytest.mark.parametrize(
    ("rows", "given", "words"),
    [
        (
            [["q", "like"], ["怎么退货", "我要退货"], ["", "退货流程"]],
            ["--column", 1, "--column", 2],
            "line 3: the standard question",
        ),
        ([["id", "q"], ["1", "怎么退货"], ["1", "我要退货"], ["", "退货流程"]], [], "line 4: the group is missing"),
        (
            SHAPES["repeated.csv"][0][:1] + [[n, *row[1:]] for n, row in enumerate(SHAPES["repeated.csv"][0][1:])],
            ["--column", 3, "--column", 2],
            "several groups",
        ),
        (SHAPES["lines.csv"][0], [], "choose with --column"),
    ],
)
def test_an_unclear_faq_is_refused(tmp_path, run, rows, given, words):
    saved(tmp_path, "faq.csv", rows)
    assert words in run("fit", "faq.csv", "--groups", *given, "-o", "m", status=1)
