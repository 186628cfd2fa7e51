"""Training word2vec on a user's corpus, through gensim."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pysim._core import LONGEST_TEXT
from pysim.model import Model, default_model
from pysim.support.checks import as_list, number_between, whole_number
from pysim.support.decoding import PathLike, read_lines
from pysim.support.errors import DataError, require
from pysim.support.workers import Advance, Progress, reporting, thread_count
from pysim.words.idf import Idf
from pysim.words.vector_files import MOST_DIMENSIONS
from pysim.words.vectors import Vectors

MOST_WORDS = 5_000_000  # distinct words counted at once; past that the rarest are forgotten
_LONGEST_LINE = 1_000  # words; gensim drops what passes 10,000 in a batch of lines
_PASSAGE = re.compile(rf".{{1,{LONGEST_TEXT - 1}}}(?:[\s。！？，]|\Z)|.{{1,{LONGEST_TEXT}}}", re.DOTALL)
_SPACE = "\x1f"  # stands for a space inside a word in the cut corpus, whose words are parted by spaces


@dataclass(frozen=True)
class _Lines:
    """The cut corpus, to be read any number of times."""

    path: Path

    def __iter__(self) -> Iterator[list[str]]:
        with self.path.open(encoding="utf-8", newline="\n") as file:
            yield from (line[:-1].split(" ") for line in file)


def _passages(paths: list[PathLike], encoding: str | None) -> Iterator[str]:
    for path in paths:
        for line in read_lines(path, encoding):
            yield from _PASSAGE.findall(line)


def _cut_corpus(model: Model, passages: Iterable[str], target: Path, advance: Advance) -> tuple[Counter[str], int]:
    """Write the words for gensim to read, and count the texts that hold each."""
    counts: Counter[str] = Counter()
    texts, rare = 0, 0
    with target.open("w", encoding="utf-8", newline="\n") as file:
        for passage in passages:
            words = model.cut(passage)
            counts.update(dict.fromkeys(words, 1).keys())
            texts += bool(words)
            for start in range(0, len(words), _LONGEST_LINE):
                line = "\0".join(words[start : start + _LONGEST_LINE])
                print(line.replace(" ", _SPACE).replace("\0", " "), file=file)
            if len(counts) > MOST_WORDS:
                rare += 1
                counts = Counter({word: count for word, count in counts.items() if count > rare})
            advance(3 * len(passage))  # roughly its bytes
    return counts, texts


def train(
    paths: PathLike | Iterable[PathLike],
    *,
    model: Model | None = None,
    dimensions: int = 100,
    window: int = 5,
    min_count: int = 5,
    epochs: int = 5,
    skip_gram: bool = True,
    negative: int = 5,
    sample: float = 1e-3,
    seed: int = 1,
    encoding: str | None = None,
    workers: int | None = None,
    progress: Progress = None,
) -> Model:
    """`model`, with vectors and IDF from raw text files, plain or packed, of a text a line.

    The corpus is cut once into a temporary file, and never held in memory. Only `workers=1` repeats exactly.
    """
    gensim = require("gensim.models", "word2vec")
    files = [paths] if isinstance(paths, str | os.PathLike) else as_list(paths, "paths")
    model = default_model() if model is None else model
    word2vec = gensim.Word2Vec(
        vector_size=int(number_between(whole_number(dimensions, "dimensions"), "dimensions", 1, MOST_DIMENSIONS)),
        window=whole_number(window, "window"),
        min_count=whole_number(min_count, "min_count"),
        negative=whole_number(negative, "negative"),
        sample=number_between(sample, "sample"),
        seed=whole_number(seed, "seed", 0),
        sg=int(skip_gram),
        workers=thread_count(workers),
        max_vocab_size=MOST_WORDS,
    )
    epochs = whole_number(epochs, "epochs")
    size = sum(os.stat(path).st_size for path in files if path != "-")
    with tempfile.TemporaryDirectory(prefix="pysim-") as folder:
        corpus = Path(folder, "words.txt")
        with reporting(progress, size, "Cutting") as advance:
            counts, texts = _cut_corpus(model, _passages(files, encoding), corpus, advance)
        word2vec.build_vocab(_Lines(corpus))
        if len(word2vec.wv) < 2:
            raise DataError(f"the corpus is too small: fewer than two words occur {min_count} times (min_count)")
        with reporting(progress, epochs, "Training") as advance:
            # Not as `corpus_file`: that reader drops the end of every batch, and never returns if it cannot open
            # the file, as on Windows under a Chinese name.
            words = word2vec.corpus_total_words
            word2vec.train(_Lines(corpus), total_words=words, epochs=epochs, callbacks=[_ticker(gensim, advance)])
    vectors = Vectors.from_arrays([word.replace(_SPACE, " ") for word in word2vec.wv.index_to_key], word2vec.wv.vectors)
    return Model.from_recipe(replace(model.engine.recipe, vectors=vectors, idf=Idf.from_counts(counts, texts)))


def _ticker(gensim: Any, advance: Advance) -> Any:
    callback = gensim.callbacks.CallbackAny2Vec()
    callback.on_epoch_end = lambda word2vec: advance(1)
    return callback
