"""The several phrasings of a question that one cell of an FAQ may hold."""

import ast
import contextlib
import json
import re
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

from pysim._core import is_chinese, plain_text
from pysim.analysis.cutting import Text
from pysim.support.checks import as_list, same_length

_WRITTEN_LIST = re.compile(r"""\s*\[\s*(['"].*['"]\s*)?]\s*""", re.DOTALL)
_ARRAY_GAP = re.compile(r"'\s+'")  # NumPy writes no commas
_LONGEST_WORD = 3  # Chinese characters; few words of a cut text have more, and few questions have so few


def _is_sentence(item: Any) -> bool:
    return isinstance(item, str) and (sum(map(is_chinese, item)) > _LONGEST_WORD or len(item.split()) > 1)


def _plain(cell: Any) -> Any:
    """An array, a column or a set as a list."""
    if isinstance(cell, str) or not isinstance(cell, Iterable):
        return cell
    return sorted(cell) if isinstance(cell, Set) else as_list(cell, "a cell")


def hold_sentences(cells: Iterable[Any]) -> bool:
    """Whether the lists among these cells are of sentences. Otherwise each is one text, already cut."""
    items = [item for cell in map(_plain, cells) if isinstance(cell, list) for item in cell]
    return 2 * sum(map(_is_sentence, items)) > len(items)


def listed(cell: Any, has_sentences: bool = True) -> list[Any]:
    """The items of a list, also of one that is written as JSON or by pandas; or else the cell alone."""
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell):
        for read in (json.loads, lambda text: ast.literal_eval(_ARRAY_GAP.sub("', '", text.strip()))):
            with contextlib.suppress(ValueError, SyntaxError, RecursionError, MemoryError):
                if isinstance(items := read(cell), list) and all(isinstance(item, str) for item in items):
                    return items
    return items if has_sentences and isinstance(items := _plain(cell), list) else [cell]


def phrasings(cell: Any, has_sentences: bool = True) -> list[Text]:
    """Each line of each item."""
    found: list[Text] = []
    for text in map(plain_text, listed(cell, has_sentences)):
        found += filter(None, map(str.strip, text.splitlines()) if isinstance(text, str) else [text])
    return found


def _rows(table: Any) -> list[Any]:
    if not hasattr(table, "columns"):
        return list(table.items()) if isinstance(table, Mapping) else as_list(table, "texts")
    for name in table.columns:
        if any(isinstance(cell, int) for cell in as_list(table[name], "a column")[:100]):
            raise TypeError(f"the column {name!r} holds numbers; pass only the columns of phrasings, and no answers")
    return list(zip(*(as_list(table[name], "a column") for name in table.columns), strict=True))


def grouped(texts: Any, groups: Any) -> tuple[list[Text], list[Hashable]]:
    """Each phrasing with its group. Without `groups`, the rows that start with one standard question are a group."""
    if groups is None:
        rows = ([text for cell in listed(row) for text in phrasings(cell)] for row in _rows(texts))
        found = [(text, str(row[0])) for row in rows for text in row]
    else:
        texts, groups = as_list(texts, "texts"), as_list(groups, "groups")
        same_length(texts=texts, groups=groups)
        for at, group in enumerate(groups):
            if group is None or type(group).__name__ == "NAType" or group != group:
                raise ValueError(f"text {at} has no group; pass queries that no group answers as `outside`")
        has_sentences = hold_sentences(texts)
        found = [
            (text, group) for cell, group in zip(texts, groups, strict=True) for text in phrasings(cell, has_sentences)
        ]
    return [text for text, _ in found], [group for _, group in found]
