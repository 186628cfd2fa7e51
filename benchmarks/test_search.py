"""Search, in queries a second; top-k and duplicates, in pairs a second."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import peers
import pytest
import workloads

import pysim

Measure = Callable[..., None]
Job = tuple[str, list[str], list[str]]  # the prefix of its names, the corpus, and the queries


@pytest.fixture(scope="module", params=["clauses", "ten_times", "paragraphs"])
def job(request: pytest.FixtureRequest, data: Path) -> Job:
    texts = workloads.paragraphs(data) if request.param == "paragraphs" else workloads.clauses(data)
    queries = texts[:100]  # like the corpus, and not in it
    if request.param == "ten_times":
        return "10×: ", workloads.joined_clauses(data, 4_600_000), queries[:20]
    return "paragraphs: " * (request.param == "paragraphs"), texts[100:], queries


def test_search(measure: Measure, model: pysim.Model, job: Job) -> None:
    size, texts, queries = job
    index = pysim.Index(model)
    index.add(texts)
    measure(f"{size}Index.search", lambda: [index.search(query, 10) for query in queries], len(queries), 3)


def test_flat_scan(measure: Measure, job: Job) -> None:
    size, texts, queries = job
    vectors = np.random.default_rng(0).random((len(texts), 384), np.float32)

    def search() -> object:
        return [np.argpartition(vectors @ query, -10)[-10:] for query in vectors[: len(queries)]]

    measure(f"{size}flat scan", search, len(queries), 3)


def test_bm25s_search(measure: Measure, data: Path) -> None:
    queries, index = workloads.clauses(data)[:100], peers.bm25_index(peers.jieba_words(workloads.clauses(data)[100:]))

    def search() -> object:
        return [index.retrieve(peers.jieba_words([query]), k=10, show_progress=False) for query in queries]

    measure("bm25s, one query", search, len(queries), 3)


def test_topk(measure: Measure, model: pysim.Model, data: Path) -> None:
    a, b = workloads.halves(data)
    measure("topk, raw text", lambda: model.topk(a, b, 10), len(a) * len(b), 3)


def test_bm25s_topk(measure: Measure, data: Path) -> None:
    a, b = workloads.halves(data)

    def search() -> object:
        return peers.bm25_index(peers.jieba_words(b)).retrieve(peers.jieba_words(a), k=10, show_progress=False)

    measure("bm25s with cutting and indexing", search, len(a) * len(b), 2)


@pytest.mark.parametrize("size", ["", "paragraphs: "], ids=["clauses", "paragraphs"])
def test_duplicates(measure: Measure, model: pysim.Model, data: Path, size: str) -> None:
    texts = workloads.paragraphs(data) if size else workloads.clauses(data)[:200_000]
    measure(f"{size}duplicates", lambda: model.duplicates(texts, 0.95), len(texts) ** 2, 2)
