"""In a long text, a conflict is between aligned clauses, and counts by their share."""

import random

import pytest
from helpers import CONTRASTS, SENTENCES, assert_close
from reference import Reference

NOTICE = (
    "为做好今年的供暖工作，物业将对小区的管道和阀门进行全面检修。检修期间请各位业主家中留人，配合工作人员入户查看。"
    "如发现暖气片漏水，请先关闭进水阀门，再拨打值班电话。给大家的生活带来不便，敬请谅解。"
    "供暖开始以后，工作人员还会定期上门测量室内温度，并把结果公布在单元门口的公告栏里。"
)


def test_a_passage_under_another_date_and_source(model):
    a, b = f"2023年3月5日 来源：晚报\n{NOTICE}", f"2024年11月18日 来源：日报\n{NOTICE}"
    assert model.similarity(a, b) > 0.9


def test_a_conflict_costs_less_as_the_text_grows(model):
    scores = [model.similarity(f"{NOTICE * n}本次检修收费。", f"{NOTICE * n}本次检修不收费。") for n in (0, 1, 4)]
    assert scores[0] < 0.5 < 0.9 < scores[1] < scores[2] < 1


def test_the_aligned_clause_is_blamed(model):
    a, b = f"停水3天。{NOTICE}押金200元。", f"{NOTICE}押金300元。共有5个单元。"
    (conflict,) = model.explain(a, b).conflicts
    assert (conflict.kind, conflict.word_a, conflict.word_b) == ("number", "200", "300")
    assert a[slice(*conflict.span_a)] == "200元"


def test_words_from_unrelated_places_are_no_conflict(model):
    assert model.explain(f"电梯不能使用，票价上涨5元。{NOTICE}", f"{NOTICE}气温下降8度。").conflicts == []


def test_a_long_sentence_keeps_its_conflicts(model):
    lead = NOTICE.replace("。", "，")
    assert model.similarity(f"{lead}本次检修收费。", f"{lead}本次检修不收费。") < 0.5


@pytest.mark.parametrize("seed", range(12))
def test_edited_paragraphs_against_the_reference(model, seed):
    choose = random.Random(seed)
    rows = choose.choices(CONTRASTS, k=choose.choice([10, 20, 120]))
    a, b = [row[1] for row in rows], [choose.choice(row[1:]) for row in rows]
    b.insert(choose.randrange(len(b)), choose.choice(SENTENCES))
    b.append(b.pop(choose.randrange(len(b))))
    a, b = "。".join(a), "。".join(b)
    assert model.explain(a, b).conflicts
    assert_close([model.similarity(a, b), model.similarity(b, a)], Reference(model).sentence(a, b))


def test_words_in_many_clauses_align_nothing(model):
    a, b = ("。".join(f"{n}号货架的库存为{n + more}件" for n in range(1000, 4000, 30)) for more in (7, 9))
    assert_close(model.similarity(a, b), Reference(model).sentence(a, b))
    assert [conflict.kind for conflict in model.explain(a, b).conflicts] == ["number"]


def test_two_versions_of_a_law(model, shared):
    sides = (sorted((shared / "documents" / "versions").glob(f"*{side}.md")) for side in "ab")
    a, b = ([path.read_text("utf-8") for path in side] for side in sides)
    assert (model.paired(a, b) >= 0.9).sum() >= 19
