"""Search and reranking, in queries a second; top-k, in pairs a second; duplicates, in texts a second."""

import functools
import importlib.util
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peers
import pytest
import workloads

import pysim

Measure = Callable[..., None]
QUERIES, ROUNDS = 500, 4
FILTERS: dict[str, dict[str, Any]] = {
    "where, a half": {"where": {"half": 1}},
    "where, a hundredth": {"where": {"hundredth": 1}},
    "where, in and gte": {"where": {"hundredth": {"in": [*range(0, 100, 5)]}, "answer": {"gte": 9000}}},
    "distinct": {"distinct": "answer"},
    "strict": {"strict": True},
}


def each_query(measure: Measure, name: str, search: Callable[[str], object], queries: list[str]) -> None:
    """Each round has queries that the process has not seen, one at a call. The mean of all rounds counts."""
    search("第一次")
    rounds = iter([queries[first::ROUNDS] for first in range(ROUNDS)])
    measure(
        name, lambda: all(search(query) is not None for query in next(rounds)), len(queries) / ROUNDS, ROUNDS, "mean"
    )


@pytest.fixture(scope="module", params=["clauses", "reviews", "tenth", "ten_times", "paragraphs"])
def job(request: pytest.FixtureRequest, data: Path) -> tuple[str, str, list[str], list[str]]:
    """The prefix of its names, the score, the corpus, and queries that are not among its texts."""
    queries, clauses = workloads.clauses(data)[: QUERIES * ROUNDS], workloads.clauses(data)[QUERIES * ROUNDS :]
    if request.param == "clauses":
        return "", "similarity", clauses, queries
    if request.param == "reviews":
        return "reviews: ", "relevance", workloads.reviews(data), queries
    if request.param == "paragraphs":
        return "paragraphs: ", "similarity", workloads.paragraphs(data)[100:], workloads.paragraphs(data)[:100]
    if request.param == "tenth":
        return "a tenth: ", "similarity", clauses[::10], queries
    return "10×: ", "similarity", workloads.spliced_clauses(data, 10 * len(clauses)), queries[:400]


@pytest.mark.parametrize("workers", [None, 1])
def test_search(measure: Measure, job: tuple[str, str, list[str], list[str]], workers: int | None) -> None:
    size, by, texts, queries = job
    index = pysim.Index(pysim.Model())
    index.add(texts)
    search = functools.partial(index.search, by=by, workers=workers)
    each_query(measure, f"{size}Index.search{', one thread' * bool(workers)}", search, queries)


@pytest.mark.parametrize(("name", "peer"), [("tantivy", peers.Tantivy), ("bm25s", peers.Bm25s)])
def test_peers(measure: Measure, job: tuple[str, str, list[str], list[str]], name: str, peer: Any) -> None:
    size, _, texts, queries = job
    each_query(measure, size + name, peer(texts).search, queries)


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("size", ["", "reviews: "], ids=["clauses", "reviews"])
def test_filters(measure: Measure, data: Path, size: str, name: str) -> None:
    queries, clauses = workloads.clauses(data)[: QUERIES * ROUNDS], workloads.clauses(data)[QUERIES * ROUNDS :]
    texts, by = (workloads.reviews(data), "relevance") if size else (clauses, "similarity")
    index = pysim.Index(pysim.Model())
    index.add(texts, metadata=[{"half": n % 2, "hundredth": n % 100, "answer": n // 4} for n in range(len(texts))])
    each_query(measure, size + name, functools.partial(index.search, by=by, **FILTERS[name]), queries)


def test_rerank(measure: Measure, data: Path) -> None:
    model, batches = pysim.Model(), iter(workloads.passages(data, 41))
    each_query(measure, "rerank", lambda query: model.rerank(query, next(batches)), workloads.clauses(data)[:40])


@pytest.mark.skipif(not importlib.util.find_spec("sentence_transformers"), reason="needs sentence-transformers")
def test_minilm_rerank(measure: Measure, data: Path) -> None:
    """It reads only the first 128 tokens of each passage."""
    batches = iter(workloads.passages(data, 9))

    def rerank(query: str) -> object:
        vectors = peers.minilm_vectors([query, *next(batches)])
        return (vectors[1:] @ vectors[0]).argsort()

    each_query(measure, "MiniLM reranking", rerank, workloads.clauses(data)[:8])


def test_topk(measure: Measure, model: pysim.Model, data: Path) -> None:
    a, b = workloads.halves(data)
    measure("topk, raw text", lambda: model.topk(a, b, 10), len(a) * len(b), 3)


def test_topk_by_relevance(measure: Measure, model: pysim.Model, data: Path) -> None:
    a, b = workloads.halves(data)
    measure("topk by relevance, raw text", lambda: model.topk(a, b, 10, by="relevance"), len(a) * len(b), 2)


def test_bm25s_topk(measure: Measure, data: Path) -> None:
    a, b = workloads.halves(data)
    measure("bm25s with cutting and indexing", lambda: peers.Bm25s(b).search(*a, threads=-1), len(a) * len(b), 3)


@pytest.fixture(scope="module", params=["sentences", "paragraphs"])
def copies(request: pytest.FixtureRequest, data: Path) -> tuple[str, list[str]]:
    if request.param == "paragraphs":
        return "paragraphs: ", workloads.paragraphs(data)
    return "", workloads.joined_clauses(data, 500_000)


@pytest.mark.parametrize(("name", "threshold"), [("duplicates at 0.95", 0.95), ("duplicates, same", None)])
def test_duplicates(
    measure: Measure, model: pysim.Model, copies: tuple[str, list[str]], name: str, threshold: float
) -> None:
    size, texts = copies
    measure(size + name, lambda: model.duplicates(texts, threshold), len(texts), 3)


@pytest.mark.parametrize("way", ["", ", trigrams hashed by NumPy"])
def test_minhash(measure: Measure, copies: tuple[str, list[str]], way: str) -> None:
    size, texts = copies
    measure(f"{size}MinHash LSH{way}", lambda: peers.minhash_copies(texts, bool(way)), len(texts), 3)
