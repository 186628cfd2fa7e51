"""Every feature through each interface, on one item, a hundred and many, short and long, with three models.

python benchmarks/wide.py DATA [library] [commands] [server] [frameworks] [default] [paper] [floats]
"""

import csv
import http.client
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import server
import workloads
from measuring import Table, markdown

import pysim

# From a saved model, and so many texts and as many others, to each job by its name.
Jobs = Callable[[str, list[str], list[str]], Iterator[tuple[str, Callable[[], object]]]]
SIZES = {"short": (1, 100, 1_000_000), "long": (1, 100, 20_000)}
FEWER = 10_000  # for the server's limit; and for jobs that grow as the square, or run Python for each item


def seconds(job: Callable[[], object]) -> float:
    """The best of up to ten rounds, in about a fifth of a second."""
    times: list[float] = []
    while len(times) < 10 and sum(times) < 0.2:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def library(folder: str, a: list[str], b: list[str]) -> Iterator[tuple[str, Callable[[], object]]]:
    model, side = pysim.Model.load(folder), math.isqrt(len(a))
    model.paired(a[:1000], b[:1000])
    yield "paired", lambda: model.paired(a, b)
    yield "paired by relevance", lambda: model.paired(a, b, by="relevance")
    yield "matrix, a square of so many pairs", lambda: model.matrix(a[:side], b[:side])
    yield "the same by relevance", lambda: model.matrix(a[:side], b[:side], by="relevance")
    yield "matrix, one row", lambda: model.matrix(b[:1], a)
    yield "rerank", lambda: model.rerank(b[0][:20], a, 10)
    yield "topk, ten queries", lambda: model.topk(b[:10], a)
    yield "duplicates", lambda: model.duplicates(a)
    yield "duplicates at 0.95, up to 100,000", lambda: model.duplicates(a[:100_000], 0.95)
    yield "cluster, up to 10,000", lambda: model.cluster(a[:FEWER])
    yield "explain, up to 100", lambda: list(map(model.explain, a[:100], b))
    yield "Index.add", lambda: pysim.Index(model).add(a)
    index, queries = pysim.Index(model), (text[:20] for text in b * 40)
    index.add(a)
    for by in ("similarity", "relevance"):
        index.search(b[-1][:20], by=by)
        yield f"Index.search by {by}", lambda by=by: index.search(next(queries), by=by)


def commands(folder: str, a: list[str], b: list[str]) -> Iterator[tuple[str, Callable[[], object]]]:
    def run(line: str) -> Callable[[], object]:
        words = [sys.executable, "-m", "pysim", *line.split(), *["--model", folder] * ("search" not in line)]
        return lambda: subprocess.run(words, cwd=work, check=True, capture_output=True)

    with tempfile.TemporaryDirectory() as work:
        for name, rows in (("rows", zip(a, b, strict=True)), ("ten", zip(b[:10], b, strict=False))):
            with open(Path(work, f"{name}.csv"), "w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("a", "b"), *rows])
        yield "pysim pairs", run("pairs rows.csv --column a --column b -o out.csv")
        yield "pysim match, ten queries", run("match ten.csv rows.csv --column a -o out.csv")
        yield "pysim dedup", run("dedup rows.csv --column a -o out.csv")
        yield "pysim index add", run("index add index rows.csv --column a")
        yield "pysim index search", run("index search index 怎么还款")


def served(folder: str, a: list[str], b: list[str]) -> Iterator[tuple[str, Callable[[], object]]]:
    def ask(path: str, field: str, **body: Any) -> Callable[[], object]:
        return lambda: server.ask(connection, path, body)[field]

    most = min(FEWER, 10**6 // len(a[0] + b[0]))
    with server.serving("--model", folder) as (_, port):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        yield (
            "/v1/rerank, up to a million characters",
            ask("/v1/rerank", "results", query=b[0][:20], documents=a[:most]),
        )
        yield "/v1/similarity, likewise", ask("/v1/similarity", "scores", pairs=list(zip(a[:most], b, strict=False)))


def frameworks(folder: str, a: list[str], b: list[str]) -> Iterator[tuple[str, Callable[[], object]]]:
    from langchain_core.documents import Document
    from llama_index.core.schema import NodeWithScore, TextNode

    from pysim.integrations import langchain, llamaindex

    model, query, texts = pysim.Model.load(folder), b[0][:20], a[:FEWER]
    documents, nodes = list(map(Document, texts)), [NodeWithScore(node=TextNode(text=text)) for text in texts]
    compressor, reranker = (
        langchain.PysimCompressor(model=model, top_n=10),
        llamaindex.PysimRerank(model=model, top_n=10),
    )
    yield "PysimCompressor, up to 10,000", lambda: compressor.compress_documents(documents, query)
    yield "PysimRerank, likewise", lambda: reranker.postprocess_nodes(nodes, query_str=query)
    (index := pysim.Index(model)).add(a)
    index.search(query, by="relevance")
    yield "LangChain's retriever", lambda: langchain.PysimRetriever(index=index).invoke(query)
    yield "LlamaIndex's retriever", lambda: llamaindex.PysimRetriever(index).retrieve(query)


def own_vectors() -> pysim.Vectors:
    """The bundled words, turned into 300 dimensions of floats."""
    bundled = pysim.Vectors.bundled()
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(300, bundled.dimensions)))[0].T.astype(np.float32)
    return pysim.Vectors.from_arrays(words := list(bundled.words), np.array([bundled[word] for word in words]) @ turn)


def table(data: Path, jobs: Jobs, folder: str) -> Table:
    rows: dict[str, list[object]] = {"milliseconds": [f"{size:,} {kind}" for kind in SIZES for size in SIZES[kind]]}
    for kind, sizes in SIZES.items():
        texts = workloads.other_texts(data, 2 * sizes[-1], kind == "long")
        for size in sizes:
            for name, job in jobs(folder, texts[:size], texts[-size:]):
                time = 1000 * seconds(job)
                rows.setdefault(name, []).append(f"{time:,.{max(0, 1 - math.floor(math.log10(time)))}f}")
    return [[name, *cells] for name, cells in rows.items()]


if __name__ == "__main__":
    interfaces = {"library": library, "commands": commands, "server": served, "frameworks": frameworks}
    models = {
        "default": pysim.Model(),
        "paper": pysim.Model("paper"),
        "floats": pysim.Model(vectors=own_vectors()),
    }
    for title in [each for each in models if each in sys.argv] or models:
        model = models[title]
        with tempfile.TemporaryDirectory() as saved:
            model.save(saved)
            for interface in [each for each in interfaces if each in sys.argv] or interfaces:
                found = table(Path(sys.argv[1]), interfaces[interface], saved)
                print(f"{title}, {interface}\n{markdown(found)}", flush=True)
