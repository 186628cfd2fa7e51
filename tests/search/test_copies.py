"""Near copies from postings equal brute force, however finely the batch is split."""

import random

import numpy as np
import pytest
from helpers import ORDERS, SENTENCES, WORDS, assert_best, greedy_groups, paragraphs, random_model, sample
from hypothesis import given, strategies

import pysim
from pysim.scoring import copies, planner

NAMES = [f"尊敬的{a}{b}{c}，订单已发货" for a in "王李张" for b in "伟芳娜敏" for c in "静丽强磊军"]


def edited(count, seed, length=8):
    """Texts that are a few edits from each other."""
    choose, texts = random.Random(seed), []
    for _ in range(count):
        words = list(choose.choice(texts)) if texts and choose.random() < 0.8 else choose.choices(WORDS, k=length)
        at = choose.randrange(len(words) + 1)
        words[at : at + choose.randint(0, 1)] = choose.choices([*WORDS, *words], k=choose.randint(0, 2))
        texts.append(words)
    return texts


@pytest.fixture(params=[(10**6, 0.69, 1), (10**6, 0.45, 0), (70, 0.8, 0)], ids=["whole", "split", "few listed"])
def from_postings(request, monkeypatch):
    """Gives the jobs that took this route."""
    (listed, level, scale), jobs, join = request.param, [], copies.Join

    def planned(engine, texts, pairs, threshold, threads):
        if not texts.size or threshold == 0:
            return None
        graph = copies.WordGraph(engine.formula, texts)
        reach = planner.Reach(min(listed, len(graph)), max(level, engine.recipe.settings.match_floor + 0.01), 100)
        jobs.append(copies.Copies(engine, graph, threshold, reach, threads))
        return jobs[-1]

    monkeypatch.setattr(copies.Copies, "planned", planned)
    monkeypatch.setattr(copies, "Join", lambda *given: join(*given[:-1], scale))
    monkeypatch.setattr(planner, "topk_tries_copies", lambda *_: True)
    monkeypatch.setattr(planner, "askers_at_a_time", lambda *_: 500)
    return jobs


@pytest.mark.parametrize("threshold", [0.71, 0.86, 0.951, 1])
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_copies_equal_brute_force(preset, threshold, from_postings, each_isa):
    model, batch = pysim.Model(preset), sample(300) + ORDERS + NAMES + edited(300, 0) + paragraphs(20, 9) * 2
    assert model.duplicates(batch, threshold) == greedy_groups(model.matrix(batch), threshold)
    assert from_postings


@pytest.mark.parametrize("seed", range(8))
def test_under_random_settings(seed, from_postings):
    model, threshold = random_model(seed), random.Random(seed).uniform(0.75, 0.98)
    batch = edited(500, seed) + edited(100, seed, 70)
    assert model.duplicates(batch, threshold) == greedy_groups(model.matrix(batch), threshold)
    for places, scores, row in zip(
        *model.topk(batch[::3], batch, 3, threshold), model.matrix(batch[::3], batch), strict=True
    ):
        assert_best(places[places >= 0], scores[places >= 0], row, 3, threshold)


def test_texts_too_long_for_a_print(model, from_postings):
    long = "。".join(SENTENCES)
    batch = [long, "退款", long + "，好的", long[:15_000], long[:14_900]]
    assert model.duplicates(batch, 0.9) == greedy_groups(model.matrix(batch), 0.9) != []


@given(strategies.lists(strategies.sampled_from(sample(60)), max_size=40), strategies.integers(0, 40))
def test_against_a_kept_set(model, texts, count):
    kept, new = texts[:count], texts[count:]
    for threshold in (None, 0.9):
        is_near = (
            np.array([[model.same(a, b) for b in texts] for a in texts])
            if threshold is None
            else model.matrix(texts) >= threshold
        )
        if texts:
            is_near[: len(kept)] = False
        assert model.duplicates(new, threshold, against=kept) == greedy_groups(is_near * 1.0, 1)


def test_crowds_are_thinned_before_they_are_compared(model, from_postings, monkeypatch):
    monkeypatch.setattr(planner, "most_edges", lambda texts: texts + 4)
    batch = sample(500) + [f"{SENTENCES[n % 3]}{'啊吧呢'[n % 7 % 3] * (n // 30)}" for n in range(200)]
    scores = model.matrix(batch)
    assert model.duplicates(batch, 0.93) == greedy_groups(scores, 0.93)
    scores[:600] = 0
    assert model.duplicates(batch[600:], 0.93, against=batch[:600]) == greedy_groups(scores, 0.93)


@pytest.mark.parametrize("threshold", [0.901, 0.951])
def test_real_texts_by_the_planners_own_route(model, shared, threshold, monkeypatch):
    lines = model.encode((shared / "corpus" / "sentences_40k.txt").read_text("utf-8").splitlines()[:20_000])
    runs, run = [], copies.Copies._run
    monkeypatch.setattr(copies.Copies, "_run", lambda *given: runs.append(len(given[1][0][0])) or run(*given))
    groups, (places, _) = model.duplicates(lines, threshold), model.topk(lines[:8000], lines[8000:], 2, threshold)
    assert max(runs) > 10_000
    monkeypatch.setattr(planner, "COPIES_FROM", 2)
    assert groups == model.duplicates(lines, threshold) != []
    assert np.array_equal(np.sort(places), np.sort(model.topk(lines[:8000], lines[8000:], 2, threshold)[0]))


def test_a_score_at_the_threshold_is_the_direct_kernels(monkeypatch):
    monkeypatch.setattr(planner, "SETTLED_TEXTS", 20)
    model = pysim.Model("paper", form_weight=0, order_weight=0, semantic_weight=1, idf_power=1)
    batch = [words[turn:] + words[:turn] for turn in range(3) for words in edited(40, 1, 11)]
    scores = np.array([[model.similarity(a, b) for b in batch] for a in batch])
    for threshold in (1, *np.unique(scores[scores > 0.7])[::20].tolist()):
        assert model.duplicates(batch, threshold) == greedy_groups(scores, threshold)


@pytest.mark.parametrize("cutoff", [0, 0.95])
def test_topk_of_repeated_texts_is_that_of_the_matrix(model, by, cutoff):
    queries, corpus = sample(30, 1) * 20, sample(60, 2) * 10
    places, scores = model.topk(queries, corpus, 12, cutoff, by=by)
    for found, own, row in zip(places, scores, model.matrix(queries, corpus, by=by), strict=True):
        assert_best(found[found >= 0], own[found >= 0], row, 12, cutoff)


def test_many_equal_texts_and_many_that_differ_only_in_a_url(model):
    """Pair by pair, either would take hours."""
    equal = ["请问怎么修改登录密码"] * 200_000
    places, scores = model.topk(equal, equal, 3, 0.95)
    assert (places == [0, 1, 2]).all() and (scores == 1).all()
    lines = [f"请帮我看看这个页面为什么打不开 https://example.com/item/{n:x}z" for n in range(120_000)]
    assert model.duplicates(lines + lines[:1], 0.95) == [[0, 120_000]]
