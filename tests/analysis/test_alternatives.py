"""Reading keeps what was written: a conversion or a split only adds a way to match."""

import pytest


def kinds(model, a, b):
    return [conflict.kind for conflict in model.explain(a, b).conflicts]


@pytest.mark.parametrize(
    ("text", "words"),
    [("1.5G流量", "1.5 G 流量"), ("1000M宽带", "1000 M 宽带"), ("铅笔用2H", "铅笔 用 2 H"), (["1.5", "G"], "1.5 G")],
)
def test_a_capital_is_no_gram_metre_or_hour(model, text, words):
    assert model.cut(text) == words.split()


def test_a_data_plan_outranks_a_pill(model):
    assert model.rerank("1.5G流量", ["每片含量1500mg", "每月赠送1.5GB的流量包"])[0].id == 1


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("1.5G流量", "1.5GB流量"),
        ("内存8G", "内存8g"),
        ("1.5G流量", "1.5g流量"),
        ("1000M宽带", "1000兆宽带"),
        ("男子3000米跑", "男子3000跑"),
        ("keep-alive怎么用", "KeepAlive怎么用"),
        ("合同HT-2024-0017", "合同HT20240017"),
    ],
)
def test_another_spelling_is_no_conflict(model, a, b):
    assert kinds(model, a, b) == kinds(model, b, a) == []
    assert model.similarity(a, b) > 0.6


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("还剩500M", "还剩500米"),
        ("内存8G", "内存8M"),
        ("速度10Mb/s", "速度10MB/s"),
        ("术后72小时", "术后72分钟"),
        ("大米10斤", "大米10kg"),
        ("借3万元", "借3元"),
        ("升级到iOS 17", "升级到iOS 17.1"),
    ],
)
def test_another_quantity_still_is(model, a, b):
    assert kinds(model, a, b) == kinds(model, b, a) == ["number"]


@pytest.mark.parametrize(
    ("query", "text", "found"),
    [
        ("72", "术后72小时内不要沾水", "72"),
        ("72", "术后七十二小时内不要沾水", "七十二"),
        ("3.5", "月薪3.5万", "3.5"),
        ("98", "合格率为98%", "98"),
        ("20240308", "见20240308的日志", "20240308"),
        ("mounted", "在onMounted里请求数据", "Mounted"),
        ("server", "启动HTTPServer", "Server"),
        ("model", "用v-model绑定", "v-model"),
        ("KeepAlive", "用keep-alive缓存", "keep-alive"),
        ("交通大学", "上海交通大学的校区", "交通大学"),
        ("3391", "订单202400773391已发货", "3391"),
        ("55550123", "总机010-55550123", "010-55550123"),
        ("3.11", "Python 3.11.4发布", "3.11"),
    ],
)
def test_a_part_or_a_written_number_is_found(model, query, text, found):
    why = model.explain(query, text, by="relevance")
    assert all(word.count for word in why.words_a[:1])
    assert found.startswith(text[slice(*why.words_a[0].match_span)])
    assert sum(word.weight for word in why.words_a) == pytest.approx(1, abs=1e-4)


def test_a_number_in_a_query_counts_as_it_was_typed(model):
    texts = ["全年提供客服", "1天内提供客服", "24小时提供客服", "7×24提供客服"]
    assert [hit.id for hit in model.rerank("24小时客服", texts)][::3] == [2, 0]


def test_a_date_without_its_year(model):
    assert model.rerank("5月20日的订单", ["6月20日的订单已完成", "05-20的订单已完成"])[0].id == 1


def test_a_labelled_code_is_no_date(model):
    assert model.cut("QQ号：19900307") == ["qq", "号", "19900307"]


def test_alternatives_leave_equal_texts_equal(model):
    index_texts = ["useeffect等30分钟", "别的"]
    assert model.topk(["useEffect等半小时"], index_texts, 1, cutoff=1)[1].tolist() == [[1]]
    assert [word.word for word in model.explain("onMounted", "onmounted").words_a] == ["onmounted"]
