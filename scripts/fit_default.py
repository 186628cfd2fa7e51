"""Fit the default preset's weights, and print them for pysim/scoring/settings.py.

    python scripts/fit_default.py DATA
    python scripts/fit_default.py DATA --leave-out

It reads the _dev and _train sentence files and tests/data/contrasts_dev.tsv; and then, for relevance,
the CMRC trial set, QBQTC and the BQ groups. It reads no file meant for reporting. The search is coordinate ascent over
a coarse grid, from the current values, and takes a few minutes.
With --leave-out it fits without each set in turn, and prints what each feature is worth on the set left out.

Held fixed: `chance` and `chance_length`, which only long texts can tell; `conflict_start`, under which no pair pays
for the rules; the thresholds; the paper's `thesaurus_weight`; and of relevance its three shares,
and the floor that keyword queries need.
"""

import argparse
import functools
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import pysim
from pysim._core import CONFLICT_NAMES
from pysim.learn.metrics import spearman
from pysim.scoring.settings import DEFAULT

Values = dict[str, float]
Measures = dict[str, Callable[[pysim.Model], float]]

# STS-B counts more: it alone has graded labels and general text.
SET_WEIGHTS: Values = {"atec": 1, "bq": 1, "lcqmc": 1, "stsb": 8, "pawsx": 1, "contrasts": 0.7}
RELEVANCE_WEIGHTS: Values = {"cmrc": 5, "qbqtc": 1, "bq groups": 1}
ENOUGH = {"pawsx": 33.5}  # its pairs were made by swapping words, so it is only kept from falling
CONTRASTS = Path(__file__).parent.parent / "tests" / "data" / "contrasts_dev.tsv"
LEAST_GAIN = 0.005  # smaller gains are noise

# No penalty may fall far, so that a contradiction stays well under a threshold for near copies.
PENALTIES = (0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7)
GRID = {
    "thesaurus_share": (0.3, 0.4, 0.6, 0.8, 1),
    "idf_power": (0.7, 0.85, 1.0, 1.1, 1.25, 1.5),
    "length_power": (0.4, 0.5, 0.6, 0.7, 0.8),
    "stop_weight": (0.03, 0.05, 0.1),
    "light_weight": (0.5, 0.65, 0.8, 1),
    "negator_weight": (1, 1.5, 2, 2.5, 3),
    "character_weight": (0.4, 0.5, 0.6),  # more gives each word more neighbours, and slows a search
    "match_floor": (0.15, 0.2, 0.25, 0.3),  # so does less
    # Near copies are found through these two parts, so they keep a share.
    "form_weight": (0.1, 0.15),
    "order_weight": (0.03, 0.05, 0.1),
    "conflict_full": (0.9, 0.95, 1.0),
    **{f"{kind}_penalty": PENALTIES for kind in CONFLICT_NAMES},
    "substitution_penalty": (0.08, 0.12, 0.15),  # the least that keeps another word under 0.95
}
RELEVANCE_GRID = {
    "question_weight": (0.35, 0.5, 0.75),
    "saturation": (0.1, 0.2, 0.3, 0.4),
    "focus": (0.15, 0.18, 0.21, 0.24, 0.27, 0.3),
}
WITHOUT = {
    "light words": {"light_weight": 1},
    "negators": {"negator_weight": 1},
    "sounds": {"read_sounds": False},
    "asides": {"read_asides": False},
    **{kind: {f"{kind}_penalty": 0} for kind in CONFLICT_NAMES},
}


def columns(*paths: Path, skip: int = 0) -> list[list[str]]:
    rows = [line.split("\t") for path in paths for line in path.read_text("utf-8").splitlines()[skip:]]
    return list(map(list, zip(*rows, strict=True)))


