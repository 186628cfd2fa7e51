"""Fit the default preset's weights, and print them for pysim/scoring/settings.py.

    python scripts/fit_default.py DATA

It reads the _dev and _train sentence files, Multi-SimLex and tests/data/contrasts_dev.tsv,
and no file meant for reporting. The search is coordinate ascent over a coarse grid, from the current values,
and takes a few minutes.

Held fixed: `chance` and `chance_length`, which only long texts can tell; the thresholds; and the paper's
`thesaurus_weight`.
"""

import argparse
from pathlib import Path

import numpy as np

import pysim
from pysim.learn.metrics import spearman
from pysim.scoring.settings import DEFAULT

SETS = ("atec_dev", "bq_dev", "lcqmc_dev", "pawsx_dev", "stsb_dev", "stsb_train")
NAMES = (*SETS, "multisimlex", "contrasts")
# STS-B counts more: it alone has graded labels and general text.
SET_WEIGHTS = (1, 1, 1, 1, 3, 3, 1)
CONTRASTS = Path(__file__).parent.parent / "tests" / "data" / "contrasts_dev.tsv"
CONTRAST_WEIGHT = 0.1  # points of mean Spearman for each percent of contrasts in the right order
LEAST_GAIN = 0.02  # smaller gains are noise

# No penalty may fall far, so that a contradiction stays well under the duplicate threshold.
PENALTIES = (0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7)
GRID = {
    "thesaurus_sharpness": (0, 0.5, 1),
    "idf_power": (0.4, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0),
    "length_power": (0, 0.25, 0.5, 0.75, 1.0),
    "stop_weight": (0.1, 0.2, 0.4, 0.6, 1.0),
    "character_weight": (0.2, 0.3, 0.4, 0.5),
    "match_floor": (0, 0.05, 0.1, 0.15, 0.2, 0.3),
    # Duplicates are found through these two parts, so they keep a share.
    "form_weight": (0.1, 0.15, 0.2, 0.25),
    "order_weight": (0.05, 0.1, 0.15),
    "conflict_start": (0.5, 0.55, 0.6, 0.65, 0.7),
    "conflict_full": (0.8, 0.85, 0.9, 0.95),
    **{f"{kind}_penalty": PENALTIES for kind in ("negation", "antonym", "number", "role")},
    "order_penalty": PENALTIES[:5],  # the rule most often wrong about a paraphrase
    "substitution_penalty": (0.12, 0.15, 0.2, 0.25),
}


def columns(path: Path, skip: int = 0) -> list[tuple[str, ...]]:
    return list(zip(*(line.split("\t") for line in path.read_text("utf-8").splitlines()[skip:]), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    sets = [columns(folder / "sentences" / f"{name}.tsv") for name in SETS]
    *words, word_labels = columns(folder / "words" / "multisimlex_zh.tsv")
    _, anchors, same, different = columns(CONTRASTS, skip=1)
    pairs = [*((a, b) for a, b, _ in sets), (anchors, same), (anchors, different)]

    def quality(values: dict[str, float]) -> tuple[float, list[float]]:
        semantic = round(1 - values["form_weight"] - values["order_weight"], 6)
        model = pysim.Model(**values, semantic_weight=semantic)
        *scores, alike, unlike = (model.paired(a, b) for a, b in pairs)
        each = [100 * spearman(s, np.array(labels, float)) for s, (_, _, labels) in zip(scores, sets, strict=True)]
        by_words = np.array(list(map(model.word_similarity, *words)))
        each.append(100 * spearman(by_words, np.array(word_labels, float)))
        right = 100 * float(np.mean(alike > unlike))
        return float(np.average(each, weights=SET_WEIGHTS)) + CONTRAST_WEIGHT * right, [*each, right]

    values = {name: getattr(DEFAULT, name) for name in GRID}
    best, improved = quality(values), True
    while improved:
        improved = False
        for name, grid in GRID.items():
            for value in grid:
                trial = values | {name: value}
                # A mere reordering never costs more than swapped roles, and penalties fade in gently.
                is_gentle = trial["conflict_full"] - trial["conflict_start"] > 0.14
                if is_gentle and trial["order_penalty"] <= trial["role_penalty"]:
                    result = quality(trial)
                    if result[0] > best[0] + LEAST_GAIN:
                        values, best, improved = trial, result, True
        print(*(f"{name} {value:.1f}" for name, value in zip(NAMES, best[1], strict=True)), sep=", ")
    print(*(f"{name}={value}," for name, value in values.items()), sep="\n")


if __name__ == "__main__":
    main()
