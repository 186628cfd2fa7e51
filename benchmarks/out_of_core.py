"""File jobs on a Dask cluster on loopback, where no process may hold the input. Linux only.

python benchmarks/out_of_core.py DATA

Each job runs in one process, and then on two workers, one of which is killed midway. A watcher kills any process of the
second run whose resident memory passes the cap.
"""

import hashlib
import logging
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import distributed
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import workloads
from measuring import Table, markdown

ROWS, FILES, CAP = 1_000_000, 20, 800_000_000
JOBS = {
    "pairs": ["pairs", "rows", "--column", "text", "--column", "other"],
    "match": ["match", "asked.parquet", "rows", "--column", "text", "--cutoff", "0.95"],
    "dedup": ["dedup", "rows", "--column", "text"],
    "dedup at 0.95": ["dedup", "rows", "--column", "text", "--threshold", "0.95"],
}


def make_input(data: Path) -> int:
    """Rows of two texts and a whole review or two; a twentieth are copies. Gives their bytes."""
    texts, reviews, size = workloads.joined_clauses(data, ROWS), workloads.paragraphs(data), 0
    texts[::20] = [text + "啊" for text in texts[7::20][::-1]]
    Path("rows").mkdir()
    for part in range(FILES):
        ids = range(part * ROWS // FILES, (part + 1) * ROWS // FILES)
        bodies = [reviews[n % len(reviews)] + reviews[n // 7 % len(reviews)] for n in ids]
        table = pa.table(
            {"id": ids, "text": [texts[n] for n in ids], "other": [texts[-n] for n in ids], "body": bodies}
        )
        pq.write_table(table, f"rows/{part:02}.parquet")
        size += table.nbytes
    pq.write_table(pa.table({"text": texts[::50]}), "asked.parquet")
    return size


def digest(folder: str) -> str:
    def rows() -> Iterator[object]:
        for file in sorted(Path(folder).iterdir()):
            for batch in pq.ParquetFile(file).iter_batches(5000):
                yield from zip(*batch.to_pydict().values(), strict=True)

    found = hashlib.sha256()
    for row in rows():
        found.update(hash(tuple(cell for cell in row if cell is not None)).to_bytes(8, signed=True))
    return found.hexdigest()


def watched(command: list[str], cluster: distributed.LocalCluster) -> tuple[float, list[int], bool]:
    """The seconds, the peaks of the command and of any worker, and whether one was killed."""
    start, peaks, is_killed = time.perf_counter(), [0, 0], False
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as job:
        while job.poll() is None:
            workers = [worker.pid for worker in cluster.workers.values() if worker.pid]
            for pid in (job.pid, *workers):
                try:
                    memory = psutil.Process(pid).memory_info().rss
                except psutil.Error:
                    continue
                peaks[pid != job.pid] = max(peaks[pid != job.pid], memory)
                if memory > CAP:
                    os.kill(pid, signal.SIGKILL)
            if not is_killed and len(list(Path().glob("many.shards/texts-*"))) >= 8:
                os.kill(workers[0], signal.SIGKILL)
                is_killed = True
            time.sleep(0.02)
    if job.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, peaks, is_killed


def main(data: Path) -> None:
    print(f"{make_input(data) / 1e6:,.0f} MB of rows; a cap of {CAP / 1e6:,.0f} MB")
    table: Table = [["job", "one process, s", "cluster, s", "command, MB", "worker, MB", "killed", "equal"]]
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, silence_logs=logging.CRITICAL, **loopback
    ) as cluster:
        for name, job in JOBS.items():
            command, start = [sys.executable, "-m", "pysim", *job], time.perf_counter()
            subprocess.run([*command, "-o", "one/"], check=True)
            alone, remote = time.perf_counter() - start, ["-o", "many/", "--scheduler", cluster.scheduler_address]
            seconds, peaks, is_killed = watched(
                [*command, *remote, "--shard-size", "100000" if "dedup" in name else "20000"], cluster
            )
            table.append(
                [name, alone, seconds, *(peak // 10**6 for peak in peaks), is_killed, digest("one") == digest("many")]
            )
    print(markdown(table))


if __name__ == "__main__":
    given = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(given)
