import random

import numpy as np
import pytest
from helpers import SENTENCES, assert_close
from hypothesis import given, strategies
from scipy import stats

import pysim
from pysim.learn import fit, metrics


@given(rows=strategies.lists(strategies.tuples(strategies.integers(0, 6), strategies.booleans()), max_size=30))
def test_metrics_agree_with_scipy_and_brute_force(rows):
    scores, same = map(np.array, zip(*rows, (0, False), (5, True), strict=True))
    scores = scores / 6
    assert_close(metrics.spearman(scores, same * 1.0), stats.spearmanr(scores, same)[0])
    assert_close(
        metrics.auc(scores, same), stats.mannwhitneyu(scores[same], scores[~same])[0] / same.sum() / (~same).sum()
    )
    best = metrics.best_decision(scores, same)
    f1 = max(2 * (same & (scores >= t)).sum() / (same.sum() + (scores >= t).sum()) for t in scores)
    assert_close(2 * best.precision * best.recall / (best.precision + best.recall), f1)


def test_pairs_beside_the_baselines(model, tmp_path):
    a, b = ["修改密码", "修改密码", "天气很好", "申请退货"], ["更改口令", "修改地址", "股票下跌", "申请退货"]
    report = model.evaluate(a, b, ["yes", "No", 0, True])
    assert report.values["shared characters"] == pytest.approx([0.25, 0.5, 0, 1])
    idf = {"修改": np.log(18 / 4), "密码": np.log(18 / 3), "地址": np.log(18 / 2)}
    cosine = idf["修改"] ** 2 / np.hypot(idf["修改"], idf["密码"]) / np.hypot(idf["修改"], idf["地址"])
    assert report.values["TF-IDF"] == pytest.approx([0, cosine, 0, 1])
    assert report.methods["shared characters"]["auc"] == 0.75
    assert report.coverage == 1
    report.plot(tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_words_and_their_coverage(model):
    report = model.evaluate_words(["汽车", "汽车", "xqzt"], ["轿车", "火车", "香蕉"], [3, 2, 0])
    assert (report.methods["pysim"]["spearman"], report.coverage) == pytest.approx((1, 2 / 3))
    assert "auc" not in report.methods["pysim"]


def test_groups(model):
    report = model.evaluate_groups(["a b c", "a b d", "a b c x", "y z", "q"], [1, 1, 2, 2, 3])
    assert report.values["shared characters"].tolist() == [2, 1, 3, 3]
    assert report.methods["shared characters"] == pytest.approx({"accuracy": 1 / 4, "mrr": (1 / 2 + 1 + 2 / 3) / 4})


def domain(count):
    """Pairs in which only the product matters, and it is the lighter word."""
    choose, products = random.Random(0), ["水", "电", "气"]
    rows = [
        (*choose.choices(products, k=2), *choose.choices(["咨询", "查询", "了解", "办理"], k=2)) for _ in range(count)
    ]
    return [[x, p] for p, _, x, _ in rows], [[y, q] for _, q, _, y in rows], [p == q for p, q, _, _ in rows]


def test_fitting_learns_which_words_matter(model, tmp_path):
    fitted = model.fit(*domain(300))
    assert fitted.fit_report.gain > 0.02
    assert fitted.fit_report.decision.accuracy > 0.95
    assert fitted.similarity("咨询 水", "办理 水") > fitted.settings.threshold > fitted.similarity("咨询 水", "咨询 电")
    assert model.fit_report is None
    assert fitted.duplicates(["咨询 水 可以退款", "咨询 水 不可以退款"]) == []
    fitted.save(tmp_path)
    assert pysim.Model.load(tmp_path).similarity("咨询 水", "办理 电") == fitted.similarity("咨询 水", "办理 电")


def test_the_gradient_is_that_of_the_real_score(paper):
    a, b, labels = domain(60)
    pairs = fit._Pairs(paper.engine, a, b, np.array(labels, float))

    def loss(log_factor):
        scores = pysim.Model("paper", word_weights={pairs.words[0]: np.exp(log_factor)}).paired(a, b).astype(float)
        return np.logaddexp(0, -5 * (scores - 0.5) * np.where(labels, 1, -1)).sum()

    slope = pairs.gradient(np.zeros(5 + len(pairs.words)))[5]
    assert slope == pytest.approx((loss(0.02) - loss(-0.02)) / 0.04, rel=0.01)


def test_idf_from_texts_alone(model):
    fitted = model.fit([f"花旗 {text}" for text in SENTENCES[:200]])
    assert fitted.similarity("花旗 退款", "花旗 天气") < model.similarity("花旗 退款", "花旗 天气") - 0.1


@pytest.mark.parametrize(
    ("labels", "words"), [([0, 1] * 10, "too few pairs"), ([1] * 60, "one class only"), (["maybe"] * 60, "neither")]
)
def test_labels_that_teach_nothing(model, labels, words):
    with pytest.raises(ValueError, match=words):
        model.fit(["好"] * len(labels), ["坏"] * len(labels), labels)
