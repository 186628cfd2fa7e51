import itertools
import re

import numpy as np
import pytest
from helpers import DATA, paragraphs, read_tsv, sample
from hypothesis import given, settings, strategies

import pysim
from pysim.scoring.same import first_same

PHRASES = [*"你好 请问 谢谢 怎么 如何 什么 是 为什么 能不能 吗 呢 啊 怎么办 五百 元 QQ ， ？ 。 ： ！".split(), " "]
SAME = [
    ("如何申請退貨", "如何申请退货"),
    ("ｉＰｈｏｎｅ１５ 黑屏", "iphone15黑屏"),
    ("密码忘了，怎么办？", "密码忘了怎么办"),
    ("我的订单在哪里呀", "我的订单在哪儿"),
    ("订单已发货。", "订单已发货！"),
    ("怎么安装 Python？", "怎么安装Python"),
    ("iPhone 15\u200b怎么截图", "IPHONE15怎么截图"),
    ("您好，请问怎么退货？谢谢！", "如何退货"),
    ("手机不能充电，该怎么办", "手机不能充电怎么办呢？"),
    ("转账五百元", "转账500元"),
    ("借3万元", "借30000元"),
    ("为什么他迟到", "他为啥迟到"),
    ("什么是股票", "股票是什么"),
    ("能不能退款", "可以退款吗"),
    ("这家店如何", "这家店怎么样啊"),
    ("“躺平”是什么意思？", "“躺平”啥意思"),
    (["怎么", "退货"], "怎么退货"),
    ("", None),
]
DIFFERENT = [
    ("护照和签证", "护照或签证"),
    ("猫追狗", "狗追猫"),
    ("猫把狗追", "猫被狗追"),
    ("谁喜欢他", "他喜欢谁"),
    ("什么猫吃鱼", "猫吃什么鱼"),
    ("老师怎么评价", "怎么评价老师"),
    ("你怎么知道他走", "你知道他怎么走"),
    ("不，可以退款", "不可以退款"),
    ("发货了吗", "发货吗"),
    ("可以退款吗", "可以退款"),
    ("手机怎么了", "手机怎么样"),
    ("请张三吃饭", "张三吃饭"),
    ("英语怎么说谢谢", "英语怎么说"),
    ("你好", "谢谢"),
    ("尊敬的王羲之", "尊敬的王羲"),
    ("尊敬的李叁", "尊敬的李三"),
    ("买1，2号", "买12号"),
    ("now here", "nowhere"),
    (":)", ":("),
    ("???", "!!!"),
    ("原价500，300出", "原价500,300出"),
    ("牛奶 糖", "牛奶糖"),
    ("手机怎么了", "手机怎样了"),
    ("怎么不扣费", "如何不扣费"),
    ("老师怎么做", "怎么做老师"),
    ("你知道他是谁？", "你知道他是谁。"),
    ("什么都行？", "什么都行"),
    ("你说他为什么迟到", "为什么你说他迟到"),
    ("能不能退很重要", "能退很重要吗"),
    ("不知道，怎么办", "不知道怎么办"),
    ("用如何造句", "用怎么造句"),
    ("你好，用英语怎么说", "您好，用英语怎么说"),
    ("髮的简体字", "發的简体字"),
    ("住在两层", "住在二层"),
    ("二十 五个", "25个"),
    ("求5！", "求5"),
    ("rm -rf /tmp", "rm -rf / tmp"),
    ("if a:\n  b\nc", "if a:\n  b\n  c"),
    ("a.cn/QQ", "a.cn/qq"),
    ("<del>包邮</del>", "包邮"),
    ("x²", "x2"),
    *map(tuple, (row[1:] for row in read_tsv(DATA / "not_same.tsv")[1:])),
]


