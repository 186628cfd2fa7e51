import json

import numpy as np
import pytest
from helpers import DATA, ODD, SENTENCES, assert_close, read_tsv, retrieval_set

import pysim

FILLER = "会员可以享受专属折扣，并优先获得客服支持。账单会在每个周期开始前发送到您的邮箱。"


@pytest.mark.parametrize("filler", ["", FILLER, FILLER * 4], ids=["bare", "short", "long"])
@pytest.mark.parametrize(
    ("query", "right", "opposite"),
    [
        ("如何关闭自动续费", "在设置里找到自动续费，点击关闭。", "如何开启自动续费？在设置里找到自动续费，点击开启。"),
        ("如何关闭自动续费", "在设置里找到自动续费，点击停用。", "在设置里找到自动续费，点击开启。"),
        ("如何关闭自动续费", "不再需要自动续费时，可以在设置里取消。", "需要自动续费时，可以在设置里开启。"),
        ("如何开启自动续费", "在设置里找到自动续费，点击开通。", "在设置里找到自动续费，点击关闭。"),
        ("余额转出多久到账", "余额转出一般需要两个小时才能到账。", "余额转入一般两小时到账。"),
        ("怎么提高额度", "按时还款有助于提升额度。", "逾期还款会降低额度。"),
    ],
)
def test_opposites_count(model, query, right, opposite, filler):
    assert [hit.id for hit in model.rerank(query, [opposite + filler, right + filler])] == [1, 0]


def test_an_opposite_outweighs_other_shared_words_in_a_short_text(model):
    assert model.rerank("余额转出多久到账", ["余额转入多久到账", "余额转出两小时到账"])[0].id == 1


def test_what_is_no_opposite(model):
    for query, text in [
        ("如何关闭自动续费", "自动续费开启后，可以随时关闭。"),
        ("如何开启和关闭自动续费", "自动续费可以在设置里开启。"),
        ("哪家酒店便宜", "这家酒店不贵。"),
    ]:
        assert model.explain(query, text, by="relevance").conflicts == []


def test_soft_matches_find_what_shares_no_word(model):
    texts = ["今天的天气很好，适合出门散步。", "这家酒店的房间很干净。", "轿车需要定期保养。", "医生建议多休息。"]
    assert [model.rerank(query, texts, 1)[0].id for query in ("汽车", "宾馆", "大夫")] == [2, 1, 3]


@pytest.mark.parametrize(
    ("query", "right", "other"),
    [
        ("故障码P0171", "P0171表示混合气过稀，多由进气漏气引起。", "故障码P0300表示失火，读出故障码后请检查火花塞。"),
        ("报错：1045", "1045说明用户名或密码不对，拒绝访问。", "报错1064是语法报错。"),
        ("劳动合同法第1条", "劳动合同法第一条 为了完善制度。", "劳动合同法第二条 劳动合同适用本法。"),
    ],
)
def test_a_code_weighs_as_a_rare_word(model, query, right, other):
    assert model.relevance(query, right) > model.relevance(query, other)


def test_literal_cases(model):
    cases = [(getattr(model, by), *texts) for by, _, *texts in read_tsv(DATA / "literal_cases.tsv")[1:]]
    assert sum(score(text, right) > score(text, wrong) for score, text, right, wrong in cases) >= 82


def test_promises(model):
    scores = model.matrix(ODD + SENTENCES[:9], by="relevance")
    assert ((scores >= 0) & (scores <= 1)).all()
    assert model.relevance("", "") == model.relevance("", "退款") == model.relevance("退款", None) == 0
    assert model.relevance("退款", "退款需要三天") > model.relevance("退款需要三天", "退款")
    assert model.relevance("退款", "退款") > model.relevance("退款", "退款退款退款退款")


def test_the_scale_moves_no_ranking_and_can_be_switched_off(model):
    raw_model, queries, texts = pysim.Model(relevance_midpoint=0), SENTENCES[:30], SENTENCES[30:900]
    (places, scores), (raw_places, raws) = (each.topk(queries, texts, by="relevance") for each in (model, raw_model))
    assert (places == raw_places).all()
    assert_close(scores, raws**4 / (raws**4 + 0.25**4))
    why = model.explain(queries[0], texts[places[0, 0]], by="relevance")
    assert_close([why.score, why.raw], [scores[0, 0], raws[0, 0]])


def test_one_word_queries_keep_their_precision_on_the_scale(model):
    words = list(dict.fromkeys(word for text in SENTENCES for word in model.cut(text)))[:500]
    rows, columns = np.indices((len(words), len(words))).reshape(2, -1)
    wanted = model.paired([words[at] for at in rows], [words[at] for at in columns], by="relevance")
    assert_close(model.matrix(words, by="relevance").ravel(), wanted)


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_model_keeps_the_raw_scale(version):
    why = pysim.Model.load(DATA / f"format-{version}" / "model").explain("退款", "退款很慢", by="relevance")
    assert why.score == why.raw < 0.7


@pytest.mark.parametrize("name", ["dureader", "xquad"])
def test_right_passages_pass_the_usual_thresholds(model, shared, name):
    queries, passages, answers = retrieval_set(shared, name, "test")
    right = [passages[places[0]] for places in answers]
    others = [passages[at] for at in np.random.default_rng(0).integers(len(passages), size=len(queries))]
    assert (model.paired(queries, right, by="relevance") >= 0.4).mean() >= 0.9
    assert (model.paired(queries, others, by="relevance") >= 0.4).mean() < 0.07


