"""The folder format of saved vectors, models and indexes.

A folder holds manifest.json and .npy files named by their SHA-256. A file never changes, so a save adds
files, replaces the manifest in one rename, and then removes what the new manifest does not name.
"""

import functools
import hashlib
import io
import json
import mmap
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.support.decoding import PathLike
from pysim.support.errors import DataError
from pysim.support.files import PARTIAL, replacing, sync_folder

VERSIONS = {"vectors": 2, "model": 3, "index": 3, "dictionary": 1}
MANIFEST = "manifest.json"
_LOCK = ".lock"
_ARRAY = re.compile(r"[0-9a-f]{32}\.npy")
_LEFTOVER = re.compile(rf"{_ARRAY.pattern}|\.[0-9a-f]{{16}}{re.escape(PARTIAL)}")
_CLUTTER = re.compile(r"\..*|lost\+found|thumbs\.db|desktop\.ini", re.IGNORECASE)  # what systems and tools leave
_MAP_FROM = 1 << 20  # smaller files are read, since each map holds a file descriptor
_MAY_MAP = ContextVar("may_map", default=True)

# JSON values, with arrays or Stored among them; a loaded one has only Stored.
Tree = dict[str, Any]


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]


def _checksum(content: Any) -> str:
    return _digest(json.dumps(content, sort_keys=True).encode())


@contextmanager
def damage_reported(folder: PathLike) -> Iterator[None]:
    """Whatever goes wrong while making sense of stored data is the data's fault."""
    try:
        yield
    except DataError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DataError(
            f"{folder} is damaged: {cause}; restore it from a copy, or delete it and build it again"
        ) from None


@contextmanager
def without_mapping() -> Iterator[None]:
    """What this thread opens meanwhile is read whole. A mapped file that `cp` overwrites kills its process."""
    token = _MAY_MAP.set(False)
    try:
        yield
    finally:
        _MAY_MAP.reset(token)


def stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


class Stored:
    """An array under its file's name. It knows the files that it came from or went to, and leaves those alone."""

    def __init__(self, name: str, header: bytes, data: Any, is_checked: bool) -> None:
        self.name, self.size = name, len(header) + len(data)
        self._header, self._data, self._is_checked = header, data, is_checked
        self._stamps: set[tuple[int, ...]] = set()

    @classmethod
    def of(cls, array: NDArray[Any]) -> "Stored":
        array, header = np.ascontiguousarray(array), io.BytesIO()
        np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
        data = array.reshape(-1).view(np.uint8)
        return cls(f"{_digest(header.getvalue(), data)}.npy", header.getvalue(), data, True)

    @classmethod
    def open(cls, folder: Path, name: str, size: int) -> "Stored":
        """Held open from now on, and checked when it is first used."""
        if not _ARRAY.fullmatch(name):
            raise ValueError(f"{name!r} is not the name of an array")
        with (folder / name).open("rb") as file:
            if (status := os.fstat(file.fileno())).st_size != size:
                raise ValueError(f"{name} has {status.st_size:,} bytes, not {size:,}")
            is_mapped = size >= _MAP_FROM and _MAY_MAP.get()
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_mapped else file.read()
        stored = cls(name, b"", data, False)
        stored._stamps.add(stamp(status))
        return stored

    def check(self) -> None:
        if not self._is_checked and f"{_digest(self._data)}.npy" != self.name:
            raise ValueError(f"{self.name} fails its checksum")
        self._is_checked = True

    def array(self) -> NDArray[Any]:
        self.check()
        header = io.BytesIO(self._header or self._data[:4096])
        np.lib.format.read_magic(header)
        shape, _, dtype = np.lib.format.read_array_header_1_0(header)
        return np.frombuffer(self._data, dtype, offset=header.tell() - len(self._header)).reshape(shape)

    def _is_at(self, path: Path) -> bool:
        if not path.exists():
            return False
        if stamp(path.stat()) in self._stamps:
            return True
        with path.open("rb") as file:
            return self.name.startswith(hashlib.file_digest(file, "sha256").hexdigest()[:32])

    def write(self, folder: Path) -> None:
        path = folder / self.name
        if not self._is_at(path):
            with damage_reported("what is being saved"):
                self.check()
            with replacing(path, like=folder / MANIFEST) as output:
                output.write(self._header)
                output.write(self._data)
        self._stamps.add(stamp(path.stat()))


def _described(tree: Tree, files: dict[str, Stored]) -> Any:
    """The tree as plain JSON values, each array replaced by the name and size of its file, which goes to `files`."""

    def describe(value: Any) -> Tree:
        stored = value if isinstance(value, Stored) else Stored.of(value)
        files.setdefault(stored.name, stored)
        return {"$array": stored.name, "$bytes": stored.size}

    return json.loads(json.dumps(tree, default=describe))


def _resolved(content: Any, file: Callable[[str, int], Stored]) -> Tree:
    def hook(value: Tree) -> Any:
        return file(value["$array"], value["$bytes"]) if "$array" in value else value

    return dict(json.loads(json.dumps(content), object_hook=hook))


