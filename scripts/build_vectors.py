"""Build the bundled vectors and IDF: words by multilingual MiniLM, joined with their English glosses by MPNet.

    pip install -e '.[tables]'
    python scripts/build_vectors.py

It takes about half an hour on two cores. `--cache FOLDER` keeps the teachers' output between runs.
Run build_dictionary.py after it.
"""

import argparse
import itertools
import re
import unicodedata
import zlib
from collections import Counter
from pathlib import Path

import cedict
import frequencies
import numpy as np
from numpy.typing import NDArray
from sounds import misspellings, pinyin_counts
from teachers import CHINESE, ENGLISH, Teacher

from pysim import Cilin, Vectors
from pysim.analysis.folding import fold_word
from pysim.support import storage
from pysim.support.bundled import FOLDERS
from pysim.words.idf import Idf

Rows = NDArray[np.float64]

FREQUENT_WORDS = 45_000
ENGLISH_WORDS = 8_000
BORROWED_WORDS = 5_000  # Latin words that Chinese texts use: wifi, vip
DIMENSIONS = 128
# These were chosen on Multi-SimLex and the sentence sets' dev splits.
FRAMES = ("{}", "这是{}")  # a word is encoded in each, and the vectors are added
CHARACTER_SHARE = 0.3
GLOSS_SHARE = 0.33  # of the squared length
DOUBT = 4  # how far a new word's own vector gives way to a gloss that has nothing in common with it
WHITENING = 0.35  # each axis is divided by this power of its variance
LENGTHS = {"digit": 2.0, "latin": 0.4, "character": 1.25}  # factors, where MiniLM's lengths misjudge a word's weight
OWN_SHARE = 0.35  # of its own vector, an abbreviation or a variant keeps so much beside its word's
LEAST_AGREEMENT = 0.25  # under this cosine, the two are the same in a minor sense only
SEEN_ENOUGH = 200  # uses, at which a character is half the teacher's and half a direction of its own
SMOOTHING = 50  # added to every frequency, since low counts are noise


def all_counts(english: Teacher) -> Counter[str]:
    """English words get theirs by Zipf's law, from a vocabulary in order of frequency. Digits take their numerals'."""
    counts: Counter[str] = Counter()
    listed = frequencies.counts()
    typos, pinyin = misspellings(listed), pinyin_counts(listed)  # these are found by their sound instead
    for word, count in listed.items():
        if word not in typos:
            counts[fold_word(word)] = max(counts[fold_word(word)], count)
    borrowed = [word for word in frequencies.modern_counts() if re.fullmatch("[a-z]{2,}", word)][:BORROWED_WORDS]
    latin = {word: round(frequencies.modern_counts()[word] / 2) for word in borrowed}
    latin = {word: count for word, count in latin.items() if count > pinyin[word] / 10}  # nike is no 尼克
    ranks = english.tokenizer.get_vocab()
    ranked = [word for word in sorted(ranks, key=ranks.get) if re.fullmatch("[a-z]{2,}", word)][:ENGLISH_WORDS]
    latin |= {word: round(300_000 / rank) for rank, word in enumerate(ranked, 1)}
    digits = {str(digit): counts[numeral] for digit, numeral in enumerate("零一二三四五六七八九十")}
    return Counter({**counts, **latin, **digits})


def vocabulary(counts: Counter[str]) -> list[str]:
    """Of CC-CEDICT, it leaves out the rarest words, which are composed from their pieces instead."""

    def is_worth_a_row(word: str, is_name: bool) -> bool:
        is_seen = frequencies.modern_counts().get(word, 0) >= (2 if len(word) <= 3 and not is_name else 20)
        return is_seen if is_name or word in frequencies.old_counts() else is_seen or len(word) <= 3

    chinese = sorted((word for word in counts if not word.isascii()), key=lambda word: (-counts[word], word))
    glossed = [word for word, own in cedict.entries().items() if is_worth_a_row(word, own[0].is_name)]
    seen = {word for word, count in counts.items() if count > frequencies.LEAST_NEW}
    paired = [word for pair in cedict.equivalents(counts) if seen.intersection(pair) for word in pair]
    symbols = [chr(code) for code in range(0x2600, 0x1FB00) if unicodedata.category(chr(code)) == "So"]
    singles = [word for word in [*chinese, *symbols, *"abcdefghijklmnopqrstuvwxyz"] if len(fold_word(word)) == 1]
    latin = [word for word in counts if word.isascii()]
    words = [*chinese[:FREQUENT_WORDS], *singles, *Cilin.default().words, *glossed, *paired, *latin]
    words += itertools.chain(*cedict.stand_ins().items())
    return list(filter(None, dict.fromkeys(map(fold_word, words))))


def unit(vectors: Rows) -> Rows:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def reduce(vectors: Rows, whitening: float = WHITENING) -> Rows:
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    return centred @ (axes[:, ::-1] * np.abs(variances[::-1]) ** -whitening)[:, :DIMENSIONS]


