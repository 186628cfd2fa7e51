"""Reruns both papers' experiments, and prints the tables of docs/papers.md.

    python benchmarks/papers.py DATA [--spacy-python PYTHON]

The dependency baseline needs a Python with spaCy and zh_core_web_sm; docs/papers.md says how to get one.
"""

import argparse
import functools
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import dependency
import numpy as np
from accuracy import WORD_SETS, word_quality
from measuring import Table, markdown
from workloads import columns

import pysim
from pysim.learn.baselines import baselines
from pysim.learn.evaluate import first_hit_ranks
from pysim.learn.metrics import pearson, spearman
from pysim.words.thesaurus import Thesaurus

# Mao, Zhang and Zhang's Table III: the raters' value, then their HowNet, Baidu Baike and fused columns.
TABLE_III = {
    ("旅程", "航程"): (0.929, 0.04, 0.63, 0.85),
    ("货币", "现金"): (0.908, 1, 0.57, 0.90),
    ("计算机", "软件"): (0.85, 0.44, 0.78, 0.86),
    ("网络", "硬件"): (0.831, 0.29, 0.54, 0.83),
    ("自然", "环境"): (0.831, 0.05, 0.62, 0.85),
    ("心理学", "弗洛伊德"): (0.821, 0, 0.61, 0.78),
    ("新闻", "报告"): (0.816, 0.62, 0.65, 0.73),
    ("战争", "部队"): (0.813, 0.15, 0.75, 0.86),
    ("银行", "货币"): (0.812, 0.11, 0.72, 0.82),
    ("股票", "市场"): (0.808, 0.11, 0.45, 0.65),
    ("能源", "秘书"): (0.181, 0.10, 0.08, 0.12),
    ("股票", "手机"): (0.162, 0.26, 0.11, 0.53),
}
DRAWS = 200


def word_models(data: Path) -> dict[str, pysim.Model]:
    paper = functools.partial(pysim.Model, "paper")
    trained = pysim.train(data / "corpus" / "movie_reviews.txt", model=paper(), epochs=10, seed=1, workers=1)
    return {
        "CiLin": paper(vectors=None),
        "HowNet": paper(thesaurus=pysim.HowNet.load(data / "hownet"), vectors=None),
        "word2vec": pysim.Model.from_recipe(replace(trained.engine.recipe, thesaurus=Thesaurus())),
        "CiLin + word2vec": trained,
        "bundled vectors": paper(thesaurus=None),
        "CiLin + bundled": paper(),
    }


def table_iii(models: dict[str, pysim.Model]) -> Table:
    shown = {name: model for name, model in models.items() if name != "bundled vectors"}
    ours = [[model.word_similarity(*pair) for model in shown.values()] for pair in TABLE_III]
    values = np.hstack([list(TABLE_III.values()), ours])
    table: Table = [["", "raters", "paper: HowNet", "paper: Baike", "paper: fused", *shown]]
    table += [["–".join(pair), *(f"{x:.2f}" for x in row)] for pair, row in zip(TABLE_III, values, strict=True)]
    for name, measure in (("Pearson", pearson), ("Spearman", spearman)):
        table.append([name, "", *(f"{measure(column, values[:, 0]):.2f}" for column in values.T[1:])])
    return table


def word_sets(models: dict[str, pysim.Model], data: Path) -> Table:
    table: Table = [["", *WORD_SETS.values(), "Multi-SimLex", "coverage of PKU-500"]]
    for name, model in models.items():
        simlex, pku = (
            model.evaluate_words(*columns(data / "words" / f"{s}.tsv")) for s in ("multisimlex_zh", "pku500")
        )
        table.append(
            [name, *word_quality(model, data), 100 * simlex.methods["pysim"]["spearman"], f"{pku.coverage:.0%}"]
        )
    return table


def draws(groups: list[str]) -> list[np.ndarray]:
    """Each of 20 groups of 4 to 6 sentences, as in the paper."""
    random, names = np.random.default_rng(0), np.array(groups)
    members = [rows for name in dict.fromkeys(groups) if len(rows := np.flatnonzero(names == name)) >= 4]
    chosen = ([members[at] for at in random.permutation(len(members))[:20]] for _ in range(DRAWS))
    picked = (np.concatenate([random.permutation(rows)[: random.integers(4, 7)] for rows in each]) for each in chosen)
    return [random.permutation(rows) for rows in picked]


def table_1(models: dict[str, pysim.Model], data: Path, python: str) -> Table:
    groups, texts = columns(data / "sentences" / "bq_dev_groups.tsv")
    arcs, fused = dependency.parse(texts, python), models["CiLin + bundled"]

    def whole(model: pysim.Model) -> Callable[[np.ndarray], Any]:
        scores = model.matrix(texts)
        return lambda rows: scores[np.ix_(rows, rows)]

    def by_arcs(model: pysim.Model) -> Callable[[np.ndarray], Any]:
        return lambda rows: dependency.matrix(model, [arcs[row] for row in rows])

    simple = {name: pysim.Model.from_recipe(each.recipe) for name, each in baselines(fused.engine, texts).items()}
    methods = [
        ("TF-IDF", "43%", whole(simple["TF-IDF"])),
        ("semantic dependency (our reconstruction), HowNet", "82%", by_arcs(models["HowNet"])),
        ("semantic dependency (our reconstruction), CiLin + bundled", "", by_arcs(fused)),
        ("multi-feature, HowNet", "86%", whole(models["HowNet"])),
        ("multi-feature, CiLin + word2vec", "", whole(models["CiLin + word2vec"])),
        ("multi-feature, CiLin + bundled", "", whole(fused)),
        ("shared characters", "", whole(simple["shared characters"])),
        ("pysim's default", "", whole(pysim.Model())),
    ]
    table: Table = [["", "the paper", "ours", "standard deviation of a draw"]]
    for name, published, matrix in methods:
        right = []
        for rows in draws(groups):
            scores, names = matrix(rows), np.array(groups)[rows]
            np.fill_diagonal(scores, -1)
            right.append(np.mean(first_hit_ranks(scores, names[:, None] == names) == 1))
        table.append([name, published, f"{np.mean(right):.1%}", f"{np.std(right):.1%}"])
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--spacy-python", default=sys.executable)
    given = parser.parse_args()
    word = word_models(given.data)
    print(markdown(table_iii(word)), markdown(word_sets(word, given.data)), sep="\n", flush=True)
    print(markdown(table_1(word, given.data, given.spacy_python)))
