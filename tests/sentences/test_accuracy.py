"""Floors under the figures in docs/accuracy.md."""

import numpy as np
import pytest
from helpers import read_tsv

import pysim
from pysim.learn.metrics import spearman


def quality(model, path):
    a, b, labels = zip(*read_tsv(path), strict=True)
    return 100 * spearman(model.paired(a, b), np.array(labels, float))


@pytest.mark.parametrize(("name", "least"), [("pku500", 60), ("wordsim297", 69.5), ("ws353_zh", 69)])
def test_words(model, shared, name, least):
    report = model.evaluate_words(*zip(*read_tsv(shared / "words" / f"{name}.tsv"), strict=True))
    assert 100 * report.methods["pysim"]["spearman"] >= least


def test_sentences(model, shared):
    names = ("atec", "bq", "lcqmc", "pawsx", "stsb")
    found = {name: quality(model, shared / "sentences" / f"{name}_test.tsv") for name in names}
    assert np.mean([found[name] for name in names if name != "pawsx"]) >= 54
    assert found["stsb"] >= 75
    assert found["lcqmc"] >= 67
    assert found["pawsx"] >= 30


@pytest.mark.parametrize(("name", "least"), [("bq", 56), ("atec", 38), ("lcqmc", 70)])
def test_fitting(model, shared, name, least):
    fitted = model.fit(*zip(*read_tsv(shared / "sentences" / f"{name}_dev.tsv"), strict=True))
    assert quality(fitted, shared / "sentences" / f"{name}_test.tsv") >= least


def test_a_small_faq_is_never_made_worse(model, shared):
    """100 answers with three phrasings each: as groups, as pairs made from them, and as texts alone."""
    groups = {}
    for group, text in read_tsv(shared / "sentences" / "bq_dev_groups.tsv"):
        groups.setdefault(group, []).append(text)
    faq = list(groups.values())[:100]
    texts = [text for group in faq for text in group[:3]]
    queries, answers = zip(*((text, at) for at, group in enumerate(faq) for text in group[3:]), strict=True)
    pairs = [(texts[i], texts[j], i // 3 == j // 3) for i in range(300) for j in range(max(i - 5, 0), i)]

    def right(model):
        return int((model.topk(queries, texts, 1)[0][:, 0] // 3 == answers).sum())

    assert right(model.fit_groups([group[:3] for group in faq])) > right(model)
    assert right(model.fit(*zip(*pairs, strict=True))) >= right(model)
    assert right(model.fit(texts)) >= right(model) - 2


def test_training_adds_to_what_is_known(model, shared):
    trained = pysim.train(shared / "corpus" / "movie_reviews.txt", epochs=3)
    for path in (shared / "words").glob("*.tsv"):
        pairs = list(zip(*read_tsv(path), strict=True))
        before, after = (each.evaluate_words(*pairs).methods["pysim"]["spearman"] for each in (model, trained))
        assert after > before - 0.02
    assert (model.cut("星爷"), trained.cut("星爷")) == (["星", "爷"], ["星爷"])
    assert "周星驰" in dict(trained.nearest_words("星爷", 5))
