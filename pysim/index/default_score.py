"""The score that an index searches by when neither its user nor its model names one."""

import numpy as np
from numpy.typing import NDArray

from pysim.scoring.settings import RELEVANCE, SIMILARITY, By

PASSAGE_WORDS = 30  # Questions and sentences have fewer words than this, on average.


def score_for(word_counts: NDArray[np.integer]) -> By | None:
    """Relevance for passages, and similarity for sentences. Texts without words decide nothing."""
    word_counts = word_counts[word_counts > 0]
    if not len(word_counts):
        return None
    return RELEVANCE if word_counts.mean() > PASSAGE_WORDS else SIMILARITY
