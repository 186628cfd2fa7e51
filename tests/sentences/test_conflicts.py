import numpy as np
import pytest
from helpers import CONTRASTS, DATA, read_tsv


def share_right(model, rows):
    _, anchors, same, different = zip(*rows, strict=True)
    return np.mean(model.paired(anchors, same) > model.paired(anchors, different))


def test_the_paraphrase_wins(model):
    assert share_right(model, CONTRASTS) >= 28 / 30
    assert share_right(model, read_tsv(DATA / "contrasts_dev.tsv")[1:]) >= 0.9
    assert share_right(model, read_tsv(DATA / "contrasts_held_out.tsv")[1:]) >= 0.85


@pytest.mark.parametrize("name", ["contrasts", "contrasts_dev", "contrasts_held_out"])
def test_dedup_merges_no_contradiction(model, name):
    rows = read_tsv(DATA / f"{name}.tsv")[1:]
    assert sum(bool(model.duplicates([anchor, different], 0.95)) for _, anchor, _, different in rows) == 0


@pytest.mark.parametrize(
    ("a", "b", "kinds"),
    [
        ("这张券可以退款", "这张券不可以退款", ["negation"]),
        ("我对花生过敏", "我对花生不过敏", ["negation"]),
        ("可以登录，不能注册", "不能登录，可以注册", ["negation", "order"]),
        ("未成年人可以办卡", "未成年人不能办卡", ["negation"]),
        ("如何把钱转入余额", "如何把钱转出余额", ["antonym"]),
        ("房间很干净", "房间很脏", ["antonym"]),
        ("转账五百元", "转账5000元", ["number"]),
        ("3月5日起飞", "五月三日起飞", ["number", "role"]),
        ("猫在追狗", "狗在追猫", ["role"]),
        ("老师批评了学生", "老师被学生批评了", ["role"]),
        ("左眼比右眼好", "右眼比左眼好", ["role"]),
        ("灯泡要串联", "灯泡要并联", ["antonym"]),
        ("这一关我打不过", "这一关我打得过", ["negation"]),
        ("这个结论非改不可", "这个结论必须改", []),
        ("这个能不能退款", "这个能退款吗", []),
        ("味道不错", "味道很好", []),
        ("非常好的无线网络", "很好的网络", []),
        ("你收到了没有", "你收到了吗", []),
        ("我不是不想去", "我想去", []),
        ("账号无法登录", "账号登录不了", []),
        ("账号无法登录", "账号登录失败", []),
        ("这家店不贵", "这家店便宜", []),
        ("苹果和香蕉的区别", "香蕉和苹果的区别", []),
        ("苹果比香蕉贵", "香蕉比苹果便宜", []),
        ("猫追狗", "狗被猫追", []),
        ("花呗可以买火车票吗", "火车票可以用花呗买吗", []),
    ],
)
def test_conflicts_by_name(model, a, b, kinds):
    for pair in ((a, b), (b, a)):
        assert [conflict.kind for conflict in model.explain(*pair).conflicts] == kinds


@pytest.mark.parametrize(
    "pair",
    [
        ("Python 3.1", "Python 3.10"),
        ("10²", "102"),
        ("比分3:1", "比分1:3"),
        ("我的订单", "你的订单"),
        ("发货了吗", "发货了"),
    ],
)
def test_small_differences_that_matter(model, pair):
    assert model.duplicates(pair) == model.duplicates(pair, 0.95) == []


def test_a_contradiction_counts_in_a_long_text(model):
    lead = "本店所有商品均为正品，下单后四十八小时内发货，如有质量问题请联系客服处理，" * 5
    for a, b in (("支持退货", "不支持退货"), ("运费10元", "运费20元"), ("价格上涨", "价格下跌")):
        assert model.similarity(lead + a, lead + b) < 0.8
    assert model.duplicates([lead + "仓库在杭州", lead + "仓库在新疆"], 0.95) == []
