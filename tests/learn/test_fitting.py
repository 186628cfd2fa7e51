import pickle
import random

import numpy as np
import pytest
from helpers import DATA, ROOT, SENTENCES, assert_best, read_csv, read_tsv, retrieval_set
from hypothesis import given, strategies

import pysim
from pysim.learn import groups as by_groups
from pysim.learn import trial
from pysim.words.idf import Idf

JARGON = [("金豆", "积分"), ("黑卡", "会员"), ("宝贝", "商品"), ("红包", "优惠券"), ("小二", "客服"), ("单子", "发票")]
FAQ = {row[0]: [row[1], *row[2].split("\n")] for row in read_csv(ROOT / "examples" / "help.csv")[1:]}
OUTSIDE = (ROOT / "examples" / "off_topic.txt").read_text("utf-8").split()
CONTRASTS = read_tsv(DATA / "contrasts_dev.tsv")[1:]


def domain(count, seed=0):
    """Pairs that are the same if they name one thing, by its jargon and by its usual word."""
    choose, rows = random.Random(seed), []
    for _ in range(count):
        x, y = choose.choices(JARGON, k=2)
        y = choose.choice([x, y])
        rows.append((x[0] + "，" + choose.choice(SENTENCES)[:6], y[1] + "，" + choose.choice(SENTENCES)[:6], x == y))
    return list(zip(*rows, strict=True))


@pytest.fixture(scope="module")
def start():
    return pysim.Model(user_words=[word for pair in JARGON for word in pair])


@pytest.fixture(scope="module")
def fitted(start):
    return start.fit(*domain(600))


def test_fitting_learns_jargon(start, fitted):
    a, b, labels = domain(300, seed=1)
    assert fitted.fit_report.learned
    assert start.fit_report is None
    assert np.mean((fitted.paired(a, b) >= fitted.settings.threshold) == labels) > 0.9
    assert fitted.word_similarity("金豆", "积分") > start.word_similarity("金豆", "积分") + 0.2
    moved = {frozenset((move.a, move.b)) for move in fitted.fit_report.moved if move.after > move.before}
    assert len(moved & set(map(frozenset, JARGON))) >= 4
    assert "金豆" in str(fitted.fit_report)
    assert fitted.explain("金豆怎么用", "怎么用积分").words_a[0].match == "积分"


def test_a_fitted_model_is_an_ordinary_one(fitted, tmp_path, always_postings, by):
    queries, texts = domain(20, 2)[0], domain(300, 3)[1]
    scores = fitted.matrix(queries, texts, by=by)
    for places, found, row in zip(*fitted.topk(queries, texts, 5, by=by), scores, strict=True):
        assert_best(places, found, row, 5)
    fitted.save(tmp_path)
    for copy in (pysim.Model.load(tmp_path), pickle.loads(pickle.dumps(fitted))):
        assert np.array_equal(copy.matrix(queries, texts, by=by), scores)
    assert fitted.engine.recipe.vectors.table.composes


def test_texts_that_a_model_has_learned_do_not_judge_it_again(fitted, tmp_path):
    fitted.save(tmp_path)
    again = pysim.Model.load(tmp_path).fit(*domain(600))
    assert (again.fit_report.held_out, again.settings) == (0, fitted.settings)
    assert "fitted on them already" in str(again.fit_report)


def test_the_same_seed_gives_the_same_model(start, fitted, tmp_path):
    for name, model in (
        ("a", fitted),
        ("b", start.fit(*domain(600), workers=1)),
        ("c", start.fit(*domain(600), seed=1)),
    ):
        model.save(tmp_path / name)
    a, b, c = ({path.name for path in (tmp_path / name).iterdir()} for name in "abc")  # they are named by checksum
    assert a == b != c


