"""Fast, explainable Chinese word and sentence similarity."""

from pysim.index.index import Hit, Index
from pysim.model import Model, similarity, word_similarity
from pysim.sentences.corpus import Corpus
from pysim.sentences.explanation import Explanation
from pysim.sentences.settings import Settings
from pysim.support.errors import ConflictError, DataError
from pysim.training import train
from pysim.words.cilin import Cilin
from pysim.words.hownet import HowNet
from pysim.words.vectors import Vectors

__version__ = "0.2.0"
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
    "Settings",
    "Vectors",
    "similarity",
    "train",
    "word_similarity",
]
