"""The tables of docs/accuracy.md. MiniLM's rows need `pip install sentence-transformers`.

python benchmarks/accuracy.py DATA [sentences] [rules] [words] [contrasts] [thresholds] [lengths] [copies] [clusters]
[retrieval] [passages] [scale] [versions]
"""

import functools
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import peers
from measuring import Table, markdown
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from workloads import REVIEWS, columns

import pysim
from pysim._core import CONFLICT_NAMES
from pysim.learn.evaluate import first_hit_ranks
from pysim.learn.metrics import decision_at, spearman
from pysim.scoring.clusters import NEIGHBOURS, communities

SETS = {"atec": "ATEC", "bq": "BQ", "lcqmc": "LCQMC", "pawsx": "PAWS-X", "stsb": "STS-B"}
WORD_SETS = {
    "mc30": "MC30",
    "rg65": "RG65",
    "ws353_zh": "WordSim-353",
    "wordsim297": "wordsim-297",
    "pku500": "PKU-500",
}
CASES = Path(__file__).parent.parent / "tests" / "data"
HAS_MINILM = importlib.util.find_spec("sentence_transformers") is not None
Paired = Callable[[list[str], list[str]], NDArray[Any]]


def by_vectors(encode: Callable[[list[str]], Any]) -> Paired:
    def paired(a: list[str], b: list[str]) -> NDArray[Any]:
        vectors = encode(a + b)
        return (vectors[: len(a)] * vectors[len(a) :]).sum(axis=1)

    return paired


def methods() -> dict[str, Paired]:
    return {
        "pysim, default": pysim.Model().paired,
        "pysim, paper": pysim.Model("paper").paired,
        **({"MiniLM": by_vectors(peers.minilm_vectors)} if HAS_MINILM else {}),
        "TF-IDF": by_vectors(peers.tfidf_vectors),
        "rapidfuzz": lambda a, b: process.cpdist(a, b, scorer=fuzz.ratio),
    }


def quality(paired: Paired, path: Path) -> float:
    a, b, labels = columns(path)
    return 100 * spearman(paired(a, b), np.array(labels, float))


def sentences(data: Path) -> Table:
    """PAWS-X stands apart from the mean: it is made of swapped words, which only pysim has rules for."""
    names = [name for name in SETS if name != "pawsx"]
    table: Table = [["", *map(SETS.get, names), "mean", SETS["pawsx"]]]
    without = {
        "pysim, default, without conflicts": pysim.Model(**{f"{kind}_penalty": 0 for kind in CONFLICT_NAMES}).paired
    }
    for name, paired in (methods() | without).items():
        *found, swapped = (quality(paired, data / "sentences" / f"{each}_test.tsv") for each in [*names, "pawsx"])
        table.append([name, *found, float(np.mean(found)), swapped])
    return table


def rules(data: Path) -> Table:
    """Of the dev pairs with a base score over 0.6: how many a rule flags, their mean label, and that of unflagged pairs
    with the same base scores."""
    model, cells = pysim.Model(), dict[str, list[object]]()
    for name in SETS:
        a, b, labels = columns(data / "sentences" / f"{name}_dev.tsv")
        found = list(map(model.explain, a, b))
        bases, values = np.array([each.base for each in found]), np.array(labels, float) / max(map(float, labels))
        plain = np.flatnonzero([not each.conflicts for each in found])
        bands = np.array_split(plain[bases[plain].argsort()], 15)
        expected = np.interp(bases, *([each[band].mean() for band in bands] for each in (bases, values)))
        for kind in CONFLICT_NAMES[:-1]:
            hit = (bases > 0.6) & [any(conflict.kind == kind for conflict in each.conflicts) for each in found]
            figures = f"{hit.sum()}: {values[hit].mean():.0%} / {expected[hit].mean():.0%}" if hit.sum() >= 10 else ""
            cells.setdefault(kind, [kind]).append(figures)
    return [["", *SETS.values()], *cells.values()]


def word_quality(model: pysim.Model, data: Path) -> list[float]:
    reports = (model.evaluate_words(*columns(data / "words" / f"{name}.tsv")) for name in WORD_SETS)
    return [100 * report.methods["pysim"]["spearman"] for report in reports]


def words(data: Path) -> Table:
    rows = ([f"pysim, {preset}", *word_quality(pysim.Model(preset), data)] for preset in ("default", "paper"))
    return [["", *WORD_SETS.values()], *rows]


