"""Times each contender with pytest-benchmark, and ends the run with the ratios between them."""

import os
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from measuring import Table, markdown
from threadpoolctl import threadpool_info

import pysim
from pysim._core import isa
from pysim.support.workers import thread_count

FILTERS = ("where, a half", "where, a hundredth", "where, in and gte", "distinct", "strict")
RATIOS = [  # ours, and the peer
    ("matrix, default, raw text", "dense product"),
    ("matrix, default, raw text", "rapidfuzz cdist"),
    ("matrix, default, raw text, AVX2", "rapidfuzz cdist"),
    ("matrix, default, raw text", "gensim soft cosine"),
    ("matrix, default, raw text", "MiniLM with encoding"),
    ("matrix, default, raw text", "TF-IDF with cutting"),
    ("matrix, default, raw text", "filling a new matrix"),
    ("matrix by relevance, raw text", "matrix, default, raw text"),
    ("matrix, paper, encoded", "dense product"),
    ("matrix, paper, encoded", "NumPy baseline"),
    ("matrix, paper, encoded", "matrix, paper, encoded, one thread"),
    ("topk, raw text", "bm25s with cutting and indexing"),
    ("topk by relevance, raw text", "bm25s with cutting and indexing"),
    ("topk of 200,000 clauses", "topk of 20,000 clauses"),
    *((name, "rjieba.cut of both texts") for name in ("encode", "paired", "similarity")),
    ("word_matrix, CiLin", "WordSimilarity"),
    ("matrix, HowNet", "HowNet in plain Python"),
    ("Index.search", "tantivy"),
    ("Index.search, one thread", "tantivy"),
    ("Index.search", "bm25s"),
    *((name, "Index.search") for name in FILTERS),
    ("rerank", "MiniLM reranking"),
    *(
        (name, f"MinHash LSH{way}")
        for way in ("", ", trigrams hashed by NumPy")
        for name in ("duplicates at 0.95", "duplicates, same")
    ),
    ("pairs, CSV", "paired, a million"),
    ("pairs, Parquet", "paired, a million"),
    ("pysim score", "import jieba and cut"),
]
SIZES = ("", "reviews: ", "a tenth: ", "10×: ", "paragraphs: ")
RATES: dict[str, tuple[float, float]] = {}  # work a second, and seconds


@pytest.fixture(scope="session")
def data() -> Path:
    if not os.environ.get("PYSIM_DATA"):
        pytest.exit("name the data folder: make bench DATA=FOLDER")
    return Path(os.environ["PYSIM_DATA"])


@pytest.fixture(scope="session")
def model() -> pysim.Model:
    return pysim.Model()


@pytest.fixture(scope="session")
def paper() -> pysim.Model:
    return pysim.Model("paper")


@pytest.fixture
def measure(benchmark: Any) -> Callable[..., None]:
    def measure(name: str, function: Callable[[], object], work: float, rounds: int = 5, kept: str = "min") -> None:
        """Keeps the best round, or the mean. The result is dropped inside the timing, for every contender alike."""
        benchmark.pedantic(lambda: function() is None, rounds=rounds)
        seconds = getattr(benchmark.stats.stats, kept)
        RATES[name] = work / seconds, seconds

    return measure


def _short(rate: float) -> str:
    return f"{rate / 1e6:,.{0 if rate > 1e8 else 1}f} M" if rate > 1e6 else f"{rate:,.{0 if rate > 100 else 1}f}"


def pytest_terminal_summary(terminalreporter: Any) -> None:
    rows: Table = [["pysim", "a second", "beside", "a second", "ratio"]]
    for size in SIZES:
        for ours, peer in RATIOS:
            if size + ours in RATES and size + peer in RATES:
                a, b = RATES[size + ours][0], RATES[size + peer][0]
                rows.append([size + ours, f"{_short(a)}", peer, f"{_short(b)}", f"{a / b:,.2f}×"])
    blas = sorted({str(pool.get("architecture")) for pool in threadpool_info() if pool["user_api"] == "blas"})
    terminalreporter.write_line(f"{platform.machine()}, {thread_count(None)} cores, {isa.active()}, BLAS {blas}")
    terminalreporter.write_line(markdown(rows))
    terminalreporter.write_line(markdown([["job", "seconds"], *([name, f"{s:.3f}"] for name, (_, s) in RATES.items())]))
