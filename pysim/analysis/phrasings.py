"""The several phrasings of a question that one cell of an FAQ may hold."""

import contextlib
import json
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from pysim._core import is_chinese
from pysim.analysis.cutting import Text
from pysim.support.checks import as_list, same_length

_LONGEST_WORD = 3  # Chinese characters; few words of a cut text have more, and few questions have so few


def _is_sentence(item: Any) -> bool:
    return isinstance(item, str) and (sum(map(is_chinese, item)) > _LONGEST_WORD or len(item.split()) > 1)


def hold_sentences(cells: Iterable[Any]) -> bool:
    """Whether the lists among these cells are of sentences. Otherwise each is one text, already cut."""
    items = [item for cell in cells if isinstance(cell, list | tuple) for item in cell]
    return 2 * sum(map(_is_sentence, items)) > len(items)


def listed(cell: Any, has_sentences: bool = True) -> list[Any]:
    """The items of a list, or of one that is written as JSON; or else the cell alone."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with contextlib.suppress(ValueError, RecursionError):
            items = json.loads(cell, strict=False)
            return items if all(isinstance(item, str) for item in items) else [cell]
    return list(cell) if has_sentences and isinstance(cell, list | tuple) else [cell]


def phrasings(cell: Any, has_sentences: bool = True) -> list[Text]:
    """Each line of each item."""
    found: list[Text] = []
    for item in listed(cell, has_sentences):
        if isinstance(item, str):
            found += filter(None, map(str.strip, item.splitlines()))
        elif isinstance(item, Iterable):
            found += [words] if (words := list(item)) else []
        elif item is not None and item == item:  # None and NaN are empty cells
            found.append(item)
    return found


def grouped(texts: Any, groups: Any) -> tuple[list[Text], list[Hashable]]:
    """Each phrasing with its group. Without `groups`, each row or each item of a mapping is a group."""
    if groups is None:
        is_table = hasattr(texts, "columns") and hasattr(texts, "to_numpy")
        rows = list(texts.items()) if isinstance(texts, Mapping) else texts.to_numpy().tolist() if is_table else texts
        cells = [(cell, at) for at, row in enumerate(as_list(rows, "texts")) for cell in listed(row)]
        has_sentences = True
    else:
        texts, groups = as_list(texts, "texts"), as_list(groups, "groups")
        same_length(texts=texts, groups=groups)
        if missing := [at for at, group in enumerate(groups) if group is None or group != group]:
            raise ValueError(f"text {missing[0]} has no group; pass queries that no group answers as `outside`")
        cells, has_sentences = list(zip(texts, groups, strict=True)), hold_sentences(texts)
    found = [(text, group) for cell, group in cells for text in phrasings(cell, has_sentences)]
    return [text for text, _ in found], [group for _, group in found]