def frozen(tree: Tree) -> Tree:
    """With its arrays hashed now, for saving many times."""
    files: dict[str, Stored] = {}
    return _resolved(_described(tree, files), lambda name, size: files[name])


def fingerprint(tree: Tree) -> str:
    return _checksum(_described(tree, {}))


def read_manifest(folder: PathLike, kind: str) -> Tree:
    """The manifest, once it is known to be of this kind, of a version that we read, and whole."""
    path = Path(folder, MANIFEST)
    if not Path(folder).exists():
        raise FileNotFoundError(f"there is no saved {kind} at {folder}: no such folder")
    if not path.is_file():
        raise DataError(f"{folder} holds no saved {kind}: it has no {MANIFEST}")
    with damage_reported(folder):
        manifest: Tree = json.loads(path.read_bytes())
        if (found := manifest.get("format")) != f"pysim-{kind}":
            raise DataError(f"{folder} holds no saved {kind}: its format is {found!r}")
        if manifest["version"] > VERSIONS[kind]:
            raise DataError(
                f"{folder} has format version {manifest['version']}, newer than the {VERSIONS[kind]} "
                "that this pysim reads; upgrade pysim"
            )
        if manifest["version"] < 1 or manifest["checksum"] != _checksum(manifest["content"]):
            raise ValueError(f"{MANIFEST} fails its checksum")
    return manifest


def load(folder: PathLike, kind: str) -> Tree:
    """The content, with the format's `version`. All files of an older one are checked, whichever are still used."""
    manifest = read_manifest(folder, kind)

    @functools.cache
    def opened(name: str, size: int) -> Stored:
        stored = Stored.open(Path(folder), name, size)
        if manifest["version"] < VERSIONS[kind]:
            stored.check()
        return stored

    with damage_reported(folder):
        while True:
            try:
                return _resolved(manifest["content"], opened) | {"version": manifest["version"]}
            except FileNotFoundError as error:
                # A writer may have replaced the manifest and cleared up since it was read.
                seen, manifest = manifest, read_manifest(folder, kind)
                if manifest == seen:
                    raise ValueError(f"{Path(error.filename).name} is missing") from None


def _is_wreck(folder: Path, kind: str, names: list[str]) -> bool:
    """Whether a manifest that cannot be read was plainly this kind's: a new save may then take its place."""
    start = (folder / MANIFEST).read_bytes()[:60]
    if found := re.match(rb'\{"format": "([^"]*)", "version": ([0-9]+)', start):
        return found[1] == f"pysim-{kind}".encode() and int(found[2]) <= VERSIONS[kind]
    return len(names) > 1 and all(name == MANIFEST or _LEFTOVER.fullmatch(name) for name in names)


def check_target(folder: PathLike, kind: str) -> Tree | None:
    """Refuse a place that holds anything but an earlier save of this kind. Gives that one's manifest, if whole."""
    path = Path(folder)
    if not path.exists():
        return None
    if not path.is_dir():
        raise DataError(f"{folder} is a file; a {kind} is saved to a folder")
    names = [entry.name for entry in path.iterdir() if not _CLUTTER.fullmatch(entry.name)]
    if MANIFEST in names:
        try:
            return read_manifest(path, kind)
        except DataError as error:
            if not _is_wreck(path, kind, names):
                raise DataError(f"will not save there: {error}") from None
    elif not all(map(_LEFTOVER.fullmatch, names)):
        raise DataError(f"will not save there: {folder} holds other files and no {kind}; choose a new or empty folder")
    return None


@contextmanager
def writing(folder: PathLike, kind: str) -> Iterator[None]:
    """Hold a folder's lock. A thread may nest this, and the system frees the lock if the process dies."""
    from filelock import FileLock

    check_target(folder, kind)
    Path(folder).mkdir(parents=True, exist_ok=True)
    with FileLock(Path(folder).resolve() / _LOCK, is_singleton=True):
        yield


def save(folder: PathLike, kind: str, tree: Tree) -> None:
    path = Path(folder)
    files: dict[str, Stored] = {}
    content = _described(tree, files)
    with writing(folder, kind):
        added = [path / name for name in files if not (path / name).exists()]
        try:
            for stored in files.values():
                stored.write(path)
            manifest = {"format": f"pysim-{kind}", "version": VERSIONS[kind], "checksum": _checksum(content)}
            sync_folder(path)
            with replacing(path / MANIFEST) as output:
                output.write(json.dumps(manifest | {"content": content}).encode())
        except OSError:  # such as a full disk: give the space back
            for file in added:
                file.unlink(missing_ok=True)
            raise
        sync_folder(path)
        for entry in path.iterdir():
            if entry.name not in files and _LEFTOVER.fullmatch(entry.name):
                with suppress(PermissionError):  # Windows keeps a mapped file; a later save removes it
                    entry.unlink()
