import pytest
from helpers import ROOT


@pytest.mark.parametrize("word", ["微信", "外卖", "网红", "二维码", "充电宝"])
def test_todays_words_are_words(model, word):
    assert model.knows(word)
    assert word in model.cut(f"这个{word}怎么样")


@pytest.mark.parametrize(
    "pair",
    [
        "个税 个人所得税",
        "北大 北京大学",
        "咋 怎么",
        "定单 订单",
        "软体 软件",
        "计程车 出租车",
        "VIP 贵宾",
        "北京市 北京",
    ],
)
def test_short_forms_variants_and_taiwans_terms_are_near_synonyms(model, pair):
    assert 0.85 < model.word_similarity(*pair.split()) < 1


def test_a_new_word_is_more_than_its_characters(model):
    assert model.word_similarity("外卖", "快餐") > model.word_similarity("外卖", "卖国")


@pytest.mark.parametrize("pair", ["珩瑄 璟琰", "翀燚 淼犇", "王伟 张伟", "xqzt vbkw"])
def test_unknown_words_do_not_look_alike(model, pair):
    assert model.word_similarity(*pair.split()) < 0.4


def test_nearest_says_when_it_is_guessing(run):
    assert "a guess from its spelling" in run("nearest", "珩瑄", notes=True)[1]
    out, notes = run("nearest", "tuikuan", notes=True)
    assert out.startswith("退款")
    assert "as 退款" in notes
    assert run("nearest", "退款", notes=True)[1] == ""


def test_the_tables_stay_small():
    assert sum(path.stat().st_size for path in (ROOT / "pysim" / "data").glob("*/*.npy")) <= 32_000_000
