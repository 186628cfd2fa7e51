"""Time, memory and tables, for the benchmarks that are scripts."""

import multiprocessing
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

Row = list[object]
Table = list[Row]


def megabytes(field: str) -> int:
    return round(int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6)


def timed(function: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def apart(function: Callable[..., Row], *arguments: object) -> Row:
    """In a process of its own, so that its peak is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def markdown(rows: Table) -> str:
    lines = [" | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row) for row in rows]
    lines.insert(1, " | ".join(["---"] * len(rows[0])))
    return "\n".join(f"| {line} |" for line in lines) + "\n"
