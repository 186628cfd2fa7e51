"""Distil the bundled vectors and IDF from multilingual MiniLM.

    pip install torch transformers
    python scripts/build_vectors.py

It takes about ten minutes on two cores. `--cache FILE` keeps the teacher's output between runs.
"""

import argparse
import re
import unicodedata
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from pysim import Cilin, Vectors
from pysim.analysis.folding import fold_word
from pysim.support import storage
from pysim.support.bundled import FOLDERS
from pysim.words.idf import Idf

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
ENGLISH_SOURCE = "sentence-transformers/all-MiniLM-L6-v2"  # its vocabulary lists English words by frequency
FREQUENT_WORDS = 100_000
ENGLISH_WORDS = 8_000
DIMENSIONS = 128
# Both were chosen on Multi-SimLex.
FRAMES = ("{}", "这是{}")  # a word is encoded in each, and the vectors are added
CHARACTER_SHARE = 0.3
SMOOTHING = 50  # added to every frequency, since the dictionary's low counts are noise


def frequencies() -> dict[str, float]:
    """From jieba's dictionary. English words get theirs by Zipf's law, and digits take their numerals'."""
    counts: dict[str, float] = {}
    for line in metadata.distribution("jieba").locate_file("jieba/dict.txt").read_text("utf-8").splitlines():
        word, count, _ = line.split()
        counts[fold_word(word)] = max(counts.get(fold_word(word), 0), int(count))
    ranks = AutoTokenizer.from_pretrained(ENGLISH_SOURCE).get_vocab()
    english = [word for word in sorted(ranks, key=ranks.get) if re.fullmatch("[a-z]{2,}", word)][:ENGLISH_WORDS]
    counts |= {word: 300_000 / rank for rank, word in enumerate(english, 1)}
    return counts | {str(digit): counts[numeral] for digit, numeral in enumerate("零一二三四五六七八九十")}


def vocabulary(counts: dict[str, float]) -> list[str]:
    chinese = sorted((word for word in counts if not word.isascii()), key=lambda word: (-counts[word], word))
    symbols = [chr(code) for code in range(0x2600, 0x1FB00) if unicodedata.category(chr(code)) == "So"]
    singles = [word for word in [*chinese, *map(fold_word, symbols), *"abcdefghijklmnopqrstuvwxyz"] if len(word) == 1]
    latin = [word for word in counts if word.isascii()]
    return list(dict.fromkeys([*chinese[:FREQUENT_WORDS], *singles, *map(fold_word, Cilin.default().words), *latin]))


def teach(words: list[str], cache: Path | None) -> tuple[list[str], NDArray[Any]]:
    """Each word in its frames, mean-pooled. Words with a character that the teacher lacks are left to be composed."""
    tokenizer = AutoTokenizer.from_pretrained(TEACHER, revision=REVISION)
    alone = zip(words, tokenizer(words)["input_ids"], strict=True)
    words = [word for word, pieces in alone if tokenizer.unk_token_id not in pieces]
    texts = [frame.format(word) for frame in FRAMES for word in words]
    pieces = dict(zip(texts, tokenizer(texts)["input_ids"], strict=True))
    known: dict[str, NDArray[Any]] = {}
    if cache and cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    teacher = AutoModel.from_pretrained(TEACHER, revision=REVISION).eval()
    by_length: dict[int, list[str]] = {}
    for text in pieces:
        if text not in known:
            by_length.setdefault(len(pieces[text]), []).append(text)
    with torch.inference_mode():
        for group in by_length.values():
            for start in range(0, len(group), 512):
                batch = group[start : start + 512]
                states = teacher(torch.tensor([pieces[text] for text in batch])).last_hidden_state
                known.update(zip(batch, states.mean(1).numpy(), strict=True))
    if cache:
        np.savez(cache, words=list(known), vectors=np.array(list(known.values())))
    return words, np.array([sum(known[frame.format(word)] for frame in FRAMES) for word in words], float)


def reduce(vectors: NDArray[Any]) -> NDArray[Any]:
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    return centred @ (axes * variances**-0.25)[:, ::-1][:, :DIMENSIONS]  # scaled by 1 / sqrt(singular value)


def lean_on_characters(words: list[str], vectors: NDArray[Any]) -> NDArray[Any]:
    """Turn each Chinese word a little towards the sum of its characters, keeping its length."""
    rows = {word: row for row, word in enumerate(words)}
    result = vectors.copy()
    for row, word in enumerate(words):
        if len(word) > 1 and not word.isascii() and (parts := [rows[each] for each in word if each in rows]):
            length, characters = np.linalg.norm(vectors[row]), vectors[parts].sum(axis=0)
            turned = vectors[row] / length + CHARACTER_SHARE * characters / np.linalg.norm(characters)
            result[row] = turned * length / np.linalg.norm(turned)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, help="an .npz file")
    parser.add_argument("--output", type=Path, default=FOLDERS["vectors"])
    arguments = parser.parse_args()
    counts = frequencies()
    words, taught = teach(vocabulary(counts), arguments.cache)
    vectors = Vectors.from_arrays(words, lean_on_characters(words, reduce(taught)), quantise=True)
    total = sum(counts.values())
    idf = np.log(total / (np.array([counts.get(word, 0) for word in words]) + SMOOTHING)) / np.log(total / SMOOTHING)
    storage.save(
        arguments.output, "vectors", vectors.state() | {"idf": Idf(vectors.table.names, idf.astype("f4")).state()}
    )
    (arguments.output / ".lock").unlink(missing_ok=True)
    print(vectors, f"{sum(file.stat().st_size for file in arguments.output.iterdir()) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
