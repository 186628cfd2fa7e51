"""What a model has to beat: TF-IDF, shared characters and BM25, on the model's own cut of the texts."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pysim._core import Strings
from pysim.analysis.cutting import Text
from pysim.analysis.folding import names_of
from pysim.learn.rarity import holders
from pysim.scoring.engine import Engine
from pysim.scoring.recipe import Recipe
from pysim.scoring.settings import PAPER
from pysim.words.idf import Idf
from pysim.words.thesaurus import Thesaurus
from pysim.words.vectors import Vectors


def _bare(engine: Engine) -> Recipe:
    return replace(engine.recipe, thesaurus=Thesaurus(), vectors=Vectors.empty(), stop_words=(), synonyms=())


def baselines(engine: Engine, texts: Iterable[Text]) -> dict[str, Engine]:
    """Each is one part of the one engine, alone. TF-IDF takes its IDF from the texts at hand, as is usual."""
    bare = _bare(engine)
    only_order = {"form_weight": 0, "order_weight": 1, "semantic_weight": 0}
    only_form = {"form_weight": 1, "order_weight": 0, "semantic_weight": 0}
    tfidf = PAPER.changed(**only_order, word_weight=1, bigram_weight=0, trigram_weight=0)
    characters = PAPER.changed(**only_form, form_by_characters=True)
    idf = Idf.from_counts(*holders(Engine(replace(bare, settings=tfidf)), texts))
    return {
        "TF-IDF": Engine(replace(bare, settings=tfidf, idf=idf)),
        "shared characters": Engine(replace(bare, settings=characters)),
    }


def bm25(engine: Engine, texts: list[Text], k1: float = 1.2, b: float = 0.75) -> Engine:
    """Its relevance is Lucene's BM25 over the query's distinct words, divided by the sum of their IDFs."""
    plain = replace(_bare(engine), settings=PAPER, word_weights={})
    cutter = Engine(plain)
    held, length = holders(cutter, texts)[0], cutter.encode(texts).size
    counts = np.fromiter(held.values(), float)
    idf = np.log((len(texts) + 1) / (counts + 0.5)) / np.log(2 * len(texts) + 2)
    settings = PAPER.changed(
        idf_power=1,
        relevance_words=1,
        relevance_characters=0,
        relevance_pairs=0,
        focus=0,
        relevance_midpoint=0,
        question_weight=1,
        saturation=k1 * (1 - b),
        saturation_length=min(max(length / max(len(texts), 1) * (1 - b) / b, 1), 1e6),
    )
    values = np.maximum(idf, 2e-6).astype(np.float32)
    return Engine(replace(plain, settings=settings, idf=Idf(names_of(Strings.pack(held)), values)))