def test_rerank(model):
    texts = ["今天天气不错", ("怎样", "退货"), None, "退货要运费吗", "退货要运费吗"]
    hits = model.rerank("退货运费", texts)
    assert [(hit.id, hit.text) for hit in hits[:3]] == [(3, texts[3]), (4, texts[4]), (1, ["怎样", "退货"])]
    assert_close([hit.score for hit in hits], [model.relevance("退货运费", texts[hit.id]) for hit in hits])
    assert len(hits) == 5
    assert (
        model.rerank("退货运费", model.encode(texts), 2)
        == model.rerank("退货运费", iter(texts), cutoff=hits[1].score)
        == hits[:2]
    )
    assert model.rerank("退货", []) == []
    with pytest.raises(TypeError, match="wrap it in a list"):
        model.rerank("退货", "退货")
    with pytest.raises(ValueError, match="k must be at least 1"):
        model.rerank("退货", texts, 0)


def test_the_explanation_points_into_the_text(model):
    text = "自动扣款很方便！ 版本3.5的说明。在「設置」裡找到自動續費，点击关掉即可。\n<b>完</b>"
    why = model.explain("如何关闭自动续费", text, by="relevance")
    assert why.sentence == text[slice(*why.sentence_span)] == "在「設置」裡找到自動續費，点击关掉即可。"
    words = {each.word: each for each in why.words_a}
    assert [text[slice(*words[word].match_span)] for word in ("关闭", "自动")] == ["关掉", "自動"]
    assert (words["自动"].count, words["关闭"].count, words["关闭"].span) == (2, 0, (2, 4))
    assert_close(sum(each.weight for each in why.words_a), 1)
    covered = sum(weight * getattr(why, name) for name, weight in why.weights.items())
    assert_close([covered * why.focus * why.opposites, why.base * why.opposites], why.raw)
    assert json.loads(json.dumps(why.to_dict()))["sentence"] == why.sentence
    assert str(why).startswith("relevance")
    assert "<u><mark>自動續費</mark></u>" in why.to_html()
    assert "<b>" not in why.to_html()


def test_an_opposite_is_shown_and_is_no_match(model):
    why = model.explain("如何关闭自动续费", "如何开启自动续费", by="relevance")
    assert [(each.kind, each.word_a, each.word_b) for each in why.conflicts] == [("antonym", "关闭", "开启")]
    assert why.conflicts[0].factor == why.opposites < 0.9
    assert why.words_a[1].match is None


@pytest.mark.parametrize("text", [*ODD, "\x1b[2J。\x07", ["一", "。", "二 三", "！"], "." * 100_000], ids=lambda _: "")
def test_anything_can_be_explained(model, text):
    for why in (model.explain("退款", text, by="relevance"), model.explain(text[:99], "退款。好", by="relevance")):
        assert "\x1b" not in str(why)
        assert why.sentence in why.text_b
        assert why.to_html()


def test_settings_are_saved(tiny, tmp_path):
    model = pysim.Model(thesaurus=None, vectors=None, focus=0.9)
    model.save(tmp_path / "model")
    assert pysim.Model.load(tmp_path / "model").relevance("退款", "退款很慢") == model.relevance("退款", "退款很慢")
    assert model.relevance("退款", "退款很慢") < tiny.relevance("退款", "退款很慢")


@pytest.mark.parametrize(("name", "least"), [("xquad", 0.973), ("cmrc_trial", 0.985)])
def test_questions_find_their_passages(model, shared, name, least):
    questions, answers = zip(*read_tsv(shared / "retrieval" / f"{name}_questions.tsv"), strict=True)
    passages = (shared / "retrieval" / f"{name}_passages.txt").read_text("utf-8").splitlines()
    methods = model.evaluate_retrieval(questions, passages, map(int, answers)).methods
    assert methods["pysim"]["ndcg@10"] >= max(least, methods["BM25"]["ndcg@10"])


def test_titles_and_phrasings(model, shared):
    report = model.evaluate(*zip(*read_tsv(shared / "retrieval" / "qbqtc_dev.tsv"), strict=True), by="relevance")
    assert report.methods["pysim"]["spearman"] >= 0.36
    groups, texts = zip(*read_tsv(shared / "sentences" / "bq_dev_groups.tsv"), strict=True)
    assert model.evaluate_groups(texts, groups, by="relevance").methods["pysim"]["accuracy"] >= 0.3


def test_the_measures_of_retrieval(model):
    texts = ["退款", "退款流程", "退款流程很长", *(f"天气{n}" for n in range(12)), "……"]
    row = model.evaluate_retrieval(["退款"] * 3, texts, [0, [1, 2], 15]).methods["pysim"]
    second = (1 / np.log2(3) + 1 / 2) / (1 + 1 / np.log2(3))
    assert row == pytest.approx({"ndcg@10": (1 + second) / 3, "recall@1": 1 / 3, "recall@10": 2 / 3, "mrr@10": 0.5})
    with pytest.raises(ValueError, match="no position among 16 texts"):
        model.evaluate_retrieval(["退款"], texts, [16])


def test_the_baseline_is_bm25(model):
    import bm25s

    from pysim.learn.baselines import bm25
    from pysim.scoring.tiles import matrix

    texts, query = [model.cut(text) for text in SENTENCES[:200]], ["怎么", "退款", "的"]
    peer, engine = bm25s.BM25(k1=1.2, b=0.75), bm25(model.engine, texts)
    peer.index(texts, show_progress=False)
    (ours,), theirs = (
        matrix(engine, engine.encode([query]), engine.encode(texts), 1, by="relevance"),
        peer.get_scores(query),
    )
    assert_close(ours / ours.max(), theirs / theirs.max())
