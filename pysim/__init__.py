"""Fast, explainable Chinese word and sentence similarity."""

import importlib.util

if not importlib.util.find_spec("pysim._core"):  # in a clone, the sources hide an installed pysim
    raise ImportError(f"the pysim at {__path__[0]} is not built; run pip install -e . in its clone, or work elsewhere")

from pysim.explain.explanation import Explanation
from pysim.explain.relevance import RelevanceExplanation
from pysim.index.index import Index
from pysim.learn.train import train
from pysim.model import Model, similarity, word_similarity
from pysim.scoring.corpus import Corpus
from pysim.scoring.hits import Hit
from pysim.scoring.settings import Settings
from pysim.support.errors import ConflictError, DataError
from pysim.words.cilin import Cilin
from pysim.words.hownet import HowNet
from pysim.words.vectors import Vectors

__version__ = "0.3.0"
__all__ = [
    "Cilin",
    "ConflictError",
    "Corpus",
    "DataError",
    "Explanation",
    "Hit",
    "HowNet",
    "Index",
    "Model",
    "RelevanceExplanation",
    "Settings",
    "Vectors",
    "similarity",
    "train",
    "word_similarity",
]
