"""HTML, Markdown links, and the characters that text from a PDF has."""

import pytest
from hypothesis import given, settings, strategies

import pysim


@pytest.mark.parametrize(
    ("marked_up", "plain"),
    [
        ('<p><span style="color:#333;font-size:14px">如何重置密码</span></p>', "如何重置密码"),
        ("如何<em>绑</em>定<B>银行卡</B>", "如何绑定银行卡"),
        ("积分<br/>兑换<br>规则", "积分。兑换。规则"),
        ("<li>开票<li>退货", "开票。退货"),
        ("<question id=7 open>怎么退货</question>", "怎么退货"),
        ("保修&#26399;&#x9650;&nbsp;两年", "保修期限两年"),
        ("年龄&lt;18&amp;未婚", "年龄<18&未婚"),
        ("常⻅问题：⻩⾦和⾭铜", "常见问题：黄金和青铜"),
    ],
)
def test_markup_is_not_compared(model, marked_up, plain):
    assert model.similarity(marked_up, plain) == 1


def test_the_same_tags_make_no_two_texts_alike(model):
    tags = '<div class="faq"><p style="margin:0;line-height:1.6">{}</p></div>'
    texts = "怎么开发票", "会员多久到期"
    assert model.similarity(*map(tags.format, texts)) == model.similarity(*texts)


@pytest.mark.parametrize("link", ["[查看退款进度](/help/{}.html)", '<a href="https://a.cn/{}">查看退款进度</a>'])
def test_a_links_target_weighs_next_to_nothing(model, link):
    assert 0.95 < model.similarity(link.format("a"), "查看退款进度") < 1
    assert 0.95 < model.similarity(link.format("a"), link.format("b")) < 1


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("<div>标签怎么用", "div"),
        ("<b>和<strong>的区别", "strong"),
        ("&nbsp;是什么意思", "nbsp"),
        ('用`<input v-model="text"/>`绑定', "input"),
        ("<p>返回List<String></p>", "string"),
        ("<p>当a<b and c>d时</p>", "and"),
        ("调用handlers[i](event)", "event"),
        ('<img src="cat.png">', "cat"),
    ],
)
def test_what_a_text_is_about_is_not_stripped(model, text, word):
    assert word in model.cut(text)


def test_spans_skip_the_markup(model):
    text = "<p>质量问题的<b>运费</b>由商家承担</p>"
    (word,) = model.explain("运费", text, by="relevance").words_a
    assert text[slice(*word.match_span)] == "运费"


def test_markup_is_read_with_the_asides():
    assert "span" in pysim.Model(read_asides=False).cut("<span>退货</span>")


PIECES = ["<", ">", "</", "/>", "p", "a", " href=", '"', "'", "&", "#", "x", "65", ";", "](", ")", "/", "`", "好", " "]


@settings(max_examples=600)
@given(text=strategies.lists(strategies.sampled_from(PIECES)).map("".join))
def test_any_broken_markup_is_analysed(model, text):
    why = model.explain(text, text)
    assert why.score == 1
    assert all(0 <= word.span[0] <= word.span[1] <= len(text) for word in why.words_a)
