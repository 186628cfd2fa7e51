import pytest
from hypothesis import given, strategies

import pysim
from pysim.analysis.folding import _fold_slowly, fold


@given(
    text=strategies.text(strategies.characters() | strategies.sampled_from("Ａé\u0301ΣΣ乾隆發，\ud800"), max_size=10)
)
def test_the_quick_fold_is_the_slow_one(text):
    assert fold(text) == _fold_slowly(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("转账五百元", "转账 500 元"),
        ("三千五百块", "3500 块"),
        ("一百五", "150"),
        ("一百零五个", "105 个"),
        ("两万五", "25000"),
        ("一亿三千万", "130000000"),
        ("3.5万", "35000"),
        ("百分之三点五", "3.5%"),
        ("二零二三年三月五号", "2023 年 3 月 5 号"),
        ("零下五度", "-5 度"),
        ("七五折", "75 折"),
        ("五千克", "5000 克"),
        ("下午一点", "下午 1 点"),
        ("周三", "星期 3"),
        ("第十二名", "第 12 名"),
        ("1,000.50元", "1000.5 元"),
        ("3-5天", "3 - 5 天"),
        ("3月-5月", "3 月 5 月"),
        ("007", "007"),
        ("python3.10", "python 3.10"),
        ("C++和C#", "c++ 和 c#"),
        ("一起 十分 万一 千万 四川 一点", "一起 十分 万一 千万 四川 一点"),
        ("中文翻译", "中文 翻译"),
    ],
)
def test_words(model, text, words):
    assert model.cut(text) == words.split()


def spelt(number):
    digits, text = "零一二三四五六七八九", ""
    if number >= 10_000:
        rest = number % 10_000
        return spelt(number // 10_000) + "万" + ("零" * (rest < 1000) + spelt(rest) if rest else "")
    for digit, unit in zip(f"{number:04}", ("千", "百", "十", ""), strict=True):
        text += digits[int(digit)] + unit if digit != "0" else "零" * (not text.endswith("零"))
    return text.strip("零")


@given(number=strategies.integers(1, 99_999_999))
def test_any_numeral(model, number):
    assert model.cut(spelt(number) + "元") == [str(number), "元"]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_user_words(preset):
    model = pysim.Model(preset, user_words=["Air Max", "pro", "雲閃貸", "三只松鼠"])
    assert model.cut("Air Max鞋") == ["air max", "鞋"]
    assert model.cut("product pro云闪贷三只松鼠") == ["product", "pro", "云闪贷", "三只松鼠"]
    assert pysim.Model(preset).cut("Air Max") == ["air", "max"]


def test_synonyms_join_up_and_count_as_one_word():
    model = pysim.Model(synonyms=[["云闪贷", "小钱包"], ["卡", "片片"], ["小钱包", "QQB"]])
    assert model.similarity("云闪贷怎么开通", "qqb怎么开通") == model.word_similarity("云闪贷", "QQB") == 1
    assert model.cut("卡通") == ["卡通"]


def test_stop_words_leave_the_form_term(paper):
    assert paper.explain("这个的密码", "密码").form == 1
    assert pysim.Model("paper", stop_words=[]).explain("这个的密码", "密码").form == 0.5
    assert paper.explain("的", "的 了").form == pytest.approx(2 / 3)


def test_ready_cut_words_and_a_tokenizer_function(paper):
    assert paper.cut(["怎麼", "，", " ", "Air Max"]) == ["怎么", "air max"]
    assert pysim.Model(tokenizer=str.split).cut("修改密码 ! NOW") == ["修改密码", "now"]
