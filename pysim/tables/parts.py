"""An output that is a folder of Parquet files. Any process may write a part, and the folder appears whole."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pysim.support.decoding import PathLike
from pysim.support.errors import DataError
from pysim.support.files import PARTIAL, replacing
from pysim.tables.blocks import Block
from pysim.tables.cells import Column, distinct
from pysim.tables.parquet import write_parquet

_PART = re.compile(r"pysim-\d{8}\.parquet")


def is_folder(path: PathLike) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or Path(path).is_dir()


def check_folder(path: PathLike) -> str:
    """Gives the format."""
    folder = Path(path).absolute()
    if not folder.parent.is_dir() or folder.is_file():
        raise DataError(f"cannot write {path}: name a file, or a new folder, in a folder that exists")
    if folder.resolve() == Path.cwd():  # it would be replaced under the user's shell
        raise DataError(f"cannot write {path}: that is the current folder; name a file, or a new folder")
    if folder.exists() and not all(_PART.fullmatch(entry.name) for entry in folder.iterdir()):
        raise DataError(f"cannot write {path}: that folder holds other files; name a file, or a new folder")
    return "parquet"


@contextmanager
def replacing_parts(path: PathLike) -> Iterator[Path]:
    target = Path(path).resolve()
    new, old = (target.with_name(f".{secrets.token_hex(8)}{PARTIAL}") for _ in range(2))
    new.mkdir()
    try:
        if target.exists():
            shutil.copymode(target, new)
        yield new
        for entry in new.glob(f"*{PARTIAL}"):  # of a worker that was killed
            entry.unlink(missing_ok=True)
        check_folder(target)
        if target.exists():
            target.rename(old)
        new.rename(target)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(new, ignore_errors=True)


def write_part(folder: Path, number: int, columns: list[Column], blocks: Iterable[Block]) -> None:
    with replacing(folder / f"pysim-{number:08}.parquet") as file:
        write_parquet(file, distinct(columns), blocks)