def test_relevance_is_fitted_from_right_and_wrong_passages(start):
    def rows(count, seed):
        choose = random.Random(seed)
        for _ in range(count):
            kinds, tail = choose.sample(JARGON, 4), choose.choice(SENTENCES)[:4]
            for kind in kinds:
                yield f"{kinds[0][0]}，{tail}", "。".join([*choose.sample(SENTENCES, 2), kind[1]]), kind == kinds[0]

    def first_is_best(model):
        queries, texts, _ = zip(*rows(100, 1), strict=True)
        return np.mean(model.paired(queries, texts, by="relevance").reshape(-1, 4).argmax(axis=1) == 0)

    fitted = start.fit(*zip(*rows(150, 0), strict=True), by="relevance")
    assert first_is_best(fitted) > 0.9 > 0.7 > first_is_best(start)
    assert "nDCG@10" in str(fitted.fit_report)


@pytest.mark.parametrize("options", [{"preset": "paper"}, {"vectors": None}, {"vectors": DATA / "vectors.txt"}])
def test_any_model_can_be_fitted(options):
    choose, products = random.Random(0), ["水", "电", "气"]
    rows = [(*choose.choices(products, k=2), *choose.sample(SENTENCES, 2)) for _ in range(400)]
    model = pysim.Model(
        **options | {"vectors": pysim.Vectors.load(path)} if (path := options.get("vectors")) else options
    )
    fitted = model.fit(*zip(*((f"{x}，{p}", f"{y}，{q}", p == q) for p, q, x, y in rows), strict=True))
    assert fitted.fit_report.learned
    assert fitted.similarity("咨询，水", "办理，水") > model.similarity("咨询，水", "办理，水") + 0.1


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_change_nothing(start, seed):
    (a, b, labels), texts = domain(400), [text for group in FAQ.values() for text in group]
    labels, groups = (random.Random(seed).sample(each, len(each)) for each in (labels, [*FAQ] * 6))
    for fitted in (start.fit(a, b, labels), start.fit_groups(texts, groups)):
        assert fitted.engine.recipe is start.engine.recipe
        assert "no clear gain" in str(fitted.fit_report)


def test_negation_and_numbers_stay_conflicts_whatever_the_labels_say(model):
    rows = [
        row for row in CONTRASTS if {c.kind for c in model.explain(row[1], row[3]).conflicts} & {"negation", "number"}
    ]
    a, b = [row[1] for row in rows] * 2, [row[3] for row in rows] + [row[2] for row in rows]
    (x, y, labels), contrary = domain(2000), [True] * len(rows) + [False] * len(rows)
    fitted = model.fit([*a, *x], [*b, *y], [*contrary, *labels])
    assert fitted.fit_report.learned
    for pair, kind in (
        (("这张券可以退款", "这张券不可以退款"), "negation"),
        (("我要转账500元", "我要转账5000元"), "number"),
    ):
        assert [conflict.kind for conflict in fitted.explain(*pair).conflicts] == [kind]
        assert fitted.similarity(*pair) < fitted.settings.threshold
    assert fitted.paired(a[: len(rows)], b[: len(rows)]).max() < 0.85
    assert [vars(fitted.settings)[f"{kind}_penalty"] for kind in ("negation", "number")] == [0.7, 0.5]


@given(strategies.lists(strategies.tuples(*[strategies.integers(0, 60)] * 2, strategies.booleans()), min_size=1))
def test_no_text_is_on_both_sides(rows):
    pairs, is_same = np.array(rows)[:, :2], np.array(rows, bool)[:, 2]
    roots = trial.components(pairs, 61)
    reach = np.eye(61)
    reach[tuple(pairs.T)] = reach[tuple(pairs.T[::-1])] = 1
    assert np.array_equal(roots, (np.linalg.matrix_power(reach, 64) > 0).argmax(axis=1))
    for rest, held in trial.pair_splits(trial.pieces(pairs, is_same)[pairs], np.random.default_rng(0)):
        assert not set(pairs[rest].ravel()) & set(pairs[held].ravel())


