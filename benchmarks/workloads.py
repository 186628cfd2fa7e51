"""The benchmarks' inputs, from the data folder that docs/accuracy.md describes."""

import functools
import re
from pathlib import Path

import numpy as np

REVIEWS = ("movie_reviews.txt", "shopping_reviews.txt")


def columns(path: Path, skip: int = 0) -> list[list[str]]:
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines()[skip:])
    return [list(column) for column in zip(*rows, strict=True)]


def halves(data: Path) -> tuple[list[str], list[str]]:
    """20,000 sentences and 20,000 others."""
    lines = (data / "corpus" / "sentences_40k.txt").read_text("utf-8").splitlines()
    return lines[:20_000], lines[20_000:]


def reviews(data: Path) -> list[str]:
    return [line for name in REVIEWS for line in (data / "corpus" / name).read_text("utf-8").splitlines()]


@functools.cache
def clauses(data: Path) -> list[str]:
    """The reviews' distinct clauses of 5 to 60 characters, shuffled: about 460,000."""
    parts = (part.strip() for line in reviews(data) for part in re.split("[，。！？；,.!?;]", line))
    found = list(dict.fromkeys(part for part in parts if 5 <= len(part) <= 60))
    return [found[at] for at in np.random.default_rng(0).permutation(len(found))]


def joined_clauses(data: Path, count: int) -> list[str]:
    """Any number of sentences, each of two clauses."""
    pool = clauses(data)
    return [f"{pool[a]}，{pool[b]}" for a, b in np.random.default_rng(1).integers(len(pool), size=(count, 2)).tolist()]


def spliced_clauses(data: Path, count: int) -> list[str]:
    """Any number of texts as long as the clauses: the first half of one, and the second half of another."""
    pool = clauses(data)
    pairs = np.random.default_rng(2).integers(len(pool), size=(count, 2)).tolist()
    return [pool[a][: len(pool[a]) // 2] + pool[b][len(pool[b]) // 2 :] for a, b in pairs]


def paragraphs(data: Path) -> list[str]:
    """The reviews of 100 to 500 characters, shuffled."""
    found = [line for line in reviews(data) if 100 <= len(line) <= 500]
    return [found[at] for at in np.random.default_rng(0).permutation(len(found))]


def passages(data: Path, count: int) -> list[list[str]]:
    """Batches of 50 passages of 500 characters."""
    text = "".join(paragraphs(data))
    return [[text[at : at + 500] for at in range(n * 25_000, (n + 1) * 25_000, 500)] for n in range(count)]


def other_texts(data: Path, count: int, is_long: bool) -> list[str]:
    """Of another kind than the reviews: web titles and questions of about 20 characters, each half of one and half of
    another; or passages of about 400, of Wikipedia's sentences."""
    choose = np.random.default_rng(3)
    if is_long:
        text = "".join(
            (data / "retrieval" / f"{name}_passages.txt").read_text("utf-8") for name in ("cmrc_trial", "xquad")
        )
        pool = [f"{each.strip()}。" for each in re.split("[。\n]", text) if each.strip()]
        return ["".join(pool[at] for at in row) for row in choose.integers(len(pool), size=(count, 9)).tolist()]
    pool = columns(data / "retrieval" / "qbqtc_dev.tsv")[1] + columns(data / "sentences" / "atec_test.tsv")[0]
    pairs = choose.integers(len(pool), size=(count, 2)).tolist()
    return [pool[a][: len(pool[a]) // 2] + pool[b][len(pool[b]) // 2 :] for a, b in pairs]
