"""Clusters of texts: Leiden's algorithm on the graph of each text's nearest others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import Tokens
from pysim.scoring.engine import Engine
from pysim.scoring.topk import topk
from pysim.support.arrays import Ids, Scores
from pysim.support.checks import number_between
from pysim.support.errors import require
from pysim.support.workers import Advance

NEIGHBOURS = 20
# Two clusters stay apart if the mean score of their pairs, with 0 for those not linked, is under this.
_RESOLUTION = 0.04
_LOOSER = 0.1  # than the model's threshold: texts of one topic need not say the same


def communities(places: Ids, scores: Scores, repeats: Ids) -> tuple[Ids, NDArray[Any]]:
    """From each text's neighbours, or -1: its community, and the sum of its scores within that, counting repeats."""
    leiden, sparse = require("graspologic_native", "cluster").leiden_csr, require("scipy.sparse", "cluster")
    count = len(places)
    rows, ranks = np.nonzero((places >= 0) & (places != np.arange(count)[:, None]) & (scores > 0))
    if not len(rows):
        return np.arange(count), repeats
    graph = sparse.csr_array((scores[rows, ranks].astype(float), (rows, places[rows, ranks])), (count, count))
    graph = graph.maximum(graph.T)
    arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data
    _, found = leiden(*arrays, count, resolution=_RESOLUTION, iterations=2, use_modularity=False, seed=1)
    labels, links = np.array([found.get(at, count + at) for at in range(count)]), graph.tocoo()
    within = links.data * repeats[links.col] * (labels[links.row] == labels[links.col])
    return labels, repeats + np.bincount(links.row, within, count)


def clusters(engine: Engine, texts: Tokens, threshold: float | None, threads: int, advance: Advance) -> tuple[Ids, Ids]:
    """Each text's cluster, from the largest, or -1; and each cluster's most central text.

    Equal texts count as one, or they would be all of each other's neighbours. `advance` is told of one for each text.
    """
    require("graspologic_native", "cluster")
    default = max(engine.recipe.settings.threshold - _LOOSER, 0)
    threshold = default if threshold is None else number_between(threshold, "threshold")
    result, places = np.full(len(texts), -1, np.int64), np.flatnonzero(texts.lengths())
    _, firsts, equal = np.unique(texts.hashes()[places], return_index=True, return_inverse=True)
    order = np.argsort(firsts)  # so that the result does not depend on the hashes
    firsts, equal = places[firsts[order]], np.argsort(order)[equal]
    distinct, share = texts.take(firsts), len(texts) / max(len(firsts), 1) ** 2
    near = topk(
        engine, distinct, distinct, NEIGHBOURS + 1, threshold, "similarity", threads, lambda n: advance(n * share)
    )
    labels, strengths = communities(*near, np.bincount(equal))
    _, earliest, labels = np.unique(labels, return_index=True, return_inverse=True)
    sizes = np.bincount(labels[equal], minlength=len(earliest))
    ranked = np.lexsort((earliest, -sizes))
    result[places] = np.where(sizes > 1, np.argsort(ranked), -1)[labels[equal]]
    best = np.argsort(-strengths.round(4), kind="stable")
    centres = firsts[best[np.unique(labels[best], return_index=True)[1]]]
    return result, centres[ranked[: int((sizes > 1).sum())]]
