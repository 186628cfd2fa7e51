"""Near copies. A text is kept unless it reaches a threshold against a text kept before it."""

import numpy as np

from pysim._core import Best, Tokens
from pysim.scoring import planner
from pysim.scoring.copies import Copies
from pysim.scoring.engine import Engine
from pysim.scoring.pairs import ROUNDING, paired
from pysim.scoring.same import first_equal
from pysim.scoring.tiles import matrix, reduce_tiles
from pysim.support.arrays import Ids, Mask
from pysim.support.workers import Advance, unreported


class _Sweep:
    """Where copies are few, all pairs of them are found at once. Otherwise the first half is settled, its copies are
    struck from the second, and what is left is settled. So a million of one text cost no more than a million of many.

    Each step has a `share` of the progress.
    """

    def __init__(
        self, engine: Engine, texts: Tokens, pairs: int, threshold: float, threads: int, advance: Advance
    ) -> None:
        self._engine, self._texts, self._threshold, self._threads = engine, texts, threshold, threads
        self._copies, self._advance = Copies.planned(engine, texts, pairs, threshold, threads), advance
        self.found = np.full(len(texts), -1, np.int64)

    def _pairs(self, places: Ids, advance: Advance, is_sifted: bool) -> tuple[Ids, Ids] | None:
        if self._copies and not is_sifted and self._copies.density * len(places) ** 2 > planner.most_edges(len(places)):
            return None
        if self._copies:
            edges = self._copies.among(places, planner.most_edges(len(places)), advance)
            return None if edges is None else (edges["later"], edges["earlier"])
        if len(places) > planner.SETTLED_TEXTS:
            return None
        later, earlier = np.nonzero(np.tril(self._are_copies(places, places), -1))
        return places[later], places[earlier]

    def _confirmed(self, later: Ids, earlier: Ids) -> Mask:
        """The kernels differ in the last bit. The direct one decides, so that the size of a batch does not."""
        a, b = self._texts.take(later), self._texts.take(earlier)
        return paired(self._engine, a, b, self._threads) >= self._threshold

    def _are_copies(self, later: Ids, earlier: Ids) -> Mask:
        scores = matrix(self._engine, self._texts.take(later), self._texts.take(earlier), self._threads)
        are_copies, (rows, columns) = scores >= self._threshold, np.nonzero(abs(scores - self._threshold) < ROUNDING)
        are_copies[rows, columns] = self._confirmed(later[rows], earlier[columns])
        return are_copies

    def _first_by_tiles(self, places: Ids, kept: Ids, share: float) -> Ids:
        least, each = max(self._threshold - ROUNDING, 0), share / len(places) / len(kept)
        a, b, rows = self._texts.take(places), self._texts.take(kept), np.arange(len(places))
        first = Best(len(places), 1, least, least)
        reduce_tiles(self._engine, a, rows, b, kept, first, self._threads, lambda done: self._advance(each * done))
        found: Ids = first.ids[:, 0]
        rows = np.flatnonzero(found >= 0)
        rows = rows[~self._confirmed(places[rows], found[rows])]
        for some in np.array_split(rows, 1 + len(rows) * len(kept) // planner.SETTLED_TEXTS**2):
            are_copies = self._are_copies(places[some], kept)
            found[some] = np.where(are_copies.any(1), kept[are_copies.argmax(1)], -1)
        return found

    def settle(self, places: Ids, share: float, is_sifted: bool = False) -> Ids:
        """Gives those that are kept. Unless it `is_sifted`, a part is as rich in copies as the whole batch."""
        left = share

        def advance(done: float) -> None:
            nonlocal left
            left -= 0.9 * share * done
            self._advance(0.9 * share * done)

        if (pairs := self._pairs(places, advance, is_sifted)) is None:
            early, late = np.array_split(places, 2)
            kept = self.settle(early, left / 4, is_sifted)
            return np.concatenate([kept, self.settle(self.strike(late, kept, left / 2), left / 4, True)])
        copies: dict[int, int] = {}
        for later, earlier in zip(*(side.tolist() for side in pairs), strict=True):
            if earlier not in copies:
                copies.setdefault(later, earlier)
        self.found[list(copies)] = list(copies.values())
        self._advance(left)
        return places[np.flatnonzero(self.found[places] < 0)]

    def strike(self, places: Ids, kept: Ids, share: float) -> Ids:
        """Gives those that are no copy of these earlier ones."""
        most = 2 * planner.most_edges(len(places)) if len(kept) > 1 else 1 << 40  # one text cannot be halved
        if not (len(places) and len(kept)):
            self._advance(share)
        elif not self._copies:
            self.found[places] = self._first_by_tiles(places, kept, share)
        elif (edges := self._copies.between(places, kept, most)) is None:
            early, late = np.array_split(kept, 2)
            return self.strike(self.strike(places, early, share / 2), late, share / 2)
        else:
            self.found[edges["later"][::-1]] = edges["earlier"][::-1]
            self._advance(share)
        return places[np.flatnonzero(self.found[places] < 0)]


def originals(
    engine: Engine,
    texts: Tokens,
    threshold: float,
    threads: int,
    advance: Advance = unreported,
    kept: int = 0,
    settles: bool = True,
) -> Ids:
    """For each text, the place of the kept text that it is a copy of, or -1 if it is kept itself.

    The first so many are `kept` whatever they are. Unless it `settles`, the others meet only those.
    `advance` is told of the number of texts in all.
    """
    hashes, all_places = texts.hashes(), np.arange(len(texts))
    hashes[:kept] ^= 1  # a text that equals a given one may be near enough to an earlier one too
    equal = first_equal(hashes[:, None])
    given, new = (np.flatnonzero((equal == all_places) & side) for side in (all_places < kept, all_places >= kept))
    pairs = len(new) * (len(given) + settles * len(new) // 2)
    sweep = _Sweep(engine, texts, pairs, threshold, threads, advance)
    share = len(texts) * len(new) * len(given) / max(pairs, 1)
    left = sweep.strike(new, given, share)
    sweep.settle(left, len(texts) - share) if settles else advance(len(texts) - share)
    repeats = np.flatnonzero((equal >= kept) & (equal != all_places))
    firsts_found = sweep.found[equal[repeats]]
    sweep.found[repeats] = np.where((firsts_found < 0) & settles, equal[repeats], firsts_found)
    return sweep.found


def copies_of(first: Ids, kept: int = 0) -> Ids:
    """From each text's first equal one, what `originals` gives."""
    return np.where((first == np.arange(len(first))) | (np.arange(len(first)) < kept), -1, first)


def groups_of(found: Ids) -> list[list[int]]:
    groups: dict[int, list[int]] = {}
    copies = np.flatnonzero(found >= 0)
    for copy, kept in zip(copies.tolist(), found[copies].tolist(), strict=True):
        groups.setdefault(kept, [kept]).append(copy)
    return [groups[kept] for kept in sorted(groups)]
