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
        ("可以登录，不能注册", "不能登录，可以注册", ["negation"]),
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
        ("孕妇适合吃什么水果", "什么水果适合孕妇吃", []),
        ("什么鸟飞得最高", "飞得最高的鸟是什么", []),
        ("味道好，分量足，价格实惠", "价格实惠，分量足，味道好", []),
        ("杭州 租房 西湖", "西湖 租房 杭州", []),
        ("火车在铁轨上行驶", "在铁轨上行驶的火车", []),
        ("快递员投诉了顾客", "顾客投诉了快递员", ["role"]),
        ("把余额转到银行卡", "把银行卡的钱转到余额", ["role"]),
        ("加糖不加冰", "加冰不加糖", ["negation"]),
        ("北京 到 上海", "上海 到 北京", ["role"]),
        ("100美元等于多少人民币", "100人民币等于多少美元", ["role"]),
        ("先吃药再吃饭", "先吃饭再吃药", ["role"]),
        ("先吃药，再吃饭", "先吃饭，再吃药", ["order"]),
        ("他出生于巴黎，后来住在纽约", "他出生于纽约，后来住在巴黎", ["order"]),
        ("怎么办理护照", "为什么办理护照", ["question"]),
        ("什么时候办理护照", "在哪里办理护照", ["question"]),
        ("这所学校怎么样啊", "怎么去这所学校", ["question"]),
        ("这所学校怎么样啊", "这所学校好吗", []),
        ("怎么还不发货", "为什么还不发货", []),
        ("北京的天气怎么样", "南京的天气怎么样", ["name"]),
        ("用Python写快速排序", "用Java写快速排序", ["name"]),
        ("iPhone 15 Pro 手机壳", "iPhone 15 Pro Max 手机壳", ["name"]),
        ("北京市的天气怎么样", "北京的天气怎么样", []),
        ("北大的分数线是多少", "北京大学的分数线是多少", []),
        ("乙肝表面抗原(+)", "乙肝表面抗原（－）", ["antonym"]),
        ("乙肝表面抗原(+)", "乙肝表面抗原阴性", ["antonym"]),
        ("乙肝表面抗原(+)", "乙肝表面抗原阳性", []),
        ("检查结果HBsAg+，要紧吗", "检查结果HBsAg-，要紧吗", ["antonym"]),
        ("华为Mate60 Pro", "华为Mate60 Pro+", ["name"]),
        ("华为Mate60 Pro 512G", "华为Mate60 Pro+ 512G", ["name"]),
        ("小米14 16G+512G", "小米14 16G 512G", []),
        ("√16等于几", "16等于几", ["number"]),
        ("√16等于几", "根号16等于几", []),
        ("筛选年龄<18的用户", "筛选年龄18岁以下的用户", []),
        ("在中国境内设立的企业", "在中华人民共和国境内设立的企业", []),
        ("美国总统", "美利坚合众国总统", []),
        ("中国政府", "中华人民共和国政府", []),
        ("中国境内", "中华人民共和国境内", []),
        ("怎么冻结我的账户", "怎么解除冻结我的账户", ["negation"]),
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


def test_under_a_shared_template_the_paraphrase_beats_another_question(model):
    lead = "你是一名耐心的客服助手，请根据公司的售后政策，用简洁礼貌的中文回答顾客提出的问题。顾客的问题："
    scores = model.paired([lead + "怎么退货"] * 2, [lead + "如何退回", lead + "会员积分过期以后还能恢复吗"])
    assert scores[0] > scores[1]


@pytest.mark.parametrize(("family", "least"), [("writing", 55), ("structure", 62), ("noise", 19), ("knowledge", 45)])
def test_hard_cases(model, family, least):
    rows = [row[1:] for row in read_tsv(DATA / "cases.tsv") if row[0] == family]
    assert round(share_right(model, rows) * len(rows)) >= least


@pytest.mark.parametrize(
    ("a", "b", "is_conflict"),
    [
        ("怎么取消退货", "怎样申请退货", True),
        ("我不想注销账号", "不玩了，怎么注销账号", True),
        ("已经收到短信", "我没收到短信", True),
        ("怎么取消续费", "怎么关闭续费", False),
        ("我不想续费了", "取消续费", False),
        ("不想退货了", "我不要退货", False),
        ("不想退货了", "不想申请退货", False),
        ("不想退货了", "不合适怎么退货", True),
    ],
)
def test_an_action_that_is_refused_or_called_off(model, a, b, is_conflict):
    assert ("negation" in [each.kind for each in model.explain(a, b).conflicts]) == is_conflict
