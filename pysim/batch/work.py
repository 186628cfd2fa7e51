"""The work folder.

A shard's result is stored with a checksum, under a hash of pysim's code, the model, the task and its texts. So a
job that is run again reuses exactly what still holds.
"""

import functools
import hashlib
import io
import json
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.batch.pieces import Share
from pysim.scoring.engine import Engine
from pysim.scoring.recipe import Recipe
from pysim.support import storage
from pysim.support.files import PARTIAL, replacing

_OURS = re.compile(rf"(model|texts|shard)-[0-9a-f]{{32}}(\.json|\.npy)?|\.[0-9a-f]{{16}}{re.escape(PARTIAL)}")


def _digest(value: Any) -> str:
    def identity(other: Any) -> str:
        return other.digest if isinstance(other, Share) else hashlib.sha256(other.tobytes()).hexdigest()

    return hashlib.sha256(json.dumps(value, default=identity).encode()).hexdigest()[:32]


@functools.cache
def _code_digest() -> str:
    """A version number would miss a changed checkout."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".so", ".pyd", ".txt", ".json"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def model_path(folder: Path, recipe: Recipe) -> Path:
    return folder / f"model-{_digest([storage.fingerprint(recipe.state()), _code_digest()])}"


def shard_path(model: Path, *task: Any) -> Path:
    return model.with_name(f"shard-{_digest([model.name, *task])}.npy")


def keep(path: Path, result: NDArray[Any]) -> NDArray[Any]:
    np.save(data := io.BytesIO(), result, allow_pickle=False)
    with replacing(path) as file:
        file.write(data.getvalue() + hashlib.sha256(data.getvalue()).digest())
    return result


def kept(path: Path) -> NDArray[Any] | None:
    """None if the shard is missing or damaged."""
    data = path.read_bytes() if path.is_file() else b""
    return np.load(io.BytesIO(data), allow_pickle=False) if hashlib.sha256(data[:-32]).digest() == data[-32:] else None


def share(engine: Engine, data: dict[str, list[Any]], folder: Path | None, spills: bool) -> Share:
    """Only a job with a folder keeps its shards, and so needs digests."""
    if not folder:
        return Share("", len(data["texts"]), data)
    packed = json.dumps(data, ensure_ascii=False).encode("utf-8", "surrogatepass")
    digest = hashlib.sha256(packed)
    if callable(engine.recipe.tokenizer):  # it can be known only by what it makes of the texts
        digest.update(json.dumps(list(map(engine.cut, data["texts"] + data.get("others", [])))).encode())
    name = digest.hexdigest()[:32]
    if not spills:
        return Share(name, len(data["texts"]), data)
    with replacing(path := folder / f"texts-{name}.json") as file:
        file.write(packed)
    return Share(name, len(data["texts"]), path=path)


def clear(folder: Path) -> None:
    for entry in folder.iterdir():
        if _OURS.fullmatch(entry.name):
            shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink()
    with suppress(OSError):  # it holds something that is not ours
        folder.rmdir()
