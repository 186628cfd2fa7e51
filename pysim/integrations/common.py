"""What the adapters share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pysim.analysis.cutting import Text
from pysim.index.index import Hit
from pysim.model import Model, default_model


def text_of(hit: Hit) -> str:
    return hit.text if isinstance(hit.text, str) else " ".join(hit.text)


def metadata_of(hit: Hit) -> dict[str, Any]:
    """Both frameworks want a dict, where an index takes any JSON value."""
    return (
        hit.metadata if isinstance(hit.metadata, dict) else {} if hit.metadata is None else {"metadata": hit.metadata}
    )


def rerank(
    model: Model | None, query: str, texts: Sequence[Text], k: int | None, cutoff: float
) -> list[tuple[int, float]]:
    """Positions and scores of the best k texts, or of all."""
    places, scores = (model or default_model()).topk([query], texts, max(len(texts), 1) if k is None else k, cutoff)
    return [(int(places[0, at]), float(scores[0, at])) for at in np.flatnonzero(places[0] >= 0)]