@pytest.mark.parametrize(("pair", "wanted"), [*((pair, True) for pair in SAME), *((pair, False) for pair in DIFFERENT)])
def test_what_matters_and_what_does_not(model, pair, wanted):
    assert model.same(*pair) is model.same(*pair[::-1]) is wanted
    assert model.duplicates(pair) == [[0, 1]] * wanted


def test_a_users_synonyms_count(model, paper):
    pair = "云闪贷怎么开通", "小钱包如何开通"
    assert pysim.Model(synonyms=[["云闪贷", "小钱包"]]).same(*pair)
    assert not model.same(*pair)
    assert paper.same("请问如何退货？", "怎么退货")


@settings(max_examples=500)
@given(sides=strategies.tuples(*[strategies.text("aA1.-?! ，怎么退") for _ in range(2)]))
def test_no_letter_digit_or_symbol_between_two_codes_is_lost(model, sides):
    a, b = (f"x{side}x" for side in sides)
    kept = [re.sub("[^aA1.!?-]", "", text) for text in (a, b)]
    assert kept[0] == kept[1] or not model.same(a, b)


@settings(max_examples=500)
@given(batch=strategies.lists(strategies.lists(strategies.sampled_from(PHRASES), max_size=5).map("".join), max_size=9))
def test_digests_are_equal_where_canonical_forms_are(model, batch):
    forms = list(map(model.engine.canonical_form, batch))
    assert first_same(model.engine, batch).tolist() == list(map(forms.index, forms))


def test_length_hides_nothing(model):
    (text,) = paragraphs(1, 2000)
    assert not model.same(f"{text}，联系张伟，{text}", f"{text}，联系张涛，{text}")


@pytest.mark.parametrize("name", ["cases", "contrasts", "contrasts_dev", "contrasts_held_out"])
def test_no_anchor_is_merged_with_its_opposite(model, name):
    rows = [row[-3:] for row in read_tsv(DATA / f"{name}.tsv")[1:]]
    merged = {anchor for anchor, _, different in rows if model.duplicates([anchor, different])}
    assert not merged


def test_messages_to_different_people_are_all_kept(model):
    surnames = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林万陆伍于向那"
    given = "伟芳娜敏静之得地一三五伍千仟百佰子若可能"
    names = ["".join(name) for name in itertools.product(surnames, given, given)]
    messages = [f"尊敬的{name}，您好！您的订单已发货，请注意查收。" for name in names]
    assert len(set(messages)) == 10_000
    assert model.duplicates(messages) == []


def test_duplicates_are_the_groups_of_same(model):
    batch = sample(200)
    firsts = [next(at for at, kept in enumerate(batch) if model.same(kept, text)) for text in batch]
    groups = [[at for at, first in enumerate(firsts) if first == kept] for kept in sorted(set(firsts))]
    assert model.duplicates(model.encode(batch)) == [group for group in groups if len(group) > 1] != []


def test_a_threshold_that_the_user_sets_still_counts(model, tmp_path):
    pair = ["办理护照和签证需要哪些材料", "办理护照与签证需要哪些材料"]
    pysim.Model(duplicate_threshold=0.8).save(tmp_path)
    assert pysim.Model.load(tmp_path).duplicates(pair) == model.duplicates(pair, 0.8) == [[0, 1]]
    assert pysim.Model.load(DATA / "format-1" / "model").settings.duplicate_threshold is None


def test_the_command_says_how_to_match_more_loosely(run):
    out, notes = run("dedup", "-", stdin="护照和签证\n护照或签证\n护照和签证呀\n".encode(), notes=True)
    assert out == "护照和签证\n护照或签证\n"
    assert "2 kept" in notes
    assert "--threshold" in notes


def test_precision_and_recall_on_lcqmc(model, shared):
    rows = read_tsv(shared / "sentences" / "lcqmc_test.tsv")
    called, right = np.array([(model.same(a, b), label == "1") for a, b, label in rows]).T
    assert right[called].mean() >= 0.99
    assert called[right].mean() >= 0.15
