"""What fitting and training gain, and what they cost.

python benchmarks/fitting.py DATA [pairs] [faqs] [training]
"""

import random
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import Table, apart, markdown, megabytes, timed
from workloads import columns, halves

import pysim
from pysim.learn.metrics import spearman

Labelled = tuple[list[str], list[str]]
SPLITS = 5
FILM_WORDS = "星爷 梁朝伟 林正英 吉卜力 希区柯克 哪吒 鬼片 烧脑 泪目 选角".split()


def pairs_row(data: Path, name: str, share: float) -> list[object]:
    model, (a, b, labels) = pysim.Model(), columns(data / "sentences" / f"{name}_test.tsv")
    given = [side[: round(share * len(side))] for side in columns(data / "sentences" / f"{name}_dev.tsv")]
    fitted, seconds = timed(lambda: model.fit(*given))
    found = (100 * spearman(each.paired(a, b), np.array(labels, float)) for each in (model, fitted))
    return [name, f"{len(given[0]):,}", *found, seconds, megabytes("VmHWM")]


def pairs(data: Path) -> Table:
    rows = [apart(pairs_row, data, *each) for each in (("bq", 1), ("lcqmc", 1), ("atec", 1), ("atec", 0.1))]
    seconds = min(timed(lambda: pysim.Model().matrix(*halves(data)) is None)[1] for _ in range(3))
    return [["", "pairs", "before", "after", "seconds", "peak, MB"], *rows, ["matrix", "", "", "", seconds, ""]]


def _split(groups: dict[str, list[str]], count: int, kept: Callable[[int], int], seed: int) -> list[Labelled]:
    """So many groups' texts to keep, and their queries."""
    choose, sides = random.Random(seed), [(list[str](), list[str]()) for _ in range(2)]
    for group in choose.sample(list(groups), count):
        for at, text in enumerate(choose.sample(groups[group], len(groups[group]))):
            texts, names = sides[at >= kept(len(groups[group]))]
            texts.append(text)
            names.append(group)
    return sides


def _faq_row(known: Labelled, asked: Labelled, seed: int) -> list[float]:
    model, (texts, names), choose = pysim.Model(), known, random.Random(seed)
    chosen = [(i, j) for i in range(len(texts)) for j in range(i) if names[i] == names[j]]
    chosen += [(choose.randrange(len(texts)), choose.randrange(len(texts))) for _ in chosen]
    fitted, seconds = timed(lambda: model.fit_groups(texts, names))
    models = (
        model,
        fitted,
        model.fit(*zip(*((texts[i], texts[j], names[i] == names[j]) for i, j in chosen), strict=True)),
        model.fit(texts),
        model.fit_groups(texts, choose.sample(names, len(names))),
    )
    best = (np.array(names)[each.topk(asked[0], texts, 1)[0][:, 0]] for each in models)
    return [*(100 * np.mean(found == asked[1]) for found in best), seconds]


def faqs(data: Path) -> Table:
    groups: dict[str, list[str]] = {}
    for group, text in zip(*columns(data / "sentences" / "bq_dev_groups.tsv"), strict=True):
        groups.setdefault(group, []).append(text)
    table: Table = [["", "before", "groups", "pairs", "IDF", "shuffled groups", "seconds", "the gains by groups"]]
    for name, count, kept in (("all", len(groups), lambda size: size - round(size / 3)), ("100", 100, lambda size: 3)):
        rows = np.array([_faq_row(*_split(groups, count, kept, seed), seed) for seed in range(SPLITS)])
        table.append([name, *rows.mean(axis=0).tolist(), " ".join(f"{gain:+.1f}" for gain in rows[:, 1] - rows[:, 0])])
    return table


def training(data: Path) -> Table:
    model = pysim.Model()
    trained, seconds = timed(lambda: pysim.train(data / "corpus" / "movie_reviews.txt", workers=1))
    added = len(trained.engine.recipe.vectors) - len(model.engine.recipe.vectors)
    table: Table = [["", "before", "after"], ["seconds, and new words", seconds, added]]
    for path in sorted((data / "words").glob("*.tsv")):
        found = (each.evaluate_words(*columns(path)).methods["pysim"]["spearman"] for each in (model, trained))
        table.append([path.stem, *(100 * value for value in found)])
    for word in FILM_WORDS:
        table.append([word, *(" ".join(dict(each.nearest_words(word, 4))) for each in (model, trained))])
    return table


if __name__ == "__main__":
    tables = {each.__name__: each for each in (pairs, faqs, training)}
    for title in sys.argv[2:] or tables:
        print(markdown(tables[title](Path(sys.argv[1]))), flush=True)
