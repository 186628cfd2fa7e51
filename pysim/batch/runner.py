"""Running shards, here or on an executor, and keeping those that are finished.

A shard's result is stored with a checksum, under a hash of pysim's code, the model, the task and its texts. So a
job that is run again reuses exactly what still holds.
"""

import functools
import hashlib
import io
import json
import logging
import re
import shutil
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pysim.analysis.cutting import Text, Tokenize
from pysim.batch.cluster import result_of
from pysim.batch.tasks import Context, SharedTexts, Task, worker_context
from pysim.model import Model
from pysim.support import storage
from pysim.support.checks import whole_number
from pysim.support.decoding import PathLike
from pysim.support.files import PARTIAL, replacing
from pysim.support.workers import Advance, thread_count

Tag = TypeVar("Tag")
_OURS = re.compile(rf"(model|texts|shard)-[0-9a-f]{{32}}(\.json|\.npy)?|\.[0-9a-f]{{16}}{re.escape(PARTIAL)}")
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


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=lambda shared: shared.digest).encode()).hexdigest()[:32]


@functools.cache
def _code_digest() -> str:
    """A version number would miss a changed checkout."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".so", ".pyd", ".txt", ".json"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _keep(path: Path, result: NDArray[Any]) -> NDArray[Any]:
    np.save(data := io.BytesIO(), result, allow_pickle=False)
    with replacing(path) as file:
        file.write(data.getvalue() + hashlib.sha256(data.getvalue()).digest())
    return result


def _kept(path: Path) -> NDArray[Any] | None:
    """None if the shard is missing or damaged."""
    data = path.read_bytes() if path.is_file() else b""
    return np.load(io.BytesIO(data), allow_pickle=False) if hashlib.sha256(data[:-32]).digest() == data[-32:] else None


def _run_on_worker(model: Path, tokenizer: Tokenize | None, shard: Shard, path: Path) -> NDArray[Any]:
    return _keep(path, shard.task(worker_context(model, tokenizer), *shard.arguments))


class Runner:
    def __init__(self, model: Model, plan: Plan, folder: Path | None, advance: Advance) -> None:
        self._plan, self._folder, self.advance = plan, folder, advance
        self._context = Context(model.engine, thread_count(plan.workers), advance)
        self.reused = self.total = 0
        if folder:
            recipe = model.engine.recipe
            self._tokenizer = recipe.tokenizer if callable(recipe.tokenizer) else None
            self._model = folder / f"model-{_digest([storage.fingerprint(recipe.state()), _code_digest()])}"
            if plan.executor:
                model.save(self._model)

    def _identity(self, argument: Any) -> Any:
        """A tokenizer function can be known only by what it makes of the texts."""
        if self._tokenizer and isinstance(argument, list):
            return [argument, list(map(self._context.engine.cut, argument))]
        return argument

    def share(self, texts: list[Text]) -> SharedTexts:
        digest = _digest(self._identity(texts)) if self._folder else ""
        if not (self._folder and self._plan.executor):
            return SharedTexts(digest, encoded=self._context.engine.encode(texts, self._context.threads))
        path = self._folder / f"texts-{digest}.json"
        with replacing(path) as file:
            file.write(json.dumps(texts).encode())
        return SharedTexts(digest, path)

    def _start(self, shard: Shard) -> "NDArray[Any] | Future[NDArray[Any]]":
        self.total += 1
        if not self._folder:
            return shard.task(self._context, *shard.arguments)
        name = _digest([self._model.name, shard.task.__name__, *map(self._identity, shard.arguments)])
        path = self._folder / f"shard-{name}.npy"
        if (result := _kept(path)) is not None:
            self.reused += 1
            self.advance(shard.progress)
            return result
        if self._plan.executor:
            return self._plan.executor.submit(_run_on_worker, self._model, self._tokenizer, shard, path)
        return _keep(path, shard.task(self._context, *shard.arguments))

    def map(self, shards: Iterable[tuple[Tag, Shard]]) -> Iterator[tuple[Tag, NDArray[Any]]]:
        """Results in order, each with its tag, reading only a few shards ahead."""
        ahead = whole_number(self._plan.in_flight, "in_flight") if self._plan.executor else 1
        started: deque[tuple[Tag, int, NDArray[Any] | Future[NDArray[Any]]]] = deque()

        def oldest() -> tuple[Tag, NDArray[Any]]:
            tag, progress, result = started.popleft()
            if isinstance(result, Future):
                result = result_of(result, self._plan.executor)
                self.advance(progress)
            return tag, result

        try:
            for tag, shard in shards:
                started.append((tag, shard.progress, self._start(shard)))
                if len(started) >= ahead:
                    yield oldest()
            while started:
                yield oldest()
        finally:
            for _, _, result in started:
                if isinstance(result, Future):
                    result.cancel()


@contextmanager
def running(model: Model, plan: Plan, output: PathLike | None, advance: Advance) -> Iterator[Runner]:
    if plan.work_dir is None and plan.executor is None:
        yield Runner(model, plan, None, advance)
    elif plan.work_dir is None and output in (None, "-"):
        with tempfile.TemporaryDirectory(prefix="pysim-") as temporary:
            yield Runner(model, plan, Path(temporary), advance)
    else:
        folder = Path(plan.work_dir or f"{output}.shards").resolve()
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
            for entry in folder.iterdir():
                if _OURS.fullmatch(entry.name):
                    shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink()
            with suppress(OSError):  # it holds something that is not ours
                folder.rmdir()
