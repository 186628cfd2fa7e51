"""A real server on loopback, under wrk, which shares its cores. Linux only.

python benchmarks/server.py DATA [rate] [soak]
"""

import contextlib
import http.client
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil
import workloads
from measuring import Row, markdown

import pysim

Requests = list[tuple[str, dict[str, Any]]]
ROUNDS, RATE_SECONDS, SOAK_SECONDS, SAVE_EVERY = 5, 5, 300, 15


@contextlib.contextmanager
def serving(*options: str) -> Iterator[tuple[subprocess.Popen[str], int]]:
    command = [sys.executable, "-m", "pysim", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield server, int(re.findall(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[0])
        finally:
            server.terminate()


def ask(connection: http.client.HTTPConnection, path: str, body: object = None) -> Any:
    method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
    connection.request(method, path, content, {"Content-Type": "application/json"})
    return json.loads(connection.getresponse().read())


def load(port: int, requests: Requests, connections: int, seconds: int) -> dict[str, float]:
    """wrk's figures, and those of /health meanwhile. Texts are escaped to ASCII, as Python's clients send them."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(f"{path} {json.dumps(body)}\n" for path, body in requests)
        file.flush()
        options = f"-t1 -c{connections} -d{seconds} --timeout 30 http://127.0.0.1:{port}".split()
        script, probe = Path(__file__).with_name("requests.lua"), http.client.HTTPConnection("127.0.0.1", port)
        waits = []
        with subprocess.Popen(["wrk", "-s", script, *options, "--", file.name], stdout=subprocess.PIPE) as wrk:
            while wrk.poll() is None:
                time.sleep(0.05)
                start = time.perf_counter()
                assert ask(probe, "/health") == {"status": "ok"}
                waits.append(1000 * (time.perf_counter() - start))
            figures: dict[str, float] = json.loads(wrk.communicate()[0].splitlines()[-1])
    return figures | {"health": statistics.median(waits), "health p99": statistics.quantiles(waits, n=100)[-1]}


def reranks(data: Path) -> Requests:
    asked = zip(workloads.clauses(data), workloads.passages(data, 100), strict=False)
    return [("/v1/rerank", {"query": query, "documents": texts, "return_documents": True}) for query, texts in asked]


def library_rate(requests: Requests, threads: int) -> float:
    """With so many calls at a time; the best round, with one thread for each call or with all."""
    model, rates = pysim.Model(), []
    for workers in [None, 1] * 4:
        with ThreadPoolExecutor(threads) as pool:
            start = time.perf_counter()
            for _, body in requests:
                pool.submit(model.rerank, body["query"], body["documents"], workers=workers)
        rates.append(len(requests) / (time.perf_counter() - start))
    return max(rates)


def rate(data: Path) -> list[Row]:
    """The two take turns, since a machine's speed drifts. Each row is the round with the median ratio."""
    requests = reranks(data)
    rows: list[Row] = [
        [*"connections|a second|the library|ratio|median, ms|p99, ms|/health: median|p99|failed".split("|")]
    ]
    with serving() as (_, port):
        for connections in (1, 4, 64):
            threads = min(connections, psutil.cpu_count())
            rounds = [
                (library_rate(requests, threads), load(port, requests, connections, RATE_SECONDS))
                for _ in range(ROUNDS)
            ]
            library, found = sorted(rounds, key=lambda each: each[1]["rate"] / each[0])[ROUNDS // 2]
            times = (found[name] for name in ("median", "p99", "health", "health p99"))
            rows.append(
                [
                    connections,
                    round(found["rate"]),
                    round(library),
                    f"{found['rate'] / library:.2f}×",
                    *times,
                    sum(each["failed"] for _, each in rounds),
                ]
            )
    return rows


def soak(data: Path) -> list[Row]:
    """Every endpoint at once, while an index of 100,000 texts gives way to new ones."""
    clauses, requests = workloads.clauses(data), reranks(data)
    for at in range(len(requests)):
        a, b, *others = clauses[-100 * at - 101 : -100 * at - 1]
        requests += [
            ("/v1/search", {"query": a, "by": ("similarity", "relevance")[at % 2]}),
            ("/v1/search", {"query": b, "where": {"half": 1}}),
            ("/v1/similarity", {"pairs": [[a, other] for other in others]}),
            ("/v1/explain", {"a": a, "b": b}),
        ]
    requests.sort(key=lambda request: hash(str(request)))

    def save(turn: int) -> int:
        index, texts = pysim.Index(), clauses[10_000 * turn :][: 100_000 + turn]
        index.add(texts, metadata=[{"half": n % 2} for n in range(len(texts))])
        index.save(folder)
        return len(index)

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        save(0)
        with serving("--index", folder) as (server, port):
            running, start = pool.submit(load, port, requests, 64, SOAK_SECONDS), time.monotonic()
            probe, memory, taken = http.client.HTTPConnection("127.0.0.1", port), [], 0
            for turn in range(1, SOAK_SECONDS // SAVE_EVERY + 1):
                size = save(turn)
                time.sleep(max(start + SAVE_EVERY * turn - time.monotonic(), 0))
                taken += ask(probe, "/v1/info")["texts"] == size
                memory.append(psutil.Process(server.pid).memory_info().rss // 10**6)
            found = running.result()
    minutes = ", ".join(str(max(memory[at : at + 4])) for at in range(0, len(memory), 4))
    return [
        [*"requests|failed|median, ms|p99, ms|/health: p99|saves taken up|resident MB, each minute".split("|")],
        [
            *(found[name] for name in ("requests", "failed", "median", "p99", "health p99")),
            f"{taken} of {turn}",
            minutes,
        ],
    ]


if __name__ == "__main__":
    for name in sys.argv[2:] or ["rate", "soak"]:
        print(markdown({"rate": rate, "soak": soak}[name](Path(sys.argv[1]))), flush=True)