def contrasts(data: Path) -> Table:
    cases = {
        name: columns(CASES / f"{name}.tsv", skip=1)[1:]
        for name in ("contrasts", "contrasts_dev", "contrasts_held_out")
    }
    hard = list(zip(*columns(CASES / "cases.tsv", skip=1), strict=True))
    for family in ("writing", "structure", "noise", "knowledge"):
        cases[family] = [[row[at] for row in hard if row[0] == family] for at in (2, 3, 4)]
    table: Table = [["", *(f"{name} ({len(case[0])})" for name, case in cases.items())]]
    for name, paired in methods().items():
        table.append([name, *(int((paired(a, same) > paired(a, other)).sum()) for a, same, other in cases.values())])
    return table


def thresholds(data: Path) -> Table:
    """Precision and recall. An STS-B pair counts as the same from a label of 4."""
    table: Table = [["threshold", *SETS.values()]]
    scored = []
    for name in SETS:
        a, b, labels = columns(data / "sentences" / f"{name}_test.tsv")
        scored.append((pysim.Model().paired(a, b), np.array(labels, float) >= (4 if name == "stsb" else 1)))
    table.append(["share of pairs that are the same", *(f"{same.mean():.0%}" for _, same in scored)])
    for threshold in (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95):
        decisions = (decision_at(scores, same, threshold) for scores, same in scored)
        table.append([str(threshold), *(f"{each.precision:.0%} / {each.recall:.0%}" for each in decisions)])
    return table


def lengths(data: Path) -> Table:
    """Median and 99th percentile of 1,000 film reviews against shopping reviews, cut to length."""
    corpora = [(data / "corpus" / name).read_text("utf-8") for name in REVIEWS]
    table: Table = [["characters", "default", "paper"]]
    for length in (20, 100, 500, 2000):
        sides = [[text[start : start + length] for start in range(0, 2_000_000, 2000)] for text in corpora]
        found = (np.percentile(pysim.Model(preset).paired(*sides), [50, 99]) for preset in ("default", "paper"))
        table.append([length, *(f"{middle:.2f} / {high:.2f}" for middle, high in found)])
    return table


def copies(data: Path) -> Table:
    """Precision and recall on LCQMC's test pairs."""
    import rensa

    a, b, labels = columns(data / "sentences" / "lcqmc_test.tsv")
    model, is_same = pysim.Model(), np.array(labels) == "1"
    hashes = (rensa.RMinHash.from_token_sets(peers.trigrams(side), 128, 42) for side in (a, b))
    jaccard, scores = np.array(list(map(rensa.RMinHash.jaccard, *hashes))), model.paired(a, b)
    found = {"same": decision_at(np.array(list(map(model.same, a, b)), float), is_same, 1)}
    found |= {f"pysim at {each}": decision_at(scores, is_same, each) for each in (0.95, 0.9, 0.8)}
    found |= {f"MinHash at {each}": decision_at(jaccard, is_same, each) for each in (0.95, 0.8, 0.5)}
    return [
        ["", "precision", "recall"],
        *([name, 100 * each.precision, 100 * each.recall] for name, each in found.items()),
    ]


def clusters(data: Path) -> Table:
    """Adjusted mutual information with the BQ groups. A text in no cluster counts as one of its own."""
    from sklearn.metrics import adjusted_mutual_info_score

    groups, texts = columns(data / "sentences" / "bq_dev_groups.tsv")
    labels, tfidf = pysim.Model().cluster(texts), peers.tfidf_vectors(texts)
    labels = np.where(labels < 0, -1 - np.arange(len(texts)), labels)
    table: Table = [
        ["", "at 0.5", "at its best threshold"],
        ["pysim", 100 * adjusted_mutual_info_score(groups, labels), ""],
    ]
    matrices = {"TF-IDF": (tfidf @ tfidf.T).toarray()}
    if HAS_MINILM:
        matrices["MiniLM"] = (vectors := peers.minilm_vectors(texts)) @ vectors.T
    for name, matrix in matrices.items():
        places = np.argsort(-matrix, axis=1)[:, : NEIGHBOURS + 1]
        scores = np.take_along_axis(matrix, places, 1)
        found = [communities(places, scores * (scores >= n / 10), np.ones(len(texts), int))[0] for n in range(10)]
        values = [100 * adjusted_mutual_info_score(groups, each) for each in found]
        table.append([name, values[5], max(values)])
    return table


