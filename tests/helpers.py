"""Texts and comparisons that many tests share."""

import csv
import random
from pathlib import Path

import numpy as np
from hypothesis import strategies

import pysim

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
TOLERANCE = 1e-5


def read_tsv(path):
    return [line.split("\t") for line in Path(path).read_text("utf-8").splitlines()]


def retrieval_set(shared, name, split):
    """The queries, the passages, and the places of each query's right passages."""
    folder = shared / "retrieval"
    if (folder / name).is_dir():
        passages, questions = folder / name / "passages.txt", folder / name / f"{split}.tsv"
    else:
        passages, questions = folder / f"{name}_passages.txt", folder / f"{name}_questions.tsv"
    queries, answers = zip(*read_tsv(questions), strict=True)
    places = [[int(each.partition(":")[0]) for each in answer.split()] for answer in answers]
    return list(queries), passages.read_text("utf-8").removesuffix("\n").split("\n"), places


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


CONTRASTS = read_tsv(DATA / "contrasts.tsv")[1:]
SENTENCES = [text for row in CONTRASTS + read_tsv(DATA / "contrasts_dev.tsv")[1:] for text in row[1:]]
ODD = [
    "",
    "？？",
    "的",
    "😀",
    "😡",
    "C++教程",
    "咕噜盒",
    "xqzt 7",
    "好" * 40,
    "不，可以",
    "不可以",
    "客服您好，怎么注测帐号 https://a.cn/b 谢谢",
    "tui kuan 上海 租房 浦东",
    "onMounted里的keep-alive，72小时送1.5G",
    "北京师范大学 KeepAlive 1.5g 订单202400773391 v3.11.4",
    ["已经", "切好"],
    [],
]
ORDERS = [f"您的订单{n % 70}已发货{'，共2件' * (n % 3 == 0)}{'啦' * (n % 2)}" for n in range(300)]
WORDS = (
    "猫 狗 追 被 把 在 的 和 比 从 到 北京 上海 不 没有 能 打开 关闭 贵 便宜 很脏 干净 失败 3 5 月 日 五百 元 "
    "退款 退钱 我 你 喜欢 ， 吗 iphone 云闪贷 😀 转入 转出 "
    "先 再 怎么 为什么 什么 时候 怎么样 南京 pro 解除 注测 注册 tuikuan 您好 谢谢 "
    "3000 米 G gb km 北京大学 大学 + √ 第 1 不想 取消 注销"
).split()

word_lists = strategies.lists(strategies.sampled_from(WORDS), max_size=9)
texts = strategies.one_of(
    word_lists, word_lists.map("".join), strategies.sampled_from(SENTENCES), strategies.text(max_size=12)
)


@strategies.composite
def near_pairs(draw):
    """A sentence and a small edit of it, which is where conflicts matter."""
    a = draw(strategies.lists(strategies.sampled_from(WORDS), min_size=3, max_size=10))
    b = list(a)
    places = strategies.integers(0, len(a) - 1)
    for _ in range(draw(strategies.integers(1, 2))):
        i, j, word = draw(places), draw(places), draw(strategies.sampled_from(WORDS))
        edit = draw(strategies.sampled_from(["swap", "replace", "insert"]))
        if edit == "swap":
            b[i], b[j] = b[j], b[i]
        else:
            b[i : i + (edit == "replace")] = [word]
    return a, b


def sample(count, seed=0):
    """Sentences with many near copies and some odd ones among them."""
    choose = random.Random(seed)
    pool = choose.sample(SENTENCES, min(count // 2 + 1, len(SENTENCES))) + SENTENCES[:30] + ODD
    tails = ["", "", "", "吗", "，谢谢", "怎么办"]
    return [text + choose.choice(tails) if isinstance(text, str) else text for text in choose.choices(pool, k=count)]


def paragraphs(count, sentences, seed=0):
    choose = random.Random(seed)
    return ["。".join(choose.choices(SENTENCES, k=sentences)) for _ in range(count)]


def random_model(seed):
    choose = random.Random(seed)
    form, order = sorted([choose.random(), choose.random()])
    start = choose.uniform(0, 0.8)
    settings = {"form_weight": form, "order_weight": order - form, "semantic_weight": 1 - order}
    for name in ("thesaurus_weight", "thesaurus_sharpness", "character_weight", "negation_penalty", "number_penalty"):
        settings[name] = choose.choice([0, 1, choose.random()])
    settings |= {"idf_power": choose.uniform(0, 2), "stop_weight": choose.uniform(0.01, 1)}
    settings |= {"match_floor": choose.uniform(0, 0.8), "chance": choose.uniform(0, 0.6)}
    settings |= {"conflict_start": start, "conflict_full": start + 0.19, "form_by_characters": seed % 2 == 0}
    settings |= {"relevance_floor": choose.uniform(0, 0.8), "saturation": choose.choice([0.001, 0.3, 10])}
    settings |= {"relevance_words": 1 - order, "relevance_characters": form, "relevance_pairs": order - form}
    settings["focus"] = choose.choice([0, 1, choose.random()])
    settings["contradiction_ceiling"] = [1, 0.3, 0.05][seed % 3]
    settings["relevance_midpoint"] = [0, 0.1, 0.25, 0.9][seed % 4]
    weights = {word: choose.choice([0.001, 1000]) for word in choose.sample([*WORDS[:30], "退款", "怎么"], 20)}
    return pysim.Model(**settings, word_weights=weights, synonyms=[["北京", "pek"]])


def assert_close(got, wanted):
    np.testing.assert_allclose(got, wanted, rtol=0, atol=TOLERANCE)


def assert_best(places, scores, row, k, cutoff=0.0):
    """Whether these are a row's best k. Scores within the tolerance may change places; equal ones may not."""
    places, scores, row = np.asarray(places, int), np.asarray(scores), np.asarray(row)
    assert len(set(places.tolist())) == len(places)
    assert min(k, (row >= cutoff + TOLERANCE).sum()) <= len(places) <= min(k, (row >= cutoff - TOLERANCE).sum())
    assert cutoff > 0 or len(places) == min(k, len(row))
    assert_close(scores, row[places])
    assert_close(scores, np.sort(row)[::-1][: len(places)])
    assert (np.lexsort((places, -scores)) == np.arange(len(places))).all()


def greedy_groups(scores, threshold):
    groups = {}
    for at, row in enumerate(scores):
        kept = next((kept for kept in np.flatnonzero(row[:at] >= threshold).tolist() if kept in groups), at)
        groups.setdefault(kept, []).append(at)
    return [group for group in groups.values() if len(group) > 1]
