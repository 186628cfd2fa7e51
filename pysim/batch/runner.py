"""Running shards, here or on an executor."""

import itertools
import logging
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from pysim.analysis.cutting import Tokenize
from pysim.batch import work
from pysim.batch.pieces import Extract, Finish, Held, Piece, Share, Stored, held_pieces
from pysim.batch.scheduler import result_of
from pysim.batch.tasks import Context, Task, worker_context
from pysim.model import Model
from pysim.support.checks import whole_number
from pysim.support.decoding import PathLike
from pysim.support.workers import Advance, thread_count
from pysim.tables.blocks import Block
from pysim.tables.cells import Column
from pysim.tables.parts import is_folder, replacing_parts, write_part
from pysim.tables.reader import Table
from pysim.tables.writer import Output, write

Tag = TypeVar("Tag")
notes = logging.getLogger("pysim")


@dataclass(frozen=True)
class Plan:
    """Where and how a job runs. The default is this process, on all its cores, keeping nothing.

    With an `executor`, `work_dir` must be on storage that the workers share; it defaults to a folder beside
    the output, which is removed when the job is done. `in_flight` shards are handed out at a time.
    """

    executor: Executor | None = None
    work_dir: PathLike | None = None
    shard_size: int | None = None
    workers: int | None = None
    in_flight: int = 8

    def rows(self, usual: int) -> int:
        return usual if self.shard_size is None else whole_number(self.shard_size, "shard_size")


@dataclass(frozen=True)
class Shard:
    task: Task
    arguments: tuple[Any, ...]
    progress: int = 0  # what the task reports to `advance` in all, for when it runs elsewhere


def _run_on_worker(model: Path, tokenizer: Tokenize | None, shard: Shard, path: Path) -> NDArray[Any]:
    return work.keep(path, shard.task(worker_context(model, tokenizer), *shard.arguments))


def _read_on_worker(
    model: Path, tokenizer: Tokenize | None, piece: Stored, extract: Extract
) -> tuple[list[Share], list[tuple[int, str]]]:
    """Also the warnings about its rows."""
    engine, table = worker_context(model, tokenizer).engine, piece.table
    found = [
        work.share(engine, extract(engine, first, table.checked(block)), model.parent, True)
        for first, block in piece.blocks()
    ]
    return found, table.notes.unsaid or []


def _finished(piece: Piece, finish: Finish) -> Iterator[Block]:
    return (finish(first, block) for first, block in piece.blocks())


def _write_on_worker(folder: Path, number: int, columns: list[Column], piece: Piece, finish: Finish) -> None:
    write_part(folder, number, columns, _finished(piece, finish))


