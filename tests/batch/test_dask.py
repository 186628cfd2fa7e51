"""Jobs on a real cluster, on loopback."""

import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pyarrow.parquet as pq
import pytest
from distributed import LocalCluster


@pytest.fixture(scope="module")
def cluster():
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, silence_logs=logging.CRITICAL, **loopback
    ) as it:
        yield it


def test_dask_gives_the_same_output(files, tmp_path, run, cluster):
    for job in (
        ["pairs", "pairs.tsv"],
        ["match", "a.txt", "b.txt", "-k", 3],
        ["dedup", "a.txt", "--mark"],
        ["dedup", "a.txt", "--threshold", 0.9],
    ):
        assert run(*job, "--scheduler", cluster.scheduler_address, "--shard-size", 130) == run(*job)


PARQUET_JOBS = [
    ["pairs", "in", "--column", "a", "--column", "b"],
    ["match", "in", "in", "--query-column", "a", "--corpus-column", "b", "-k", 2, "--on", "shop", "--where", "id>=9"],
    ["dedup", "in", "--column", "a"],
    [
        "dedup",
        "in",
        "--column",
        "a",
        "--mark",
        "--threshold",
        0.9,
        "--against",
        "in/shop=0/0.parquet",
        "--against-column",
        "b",
    ],
]


@pytest.mark.parametrize("job", PARQUET_JOBS, ids=lambda job: job[0])
def test_workers_read_and_write_their_own_parts(folder, tmp_path, run, cluster, job):
    remote = ["--scheduler", cluster.scheduler_address, "--shard-size", 100]
    _, wanted_notes = run(*job, "-o", "one.parquet", notes=True)
    _, notes = run(*job, *remote, "-o", "parts/", notes=True)
    assert pq.read_table(tmp_path / "parts").equals(pq.read_table(tmp_path / "one.parquet"))
    assert len(list((tmp_path / "parts").iterdir())) == 6
    assert sorted(notes.splitlines()) == sorted(wanted_notes.splitlines())
    assert "row 1: " in notes
    assert run(*job, *remote) == run(*job)
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_dir()) == ["in", "parts"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("victim", ["worker", "job"])
def test_a_kill_midway_changes_nothing(files, tmp_path, run, cluster, victim):
    job = ["match", "a.txt", "b.txt", "--scheduler", cluster.scheduler_address, "--shard-size", "40", "-o", "out.tsv"]
    with subprocess.Popen([sys.executable, "-m", "pysim", *job], cwd=tmp_path) as process:
        while len(list(tmp_path.glob("out.tsv.shards/shard-*"))) < 10:
            assert process.poll() is None
            time.sleep(0.005)
        os.kill(process.pid if victim == "job" else next(iter(cluster.workers.values())).pid, signal.SIGKILL)
        assert not (tmp_path / "out.tsv").exists()
    if victim == "job":
        resumed = subprocess.run(process.args, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert 10 <= int(resumed.stderr.split("reused ")[1].split()[0]) < 225
    assert (tmp_path / "out.tsv").read_text("utf-8") == run("match", "a.txt", "b.txt")


SCHEDULER = """
import distributed, time
cluster = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None,
                                   scheduler_kwargs={"dashboard_address": "127.0.0.1:0"})
print(cluster.scheduler_address, flush=True)
time.sleep(600)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP"])
def test_a_lost_scheduler_is_one_line(files, tmp_path, fate):
    with ExitStack() as stack:

        def start(*arguments, **options):
            process = stack.enter_context(
                subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, text=True, **options)
            )
            stack.callback(process.kill)
            return process

        scheduler = start("-c", SCHEDULER, stdout=subprocess.PIPE)
        address = scheduler.stdout.readline().strip()
        loopback = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        start("-m", "distributed.cli.dask_worker", address, "--no-nanny", *loopback, stderr=subprocess.DEVNULL)
        job = ["match", "a.txt", "b.txt", "--scheduler", address, "--shard-size", "10", "-o", "out.tsv"]
        process = start("-m", "pysim", *job, stderr=subprocess.PIPE)
        while len(list(tmp_path.glob("out.tsv.shards/shard-*"))) < 10:
            assert process.poll() is None
            time.sleep(0.005)
        scheduler.send_signal(getattr(signal, fate))
        lines = [line for line in process.communicate(timeout=60)[1].splitlines() if "no workers yet" not in line]
    assert (process.returncode, len(lines), "scheduler has gone away" in lines[0]) == (1, 1, True), "\n".join(lines)
    assert len(list(tmp_path.glob("out.tsv.shards/shard-*"))) >= 10
