"""What a model has to beat: TF-IDF and shared characters, on the model's own cut of the texts."""

from collections.abc import Iterable
from dataclasses import replace

from pysim.analysis.cutting import Text
from pysim.learn.fit import fit_idf
from pysim.scoring.engine import Engine
from pysim.scoring.settings import PAPER
from pysim.words.thesaurus import Thesaurus
from pysim.words.vectors import Vectors


def baselines(engine: Engine, texts: Iterable[Text]) -> dict[str, Engine]:
    """Each is one part of the one engine, alone. TF-IDF takes its IDF from the texts at hand, as is usual."""
    bare = replace(engine.recipe, thesaurus=Thesaurus(), vectors=Vectors.empty(), stop_words=(), synonyms=())
    only_order = {"form_weight": 0, "order_weight": 1, "semantic_weight": 0}
    only_form = {"form_weight": 1, "order_weight": 0, "semantic_weight": 0}
    tfidf = PAPER.changed(**only_order, word_weight=1, bigram_weight=0, trigram_weight=0)
    characters = PAPER.changed(**only_form, form_by_characters=True)
    return {
        "TF-IDF": Engine(fit_idf(Engine(replace(bare, settings=tfidf)), texts)),
        "shared characters": Engine(replace(bare, settings=characters)),
    }
