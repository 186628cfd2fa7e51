"""Users' files of words and of synonyms, in the forms that other tools keep them in."""

import json
import re
from typing import Any

from pysim.support.decoding import PathLike, format_suffix, name_of, read_lines
from pysim.support.errors import DataError

_SEPARATOR = re.compile(r"(?<!\\)(?:[,，、;；\t]|=>)")
_TAG = r"(?:[a-z]{1,2}|eng|nrt|nrfg)"  # a part of speech
_JIEBA = re.compile(rf"(?P<word>.+?)(?:\s+(?P<count>[0-9]+))?(?:\s+(?P<tag>(?(count)[a-z_]+|{_TAG})))?")
_NO_WORD = re.compile(rf"[0-9]+|{_TAG}")


def _json(path: PathLike, lines: list[str]) -> Any:
    """The file's value; None if it is not JSON and does not claim to be."""
    claims = format_suffix(path) == ".json"
    try:
        value = json.loads("\n".join(lines)) if claims or "".join(lines)[:1] in ("[", "{") else None
    except (ValueError, RecursionError) as error:
        if claims or "".join(lines)[:2] in ('{"', '["'):
            raise DataError(f"{name_of(path)} is not JSON: {error}") from None
        return None
    return value


def _strings(value: Any, path: PathLike, expected: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise DataError(f"{name_of(path)}: expected {expected}, not {json.dumps(value, ensure_ascii=False)[:40]}")
    return value


def _fields(line: str) -> list[str]:
    """Without the quotation marks that a spreadsheet adds, or Solr's backslashes."""
    fields = (re.sub(r"\\([,=\\#])", r"\1", field).strip().strip('"').strip() for field in _SEPARATOR.split(line))
    return [field for field in fields if field]


def _entry(line: str) -> list[str]:
    """`小米 14` may be a word, or one with its frequency, so it counts as both."""
    match = _JIEBA.fullmatch(line)
    assert match
    is_plainly_jieba = match["count"] and match["tag"] and re.fullmatch(_TAG, match["tag"])
    return [match["word"]] * (match["count"] != "0") + [line] * (not is_plainly_jieba)


def read_words(path: PathLike, encoding: str | None = None) -> list[str]:
    """A word a line, perhaps with jieba's frequency and tag; several parted by commas; or a JSON list."""
    lines = [line.strip() for line in read_lines(path, encoding)]
    if (value := _json(path, lines)) is not None:
        return _strings(value, path, "a list of words")
    words: list[str] = []
    for fields in filter(None, map(_fields, lines)):
        rest = [] if all(map(_NO_WORD.fullmatch, fields[1:])) and len(fields) <= 3 else fields[1:]
        words += _entry(fields[0]) + rest
    return list(dict.fromkeys(words))


def read_synonyms(path: PathLike, encoding: str | None = None) -> list[list[str]]:
    """A group a line, as Solr has them; or JSON, of groups or from a word to a word or a list."""
    lines = [line.strip() for line in read_lines(path, encoding)]
    value = _json(path, lines)
    if isinstance(value, dict):
        value = [[word, *(same if isinstance(same, list) else [same])] for word, same in value.items()]
    if value is not None:
        return [_strings(group, path, "a group of words") for group in (value if isinstance(value, list) else [value])]
    groups = [_fields(re.sub(r"(^|\s)#(\s.*)?$|^#.*", "", line)) for line in lines]
    groups = [group[0].split() if len(group) == 1 else group for group in groups if group]
    if groups and max(map(len, groups)) < 2:
        raise DataError(f"{name_of(path)}: no line has two words; part the words of a group by commas")
    return groups
