"""Floors under the figures in docs/accuracy.md."""

import numpy as np
import pytest
from helpers import read_tsv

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


def test_fitting_gains_five_points_on_bq(model, shared):
    fitted = model.fit(*zip(*read_tsv(shared / "sentences" / "bq_dev.tsv"), strict=True))
    test = shared / "sentences" / "bq_test.tsv"
    assert quality(fitted, test) >= quality(model, test) + 5
