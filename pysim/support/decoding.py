"""Files as lines of text."""

import codecs
import importlib
import io
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pysim.support.errors import DataError

PathLike = str | os.PathLike[str]
LONGEST_LINE = 10_000_000  # characters
PACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}  # a suffix, and the module that opens it
_BLOCK = 1 << 20
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs")
_LONG_ASCII = re.compile(rb"[\t\n\r -~]{34,}")
_LEGACY = {"gb18030": "GBK", "big5hkscs": "Big5"}


def name_of(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def packer_of(path: PathLike) -> str | None:
    return PACKERS.get(Path(path).suffix.lower())


def format_suffix(path: PathLike) -> str:
    """The suffix before any packer's, in lower case."""
    return Path(Path(path).stem if packer_of(path) else path).suffix.lower()


@contextmanager
def open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """A file, or standard input for "-". A name that ends in .gz, .bz2 or .xz is unpacked."""
    if path == "-":
        yield sys.stdin.buffer
        return
    with open(path, "rb") as file:
        if (packer := packer_of(path)) is None:
            yield file
            return
        import lzma
        import zlib

        try:
            with importlib.import_module(packer).open(file) as unpacked:
                yield unpacked
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise DataError(f"{name_of(path)} is not a whole {packer} file: {error}") from None


def encoding_of(data: bytes, among: Sequence[str] = _ENCODINGS) -> str | None:
    import chardet

    # chardet judges by the start of its sample, so long runs of ASCII are cut to two or three bytes.
    sample = _LONG_ASCII.sub(lambda run: run[0][: 2 + len(run[0]) % 2], data)
    found = chardet.detect(
        sample, max_bytes=max(len(sample), 1), compat_names=False, include_encodings=among, no_match_encoding=None
    )
    return "utf-8" if found["encoding"] == "utf-8-sig" else found["encoding"]  # The reader looks at the mark itself.


def no_encoding_fits(path: PathLike) -> DataError:
    return DataError(
        f"{name_of(path)}: no encoding fits its bytes; "
        "name the one that it should have (--encoding) to read it, or to find the line at fault"
    )


def decoder_for(encoding: str) -> codecs.IncrementalDecoder:
    try:
        b"\0\0\0\0".decode(encoding, "ignore")  # unlike a look-up, refuses codecs that give no text
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding; try utf-8, gb18030, big5 or utf-16") from None
    return codecs.getincrementaldecoder(encoding)()


def read_blocks(path: PathLike, encoding: str | None, tell: Callable[[str], object] | None = None) -> Iterator[str]:
    """The text in pieces. `tell` hears of an encoding that was a guess; by default it is logged."""
    decoder = decoder_for(encoding) if encoding else None
    line = 1
    with open_bytes(path) as file:
        while True:
            block = file.read(_BLOCK)
            if decoder is None and not block.isascii():  # ASCII reads the same in all, so it cannot decide
                block += file.read(_BLOCK)  # or the sample could end before its first Chinese line does
                end = block.rfind(b"\n") if len(block) == 2 * _BLOCK else -1
                if (encoding := encoding_of(block[: end + end % 2] if end > 0 else block)) is None:
                    raise no_encoding_fits(path)
                decoder = decoder_for(encoding)
                if encoding in _LEGACY:
                    guess = f"read as {_LEGACY[encoding]}"
                    tell(guess) if tell else logging.getLogger("pysim").info(f"{name_of(path)}: {guess}")
            try:
                text = decoder.decode(block, not block) if decoder else block.decode("ascii")
            except UnicodeError as error:
                line += block[: getattr(error, "start", 0)].count(b"\n")
                raise DataError(
                    f"{name_of(path)}, line {line}: the bytes are not {encoding}; "
                    "mend the line, or name the file's encoding (--encoding)"
                ) from None
            if "\0" in text:
                line += text[: text.index("\0")].count("\n")
                raise DataError(
                    f"{name_of(path)}, line {line}: a zero byte, so this is not plain text; "
                    "check the file's suffix, or name its encoding (--encoding utf-16-le)"
                )
            line += text.count("\n")
            yield text
            if not block:
                return


def read_lines(
    path: PathLike, encoding: str | None = None, tell: Callable[[str], object] | None = None, keep_mark: bool = False
) -> Iterator[str]:
    """Each line with its ending, in flat memory; without a byte-order mark, unless `keep_mark`."""
    rest, done = "", 0
    for block in read_blocks(path, encoding, tell):
        text = rest + block
        lines = io.StringIO(text if done or keep_mark else text.lstrip("\ufeff"), newline="").readlines()
        if lines and len(lines[0]) > LONGEST_LINE:
            raise DataError(f"{name_of(path)}, line {done + 1}: longer than {LONGEST_LINE:,} characters, the limit")
        rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
        done += len(lines)
        yield from lines
    if rest:
        yield rest