def of_characters(words: list[str], vectors: Rows) -> Rows:
    """The direction of the sum of each Chinese word's characters; zeros for other words."""
    rows = {word: row for row, word in enumerate(words) if len(word) == 1 and not word.isascii()}
    return unit(
        np.array([vectors[[rows[each] for each in word if each in rows and len(word) > 1]].sum(0) for word in words])
    )


def predicted(vectors: Rows, clues: Rows, has_both: NDArray[np.bool_]) -> Rows:
    """Directions, by least squares."""
    x, y = clues[has_both], vectors[has_both]
    return unit(clues @ np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y))


def taught(words: list[str], chinese: Teacher, english: Teacher) -> tuple[list[str], Rows]:
    """Leaves out the words that neither teacher can read. A vector's length is MiniLM's, and tells a word's weight."""
    readable = set(chinese.readable(words))
    glosses = {word: word if word.isascii() else cedict.gloss(word) for word in words}
    words = [word for word in words if word in readable or glosses[word]]
    is_read, is_glossed = (
        np.array([bool(has(word)) for word in words]) for has in (readable.__contains__, glosses.get)
    )
    own, glossed = np.zeros((2, len(words), DIMENSIONS))
    framed = [chinese.encode([frame.format(word) for word in words if word in readable]) for frame in FRAMES]
    meanings = english.encode([glosses[word] for word in words if glosses[word]])
    own[is_read], glossed[is_glossed] = reduce(sum(framed).astype(float)), unit(reduce(unit(meanings.astype(float))))
    lengths = np.where(is_read, np.linalg.norm(own, axis=1), np.median(np.linalg.norm(own[is_read], axis=1)))
    own = unit(unit(own) + CHARACTER_SHARE * of_characters(words, own) * is_read[:, None])
    by_glosses = predicted(own, glossed, is_read & is_glossed)
    by_own = predicted(glossed, np.hstack([own, of_characters(words, glossed)]), is_read & is_glossed)
    # MiniLM takes a new word such as 外卖 for its characters. The more its gloss disagrees, the more that counts.
    doubt = DOUBT * (1 - (own * by_glosses).sum(axis=1)) ** 3 * (~is_read | list(map(frequencies.is_new, words)))
    own, glossed = unit(own + doubt[:, None] * by_glosses), np.where(is_glossed[:, None], glossed, by_own)
    joined = np.hstack([(1 - GLOSS_SHARE) ** 0.5 * own, GLOSS_SHARE**0.5 * glossed])
    kinds = (
        "digit" if word.isdigit() else "latin" if word.isascii() else "character" * (len(word) == 1) for word in words
    )
    return words, unit(reduce(joined, 0)) * (lengths * [LENGTHS.get(kind, 1) for kind in kinds])[:, None]


def set_apart(words: list[str], vectors: Rows, counts: Counter[str]) -> None:
    """A teacher gives all the characters that it has hardly seen much the same vector."""
    uses: Counter[str] = Counter()
    for word, count in counts.items():
        uses.update(dict.fromkeys(word, count))
    for row, word in enumerate(words):
        if len(word) == 1 and word in counts and not word.isascii():
            random = unit(np.random.default_rng(zlib.crc32(word.encode())).standard_normal(DIMENSIONS))
            turn(vectors, row, unit(vectors[row]) * uses[word] / SEEN_ENOUGH + random)


def draw_together(words: list[str], vectors: Rows, counts: Counter[str]) -> None:
    """Of two words that stand for one another, the rarer moves."""
    rows = {word: row for row, word in enumerate(words)}
    pairs = [sorted(map(fold_word, pair), key=lambda word: -counts[word]) for pair in cedict.equivalents(counts)]
    for common, rare in sorted(pairs, key=lambda pair: -counts[pair[0]]):
        if common in rows and rare in rows:
            fixed, moving = unit(vectors[[rows[common], rows[rare]]])
            if fixed @ moving >= LEAST_AGREEMENT:
                turn(vectors, rows[rare], fixed + OWN_SHARE * moving)
    for word, other in cedict.stand_ins().items():
        turn(vectors, rows[word], unit(vectors[rows[other]]) + OWN_SHARE * unit(vectors[rows[word]]))


def turn(vectors: Rows, row: int, direction: Rows) -> None:
    vectors[row] = unit(direction) * np.linalg.norm(vectors[row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, help="a folder")
    parser.add_argument("--output", type=Path, default=FOLDERS["vectors"])
    arguments = parser.parse_args()
    chinese, english = Teacher(*CHINESE, arguments.cache), Teacher(*ENGLISH, arguments.cache)
    counts = all_counts(english)
    words, rows = taught(vocabulary(counts), chinese, english)
    set_apart(words, rows, counts)
    draw_together(words, rows, counts)
    vectors = Vectors.from_arrays(words, rows, quantise=True)
    smoothed = np.array([counts[word] for word in words]) + SMOOTHING
    idf = np.log(frequencies.TOTAL / smoothed) / np.log(frequencies.TOTAL / SMOOTHING)
    storage.save(
        arguments.output, "vectors", vectors.state() | {"idf": Idf(vectors.table.names, idf.astype("f4")).state()}
    )
    (arguments.output / ".lock").unlink(missing_ok=True)
    print(vectors, f"{sum(file.stat().st_size for file in arguments.output.iterdir()) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
