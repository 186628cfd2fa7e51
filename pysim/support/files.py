"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pysim.support.decoding import PathLike

PARTIAL = ".partial"


@contextmanager
def replacing(path: PathLike, keep: bool = False, like: Path | None = None) -> Iterator[IO[bytes]]:
    """Write beside `path`, and take its place only on success.

    The file keeps its mode, and a new one takes that of `like`, if that exists.
    With `keep`, a finished file that cannot take the place, as when Excel holds it open, stays under another name.
    """
    target = Path(path)
    if target.exists() and not target.is_file():  # a device or a pipe has no place to take
        with target.open("wb") as stream:
            yield stream
        return
    target = target.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {target.parent} to write {target.name} in")
    partial = target.with_name(f".{secrets.token_hex(8)}{PARTIAL}")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            elif like is not None and like.exists():
                shutil.copymode(like, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            partial.replace(target)
        except OSError as error:
            if not keep:
                raise
            kept = partial.rename(target.with_name(f"{secrets.token_hex(2)}-{target.name}"))
            raise OSError(f"cannot replace {path} ({error.strerror}; is it open?); the result is in {kept}") from None
    finally:
        partial.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Make the renames in a folder survive a power cut."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
