"""Each query's best texts within its own group, counting only the best text of each label."""

from collections.abc import Iterator

import numpy as np

from pysim._core import Tokens
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import Ids, Scores, paired
from pysim.scoring.settings import By
from pysim.scoring.topk import topk
from pysim.support.workers import unreported

_SPARE = 4
_ROUNDING = 1e-5
_PAIRS_AT_A_TIME = 2_000_000


def _counts_before(values: Ids) -> Ids:
    """Of sorted values: how many equal ones stand before each."""
    return np.arange(len(values)) - np.searchsorted(values, values)


def best_of_labels(queries: Ids, places: Ids, labels: Ids, scores: Scores, k: int) -> Ids:
    """Of some hits, those that are among their query's best k labels: by query, and then best first."""
    order = np.lexsort((places, -scores, queries))
    _, firsts = np.unique(queries[order] * (labels.max(initial=0) + 1) + labels[order], return_index=True)
    order = order[np.sort(firsts)]
    return order[_counts_before(queries[order]) < k]


def _contenders(
    engine: Engine, a: Tokens, b: Tokens, labels: Ids, k: int, cutoff: float, by: By, threads: int
) -> Iterator[tuple[Ids, Ids]]:
    """Pairs of rows. The search goes deeper for the queries whose hits have too few labels."""
    sizes = np.unique(labels, return_counts=True)[1]
    k, left = min(k, len(sizes)), np.arange(len(a))
    depth = (k - 1) * min(int(sizes.max()), 4) + 1 + _SPARE
    while len(left):
        unfinished = []
        for rows in np.array_split(left, min(len(left), 1 + len(left) * depth // _PAIRS_AT_A_TIME)):
            places, scores = topk(engine, a.take(rows), b, depth, max(cutoff - _ROUNDING, 0), by, threads, unreported)
            at, rank = np.nonzero(places >= 0)
            found, values = places[at, rank], scores[at, rank]
            best = best_of_labels(at, found, labels[found], values, k)
            is_full = np.bincount(at[best], minlength=len(rows)) == k
            is_done = is_full | (places[:, -1] < 0) | (depth >= len(b))
            least = is_full.astype(np.float32)
            np.minimum.at(least, at[best], values[best])
            wanted = is_done[at] & (values >= least[at] - _ROUNDING)
            yield rows[at[wanted]], found[wanted]
            unfinished.append(rows[~is_done])
        left, depth = np.concatenate(unfinished), 4 * depth


def _pairs(
    engine: Engine,
    a: Tokens,
    b: Tokens,
    groups_a: Ids,
    groups_b: Ids,
    labels: Ids,
    k: int,
    cutoff: float,
    by: By,
    threads: int,
) -> Iterator[tuple[Ids, Ids]]:
    """Small groups give all their pairs, together."""
    order = np.argsort(groups_b, kind="stable")
    starts, stops = (np.searchsorted(groups_b[order], groups_a, side) for side in ("left", "right"))
    _, inverse, counts = np.unique(groups_a, return_inverse=True, return_counts=True)
    is_small = planner.group_is_direct(counts[inverse], stops - starts)
    rows = np.repeat(np.arange(len(a)), (stops - starts) * is_small)
    yield rows, order[starts[rows] + _counts_before(rows)]
    for group in np.unique(groups_a[~is_small]).tolist():
        rows = np.flatnonzero(groups_a == group)
        columns = order[starts[rows[0]] : stops[rows[0]]]
        texts = b if len(columns) == len(b) else b.take(columns)
        for at, places in _contenders(engine, a.take(rows), texts, labels[columns], k, cutoff, by, threads):
            yield rows[at], columns[places]


def best_in_groups(
    engine: Engine,
    a: Tokens,
    b: Tokens,
    groups_a: Ids,
    groups_b: Ids,
    labels: Ids,
    k: int,
    cutoff: float,
    by: By,
    threads: int,
) -> tuple[Ids, Ids, Scores]:
    """Hits, as their queries, places and scores.

    The kernels differ in the last bit. A few spare candidates, all scored again by the direct one, keep the result
    from depending on how a job was split.
    """
    pairs = _pairs(engine, a, b, groups_a, groups_b, labels, k, cutoff, by, threads)
    rows, places = map(np.concatenate, zip(*pairs, strict=True))
    scores = paired(engine, a.take(rows), b.take(places), threads, by=by)
    kept = best_of_labels(rows, places, labels[places], scores, k)
    kept = kept[scores[kept] >= cutoff]
    return rows[kept], places[kept], scores[kept]
