import decimal
import unicodedata

import cn2an
import pytest
import rjieba
from helpers import SENTENCES, sample
from hypothesis import given, settings, strategies

import pysim
from pysim.analysis.folding import fold


@settings(max_examples=300)
@given(text=strategies.text(strategies.sampled_from("AaÉＡｚ１％ΣДeo\u0301\u0308ﬁ㎏ｶ한 "), max_size=10))
def test_folding_is_nfkc_in_lower_case(text):
    assert fold(text) == unicodedata.normalize("NFKC", text).casefold()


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
        ("二零二三年三月五号", "2023 年 3 月 5 日"),
        ("零下五度", "-5 度"),
        ("七五折", "75 折"),
        ("五千克", "5 kg"),
        ("下午一点", "下午 1 点"),
        ("周三", "星期 3"),
        ("第十二名", "第 12 名"),
        ("1,000.50元", "1000.5 元"),
        ("3-5天", "3 - 5 天"),
        ("3月-5月", "3 月 5 月"),
        ("007", "007"),
        ("python3.10", "python 3.10"),
        ("C++和C#", "c++ 和 c#"),
        ("一起 十分 万一 四川 千万 一点", "一起 十分 万一 四川 千万 一点"),
        ("中文翻译", "中文 翻译"),
    ],
)
def test_words(model, text, words):
    assert model.cut(text) == words.split()


@settings(max_examples=600)
@given(
    number=strategies.integers(2, 10**4) | strategies.integers(2, 10**12), style=strategies.sampled_from(["low", "up"])
)
def test_numerals_against_cn2an(model, number, style):
    assert model.cut(cn2an.an2cn(number, style) + "美元") == [str(number), "美元"]


@pytest.mark.parametrize("numeral", "一百五 两万五 三千零八 十二 一亿零三万 三点一四 负七 1.5万 二十万零一百".split())
def test_spoken_numerals_against_cn2an(model, numeral):
    assert float(model.cut(numeral + "美元")[0]) == cn2an.cn2an(numeral, "smart")


@pytest.mark.parametrize(
    "texts",
    [
        *("睡不著 睡不着", "帳單 账单", "请回覆我 请回复我", "手機一直開著 手机一直开着", "乾淨 干净"),
        *("1亿2000万 1.2亿", "1万5 15000", "Ⅱ期 二期", "1,000元 一千元"),
        *("0.5g 500mg", "5kg 10斤", "半小时 30分钟", "一年 12个月", "两周 14天", "一米七五 1.75米", "九点半 9:30"),
        *("2024.10.1 2024-10-01", "2024/10/1 2024年10月1日", "WH-1000XM5 WH1000XM5", "Wi-Fi WiFi"),
    ],
)
def test_two_spellings_of_one_thing(model, texts):
    with decimal.localcontext(prec=2):
        assert model.similarity(*texts.split()) == 1


@pytest.mark.parametrize(
    "texts",
    ["原价500，300出 原价500300出", "x!=0 x=0", "AA- AA", "f'(x) f(x)", ":) :(", "王乾 王干", "2024.10.1 2024.1.10"],
)
def test_look_alikes_stay_apart(model, texts):
    assert model.similarity(*texts.split()) < 0.99
    assert not model.same(*texts.split())


@pytest.mark.parametrize(
    ("a", "b", "kind"), [("不，可以退款", "不可以退款", "negation"), ("每次服用0.5g", "每次服用0.5mg", "number")]
)
def test_readings_that_conflict(model, a, b, kind):
    assert [conflict.kind for conflict in model.explain(a, b).conflicts] == [kind]


def test_spaced_out_text(model):
    assert model.similarity("如 何 办 理 居 住 证", "如何办理居住证") == 1


def test_a_user_word_does_not_tear_others_apart():
    assert pysim.Model(user_words=["台中"]).cut("平台中的台中") == ["平台", "中", "的", "台中"]


@pytest.mark.parametrize("tokenizer", ["builtin", "rjieba", "jieba"])
def test_each_tokenizer_takes_the_same_road(tokenizer):
    model = pysim.Model(tokenizer=tokenizer, user_words=["云闪贷"])
    assert model.cut("雲閃貸轉賬五百元，Wi-Fi不能用") == ["云闪贷", "转账", "500", "元", "wifi", "不能", "用"]


def test_the_paper_preset_cuts_as_jieba_does(paper):
    assert list(map(paper.cut, SENTENCES)) == list(map(pysim.Model("paper", tokenizer="jieba").cut, SENTENCES))


@pytest.mark.parametrize("tokenizer", ["builtin", "rjieba"])
def test_words_added_to_rjieba_elsewhere_change_nothing(tokenizer):
    before = pysim.Model(tokenizer=tokenizer).cut("咕噜盒子")
    rjieba.add_word("噜盒子", 10**7, "n")
    assert pysim.Model(tokenizer=tokenizer).cut("咕噜盒子") == before


def test_synonyms_keep_a_score_symmetric():
    model, a, b = pysim.Model(synonyms=[["北京", "pek"]]), "北京飞上海的机票", "上海去pek的机票"
    assert model.similarity(a, b) == pytest.approx(model.similarity(b, a), abs=1e-6)


def test_spans_point_into_the_text_as_it_was_given(model):
    text = "請問 Wi-Fi，收費五百元㎏"
    words = model.engine.scorer().analyser.words_in_full(text)
    assert [text[slice(*span)] for _, span, _ in words] == [
        "請問",
        "Wi-Fi",
        "收費",
        "五百元",
        "五百元",
        "㎏",
    ]  # a quantity is one span


@settings(max_examples=400)
@given(text=strategies.text(strategies.characters() | strategies.sampled_from("不一万点半年5.:-，\ud800\0")))
def test_any_string_is_analysed(model, text):
    words = model.engine.scorer().analyser.words_in_full(text)
    assert all(word and 0 <= start <= stop <= len(text) for word, (start, stop), _ in words)
    assert model.similarity(text, text) == 1


def test_threads_encode_the_same(model):
    batch = sample(20_000) + SENTENCES
    assert (model.paired(model.encode(batch, workers=3), model.encode(batch, workers=1)) == 1).all()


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
