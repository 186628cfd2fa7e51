import numpy as np
import pytest
from helpers import assert_close
from hypothesis import given, strategies
from scipy import stats

from pysim.learn import metrics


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
