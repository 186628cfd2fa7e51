import itertools

import numpy as np
import pytest
from helpers import DATA, paragraphs, read_tsv, sample

import pysim

SAME = [
    ("如何申請退貨", "如何申请退货"),
    ("ｉＰｈｏｎｅ１５ 黑屏", "iphone15黑屏"),
    ("密码忘了，怎么办？", "密码忘了怎么办"),
    ("我的订单在哪里呀", "我订单在哪儿"),
    ("已发货啦", "已发货了"),
    ("您好，请问怎么退货？谢谢！", "如何退货"),
    ("请帮我查快递", "帮我查一下快递"),
    ("转账五百元", "转账500元"),
    ("为什么他迟到", "他为啥迟到"),
    ("什么是股票", "股票是什么"),
    ("能不能退款", "可以退款吗"),
    ("饺子怎么做", "怎样做饺子"),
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


def test_length_hides_nothing(model):
    (text,) = paragraphs(1, 2000)
    assert not model.same(f"{text}，联系张伟，{text}", f"{text}，联系张涛，{text}")


@pytest.mark.parametrize("name", ["cases", "contrasts", "contrasts_dev", "contrasts_held_out"])
def test_no_anchor_is_merged_with_its_opposite(model, name):
    rows = [row[-3:] for row in read_tsv(DATA / f"{name}.tsv")[1:]]
    merged = {anchor for anchor, _, different in rows if model.duplicates([anchor, different])}
    assert merged <= {"5!等于多少", "期末成绩是B-", "求f'(x)的值"}  # these turn on a symbol that is dropped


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
    assert right[called].mean() >= 0.97
    assert called[right].mean() >= 0.3
