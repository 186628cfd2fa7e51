"""Reading word2vec and fastText files. We parse them ourselves, since gensim's loader passes faults in silence."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from pysim.support.decoding import PathLike, decoder_for, encoding_of, no_encoding_fits, open_bytes, packer_of
from pysim.support.errors import DataError

MOST_DIMENSIONS = 10_000
_LONGEST_LINE = 1 << 20
_LONGEST_WORD = 10_000
_FOREIGN = {
    b"\x80": "a pickle, which can run code; open it with gensim if you trust it, and use Vectors.from_gensim",
    b"\xba\x16\x4f\x2f": "a fastText model; use the .vec file that comes with it",
    b"\xff\xfe": "UTF-16; save it as UTF-8",
    b"\xfe\xff": "UTF-16; save it as UTF-8",
    b"\x1f\x8b": "packed with gzip; give it a name that ends in .gz",
    b"BZh91AY&SY": "packed with bzip2; give it a name that ends in .bz2",
    b"\xfd7zXZ": "packed with xz; give it a name that ends in .xz",
    b"PK\x03\x04": "a zip archive; unpack it first",
}

Record = tuple[bytes, bytes]  # a word, and its vector as float32


def read_vectors(
    path: PathLike, limit: int | None, encoding: str | None
) -> tuple[list[str | None], NDArray[np.float32]]:
    """The words, None where the bytes are broken, and their vectors. Memory grows with the rows really read."""
    with open_bytes(path) as file:
        first = file.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
        for magic, cause in _FOREIGN.items():
            if first.startswith(magic):
                raise DataError(f"{path} is {cause}")
        header = first.split()
        has_header = _is_header(header)
        promised = int(header[0]) if has_header else None
        if has_header:
            dimensions = _checked(int(header[1]), path)
            if not packer_of(path) and int(header[0]) * dimensions > Path(path).stat().st_size:
                raise DataError(f"{path}: its header promises {promised:,} vectors, more than the file can hold")
            first = file.readline(_LONGEST_LINE)
        if has_header and not _is_text(first, dimensions):
            records = _binary_records(first, file, dimensions, path)
        else:
            rest = iter(lambda: file.readline(_LONGEST_LINE), b"")
            lines = (_whole_line(line, path) for line in itertools.chain([first], rest))
            head = list(itertools.islice(lines, 100))
            found = min((_numbers_at_end(line) for line in head if line.strip()), default=0)
            if has_header and found > dimensions:
                raise DataError(f"{path}: its header promises {dimensions} dimensions, but the rows have {found}")
            longer = sum(_numbers_at_end(line) > found for line in head)
            if not has_header and 2 * longer > len(head):  # Their first numbers would be read as part of their words.
                raise DataError(
                    f"{path}: one of its first lines has {found} numbers, and most have more; mend that line"
                )
            dimensions = dimensions if has_header else _checked(found, path)
            records = _text_records(itertools.chain(head, lines), 1 + has_header, dimensions, path)
        words, values = [], bytearray()
        for word, vector in itertools.islice(records, limit):
            words.append(word)
            values += vector
    if promised is not None and len(words) != promised and (len(words) != limit or len(words) > promised):
        raise DataError(f"{path}: its header promises {promised:,} vectors, but the file has {len(words):,}")
    return _decoded(words, encoding, path), np.frombuffer(values, "<f4").reshape(len(words), dimensions)


def _is_header(fields: list[bytes]) -> bool:
    """A count and the dimensions. Some tools add the size of their corpus."""
    return len(fields) in (2, 3) and all(field.isdigit() and len(field) < 19 for field in fields)


def _checked(dimensions: int, path: PathLike) -> int:
    if dimensions == 0:
        raise DataError(f"{path} is not a vector file: expected lines of a word and its numbers, parted by spaces")
    if dimensions > MOST_DIMENSIONS:
        raise DataError(f"{path}: its header or rows say {dimensions:,} dimensions; the limit is {MOST_DIMENSIONS:,}")
    return dimensions


def _whole_line(line: bytes, path: PathLike) -> bytes:
    if b"\r" in line.strip():
        raise DataError(f"{path}: a line ends in a carriage return alone; save it with ordinary line ends")
    if len(line) == _LONGEST_LINE:
        raise DataError(f"{path} is not a vector file: a line is longer than {_LONGEST_LINE:,} bytes")
    return line


def _numbers_at_end(line: bytes) -> int:
    fields = line.split()[1:]
    for count, field in enumerate(reversed(fields)):
        try:
            float(field)
        except ValueError:
            return count
    return len(fields)


def _is_text(line: bytes, dimensions: int) -> bool:
    """A text row that is too short must not pass for binary, where any bytes are numbers."""
    values = line.partition(b" ")[2].strip()
    printable = len(values) > 2 and values.isascii() and values.decode().isprintable()
    return not line.strip() or _numbers_at_end(line) >= dimensions or (printable and _numbers_at_end(line) > 0)


def _text_records(lines: Iterator[bytes], first: int, dimensions: int, path: PathLike) -> Iterator[Record]:
    for number, line in enumerate(lines, first):
        fields = line.rsplit(None, dimensions)
        if not fields:
            continue
        if len(fields) == dimensions and line[:1].isspace():  # the word is itself a space
            fields.insert(0, b"")
        try:
            if len(fields) <= dimensions:
                raise ValueError
            with np.errstate(over="ignore"):
                vector = np.array(fields[1:], "<f4")
        except ValueError:
            raise DataError(
                f"{path}, line {number}: expected a word and {dimensions} numbers, as the header or first rows say"
            ) from None
        yield fields[0].strip(), vector.tobytes()


def _binary_records(start: bytes, file: IO[bytes], dimensions: int, path: PathLike) -> Iterator[Record]:
    data, at, size = start, 0, 4 * dimensions
    for number in itertools.count(1):
        if len(data) - at < size + _LONGEST_WORD:
            data, at = data[at:] + file.read(_LONGEST_LINE), 0
        space = data.find(b" ", at, at + _LONGEST_WORD)
        if space < 0 or space + size >= len(data):
            if data[at:].strip():
                raise DataError(f"{path}: vector {number:,} is cut short, or lacks the header's {dimensions} numbers")
            return
        yield data[at:space].strip(), data[space + 1 : space + 1 + size]
        at = space + 1 + size


def _decoded(words: list[bytes], encoding: str | None, path: PathLike) -> list[str | None]:
    """The format is UTF-8, with some words cut inside a character by word2vec. Where most are broken, it is not."""
    decoder_for(encoding or "utf-8")

    def decode(word: bytes) -> str | None:
        try:
            return word.decode(encoding or "utf-8") or None
        except UnicodeError:
            return None

    decoded = [decode(word) for word in words]
    foreign = [text for word, text in zip(words, decoded, strict=True) if not word.isascii()]
    if encoding or 2 * foreign.count(None) <= len(foreign):
        return decoded
    if (encoding := encoding_of(b"\n".join(words), ["gb18030"])) is None:
        raise no_encoding_fits(path)
    return _decoded(words, encoding, path)
