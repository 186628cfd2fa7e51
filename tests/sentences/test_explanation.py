import json
import math

import pytest
from helpers import assert_close, near_pairs, paragraphs
from hypothesis import given

import pysim


@given(pair=near_pairs())
def test_the_parts_make_up_the_score(model, pair):
    e, floor = model.explain(*pair), model.settings.match_floor
    raw = sum(weight * getattr(e, name) for name, weight in e.weights.items())
    assert_close(e.base, max(raw - e.chance, 0) / (1 - e.chance))
    assert_close(
        e.score, e.base * math.prod(conflict.factor for conflict in [*e.conflicts, e.substitution] if conflict)
    )
    assert e.score == model.similarity(*pair)
    if e.words_a and e.words_b:
        words = e.words_a + e.words_b
        assert_close(e.semantic, sum(word.weight * max(word.similarity - floor, 0) / (1 - floor) for word in words))


def test_matches_sources_and_unknown_words():
    model = pysim.Model(synonyms=[["手机", "爪机"]], user_words=["云闪贷"])
    e = model.explain("怎麼修改云闪贷手机密码", "爪机密码如何更改")
    found = {word.word: (word.match, word.source) for word in e.words_a}
    assert found["修改"] == ("更改", "cilin+vectors+characters")
    assert (found["密码"], found["手机"]) == (("密码", "same"), ("爪机", "synonym"))
    assert e.unknown == ["云闪贷"]
    assert e.text_a == "怎麼修改云闪贷手机密码"
    assert json.loads(json.dumps(e.to_dict()))["words_b"][0]["word"] == "爪机"


def test_a_new_name_is_marked_though_it_is_cut_into_characters(model):
    e = model.explain("云闪贷怎么开通", "如何开通")
    assert e.unknown
    assert all(word in "云闪贷" for word in e.unknown)
    assert "unknown" in str(e)


def test_users_text_stays_text(model, tmp_path):
    e = model.explain(["<script>alert(1)</script>", "\x1b[31m红"], '"><img src=x>')
    e.save_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<img" not in page
    assert "\x1b" not in str(e)


def test_long_and_empty_texts(model):
    e = model.explain(*paragraphs(2, 200))
    assert len(e.heat) == 60 < len(e.words_a)
    assert "Only the first words" in e.to_html()
    assert "0.000" in str(model.explain("", "好"))
    assert "1.000" in model.explain("", None).to_html()


def test_it_starts_with_the_score_and_blames_the_users_own_words(model):
    e = model.explain("請問轉帳五百元要多久", "请问转账800元要多久")
    lines = str(e).splitlines()
    assert lines[0].split() == ["similarity", f"{e.score:.3f}"]
    assert lines[1].endswith("請問轉帳[五百元]要多久")
    assert "[800" in lines[2]
    assert "转账" not in "".join(lines[3:])  # it changed nothing
    assert ">五百元</mark>" in e.to_html()
    assert "相似度" in e.to_html()


def test_a_conflict_that_changes_nothing_is_left_out(model):
    e = model.explain("我不喜欢下雨天出门", "这家餐厅的服务很好")
    assert (e.conflicts, e.score) == ([], e.base)
    assert "negation" not in str(e)


def test_of_a_repeated_word_the_one_that_differs_is_blamed(model):
    lead = "杭州的仓库今天发货，" * 3
    (conflict,) = model.explain(lead + "总部在杭州", lead + "总部在南京").conflicts
    assert conflict.span_a == conflict.span_b == (len(lead) + 3, len(lead) + 5)


@pytest.mark.parametrize("by", ["similarity", "relevance"])
def test_a_paragraph_fits_on_a_screen(model, by):
    lines = str(model.explain(*paragraphs(2, 30), by=by)).splitlines()
    assert len(lines) <= 30
    assert max(map(len, lines)) <= 120


def test_a_typo_is_shown_with_its_word(model):
    e = model.explain("怎么注测帐号", "怎么注册账号")
    assert (e.words_a[1].meant, e.words_a[1].source, e.unknown) == ("注册", "sound", [])
    assert "注测 (read as 注册)" in str(e)


@pytest.mark.parametrize(
    ("a", "b", "marked"),
    [
        ("这张券可以退款", "这张券不可以退款", "[不可以退款]"),
        ("账号可以登录", "账号登录不了", "[登录不了]"),
        ("怎么退款", "什么时候退款", "[什么时候]"),
    ],
)
def test_a_mark_takes_in_the_whole_phrase(model, a, b, marked):
    assert marked in str(model.explain(a, b))


def test_nothing_is_blamed_for_no_reason(model):
    assert model.explain("猫在追狗", "狗在追猫").unknown == []
    assert "substitution" not in str(model.explain("怎么修改密码", "密码如何更改"))
