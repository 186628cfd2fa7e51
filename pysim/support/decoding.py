"""Files as lines of text."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from pysim.support.errors import DataError

PathLike = str | os.PathLike[str]
LONGEST_LINE = 10_000_000  # characters
_BLOCK = 1 << 20


def name_of(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """A file, or standard input for "-". A name that ends in .gz is unpacked."""
    if path == "-":
        yield sys.stdin.buffer
    elif Path(path).suffix.lower() == ".gz":
        try:
            with gzip.open(path) as packed:
                yield cast("IO[bytes]", packed)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise DataError(f"{name_of(path)} is not a whole gzip file: {error}") from None
    else:
        with open(path, "rb") as file:
            yield file


def encoding_of(data: bytes) -> str:
    """What fits nothing is read as UTF-8, so that the error can point at the bad byte."""
    from charset_normalizer import from_bytes

    # The high threshold lets tables and word lists pass, which the library would take for noise.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030", "cp950"], threshold=10)
    # A few characters can read equally well as GBK and as Big5, and GBK is far more common.
    ranked = sorted(matches, key=lambda match: (match.encoding != "utf_8", match.chaos, match.encoding == "cp950"))
    return ranked[0].encoding if ranked else "utf_8"


def decoder_for(encoding: str) -> codecs.IncrementalDecoder:
    try:
        b"\0\0\0\0".decode(encoding, "ignore")  # unlike a look-up, refuses codecs that give no text
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding; try utf-8, gb18030, big5 or utf-16") from None
    return codecs.getincrementaldecoder(encoding)()


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Each line with its ending, in flat memory."""
    decoder = decoder_for(encoding) if encoding else None
    rest, done = "", 0
    with open_bytes(path) as file:
        while True:
            block = file.read(_BLOCK)
            if decoder is None and not block.isascii():  # ASCII reads the same in all, so it cannot decide
                end = block.rfind(b"\n") if len(block) == _BLOCK else -1
                encoding = encoding_of(block[: end + end % 2] if end > 0 else block)
                decoder = decoder_for(encoding)
            try:
                text = rest + (decoder.decode(block, not block) if decoder else block.decode("ascii"))
            except UnicodeError as error:
                line = done + 1 + block[: getattr(error, "start", 0)].count(b"\n")
                raise DataError(
                    f"{name_of(path)}, line {line}: the bytes are not {encoding}; "
                    "mend the line, or name the file's encoding (--encoding)"
                ) from None
            if "\0" in text:
                line = done + 1 + text[: text.index("\0")].count("\n")
                raise DataError(
                    f"{name_of(path)}, line {line}: a zero byte, so this is not plain text; "
                    "check the file's suffix, or name its encoding (--encoding utf-16-le)"
                )
            lines = io.StringIO(text if done else text.lstrip("\ufeff"), newline="").readlines()
            if lines and len(lines[0]) > LONGEST_LINE:
                raise DataError(f"{name_of(path)}, line {done + 1}: longer than {LONGEST_LINE:,} characters, the limit")
            rest = lines.pop() if block and lines and not lines[-1].endswith("\n") else ""
            done += len(lines)
            yield from lines
            if not block:
                return
