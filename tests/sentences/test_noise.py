"""Typos, pinyin and asides."""

import numpy as np
import pytest
from helpers import assert_close
from reference import Reference

import pysim

PLAIN = "怎么开发票"
PADDED = [
    "客服您好，我想咨询一下怎么开发票，辛苦了",
    "各位大佬好，小白求助，怎么开发票 在线等 急急急",
    "怎么开发票 https://example.com/a/b?c=1&d=2",
    "转发微博 //@小王同学:怎么开发票",
    "Fwd: 【转】怎么开发票，谢谢大家",
]
TYPOS = [
    ("怎么注测帐号", "怎么注册账号", "怎么注销账号"),
    ("怎么申请tuikuan", "怎么申请退款", "怎么申请换货"),
    ("怎么申请 tui kuan", "怎么申请退款", "怎么申请换货"),
    ("怎么邦定手机", "怎么绑定手机", "怎么解绑手机"),
    ("冲电器坏了", "充电器坏了", "电器坏了"),
    ("什么时侯发货", "什么时候发货", "什么地方发货"),
]


@pytest.mark.parametrize("padded", PADDED)
def test_asides_weigh_next_to_nothing(model, padded):
    assert 0.93 < model.similarity(padded, PLAIN) < 1
    assert model.relevance(padded, PLAIN) > (0.6 if "http" in padded else 0.95) * model.relevance(PLAIN, PLAIN)
    assert pysim.Model(read_asides=False).similarity(padded, PLAIN) < 0.9


@pytest.mark.parametrize(
    "text",
    [
        "你好",
        "谢谢，辛苦了",
        "你好用英语怎么说",
        "他对我说谢谢",
        "老师，学生，家长",
        "a@b.com",
        "翻译：谢谢",
        "转发微博怎么删除",
        "求助电话是多少",
    ],
)
def test_what_a_text_is_about_is_no_aside(model, text):
    assert "‹" not in "".join(model.cut(text))


def test_links_still_tell_texts_apart(model):
    assert not model.same("打不开 https://a.cn/1", "打不开 https://a.cn/2")
    assert model.similarity("https://a.cn/tickets", "http://example.org/login") < 0.5


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        ("总结这个网页 {}", "https://example.com/tax", "https://example.com/football"),
        ("{} 打不开", "http://t.cn/AbC", "http://t.cn/abc"),
        ("{}：请今天处理这张工单", "@小王", "@小李"),
    ],
)
def test_another_link_is_another_name(model, text, one, other):
    a, b = text.format(one), text.format(other)
    why = model.explain(a, b)
    assert [conflict.kind for conflict in why.conflicts] == ["name"]
    assert why.score < model.similarity(a, f"{a} 好吗") - 0.1
    assert_close(why.score, Reference(model).sentence(a, b))
    assert model.relevance(a, f"{one}：已经处理") > 1.5 * model.relevance(a, f"{other}：已经处理")


def test_a_hosts_case_does_not_count(model):
    assert model.similarity("打开 HTTP://Example.com/a", "打开 http://example.com/a") == 1


@pytest.mark.parametrize(("typed", "meant", "other"), TYPOS)
def test_a_typo_finds_its_word_at_a_small_cost(model, typed, meant, other):
    assert max(0.85, model.similarity(typed, other)) < model.similarity(typed, meant) < 0.99
    assert model.relevance(typed, other) < model.relevance(typed, meant)
    assert not model.same(typed, meant)


@pytest.mark.parametrize("text", ["王伟和王维", "珩瑄的电话", "怎么养猫", "change the line", "Nike跑鞋", "不分昼夜"])
def test_names_and_ordinary_words_are_no_typos(model, text):
    assert not any(word.meant for word in model.explain(text, "好").words_a)


def test_a_users_word_is_no_typo():
    assert (
        pysim.Model().word_similarity("注测", "注册")
        > 0.9
        > pysim.Model(user_words=["注测"]).word_similarity("注测", "注册")
    )


@pytest.mark.parametrize("own_vectors", [False, True])
def test_every_route_agrees_on_noise(model, tiny, own_vectors, by, each_isa, always_postings):
    model, texts = tiny if own_vectors else model, [PLAIN, *PADDED, *(text for row in TYPOS for text in row)]
    wanted = model.matrix(texts, by=by)
    if not own_vectors:
        assert_close(wanted, Reference(model).matrix(texts, texts, by))
    assert_close(model.paired(texts, texts[::-1], by=by), wanted[:, ::-1].diagonal())
    assert_close(model.topk(texts, texts, 3, by=by)[1], -np.sort(-wanted)[:, :3])


def test_strict_search_sees_through_what_was_joined(model):
    index = pysim.Index(model)
    index.add([PLAIN, "怎么注测账号"])
    assert [hit.text for hit in index.search("hello，请问怎么开发票，谢谢", strict=True)] == [PLAIN]
    assert [hit.text for hit in index.search("如何注测帐号？", strict=True)] == ["怎么注测账号"]
    assert index.search("怎么注册账号", strict=True) == []


def test_fitting_counts_a_typo_as_its_word(model):
    assert model.fit([f"怎么注测{n}号" for n in range(500)]).engine.recipe.idf["注册"] < 0.5
