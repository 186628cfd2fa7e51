"""Each query's best texts within its own group, counting only the best text of each label."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pysim._core import Tokens
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import ROUNDING, paired
from pysim.scoring.settings import By
from pysim.scoring.topk import topk
from pysim.support.arrays import Ids, Scores, counts_before
from pysim.support.workers import unreported

_SPARE = 4
_PAIRS_AT_A_TIME = 2_000_000


def best_of_labels(queries: Ids, places: Ids, labels: Ids, scores: Scores, k: int) -> Ids:
    """Of some hits, those that are among their query's best k labels: by query, and then best first."""
    order = np.lexsort((places, -scores, queries))
    _, firsts = np.unique(queries[order] * (labels.max(initial=0) + 1) + labels[order], return_index=True)
    order = order[np.sort(firsts)]
    return order[counts_before(queries[order]) < k]


@dataclass(frozen=True)
class Ranking:
    engine: Engine
    k: int
    cutoff: float
    by: By
    threads: int

    def hits(self, a: Tokens, b: Tokens, groups_a: Ids, groups_b: Ids, labels: Ids) -> tuple[Ids, Ids, Scores]:
        """As their queries, places and scores.

        The kernels differ in the last bit. A few spare candidates, all scored again by the direct one, keep the
        result from depending on how a job was split.
        """
        rows, places = map(np.concatenate, zip(*self._pairs(a, b, groups_a, groups_b, labels), strict=True))
        scores = paired(self.engine, a.take(rows), b.take(places), self.threads, by=self.by)
        kept = best_of_labels(rows, places, labels[places], scores, self.k)
        kept = kept[scores[kept] >= self.cutoff]
        return rows[kept], places[kept], scores[kept]

    def _pairs(self, a: Tokens, b: Tokens, groups_a: Ids, groups_b: Ids, labels: Ids) -> Iterator[tuple[Ids, Ids]]:
        """Small groups give all their pairs, together."""
        order = np.argsort(groups_b, kind="stable")
        starts, stops = (np.searchsorted(groups_b[order], groups_a, side) for side in ("left", "right"))
        _, inverse, counts = np.unique(groups_a, return_inverse=True, return_counts=True)
        is_small = planner.group_is_direct(counts[inverse], stops - starts)
        rows = np.repeat(np.arange(len(a)), (stops - starts) * is_small)
        yield rows, order[starts[rows] + counts_before(rows)]
        for group in np.unique(groups_a[~is_small]).tolist():
            rows = np.flatnonzero(groups_a == group)
            columns = order[starts[rows[0]] : stops[rows[0]]]
            texts = b if len(columns) == len(b) else b.take(columns)
            for at, places in self._contenders(a.take(rows), texts, labels[columns]):
                yield rows[at], columns[places]

    def _contenders(self, a: Tokens, b: Tokens, labels: Ids) -> Iterator[tuple[Ids, Ids]]:
        """The search goes deeper for the queries whose hits have too few labels."""
        sizes, cutoff = np.unique(labels, return_counts=True)[1], max(self.cutoff - ROUNDING, 0)
        k, left = min(self.k, len(sizes)), np.arange(len(a))
        depth = (k - 1) * min(int(sizes.max()), 4) + 1 + _SPARE
        while len(left):
            unfinished = []
            for rows in np.array_split(left, min(len(left), 1 + len(left) * depth // _PAIRS_AT_A_TIME)):
                places, scores = topk(self.engine, a.take(rows), b, depth, cutoff, self.by, self.threads, unreported)
                at, rank = np.nonzero(places >= 0)
                found, values = places[at, rank], scores[at, rank]
                best = best_of_labels(at, found, labels[found], values, k)
                is_full = np.bincount(at[best], minlength=len(rows)) == k
                is_done = is_full | (places[:, -1] < 0) | (depth >= len(b))
                least = is_full.astype(np.float32)
                np.minimum.at(least, at[best], values[best])
                # Of each label, only the texts that may be its best.
                _, firsts, label = np.unique(
                    at * (labels.max() + 1) + labels[found], return_index=True, return_inverse=True
                )
                wanted = is_done[at] & (values >= np.maximum(least[at], values[firsts][label]) - ROUNDING)
                yield rows[at[wanted]], found[wanted]
                unfinished.append(rows[~is_done])
            left, depth = np.concatenate(unfinished), 4 * depth
