"""What a fit reports."""

from dataclasses import dataclass

import numpy as np

from pysim.learn.metrics import Decision
from pysim.scoring.engine import Engine
from pysim.scoring.words import word_matrix
from pysim.support.terminal import table

_CLOSER, _APART = 10, 5
_LEAST_MOVE = 0.05


@dataclass(frozen=True)
class Move:
    """Two words, and their similarity before and after."""

    a: str
    b: str
    before: float
    after: float


@dataclass(frozen=True)
class Answers:
    """Shares of the held-out queries, at the threshold.

    `outside` is the share of the unanswerable queries that were answered, or None if the fit was given none.
    """

    right: float
    wrong: float
    none: float
    outside: float | None


@dataclass(frozen=True)
class FitReport:
    """Every figure is from held-out data, by fits that never saw it. The model itself is then fitted on all.

    Unless it `learned`, the model keeps its vectors and weights. `threshold` is None where none was chosen.
    """

    data: str
    count: int
    held_out: int
    measures: dict[str, tuple[float, float]]  # before and after; the first is the job's own
    learned: bool
    threshold: float | None = None
    decision: Decision | None = None
    answers: Answers | None = None
    moved: tuple[Move, ...] = ()

    @property
    def gain(self) -> float:
        before, after = next(iter(self.measures.values()))
        return after - before

    def __str__(self) -> str:
        rows = [(self.data, f"{self.count:,}, of which {self.held_out:,} were held out to measure these")]
        if not self.held_out:
            cause = "too few of its texts are different, or the model was fitted on them already"
            return table([*rows, ("result", f"nothing to judge by, so the model is kept as it was: {cause}")])
        rows += [(name, f"{100 * x:.1f} before, {100 * y:.1f} after") for name, (x, y) in self.measures.items()]
        rows.append(("result", "a clear gain" if self.learned else "no clear gain, so vectors and weights are kept"))
        if decision := self.decision:
            rows.append(
                ("threshold", f"{self.threshold:.3f}: precision {decision.precision:.3f}, recall {decision.recall:.3f}")
            )
        elif answers := self.answers:
            shares = f"{answers.right:.1%} answered rightly, {answers.wrong:.1%} wrongly, {answers.none:.1%} not at all"
            rows.append(("threshold", f"{self.threshold:.3f}: {shares}"))
            if answers.outside is None:
                rows.append(("with no answer", "not measured; give some such queries as `outside`"))
            else:
                rows.append(("with no answer", f"{answers.outside:.1%} of such queries get one all the same"))
        elif self.data != "texts":
            rows.append(("threshold", "kept, since the scores do not tell right from wrong here"))
        moves = [(each.a, each.b, f"{each.before:.2f} → {each.after:.2f}") for each in self.moved]
        return table(rows) + f"\n\nthe words that moved most\n{table(moves, '  ')}" * bool(moves)


def most_moved(before: Engine, after: Engine, words: list[str]) -> tuple[Move, ...]:
    """Of all pairs of these words, those that came closest together and then those that parted most; no word twice."""
    sides = ((each.word_formula, each.encode_words(words)) for each in (before, after))
    old, new = (word_matrix(formula, records, records) for formula, records in sides)
    change, found = np.triu(new - old), []
    for sign, count in ((1, _CLOSER), (-1, _APART)):
        left = sign * change
        for _ in range(count if words else 0):
            i, j = divmod(int(left.argmax()), len(words))
            if left[i, j] >= _LEAST_MOVE:
                found.append(Move(words[i], words[j], float(old[i, j]), float(new[i, j])))
            left[[i, j]] = left[:, [i, j]] = 0
    return tuple(found)
