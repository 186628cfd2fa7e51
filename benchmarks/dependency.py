"""Our reconstruction of the sentence paper's "semantic dependency" baseline, for which it gives no formula.

A sentence is its head-dependent pairs, with the root paired with itself. Two pairs are as alike as the mean
of their heads' and their dependents' word similarities. Each pair takes its best match in the other sentence,
and the score is the mean over the pairs of both, as in WSSim.

Run as a script, by a Python that has spaCy and zh_core_web_sm, this file parses sentences from standard input.
"""

import json
import subprocess
import sys
from typing import Any

Arcs = list[tuple[str, str]]


def parse(texts: list[str], python: str) -> list[Arcs]:
    done = subprocess.run([python, __file__], input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)


def matrix(model: Any, sentences: list[Arcs]) -> Any:
    import numpy as np

    heads, dependents = zip(*(arc for arcs in sentences for arc in arcs), strict=True)
    alike = (model.word_matrix(heads) + model.word_matrix(dependents)) / 2
    sizes = np.array([len(arcs) for arcs in sentences])
    starts = np.cumsum(sizes) - sizes
    sums = np.add.reduceat(np.maximum.reduceat(alike, starts, axis=1), starts, axis=0)
    return (sums + sums.T) / (sizes[:, None] + sizes)


if __name__ == "__main__":
    import spacy

    parsed = spacy.load("zh_core_web_sm", exclude=["ner"]).pipe(json.load(sys.stdin))
    arcs = [[(word.head.text, word.text) for word in text if not word.is_punct] or [("", "")] for text in parsed]
    json.dump(arcs, sys.stdout)