def test_no_phrasing_is_on_both_sides(model):
    texts = ["怎么退货", "请问如何退货？", "我想退货", "退货流程", "如何退货", "怎么付款", "付款方式", "发票"]
    faq = by_groups._faq(model.engine, texts, [1, 1, 1, 1, 2, 2, 2, 3], ["怎样付款", "天气"], "similarity", 1)
    asked = []
    for rest, held in faq.splits(np.random.default_rng(0)):
        assert not any(model.same(a, b) for a in faq.part(rest).texts for b in faq.part(held).texts)
        asked += faq.part(held).texts
    assert sorted(asked) == sorted({*texts, "怎样付款", "天气"} - {"请问如何退货？", "发票"})


def test_an_faq_gets_a_gain_and_a_threshold(model):
    known = [group[:-1] for group in FAQ.values()]
    fitted, texts = model.fit_groups(known, outside=OUTSIDE[:12]), [text for group in known for text in group]
    report, queries = fitted.fit_report, [group[-1] for group in FAQ.values()]
    before, after = (np.mean(each.topk(queries, texts, 1)[0][:, 0] // 5 == range(30)) for each in (model, fitted))
    assert report.learned
    assert after >= before
    assert report.answers.right + report.answers.wrong + report.answers.none == pytest.approx(1)
    assert report.answers.right <= report.measures["top-1, %"][1]
    assert np.mean(fitted.topk(OUTSIDE[12:], texts, 1, fitted.settings.threshold)[0] >= 0) < 0.5
    near_misses = [text + "还有别的办法吗" for text in texts[::2]]
    assert model.fit_groups(known, outside=near_misses).settings.threshold > fitted.settings.threshold


def test_the_shapes_of_an_faq_in_python(model, monkeypatch):
    pandas = pytest.importorskip("pandas")
    seen = []
    monkeypatch.setattr(
        pysim.model, "fit_groups", lambda engine, *given: seen.append(given[:2]) or (engine.recipe, None)
    )
    rows = [["怎么申请退货", "我想退掉这个"], ["运费怎么计算", "邮费是多少", "可以包邮吗"]]
    model.fit_groups([text for row in rows for text in row], [0, 0, 1, 1, 1])
    model.fit_groups(rows)
    model.fit_groups(rows, [0, 1])
    model.fit_groups(["\r\n".join(row) + "\n" for row in rows])
    model.fit_groups({row[0]: row[1:] for row in rows})
    model.fit_groups(pandas.DataFrame([[*rows[0], None], rows[1]]))
    model.fit_groups(pandas.DataFrame([[*rows[0], None], rows[1]]).convert_dtypes())
    model.fit_groups(pandas.DataFrame({"q": [row[0] for row in rows], "more": [np.array(row[1:]) for row in rows]}))
    model.fit_groups(pandas.Series(list(map(np.array, rows))), pandas.Series([7, 8]))
    model.fit_groups([str(rows[0]), str(np.array(rows[1]))])
    for texts, groups in seen:
        assert (texts, [groups.index(group) for group in groups]) == ([*rows[0], *rows[1]], [0, 0, 2, 2, 2])
    model.fit_groups([[rows[0][0], text] for text in rows[1]])
    assert len(set(seen[-1][1])) == 1
    model.fit_groups([["怎么", "退货"], ["运费", "多少"]], [0, 1])
    assert seen[-1][0] == [["怎么", "退货"], ["运费", "多少"]]


def test_idf_moves_as_far_as_there_is_evidence(model):
    few, many = (model.fit([f"花旗，{text}" for text in SENTENCES[:count]]) for count in (40, 2000))
    idfs = [each.engine.recipe.idf for each in (model, few, many)]
    assert idfs[0]["花旗"] > idfs[1]["花旗"] > idfs[0]["花旗"] - 0.1 > idfs[2]["花旗"]
    assert idfs[2]["蜻蜓"] == pytest.approx(Idf.bundled()["蜻蜓"], abs=0.01)
    assert many.similarity("花旗 退款", "花旗 天气") < model.similarity("花旗 退款", "花旗 天气") - 0.1
    assert model.fit(SENTENCES[:5]).engine.recipe is model.engine.recipe


@pytest.mark.parametrize(
    ("labels", "words"), [([0, 1] * 10, "too few pairs"), ([1] * 60, "one class only"), (["maybe"] * 60, "neither")]
)
def test_labels_that_teach_nothing(model, labels, words):
    with pytest.raises(ValueError, match=words):
        model.fit(["好"] * len(labels), ["坏"] * len(labels), labels)


@pytest.mark.parametrize(
    ("texts", "groups", "words"),
    [
        (["退货", "换货"], [1, 2], "at least two groups"),
        (["退货", "退货！", "换货"], [1, 1, 2], "two different phrasings"),
        ([], [], "at least two groups"),
        (["退货", "换货"], [1, None], "text 1 has no group"),
    ],
)
def test_groups_that_teach_nothing(model, texts, groups, words):
    with pytest.raises(ValueError, match=words):
        model.fit_groups(texts, groups)


def test_data_that_leaves_nothing_to_judge_by(model):
    assert not model.fit(["好", "", "坏"] * 20, ["坏", "", None] * 20, [0, 1] * 30).fit_report.learned
    assert not model.fit_groups(["退货", "退款", "发票", ""], [1, 1, 2, 2]).fit_report.learned


@pytest.mark.parametrize("seed", range(3))
def test_without_a_gain_all_the_pairs_choose_the_threshold(model, seed):
    a, b, labels = zip(*read_csv(ROOT / "examples" / "pairs.csv")[1:], strict=True)
    fitted = model.fit(a, b, labels, seed=seed)
    assert not fitted.fit_report.learned
    assert fitted.settings.threshold == pytest.approx(model.evaluate(a, b, labels).methods["pysim"]["threshold"])


CONTRADICTIONS = [
    ("可以提前还款", "不可以提前还款"),
    ("借500元", "借5000元"),
    ("怎么开通微粒贷", "怎么关闭微粒贷"),
    ("额度提高了", "额度降低了"),
    ("分3期还款", "分12期还款"),
    ("收到验证码了", "没收到验证码"),
    ("利息高", "利息低"),
]


def test_after_a_fit_on_bq_plain_contradictions_are_under_the_threshold(model, shared):
    dev, test = (zip(*read_tsv(shared / "sentences" / f"bq_{name}.tsv"), strict=True) for name in ("dev", "test"))
    fitted = model.fit(*dev)
    assert fitted.evaluate(*test).methods["pysim"]["spearman"] > 0.56
    for pair in CONTRADICTIONS:
        why = fitted.explain(*pair)
        assert why.score == pytest.approx(fitted.similarity(*pair), abs=1e-5)
        assert why.score < fitted.settings.threshold


def test_a_fitted_faq_does_not_explain_what_a_query_refuses(model):
    fitted = model.fit_groups(list(FAQ.values()), outside=OUTSIDE)
    for query, id in (("我不想注销账号", "004"), ("怎么取消退货", "005"), ("不想退货了", "005")):
        assert fitted.matrix([query], FAQ[id]).max() < fitted.settings.threshold


def test_without_outside_queries_there_is_no_figure_for_them(model):
    report = model.fit_groups(list(FAQ.values())).fit_report
    assert report.answers.outside is None
    assert "not measured" in str(report)


def test_a_fit_on_the_hardest_wrong_passages_does_not_spoil_the_search(model, shared):
    queries, passages, answers = retrieval_set(shared, "stard", "train")
    rows, (best, _) = [], model.topk(queries, passages, 10, by="relevance")
    for query, right, found in zip(queries, answers, best.tolist(), strict=True):
        rows += [(query, passages[at], True) for at in right]
        rows += [(query, passages[at], False) for at in found if at not in right][:1]
    fitted = model.fit(*zip(*rows, strict=True), by="relevance")
    test = retrieval_set(shared, "stard", "test")
    before, after = (each.evaluate_retrieval(*test).methods["pysim"]["ndcg@10"] for each in (model, fitted))
    assert after >= before
