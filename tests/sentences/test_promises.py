"""What a score promises, and the faults that similar tools have had."""

import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import SENTENCES, assert_close, paragraphs, sample, texts
from hypothesis import given, strategies

import pysim


@given(a=texts, b=texts, others=strategies.lists(texts, min_size=8, max_size=12))
def test_bounded_symmetric_and_alone(either, a, b, others):
    score = either.similarity(a, b)
    assert 0 <= score <= 1
    assert_close(either.similarity(b, a), score)
    scores = either.matrix([*others, a], [b, *others])
    assert ((scores >= 0) & (scores <= 1)).all()
    assert_close([scores[-1, 0], either.paired([*others, a], [*others, b])[-1]], score)


@given(batch=strategies.lists(texts, min_size=9, max_size=12))
def test_equal_texts_score_exactly_one(either, batch):
    assert (either.matrix(batch).diagonal() == 1).all()
    assert (either.paired(batch, batch) == 1).all()
    assert (either.topk(batch, batch, 1)[1] == 1).all()
    assert either.similarity(batch[0], batch[0]) == 1


@given(text=texts)
def test_an_empty_text_scores_zero(either, text):
    wanted = 0 if either.cut(text) else 1
    assert either.similarity("", text) == either.similarity(text, "？？") == wanted
    assert (either.matrix([""] * 9, [text] * 9) == wanted).all()
    assert (either.matrix([text] * 9, [None] * 9) == wanted).all()


def test_the_hash_seed_changes_nothing(run):
    assert len({run("score", "怎么修改密码 xq7", "密码如何更改", "--json", PYTHONHASHSEED=seed) for seed in "123"}) == 1


@pytest.mark.parametrize(
    ("a", "b"),
    [("如何申請退貨", "如何申请退货"), ("ｉＰｈｏｎｅ１５ 黑屏", "iphone15黑屏"), ("退\u200b款！", "退款"), ("❤️", "❤")],
)
def test_forms_of_one_text(either, a, b):
    assert either.similarity(a, b) == 1


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("😀", "😡"),
        ("C++教程", "C#教程"),
        ("3.5折", "35折"),
        ("-5度", "5度"),
        ("怎么修改密码", "怎么修改密码并且注销账户"),
    ],
)
def test_what_differs_stays_apart(either, a, b):
    assert either.similarity(a, b) < 0.9
    assert either.duplicates([a, b]) == []


def test_unknown_words(model):
    assert model.similarity("云闪贷怎么开通", "如何开通云闪贷") > 0.8
    assert model.similarity("咕噜盒", "啪嗒垫") < 0.45
    assert model.word_similarity("xqzt", "vbnk") < 0.3 < model.word_similarity("kubernetes", "kubernets")
    assert model.word_similarity("48213", "90577") < 0.3


def test_no_silent_truncation(either):
    (text,) = paragraphs(1, 3000)
    assert 0.99 < either.explain(text + "。天气晴朗", text + "。股票交易").base < 1
    assert 0.85 < either.similarity(text + "。天气晴朗", text + "。股票交易") < 1


@pytest.mark.parametrize("length", [20, 100, 500])
def test_unrelated_texts_stay_low_at_any_length(model, shared, length):
    a, b = ((shared / "corpus" / name).read_text("utf-8") for name in ("movie_reviews.txt", "shopping_reviews.txt"))
    starts = range(0, 2_000_000, 10_000)
    scores = model.paired(*([text[start : start + length] for start in starts] for text in (a, b)))
    assert np.median(scores) < 0.2
    assert scores.max() < 0.45


@pytest.mark.parametrize("column", [tuple, iter, lambda x: np.array(x, object), pd.Series, pl.Series])
def test_columns_with_a_missing_cell(model, column):
    scores = model.paired(
        column(["退款", None, "好"]), pd.Series(["退款", "好", None], index=[7, 3, 5], dtype="string")
    )
    assert scores.dtype == np.float32
    assert scores.tolist() == [1, 0, 0]


