"""Draws the READMEs' chart from the tables in docs/speed.md and docs/accuracy.md."""

import re
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"
# The name on the chart and in the table of accuracy, and the name in the table of speed.
METHODS = {
    "pysim, default": "matrix, default, raw text",
    "rapidfuzz": "rapidfuzz cdist",
    "TF-IDF": "TF-IDF with cutting",
    "MiniLM": "MiniLM with encoding",
}


def first(pattern: str, page: str) -> float:
    return float(re.findall(pattern, (DOCS / page).read_text("utf-8"))[0].replace(",", ""))


matplotlib.rcParams.update({"svg.hashsalt": "pysim", "svg.fonttype": "none"})
figure = Figure(figsize=(6.4, 3), layout="constrained")
axes = figure.subplots()
for name, job in METHODS.items():
    point = (
        first(rf"\| {job} \| ([\d.,]+) M", "speed.md"),
        first(rf"\| {name} \|.* ([\d.]+) \| [\d.]+ \|\n", "accuracy.md"),
    )
    colour = "#c0392b" if name.startswith("pysim") else "#555555"
    axes.scatter(*point, s=70, color=colour)
    rise = -16 if name == "TF-IDF" else 8  # it lies on top of rapidfuzz
    axes.annotate(name, point, xytext=(0, rise), textcoords="offset points", ha="center", color=colour)
axes.set(xscale="log", xlim=(1, 600), ylim=(30, 60))
axes.set_xlabel("million pairs a second: 20,000 × 20,000 from raw text, 2 cores")
axes.set_ylabel("mean Spearman × 100, four sets")
axes.xaxis.set_major_formatter("{x:g}")
axes.spines[["top", "right"]].set_visible(False)
figure.savefig(DOCS / "speed-accuracy.svg", metadata={"Date": None})
