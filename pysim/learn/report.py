"""The result of an evaluation."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pysim.learn.metrics import Numbers, is_binary
from pysim.support.decoding import PathLike
from pysim.support.errors import require
from pysim.support.files import replacing
from pysim.support.terminal import table

MODEL = "pysim"


@dataclass(frozen=True, eq=False)
class Report:
    """`methods["pysim"]["spearman"]` and so on, for the model and each baseline.

    `coverage` is the share of words, or of word pairs, that the thesaurus or the vectors hold.
    `values` has each method's score for each pair; or else each query's rank of its first right match, which
    in retrieval is infinite past the tenth.
    """

    kind: str
    count: int
    coverage: float
    methods: dict[str, dict[str, float]]
    values: dict[str, Numbers] = field(repr=False)
    labels: Numbers | None = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "count": self.count, "coverage": self.coverage, "methods": self.methods}

    def __str__(self) -> str:
        rows: list[list[object]] = [["", *self.methods[MODEL]]]
        rows += ([name, *row.values()] for name, row in self.methods.items())
        return f"{self.count:,} {self.kind}, coverage {self.coverage:.1%}\n\n{table(rows)}"

    def plot(self, path: PathLike) -> None:
        """Write a picture, in the format that the suffix names: .png, .svg or .pdf."""
        figure = require("matplotlib.figure", "plot").Figure(figsize=(4 * len(self.values), 3.6), layout="constrained")
        panels = figure.subplots(1, len(self.values), sharey=True)
        for panel, (name, values) in zip(panels, self.values.items(), strict=True):
            self._draw(panel, values)
            metric, value = next(iter(self.methods[name].items()))
            panel.set_title(f"{name}: {metric} {value:.3f}")
            panel.label_outer()
        with replacing(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower() or "png", dpi=130)

    def _draw(self, panel: Any, values: Numbers) -> None:
        if self.labels is None:
            depths = np.arange(1, 11)
            panel.plot(depths, [np.mean(values <= depth) for depth in depths], marker="o")
            panel.set(xlabel="k", ylabel="share with a right match in the first k", ylim=(0, 1.02))
        elif is_binary(self.labels):
            for label, name in ((self.labels.min(), "different"), (self.labels.max(), "same")):
                panel.hist(values[self.labels == label], bins=25, range=(0, 1), alpha=0.6, label=name)
            panel.set(xlabel="score", ylabel="pairs")
            panel.legend()
        else:
            panel.scatter(values, self.labels, s=10, alpha=0.4, linewidths=0)
            panel.set(xlabel="score", ylabel="label", xlim=(-0.02, 1.02))
