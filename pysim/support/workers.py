"""Threads for kernels that release the GIL, and progress reports."""

import _thread
import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Generic, TypeVar

from pysim.support.checks import whole_number

Progress = bool | Callable[[int, int], object] | None
Advance = Callable[[float], None]
Scratch = TypeVar("Scratch")
Part = TypeVar("Part")
Result = TypeVar("Result")


def unreported(amount: float) -> None:
    """An Advance that nobody watches."""


def thread_count(workers: int | None) -> int:
    """None and -1 mean every core that the process may use."""
    if workers is not None and workers != -1:
        return whole_number(workers, "workers")
    return _allowed_cores(len(os.sched_getaffinity(0)) if sys.platform == "linux" else 0)


@functools.cache
def _allowed_cores(affinity: int) -> int:
    """With a container's quota, which is read again only when the affinity changes."""
    import loky

    return int(loky.cpu_count())


class Spares(list[Scratch]):
    """Scratch objects that brief calls hand on, since making one takes longer than the call.

    A call appends the one that it took; after an error it does not, as that one may be in any state.
    """

    def __init__(self, make: Callable[[], Scratch]) -> None:
        self.make = make

    def take(self) -> Scratch:
        try:
            return self.pop()
        except IndexError:
            return self.make()

    @contextmanager
    def borrowed(self) -> Iterator[Scratch]:
        yield (scratch := self.take())
        self.append(scratch)


class Pool(Generic[Scratch]):
    """Threads that live for one call, so a fork never inherits any. Each has its own scratch object."""

    def __init__(self, threads: int, source: Callable[[], Scratch] | Spares[Scratch]) -> None:
        self._threads = threads
        self._spares = source if isinstance(source, Spares) else Spares(source)
        self._scratch: list[Scratch] = []
        self._executor = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        self._chores: list[Callable[[], object]] = []

    def __enter__(self) -> "Pool[Scratch]":
        return self

    def __exit__(self, *error: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
        if error[0] is None:
            self._spares.extend(self._scratch)

    def start(self, chore: Callable[[], object]) -> None:
        """Do one thread's work beside the runs that follow. Without another thread, `wait` does it."""
        self._chores.append(self._executor.submit(chore).result if self._executor else chore)

    def wait(self) -> None:
        while self._chores:
            self._chores.pop()()

    def run(self, task: Callable[[Scratch, int, int], object], total: int, step: int) -> None:
        """Call `task(scratch, start, stop)` over 0 to `total`. The caller's thread works too, and so sees Ctrl-C."""
        starts = iter(range(0, total, step))
        threads = max(1, min(self._threads, -(-total // step)))
        while len(self._scratch) < threads:
            self._scratch.append(self._spares.take())

        def drain(scratch: Scratch) -> None:
            try:
                for start in starts:
                    task(scratch, start, min(start + step, total))
            finally:
                for _ in starts:  # after an error, leave the other threads nothing
                    pass

        executor = self._executor
        others = [executor.submit(drain, scratch) for scratch in self._scratch[1:threads]] if executor else []
        drain(self._scratch[0])
        for other in others:
            if not other.cancel():  # one that has not started is behind a chore, and would find nothing left
                other.result()


def side_by_side(task: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """A thread for each part, for work so brief that a Pool would take a tenth of it to start."""

    def run(part: Part, outcome: "SimpleQueue[Result | BaseException]") -> None:
        try:
            outcome.put(task(part))
        except BaseException as error:
            outcome.put(error)

    outcomes: list[SimpleQueue[Result | BaseException]] = [SimpleQueue() for _ in parts[1:]]
    for pair in zip(parts[1:], outcomes, strict=True):
        _thread.start_new_thread(run, pair)
    results = [task(parts[0])]
    for outcome in outcomes:
        if isinstance(result := outcome.get(), BaseException):
            raise result
        results.append(result)
    return results


@contextmanager
def reporting(progress: Progress, total: int, title: str) -> Iterator[Advance]:
    """Gives a function to call with each amount of work done. A total of 0 is unknown; True draws a bar."""
    if progress is True:
        import rich.console
        import rich.progress

        console = rich.console.Console(stderr=True)
        # Without a total there is no share to show, only a count.
        columns = () if total else ("{task.description}", rich.progress.BarColumn(), "{task.completed:,.0f}")
        with rich.progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=total or None)
            yield lambda amount: bar.advance(task, amount)
    elif callable(progress):
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            progress(min(int(done), total or int(done)), total)

        yield advance
        progress(total or int(done), total)
    elif not progress:
        yield unreported
    else:
        raise TypeError("progress must be True, False, or a function of (done, total)")
