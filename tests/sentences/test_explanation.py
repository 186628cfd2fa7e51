import json
import math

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
