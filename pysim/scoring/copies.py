"""The pairs of a batch that reach a high threshold, from postings. csrc/copies/ says how."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import TILE_SIZE, Buckets, Join, Sketches, Strip, Tokens, WordGraph
from pysim.scoring import planner
from pysim.scoring.engine import Engine
from pysim.support.arrays import Ids
from pysim.support.workers import Advance, Pool, unreported

Edges = NDArray[Any]  # with the fields later, earlier and score


class Copies:
    density = 0.0  # the share of all pairs that are copies, by a sample

    def __init__(self, engine: Engine, graph: WordGraph, threshold: float, reach: planner.Reach, threads: int) -> None:
        self._engine, self._threads, links, entries = engine, threads, list[Any](), list[int]()
        with Pool(threads, lambda: Strip(engine.formula)) as strips:
            strips.run(
                lambda strip, at, stop: links.append(graph.links(strip, at, stop, reach.level)), reach.listed, TILE_SIZE
            )
            graph.keep(links, reach.listed, reach.level)
            self._sketches = Sketches(graph, threshold, reach.slots)
            strips.run(lambda _, *span: entries.append(self._sketches.fill(*span)), len(graph.texts), 2000)
        self._sketches.finish()
        self._at_a_time = planner.askers_at_a_time(len(graph.texts), sum(entries))

    @classmethod
    def planned(cls, engine: Engine, texts: Tokens, pairs: int, threshold: float, threads: int) -> "Copies | None":
        """None where scoring so many pairs by tiles would be faster. A sample of the texts shows that."""
        if not planner.tries_copies(texts, pairs, threshold):
            return None
        graph = WordGraph(engine.formula, texts)
        sample = np.unique(np.random.default_rng(0).integers(len(texts), size=planner.sampled_texts(texts)))
        for reach, most_waste in planner.reaches(
            texts, len(graph), pairs, threshold, engine.recipe.settings.match_floor
        ):
            copies, waste = cls(engine, graph, threshold, reach, threads), most_waste * len(sample) ** 2
            joins = copies._run([(sample, sample)], 20 * len(sample), unreported, waste, len(sample) / len(texts))
            if all(join.waste <= waste / threads for join in joins):
                copies.density = sum(len(join.edges()) for join in joins) / len(sample) ** 2
                return copies
        return None

    def _run(
        self, sides: list[tuple[Ids, Ids]], most: int, advance: Advance, waste: float = np.inf, scale: float = 1
    ) -> list[Join]:
        """For each of the sides, its askers seek their copies among its candidates."""
        joins, buckets, threads = list[Join](), Buckets(self._sketches, 0), self._threads
        parts = [
            (part, among)
            for askers, among in sides
            for part in np.array_split(askers, 1 + len(askers) // self._at_a_time)
        ]

        def new_join() -> Join:
            limits = most // threads + 1, waste / threads
            joins.append(Join(self._sketches, self._engine.scorer(), planner.JOIN_COSTS, *limits, scale))
            return joins[-1]

        def run(join: Join, start: int, stop: int) -> None:
            if not any(each.has_stopped() for each in joins):
                join.run(buckets, start, stop)
                advance((stop - start) / len(buckets) / len(parts))

        with Pool(threads, new_join) as pool:
            for askers, among in parts:
                buckets.start(askers, among)
                pool.run(run, len(buckets), 1 + len(buckets) // 2000)
        return joins

    def among(self, places: Ids, most: int, advance: Advance = unreported) -> Edges | None:
        """Each pair once, by its later text and then its earlier one; None if there are more than about `most`.

        `advance` is told of 1 in all.
        """
        return _edges(self._run([(places, places)], most, advance))

    def between(self, a: Ids, b: Ids, most: int) -> Edges | None:
        """The same for two sets of texts. Either text of a pair may be the one that finds the other."""
        return _edges(self._run([(a, b), (b, a)], most, unreported))


def _edges(joins: list[Join]) -> Edges | None:
    if any(join.has_stopped() for join in joins):
        return None
    edges = np.concatenate([join.edges() for join in joins])
    return edges[np.unique(edges["later"].astype(np.uint64) << 32 | edges["earlier"], return_index=True)[1]]