class Runner:
    def __init__(self, model: Model, plan: Plan, folder: Path | None, advance: Advance) -> None:
        self._plan, self._folder, self.advance = plan, folder, advance
        self._context = Context(model.engine, thread_count(plan.workers), advance)
        self._ahead = whole_number(plan.in_flight, "in_flight")
        self.reused, self.total, self._holds_rows = 0, 0, False
        if folder:
            recipe = model.engine.recipe
            self._tokenizer = recipe.tokenizer if callable(recipe.tokenizer) else None
            self._model = work.model_path(folder, recipe)
            if plan.executor:
                model.save(self._model)

    def _in_order(self, started: Iterable[tuple[Tag, Any]], ahead: int) -> Iterator[tuple[Tag, Any]]:
        """Each result, or that of each future, reading only so far ahead."""
        waiting: deque[tuple[Tag, Any]] = deque()

        def oldest() -> tuple[Tag, Any]:
            tag, result = waiting.popleft()
            return tag, result_of(result, self._plan.executor) if isinstance(result, Future) else result

        try:
            for each in started:
                waiting.append(each)
                if len(waiting) >= ahead or not isinstance(waiting[0][1], Future):
                    yield oldest()
            while waiting:
                yield oldest()
        finally:
            for _, result in waiting:
                if isinstance(result, Future):
                    result.cancel()

    def read(
        self, table: Table, extract: Extract, rows: int, is_reused: bool = False, pieces: Iterable[Held] | None = None
    ) -> Iterator[tuple[Piece, list[Share]]]:
        """A table's pieces, each with a share for every so many rows. Workers read Parquet themselves.

        A share that `is_reused` by many shards goes to the workers through a file.
        """
        engine, executor = self._context.engine, self._plan.executor
        if pieces is not None or not (executor and table.parquet):
            self._holds_rows = True
            for piece in held_pieces(table.blocks(rows)) if pieces is None else pieces:
                data = extract(engine, piece.first, piece.block)
                yield piece, [work.share(engine, data, self._folder, is_reused and bool(executor))]
            return
        table.notes.say()
        stored = (Stored(table, span, rows) for span in table.parquet.spans(rows))
        started = (
            (each, executor.submit(_read_on_worker, self._model, self._tokenizer, each, extract)) for each in stored
        )
        for each, (shares, warnings) in self._in_order(started, self._ahead):
            for warning in warnings:
                table.notes.warn(*warning)
            yield each, shares
        table.notes.close()

    def write(
        self, output: Output, pieces: Iterable[tuple[Piece, Finish]], path: PathLike | None, format: str | None
    ) -> None:
        """Workers that read all the input write the parts of a folder too. Any other output goes through this
        process, a block at a time."""
        pieces = iter(pieces)
        pieces = itertools.chain(list(itertools.islice(pieces, 1)), pieces)  # by then every input has been met
        if self._holds_rows or not ((executor := self._plan.executor) and path is not None and is_folder(path)):
            blocks = itertools.chain.from_iterable(itertools.starmap(_finished, pieces))
            write(replace(output, blocks=blocks), path, format)
            return
        with replacing_parts(path) as folder:
            started = (
                (None, executor.submit(_write_on_worker, folder, number, output.columns, *each))
                for number, each in enumerate(pieces)
            )
            if not list(self._in_order(started, self._ahead)):
                write_part(folder, 0, output.columns, [])

    def _start(self, shard: Shard) -> "NDArray[Any] | Future[NDArray[Any]]":
        self.total += 1
        if not self._folder:
            return shard.task(self._context, *shard.arguments)
        path = work.shard_path(self._model, shard.task.__name__, *shard.arguments)
        if (result := work.kept(path)) is not None:
            self.reused += 1
            self.advance(shard.progress)
            return result
        if self._plan.executor:
            return self._plan.executor.submit(_run_on_worker, self._model, self._tokenizer, shard, path)
        return work.keep(path, shard.task(self._context, *shard.arguments))

    def map(self, shards: Iterable[tuple[Tag, Shard]]) -> Iterator[tuple[Tag, NDArray[Any]]]:
        """Results in order, each with its tag."""
        started = (((tag, shard.progress, result := self._start(shard)), result) for tag, shard in shards)
        for (tag, progress, given), result in self._in_order(started, self._ahead):
            self.advance(progress * isinstance(given, Future))
            yield tag, result

    def map_beside(self, shards: Iterable[tuple[Tag, Shard]]) -> Iterator[tuple[Tag, NDArray[Any]]]:
        """The same. In one process each shard has a thread, while this one reads and writes."""
        threads = self._context.engine.cutting_threads(self._context.threads)
        if self._folder or threads == 1:
            yield from self.map(shards)
            return
        with ThreadPoolExecutor(threads) as pool:
            alone = replace(self._context, threads=1)
            yield from self._in_order(
                ((tag, pool.submit(each.task, alone, *each.arguments)) for tag, each in shards), threads + 1
            )


@contextmanager
def running(model: Model, plan: Plan, output: PathLike | None, advance: Advance) -> Iterator[Runner]:
    if plan.work_dir is None and plan.executor is None:
        yield Runner(model, plan, None, advance)
    elif plan.work_dir is None and output in (None, "-"):
        with tempfile.TemporaryDirectory(prefix="pysim-") as temporary:
            yield Runner(model, plan, Path(temporary), advance)
    else:
        folder = Path(plan.work_dir or f"{Path(str(output))}.shards").resolve()
        folder.mkdir(parents=True, exist_ok=True)
        had_shards = any(folder.glob("shard-*"))
        yield (runner := Runner(model, plan, folder, advance))
        if had_shards:
            rest = (
                ""
                if runner.reused == runner.total
                else "; the rest were unfinished, or their input, the model or pysim changed"
            )
            notes.info(f"reused {runner.reused:,} of {runner.total:,} shards from {folder}{rest}")
        if plan.work_dir is None:
            work.clear(folder)
