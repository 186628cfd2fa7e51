import json
import os
import subprocess
import sys

import pytest
from helpers import DATA, ROOT, SENTENCES

FAQ, QUESTIONS = ROOT / "examples" / "faq.csv", ROOT / "examples" / "questions.txt"


def test_single_scores(run, model, tmp_path):
    assert float(run("score", "-5度", "5度")) == pytest.approx(model.similarity("-5度", "5度"), abs=1e-4)
    assert run("word", "轿车", "汽车", "--preset", "paper", "--vectors", "none") == "0.8217\n"
    assert run("word", "猫", "狗", "--hownet", DATA / "hownet", "--vectors", "none") != run("word", "猫", "狗")
    assert "快乐" in run("nearest", "高兴", "-k", 5)
    assert "– / 不可以退款" in run("score", "可以退款", "不可以退款", "--explain", "--html", "page.html")
    assert "<table" in (tmp_path / "page.html").read_text("utf-8")
    assert json.loads(run("score", "可以退款", "不可以退款", "--json"))["conflicts"][0]["kind"] == "negation"


def test_word_lists_from_files(run, tmp_path):
    (tmp_path / "same.txt").write_text("云闪贷，Cloud Loan\n\n小钱包 口袋\n", "gbk")
    assert run("score", "开通云闪贷和口袋", "开通cloud loan和小钱包", "--synonyms", "same.txt") == "1.0000\n"


def test_the_demo_finds_each_answer(run):
    rows = run("match", QUESTIONS, FAQ, "--column", "question", "--to", "jsonl").splitlines()
    assert [json.loads(row)["match_id"] for row in rows] == ["001", "003", "005", "006", "007", "008", "010", "012"]


def test_the_c_locale_changes_nothing(run):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for command in (
        ["score", "如何申請退貨", "怎么退货", "--explain"],
        ["match", QUESTIONS, FAQ, "--column", "question"],
    ):
        assert run(*command, **plain) == run(*command)


def test_standard_input(run):
    assert run("dedup", "-", stdin='"退款"\n\n"退款"。\n天气\t好\n'.encode("gbk")) == '"退款"\n天气\t好\n'
    assert run("pairs", "-", stdin="退款\t退款\n".encode()) == "退款\t退款\t1.0\n"
    assert run("pairs", "-", "--format", "jsonl", stdin=b'{"a": "x", "b": "x"}') == "a\tb\tscore\nx\tx\t1.0\n"


def test_an_index_from_the_command_line(run, tmp_path):
    run("index", "add", "i", FAQ, "--column", "question")
    run("index", "add", "i", QUESTIONS)
    run("index", "delete", "i", "0", "003")
    hits = [
        json.loads(row)
        for row in run("index", "search", "i", "如何修改登录密码", "-k", 99, "--to", "jsonl").splitlines()
    ]
    assert (hits[0]["id"], hits[0]["score"], len(hits)) == ("001", 1, 12 + 8 - 2)
    assert hits[0]["answer"]
    assert not {0, "003"} & {hit["id"] for hit in hits}
    assert "no id '003'" in run("index", "delete", "i", "003", status=1)
    assert "another model" in run("index", "add", "i", QUESTIONS, "--preset", "paper", status=1)
    (tmp_path / "clash.csv").write_text("id,text\n1,好\n", "utf-8")
    assert "line 2: the index gave the id 1" in run("index", "add", "i", "clash.csv", status=1)
    (tmp_path / "twice.csv").write_text("id,text\na,好\na,坏\n", "utf-8")
    assert "line 3: the id 'a' is on line 2" in run("index", "add", "i", "twice.csv", status=1)


def test_evaluate_and_fit(run, tmp_path):
    rows = [(n, SENTENCES[n - n % 3], SENTENCES[n], int(n % 3 == 1)) for n in range(300) if n % 3]
    (tmp_path / "p.csv").write_text("id,q1,q2,label\n" + "".join(",".join(map(str, row)) + "\n" for row in rows), "gbk")
    report = json.loads(run("evaluate", "p.csv", "--json", "--plot", "p.svg"))
    assert report["methods"]["pysim"]["auc"] > 0.8 > report["methods"]["TF-IDF"]["auc"]
    assert "<svg" in (tmp_path / "p.svg").read_text("utf-8")
    assert "held out" in run("fit", "p.csv", "-o", "m")
    (tmp_path / "texts.txt").write_text("\n".join(f"修改{text}" for text in SENTENCES), "utf-8")
    run("fit", "texts.txt", "--model", "m", "-o", "n")
    assert run("score", "密码", "修改密码", "--model", "n") != run("score", "密码", "修改密码", "--model", "m")
    (tmp_path / "g.tsv").write_text("1\t修改密码\n1\t更改密码\n2\t申请退货\n2\t我要退货\n", "utf-8")
    assert json.loads(run("evaluate", "g.tsv", "--groups", "--json"))["methods"]["pysim"] == {"accuracy": 1, "mrr": 1}
    assert "30 word pairs" in run("evaluate", DATA / "zhu2016_mc30.tsv", "--words", "--label", 3)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (
            ["match", QUESTIONS, FAQ],
            1,
            "choose with --corpus-column, by name or position: 2 (question), 3",
        ),
        (["dedup", FAQ, "--column", "titel"], 1, "no column 'titel'; its columns are"),
        (["dedup", "missing.txt"], 1, "no file missing.txt"),
        (["dedup", QUESTIONS, "-o", "out.docx"], 1, "end its name in"),
        (["dedup", QUESTIONS, "--encoding", "rot13"], 1, "not an encoding"),
        (["pairs", QUESTIONS], 1, "too few columns"),
        (["dedup", FAQ, "--column", 2, "--column", 3], 2, "--column is given more than once"),
        (["index", "search", ".", "好", "-k", 1, "-k2"], 2, "-k is given more than once"),
        (["match", FAQ, FAQ, "--column", 2, "--column", 3], 1, "a query is one column"),
        (["score", "好"], 2, "Missing argument"),
        (["score", "好", "坏", "--model", "nowhere"], 1, "no saved model"),
        (["index", "search", ".", "好"], 1, "no saved index"),
    ],
)
def test_a_mistake_is_one_line(run, arguments, status, words):
    message = run(*arguments, status=status)
    assert words in message
    assert message.count("error") == 1
    assert message.splitlines()[-1].startswith("pysim: error: ")


def test_a_missing_extra_is_named(tmp_path):
    code = "import sys; sys.modules['xlsxwriter'] = None; from pysim.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "dedup", QUESTIONS, "-o", tmp_path / "o.xlsx"], capture_output=True
    )
    assert b'pip install ".[xlsx]"' in done.stderr
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "p.tsv").write_text("a\tb\n" + "退款\t退钱\n" * 50_000, "utf-8")
    command = [sys.executable, "-m", "pysim", "pairs", tmp_path / "p.tsv", "--header"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_a_terminal_gets_a_table_without_control_characters(tmp_path):
    (tmp_path / "p.tsv").write_text("a\tb\n\x1b[2J退款\t退款\n", "utf-8")
    screen, terminal = os.openpty()
    subprocess.run([sys.executable, "-m", "pysim", "pairs", tmp_path / "p.tsv"], stdout=terminal, check=True)
    lines = os.read(screen, 9999).decode().splitlines()
    assert lines[0] == "a            b     score"
    assert lines[1].startswith("\\x1b[2J退款  退款  0.")