Matrix = Callable[[list[str], list[str]], NDArray[Any]]


def rankers() -> dict[str, Matrix]:
    return {
        "pysim, relevance": functools.partial(pysim.Model().matrix, by="relevance"),
        "pysim, similarity": pysim.Model().matrix,
        "pysim, paper": pysim.Model("paper").matrix,
        **({"MiniLM": lambda a, b: peers.minilm_vectors(a) @ peers.minilm_vectors(b).T} if HAS_MINILM else {}),
        "bm25s": lambda a, b: peers.Bm25s(b).matrix(a),
    }


def passages(data: Path) -> Table:
    """nDCG@10 of questions against passages, and Spearman on queries with titles."""
    table: Table = [["", "XQuAD", "CMRC trial", "QBQTC"]]
    queries, titles, labels = columns(data / "retrieval" / "qbqtc_dev.tsv")
    for name, matrix in rankers().items():
        row: list[object] = [name]
        for each in ("xquad", "cmrc_trial"):
            questions, answers = columns(data / "retrieval" / f"{each}_questions.tsv")
            texts = (data / "retrieval" / f"{each}_passages.txt").read_text("utf-8").splitlines()
            ranks = first_hit_ranks(matrix(questions, texts), np.array(answers, int)[:, None] == np.arange(len(texts)))
            row.append(100 * float(np.mean((ranks <= 10) / np.log2(ranks + 1))))
        table.append([*row, 100 * spearman(matrix(queries, titles).diagonal(), np.array(labels, float))])
    return table


def retrieval(data: Path) -> Table:
    groups, grouped = columns(data / "sentences" / "bq_dev_groups.tsv")
    pairs = zip(*columns(data / "sentences" / "lcqmc_test.tsv"), strict=True)
    queries, answers = zip(*((a, b) for a, b, label in pairs if label == "1"), strict=True)
    texts = list(dict.fromkeys(answers))
    table: Table = [["", "BQ groups: top-1, %", "MRR × 100", "LCQMC: top-1, %", "MRR × 100"]]
    for name, matrix in rankers().items():
        among = matrix(grouped, grouped)
        np.fill_diagonal(among, -9)
        ranks = (
            first_hit_ranks(among, np.array(groups)[:, None] == np.array(groups)),
            first_hit_ranks(matrix(list(queries), texts), np.array(answers)[:, None] == np.array(texts)),
        )
        table.append([name, *(100 * float(np.mean(value)) for each in ranks for value in (each == 1, 1 / each))])
    return table


def scale(data: Path) -> Table:
    """Per cent of the right passages, and of random ones, whose relevance reaches the clients' usual thresholds."""
    folder, model = data / "retrieval", pysim.Model()
    files = {
        "DuReader": ("dureader/test.tsv", "dureader/passages.txt"),
        "XQuAD": ("xquad_questions.tsv", "xquad_passages.txt"),
    }
    table: Table = [["", "right, at 0.4", "random, at 0.4", "right, at 0.5", "random, at 0.5"]]
    for name, (questions_file, passages_file) in files.items():
        questions, answers = columns(folder / questions_file)
        texts = (folder / passages_file).read_text("utf-8").split("\n")[:-1]
        right = [int(answer.split()[0].partition(":")[0]) for answer in answers]
        drawn = np.random.default_rng(0).integers(len(texts), size=len(questions)).tolist()
        scores = [model.paired(questions, [texts[at] for at in places], by="relevance") for places in (right, drawn)]
        table.append([name, *(100 * float(np.mean(each >= least)) for least in (0.4, 0.5) for each in scores)])
    return table


def versions(data: Path) -> Table:
    """The similarity of two versions of each of some laws."""
    texts = [path.read_text("utf-8") for path in sorted((data / "documents" / "versions").glob("*.md"))]
    scores = 100 * pysim.Model().paired(texts[::2], texts[1::2])
    return [["pairs", "least × 100", "median × 100"], [len(scores), float(scores.min()), float(np.median(scores))]]


ON_SENTENCES = sentences, rules, words, contrasts, thresholds, lengths, versions, copies, clusters
TABLES = {table.__name__: table for table in (*ON_SENTENCES, retrieval, passages, scale)}

if __name__ == "__main__":
    for title in sys.argv[2:] or TABLES:
        print(f"{title}\n\n{markdown(TABLES[title](Path(sys.argv[1])))}", flush=True)
