"""Matrices, in pairs a second. `-k "not ten_times"` leaves out the jobs that need 16 GB."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import peers
import pytest
import workloads
from rapidfuzz import fuzz, process

import pysim
from pysim._core import isa

Measure = Callable[..., None]
Job = tuple[str, list[str], list[str], int]  # the prefix of its names, both sides, and the rounds


@pytest.fixture(scope="module", params=["sentences", "ten_times", "paragraphs"])
def job(request: pytest.FixtureRequest, data: Path) -> Job:
    a, b = workloads.halves(data)
    if request.param == "paragraphs":
        texts = workloads.paragraphs(data)
        return "paragraphs: ", texts[:2000], texts[2000:4000], 3
    return ("10×: ", workloads.clauses(data)[:200_000], b, 1) if request.param == "ten_times" else ("", a, b, 5)


def test_default(measure: Measure, model: pysim.Model, job: Job) -> None:
    size, a, b, rounds = job
    measure(f"{size}matrix, default, raw text", lambda: model.matrix(a, b), len(a) * len(b), rounds)


def test_default_on_avx2(measure: Measure, model: pysim.Model, data: Path) -> None:
    if "avx2" not in isa.available()[1:]:
        pytest.skip("this processor has nothing beyond AVX2, or lacks it")
    (a, b), before = workloads.halves(data), isa.active()
    isa.use("avx2")
    measure("matrix, default, raw text, AVX2", lambda: model.matrix(a, b), len(a) * len(b))
    isa.use(before)


def test_by_relevance(measure: Measure, model: pysim.Model, data: Path) -> None:
    a, b = workloads.halves(data)
    measure("matrix by relevance, raw text", lambda: model.matrix(a, b, by="relevance"), len(a) * len(b), 1)


@pytest.mark.parametrize("count", [20_000, pytest.param(200_000, id="ten_times")])
def test_topk_of_clauses(measure: Measure, model: pysim.Model, data: Path, count: int) -> None:
    a, b = workloads.clauses(data)[:count], workloads.clauses(data)[200_000:][:count]
    measure(f"topk of {count:,} clauses", lambda: model.topk(a, b, 10), count**2, 3 if count < 10**5 else 1)


def test_rapidfuzz(measure: Measure, job: Job) -> None:
    size, a, b, rounds = job
    measure(
        f"{size}rapidfuzz cdist", lambda: process.cdist(a, b, scorer=fuzz.ratio, workers=-1), len(a) * len(b), rounds
    )


@pytest.mark.parametrize("way", ["", ", one thread"])
def test_paper(measure: Measure, paper: pysim.Model, job: Job, way: str) -> None:
    size, a, b, rounds = job
    matrix = functools.partial(paper.matrix, paper.encode(a), paper.encode(b), workers=1 if way else None)
    measure(f"{size}matrix, paper, encoded{way}", matrix, len(a) * len(b), rounds)


def test_dense(measure: Measure, job: Job) -> None:
    size, a, b, rounds = job
    left, right = (np.random.default_rng(0).random((len(side), 384), np.float32) for side in (a, b))
    measure(f"{size}dense product", lambda: left @ right.T, len(a) * len(b), rounds)


def test_filling(measure: Measure) -> None:
    """One thread's floor for any method that returns the matrix."""
    measure("filling a new matrix", lambda: np.ones((20_000, 20_000), np.float32), 20_000**2)


def test_numpy_baseline(measure: Measure, paper: pysim.Model, data: Path) -> None:
    a, b = ([paper.cut(text) for text in side] for side in workloads.halves(data))
    measure("NumPy baseline", peers.NumpyBaseline(a, b).matrix, len(a) * len(b), 2)


def test_tfidf(measure: Measure, data: Path) -> None:
    a, b = workloads.halves(data)

    def matrix() -> object:
        vectors = peers.tfidf_vectors(a + b)
        return (vectors[: len(a)] @ vectors[len(a) :].T).toarray()

    measure("TF-IDF with cutting", matrix, len(a) * len(b), 2)


def test_soft_cosine(measure: Measure, data: Path) -> None:
    a, b = (list(map(peers.rjieba_words, side[:5000])) for side in workloads.halves(data))
    measure("gensim soft cosine", peers.SoftCosine(a, b).matrix, len(a) * len(b), 2)


def test_minilm(measure: Measure, job: Job) -> None:
    pytest.importorskip("sentence_transformers")
    size, a, b, _ = job
    if size.startswith("10×"):
        pytest.skip("its time goes as the number of texts, which the smaller job shows")
    peers.minilm()
    measure(
        f"{size}MiniLM with encoding", lambda: peers.minilm_vectors(a) @ peers.minilm_vectors(b).T, len(a) * len(b), 1
    )


@pytest.fixture(scope="module")
def cilin_words() -> list[str]:
    return np.random.default_rng(0).permutation(list(pysim.Cilin.default().words)).tolist()


@pytest.mark.parametrize("rows", [5000, pytest.param(50_000, id="ten_times")])
def test_word_matrix(measure: Measure, cilin_words: list[str], rows: int) -> None:
    model, size = pysim.Model("paper", vectors=None), "10×: " * (rows > 5000)
    measure(
        f"{size}word_matrix, CiLin", lambda: model.word_matrix(cilin_words[:rows], cilin_words[-5000:]), rows * 5000
    )


@pytest.mark.parametrize("size", ["", pytest.param("10×: ", id="ten_times")])
def test_word_similarity_package(measure: Measure, cilin_words: list[str], size: str) -> None:
    from word_similarity import WordSimilarity2010

    peer, a, b = WordSimilarity2010(), cilin_words[: 1000 if size else 100], cilin_words[-100:]
    measure(f"{size}WordSimilarity", lambda: [peer.similarity(x, y) for x in a for y in b], len(a) * len(b), 3)


def test_hownet(measure: Measure, data: Path) -> None:
    model = pysim.Model("paper", thesaurus=pysim.HowNet.load(data / "hownet"), vectors=None)
    a, b = (side[:2000] for side in workloads.halves(data))
    measure("matrix, HowNet", lambda: model.matrix(a, b), len(a) * len(b), 2)


def test_hownet_in_python(measure: Measure, paper: pysim.Model, data: Path) -> None:
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from reference_hownet import HowNet

    hownet = HowNet(data / "hownet", "gb18030")
    a, b = ([paper.cut(text) for text in side[:30]] for side in workloads.halves(data))

    def words(x: str, y: str) -> float:
        return 1 if x == y else hownet.similarity(x, y) if x in hownet and y in hownet else 0

    measure("HowNet in plain Python", lambda: [peers.plain_paper_score(x, y, words) for x in a for y in b], 900, 2)
