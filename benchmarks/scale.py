"""Memory, and how time grows. Each job runs in a process of its own, so its peak is its own. Linux only.

python benchmarks/scale.py DATA [matrix] [duplicates] [index] [streaming] [vectors]
"""

import functools
import itertools
import multiprocessing
import re
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import workloads

import pysim
from pysim import batch

Row = list[object]


def megabytes(field: str) -> int:
    return round(int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6)


def timed(function: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def apart(function: Callable[..., Row], *arguments: object) -> Row:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def matrix_row(data: Path) -> Row:
    model = pysim.Model("paper")
    a, b = map(model.encode, workloads.halves(data))
    before = megabytes("VmRSS")
    result = round(model.matrix(a, b).nbytes / 1e6)
    return ["20,000 × 20,000", result, megabytes("VmHWM") - before - result]


def duplicates_row(data: Path, kind: str) -> Row:
    pool, tails = workloads.clauses(data), ["", "啊", "呀", "了", "吧", "！", "呢", "哦"]
    make: dict[str, Callable[[int], str]] = {
        "clauses": pool.__getitem__,
        "near copies of 100 texts": lambda n: (
            f"{pool[n % 100]}，{pool[n % 100 + 100]}{tails[n // 100 % 8]}{tails[n // 800 % 8]}"
        ),
        "one template, with different numbers": lambda n: f"您的订单{n}已经发货，请注意查收",
    }
    groups, seconds = timed(lambda: pysim.Model().duplicates([make[kind](n) for n in range(200_000)], 0.95))
    return [kind, f"{sum(len(group) - 1 for group in groups):,}", seconds, megabytes("VmHWM")]


def saved_index_row(data: Path, count: int, folder: str) -> Row:
    texts, index = workloads.spliced_clauses(data, count), pysim.Index()
    ids, build = timed(lambda: index.add(texts))
    index.save(folder)
    size = sum(file.stat().st_size for file in Path(folder).iterdir())
    return [
        f"{count:,}",
        build,
        (size - sum(len(f"{id}{text}".encode()) for id, text in zip(ids, texts, strict=True))) // count,
    ]


def opened_index_row(queries: list[str], folder: str) -> Row:
    index, load = timed(lambda: pysim.Index.load(folder))
    before = megabytes("RssAnon")
    _, first = timed(lambda: index.search("第一次"))
    _, search = timed(lambda: [index.search(query) for query in queries])
    memory = (megabytes("RssAnon") - before) * 10**6 // len(index)
    index.add(["第一次"])
    _, add = timed(lambda: [index.add([text]) for text in queries])
    return [round(1000 * load), first, *(f"{1000 * each / len(queries):.2f}" for each in (search, add)), memory]


def index_row(data: Path, count: int) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        return apart(saved_index_row, data, count, folder) + apart(
            opened_index_row, workloads.clauses(data)[:500], folder
        )


def streaming_row(data: Path, job: str, count: int) -> Row:
    a, b = workloads.halves(data)
    with tempfile.TemporaryDirectory() as folder:
        source, corpus, output = (Path(folder, name) for name in ("in.csv", "faq.txt", "out.csv"))
        corpus.write_text("\n".join(b[:1000]), "utf-8")
        pairs = itertools.cycle([text.replace('"', "") for text in pair] for pair in zip(a, b, strict=True))
        with source.open("w", encoding="utf-8") as file:
            file.write("id,a,b\n")
            file.writelines(f'{n},"{x} {n}","{y}"\n' for n, (x, y) in zip(range(count), pairs, strict=False))
        run = batch.pairs if job == "pairs" else functools.partial(batch.match, corpus=corpus, column="a")
        _, seconds = timed(lambda: run(source, output=output))
    return [job, f"{count:,}", f"{count / seconds:,.0f}", megabytes("VmHWM")]


def vectors_row(folder: str) -> Row:
    model, seconds = timed(lambda: pysim.Model(vectors=pysim.Vectors.load(folder)))
    model.similarity("词1 词2", "词3")
    return [seconds, megabytes("RssFile"), megabytes("RssAnon")]


def vectors_rows(data: Path) -> list[Row]:
    rows = np.random.default_rng(0).random((1_000_000, 200), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        pysim.Vectors.from_arrays([f"词{n}" for n in range(len(rows))], rows).save(folder)
        return [apart(vectors_row, folder)]


KINDS = ("clauses", "near copies of 100 texts", "one template, with different numbers")
TABLES: dict[str, tuple[str, Callable[[Path], list[Row]]]] = {
    "matrix": ("matrix|result, MB|working memory, MB", lambda data: [apart(matrix_row, data)]),
    "duplicates": (
        "200,000 texts|copies found|seconds|peak, MB",
        lambda data: [apart(duplicates_row, data, kind) for kind in KINDS],
    ),
    "index": (
        "sentences|add, s|saved bytes each|open, ms|first search, s|search, ms|add one, ms|bytes each in memory",
        lambda data: [index_row(data, count) for count in (46_700, 467_000, 4_670_000)],
    ),
    "streaming": (
        "job|rows|rows a second|peak, MB",
        lambda data: [apart(streaming_row, data, job, n) for job in ("pairs", "match") for n in (10**6, 10**7)],
    ),
    "vectors": ("1,000,000 × 200 vectors: open, s|shared, MB|private, MB", vectors_rows),
}

if __name__ == "__main__":
    for name in sys.argv[2:] or TABLES:
        header, rows = TABLES[name]
        print(workloads.markdown([list(header.split("|")), *rows(Path(sys.argv[1]))]), flush=True)