def measures(folder: Path) -> Measures:
    """Each in points out of 100."""

    def sentences(a: list[str], b: list[str], labels: list[str], model: pysim.Model) -> float:
        return 100 * spearman(model.paired(a, b), np.array(labels, float))

    def files(name: str) -> list[Path]:
        return [path for split in ("dev", "train") for path in folder.glob(f"sentences/{name}_{split}.tsv")]

    _, anchors, same, different = columns(CONTRASTS, skip=1)
    found: Measures = {
        name: functools.partial(sentences, *columns(*files(name))) for name in ("atec", "bq", "lcqmc", "stsb", "pawsx")
    }
    return found | {
        "contrasts": lambda model: 100 * float(np.mean(model.paired(anchors, same) > model.paired(anchors, different))),
    }


def relevance_measures(folder: Path) -> Measures:
    questions, answers = columns(folder / "retrieval" / "cmrc_trial_questions.tsv")
    (passages,) = columns(folder / "retrieval" / "cmrc_trial_passages.txt")
    queries, titles, labels = columns(folder / "retrieval" / "qbqtc_dev.tsv")
    groups, grouped = columns(folder / "sentences" / "bq_dev_groups.tsv")

    def ndcg(model: pysim.Model) -> float:
        is_right = model.topk(questions, passages, by="relevance")[0] == np.array(answers, int)[:, None]
        return 100 * float((is_right / np.log2(np.arange(2, 12))).sum(axis=1).mean())

    def top_one(model: pysim.Model) -> float:
        best = (model.matrix(grouped, by="relevance") - 9 * np.eye(len(grouped))).argmax(axis=1)
        return 100 * float(np.mean(np.array(groups)[best] == groups))

    return {
        "cmrc": ndcg,
        "qbqtc": lambda model: 100 * spearman(model.paired(queries, titles, by="relevance"), np.array(labels, float)),
        "bq groups": top_one,
    }


def model_of(values: Values) -> pysim.Model:
    return pysim.Model(**values, semantic_weight=round(1 - values["form_weight"] - values["order_weight"], 6))


def remembered(each: Measures) -> Callable[[Values], Values]:
    seen: dict[str, Values] = {}

    def measure(values: Values) -> Values:
        if str(values) not in seen:
            model = model_of(values)
            seen[str(values)] = {name: own(model) for name, own in each.items()}
        return seen[str(values)]

    return measure


def fitted(measure: Callable[[Values], Values], weights: Values, grids: dict[str, Any], fixed: Values) -> Values:
    def quality(values: Values) -> float:
        found = measure(values)
        return sum(min(found[name], ENOUGH.get(name, 100)) * weight for name, weight in weights.items()) / sum(
            weights.values()
        )

    values, before = fixed | {name: getattr(DEFAULT, name) for name in grids}, {}
    while values != before:
        before = values
        for (name, grid), step in itertools.product(grids.items(), (-1, 1)):
            at = int(np.abs(np.array(grid) - values[name]).argmin())
            values = values | {name: grid[at]}
            for value in grid[at::step][1:]:
                if quality(values | {name: value}) <= quality(values) + LEAST_GAIN:
                    break
                values = values | {name: value}
    return values


def leave_out(each: Measures) -> None:
    measure = remembered(each)
    print("| left out | Spearman |", *(f"{feature} |" for feature in WITHOUT))
    for name in list(each)[:5]:
        values = fitted(measure, SET_WEIGHTS | {name: 0}, GRID, {})
        whole = measure(values)[name]
        gains = (whole - each[name](model_of(values | change)) for change in WITHOUT.values())
        print(f"| {name} | {whole:.1f} |", *(f"{gain:+.1f} |" for gain in gains), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--leave-out", action="store_true")
    arguments = parser.parse_args()
    if arguments.leave_out:
        leave_out(measures(arguments.data))
        return
    values: Values = {}
    for make, weights, grids in (
        (measures, SET_WEIGHTS, GRID),
        (relevance_measures, RELEVANCE_WEIGHTS, RELEVANCE_GRID),
    ):
        measure = remembered(make(arguments.data))
        values = fitted(measure, weights, grids, values)
        print(*(f"{name} {value:.1f}" for name, value in measure(values).items()), sep=", ")
    print(*(f"{name}={value}," for name, value in values.items()), sep="\n")


if __name__ == "__main__":
    main()