def test_empty_batches(model):
    assert model.matrix([], ["好"]).shape == (0, 1)
    assert model.paired([], []).shape == (0,)
    assert model.word_matrix(["好"], []).shape == (1, 0)
    assert model.topk(["好"], [])[0].shape == (1, 0)
    assert model.duplicates([]) == []


def test_a_corpus_stands_for_its_texts(model, paper):
    batch = sample(40)
    corpus = model.encode(batch)
    assert list(corpus) == batch
    assert_close(model.matrix(corpus[5:30:2], pickle.loads(pickle.dumps(corpus))), model.matrix(batch[5:30:2], batch))
    assert_close(paper.matrix(corpus), paper.matrix(batch))


def test_progress_rises_to_the_total(model):
    for call in (model.matrix, model.duplicates, model.encode, lambda x, **more: model.topk(x, x, **more)):
        seen = []
        call(sample(700), progress=lambda *report, seen=seen: seen.append(report), workers=1)
        assert len(seen) > 1
        assert seen == sorted(seen)
        assert seen[-2][0] == seen[-1][0] == seen[-1][1]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda m: m.matrix("好"), TypeError, "wrap it in a list"),
        (lambda m: m.paired(["好"], ["好", "坏"]), ValueError, "texts_a has 1, texts_b has 2"),
        (lambda m: m.similarity(3, "好"), TypeError, "not int"),
        (lambda m: m.similarity(b"ab", "好"), TypeError, "not bytes"),
        (lambda m: m.matrix([["好", 3]]), TypeError, "must be a str"),
        (lambda m: m.matrix(pd.DataFrame({"a": ["好"]})), TypeError, "one column"),
        (lambda m: m.word_similarity(None, "好"), TypeError, "must be a str"),
        (lambda m: m.similarity("好" * 100_001, "好"), ValueError, "limit is 100,000"),
        (lambda m: m.topk(["好"], ["好"], k=0), ValueError, "at least 1"),
        (lambda m: m.topk(["好"], ["好"], cutoff=float("nan")), ValueError, "between 0 and 1"),
        (lambda m: m.matrix(["好"], workers=0), ValueError, "workers"),
        (lambda m: m.matrix(["好"] * 2_000_000), MemoryError, "use topk"),
        (lambda m: pysim.Model(form_weight=0.5), ValueError, "add up to 1"),
        (lambda m: pysim.Model(thesaurus_weight=-1), ValueError, "between 0 and 1"),
        (lambda m: pysim.Model(form_wieght=0.1), TypeError, "did you mean form_weight"),
        (lambda m: pysim.Model(preset="fast"), ValueError, "'default' or 'paper'"),
        (lambda m: pysim.Model(vectors="v.txt"), TypeError, "Vectors.load"),
        (lambda m: pysim.Model(synonyms=["好", "棒"]), TypeError, "group of synonyms"),
        (lambda m: pysim.Model(user_words="花呗"), TypeError, "wrap it in a list"),
    ],
)
def test_mistakes_get_a_clear_error(model, call, error, words):
    with pytest.raises(error, match=words):
        call(model)


def test_threads_share_a_model(model):
    pairs = SENTENCES[:300], SENTENCES[1:301]
    with ThreadPoolExecutor(8) as pool:
        assert_close(list(pool.map(model.similarity, *pairs)), model.paired(*pairs))


def test_a_spawned_worker_cuts_as_it_was_told(model):
    told = pysim.Model(user_words=["闪贷怎"])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(told.cut, "云闪贷怎么开通").result() == ["云", "闪贷怎", "么", "开通"]
    assert "闪贷怎" not in model.cut("云闪贷怎么开通")


def test_a_start_is_silent_and_writes_nothing(tmp_path):
    code = "import pysim; pysim.similarity('好', '壞'); pysim.Model('paper').similarity('天气很好', '不好')"
    script = tmp_path / "start.py"
    script.write_text(code, "utf-8")
    environment = {"TMPDIR": str(tmp_path), "HOME": str(tmp_path), "LC_ALL": "C", "PYTHONUTF8": "0"}
    done = subprocess.run([sys.executable, "-W", "error", script], capture_output=True, env=os.environ | environment)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == [script]
