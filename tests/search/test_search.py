import os
import random
import signal
import threading
import time

import numpy as np
import pytest
from helpers import ORDERS, WORDS, assert_best, assert_close, greedy_groups, paragraphs, random_model, sample, texts
from hypothesis import HealthCheck, given, settings, strategies
from reference import Reference

import pysim
from pysim.scoring import planner


@pytest.mark.parametrize("queries", [20, 150])
@pytest.mark.parametrize(("k", "cutoff"), [(1, 0), (10, 0), (10, 0.6), (5000, 0.3), (3, 1)])
def test_topk_equals_brute_force(either, queries, k, cutoff, by):
    a, b = sample(queries - 2, 1) + paragraphs(2, 20), sample(1500, 2) + paragraphs(9, 40)
    for places, scores, row in zip(*either.topk(a, b, k, cutoff, by=by), either.matrix(a, b, by=by), strict=True):
        assert len(places) == min(k, len(b))
        assert (scores[places < 0] == 0).all()
        assert_best(places[places >= 0], scores[places >= 0], row, k, cutoff)


def assert_no_bound_is_too_low(index, query, row, places, by):
    """With a text's own score for the cutoff, it is found only if every bound on the way reaches that."""
    for at in places:
        cutoff = max(row[at] - 2e-5, 0)
        assert at in [hit.id for hit in index.search(query, len(row), cutoff, by=by)], (query, at)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(query=texts, batch=strategies.lists(texts, min_size=1, max_size=12))
def test_the_bounds_of_postings_are_safe(either, by, always_postings, query, batch):
    """Alone in an index, a text has its run's bound to itself, which is when that is closest."""
    for text in [*batch, query, [*either.cut(query), "好"], either.cut(query) * 2]:
        index = pysim.Index(either)
        index.add([text])
        assert_no_bound_is_too_low(index, query, either.paired([query], [text], by=by), [0], by)


@pytest.mark.parametrize("seed", range(8))
def test_random_settings_and_extreme_weights(seed, each_isa):
    model, choose = random_model(seed), random.Random(seed)
    short = ["".join(choose.choices(WORDS, k=choose.randint(1, 6))) for _ in range(1000)]
    corpus = sample(2000, seed) + short + paragraphs(10, 60, seed)
    queries = [*corpus[::150], corpus[-1], "退款", "pek"]
    for by in ("similarity", "relevance"):
        rows = model.matrix(queries, corpus, by=by)
        assert_close(rows[::3, :3000:170], Reference(model).matrix(queries[::3], corpus[:3000:170], by))
        for k, cutoff in ((1, 0), (10, 0.3)):
            for places, scores, row in zip(*model.topk(queries, corpus, k, cutoff, by=by), rows, strict=True):
                assert_best(places[places >= 0], scores[places >= 0], row, k, cutoff)
    threshold = choose.uniform(0.6, 0.97)
    assert model.duplicates(corpus, threshold) == greedy_groups(model.matrix(corpus), threshold)


@pytest.mark.parametrize("seed", range(8))
def test_bounds_under_random_settings(seed, by, always_postings):
    model, choose = random_model(seed), random.Random(seed)
    for _ in range(150):
        query = choose.choices(WORDS, k=choose.randint(1, 8))
        text = [
            word if choose.random() < 0.6 else choose.choice(WORDS) for word in query * choose.choice([1, 1, 2, 60])
        ]
        index = pysim.Index(model)
        index.add([text := text[choose.randint(0, 2) :]])
        assert_no_bound_is_too_low(index, query, model.paired([query], [text], by=by), [0], by)


@pytest.mark.parametrize("workers", [1, 3])
def test_real_texts_in_tens_of_thousands(model, shared, by, workers, monkeypatch):
    monkeypatch.setattr(planner, "CATALOGUE_TOKENS", 100_000)
    monkeypatch.setattr(planner, "kept_bytes", lambda texts: 100_000)
    lines = (shared / "corpus" / "sentences_40k.txt").read_text("utf-8").splitlines()
    reviews = (shared / "corpus" / "shopping_reviews.txt").read_text("utf-8").splitlines()[::30]
    queries, corpus, index = lines[:40] + reviews[:8], model.encode(lines[30:] + reviews), pysim.Index(model)
    index.add(corpus)
    for query, row in zip(queries, model.matrix(queries, corpus, by=by), strict=True):
        hits = index.search(query, 10, by=by, workers=workers)
        assert_best([hit.id for hit in hits], [hit.score for hit in hits], row, 10)


def test_a_light_word_is_found_beside_a_heavy_one(always_postings):
    model = pysim.Model(word_weights={"北京": 1000, "退款": 0.001})
    places, scores = model.topk(["退款"] * 2, ["北京", "退钱", "北京退款"] * 400 + ["退款"], 1)
    assert (places[0, 0], scores[0, 0]) == (1200, 1)


def test_one_query_on_several_threads(model, by, monkeypatch):
    a, b = sample(10, 1), sample(900, 2)
    monkeypatch.setattr(planner, "THREADS_FROM", dict.fromkeys(planner.THREADS_FROM, 1))
    for query, row in zip(a, model.matrix(a, b, by=by), strict=True):
        (places,), (scores,) = model.topk([query], b, 6, by=by, workers=3)
        assert_best(places, scores, row, 6)


@pytest.mark.parametrize("count", [1, 200])
def test_ties_rank_by_position(model, count):
    places, _ = model.topk(["退款"] * count, ["天气", "退钱", "退款", "退钱", "退款！", "退钱"] * 50, 102)
    assert places[-1].tolist() == [*sorted([*range(2, 300, 6), *range(4, 300, 6)]), 1, 3]


@pytest.mark.parametrize("threshold", [0, 0.41, 0.77, 0.91, 0.96, 1])
def test_duplicates_equal_brute_force(either, each_isa, threshold, monkeypatch):
    monkeypatch.setattr(planner, "SETTLED_TEXTS", 40)
    batch = sample(300) + ORDERS + ["您的订单已发货"]
    assert either.duplicates(batch, threshold) == greedy_groups(either.matrix(batch), threshold)


def test_no_chains():
    model = pysim.Model("paper", thesaurus=None, vectors=None, form_weight=1, order_weight=0, semantic_weight=0)
    assert model.duplicates(["a b c d", "b c d e", "c d e f"], 0.7) == [[0, 1]]


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_stops_a_job_midway(model):
    corpus = model.encode(
        ["".join(map(chr, row)) for row in np.random.default_rng(0).integers(20000, 22000, (60000, 9))]
    )
    seen = []

    def interrupt():
        while not seen:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell has it ignored
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        model.duplicates(corpus, 0.5, progress=lambda done, total: seen.append(done / total))
    assert seen[-1] < 0.5


def test_ties_rank_by_position_through_postings(model, always_postings):
    index = pysim.Index(model)
    index.add(["天气", "退钱", "退款", "退钱", "退款！", "退钱"] * 500)
    assert [hit.id for hit in index.search("退款", 4)] == [2, 4, 8, 10]
    assert [hit.id for hit in index.search("退款", 1002, by="relevance")][-4:] == [2996, 2998, 1, 3]
