"""word2vec on a user's corpus, through gensim: onwards from a model's vectors, or from nothing."""

import logging
import os
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pysim.learn import corpus
from pysim.learn.onwards import onwards
from pysim.learn.rarity import blended
from pysim.model import Model, default_model
from pysim.scoring.engine import Engine
from pysim.support.checks import as_list, number_between, whole_number
from pysim.support.decoding import PathLike
from pysim.support.errors import DataError, require
from pysim.support.workers import Advance, Progress, reporting, thread_count
from pysim.words.idf import Idf
from pysim.words.vector_files import MOST_DIMENSIONS
from pysim.words.vectors import Vectors

DIMENSIONS = 100  # from nothing


def train(
    paths: PathLike | Iterable[PathLike],
    *,
    model: Model | None = None,
    dimensions: int | None = None,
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
    """`model`, with what raw text files teach of its vectors and IDF. They are plain or packed, of a text a line.

    The paper preset, and a model without vectors, start from nothing. The corpus is never held in memory.
    Only `workers=1` repeats exactly.
    """
    gensim = require("gensim.models", "word2vec")
    files = [paths] if isinstance(paths, str | os.PathLike) else as_list(paths, "paths")
    engine = (default_model() if model is None else model).engine
    goes_on = engine.recipe.preset != "paper" and len(engine.recipe.vectors) > 0
    if dimensions is None:
        dimensions = engine.recipe.vectors.dimensions if goes_on else DIMENSIONS
    word2vec = gensim.Word2Vec(
        vector_size=int(number_between(whole_number(dimensions, "dimensions"), "dimensions", 1, MOST_DIMENSIONS)),
        window=whole_number(window, "window"),
        min_count=whole_number(min_count, "min_count"),
        negative=whole_number(negative, "negative"),
        sample=number_between(sample, "sample"),
        seed=whole_number(seed, "seed", 0),
        sg=int(skip_gram),
        workers=thread_count(workers),
        max_vocab_size=corpus.MOST_WORDS,
    )
    if goes_on and dimensions != engine.recipe.vectors.dimensions:
        logging.getLogger("pysim").warning("other dimensions move every score, so choose any threshold again")
    if tables := [path for path in files if Path(path).suffix.lower() in (".xlsx", ".xls", ".parquet")]:
        raise DataError(f"{tables[0]} is a table; training takes raw text, so save its texts as one on each line")
    epochs = whole_number(epochs, "epochs")
    size, texts = sum(os.stat(path).st_size for path in files if path != "-"), corpus.passages(files, encoding)
    with tempfile.TemporaryDirectory(prefix="pysim-") as folder:
        lines = corpus.Lines(Path(folder, "words.txt"))
        with reporting(progress, size * (1 + goes_on), "Cutting") as advance:
            if goes_on:  # standard input can be read only once
                raw = corpus.Lines(Path(folder, "texts.txt")).write([text] for text in texts)
                found = corpus.new_words(engine, (text for (text,) in raw), min_count, advance)
                engine = Engine(replace(engine.recipe, user_words=[*engine.recipe.user_words, *found]))
                texts = (text for (text,) in raw)
            counts, total = corpus.cut(engine, texts, lines, advance)
        word2vec.build_vocab(lines)
        if len(word2vec.wv) < 2:
            raise DataError(f"the corpus is too small: fewer than two words occur {min_count} times (min_count)")
        with reporting(progress, epochs * (1 + goes_on), "Training") as advance:

            def run() -> None:
                # Not as `corpus_file`: that reader drops the end of every batch, and never returns if it cannot
                # open the file, as on Windows under a Chinese name.
                words = word2vec.corpus_total_words
                word2vec.train(lines, total_words=words, epochs=epochs, callbacks=[_ticker(gensim, advance)])

            if goes_on:
                vectors, idf = onwards(engine, word2vec.wv, run), blended(engine.recipe.idf, counts, total)
            else:
                run()
                vectors, idf = Vectors.from_gensim(word2vec.wv), Idf.from_counts(counts, total)
    return Model.from_recipe(replace(engine.recipe, vectors=vectors, idf=idf))


def _ticker(gensim: Any, advance: Advance) -> Any:
    callback = gensim.callbacks.CallbackAny2Vec()
    callback.on_epoch_end = lambda word2vec: advance(1)
    return callback
