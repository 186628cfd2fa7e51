"""An index's entries to and from a saved folder, of any version."""

from collections.abc import Iterator

import numpy as np

from pysim._core import Strings
from pysim.analysis.reading import version
from pysim.index.contents import Contents
from pysim.index.default_score import score_for
from pysim.index.page import RANKS, Page, paginated
from pysim.index.records import text_of
from pysim.index.segment import Segment
from pysim.scoring.engine import Engine
from pysim.scoring.settings import By, checked_by
from pysim.support import storage
from pysim.support.arrays import Ids
from pysim.support.checks import number_between, whole_number
from pysim.support.decoding import PathLike
from pysim.support.packing import stored_strings
from pysim.support.workers import thread_count

CHECKED_AT_OPEN = 100_000  # entries; a larger index is checked at its first use, so that opening stays quick


def contents_state(contents: Contents, engine: Engine) -> storage.Tree:
    segments = [segment.state(engine) for segment in contents.segments]
    return {"next_id": contents.next_id, "next_rank": contents.next_rank, "segments": segments}


def is_current(state: storage.Tree, engine: Engine) -> bool:
    """Whether its tokens are those that this analyser gives."""
    return bool(state["model"].get("analyser") == version(engine.recipe.tokenizer))


def _analysed(engine: Engine, keys: Strings, texts: Strings, metadata: Strings, ranks: Ids) -> list[Page]:
    tokens = engine.encode(list(map(text_of, texts)), thread_count(None))
    return paginated(engine, keys, texts, metadata, ranks, tokens)


def _pages(segment: storage.Tree, state: storage.Tree, engine: Engine, folder: PathLike) -> Iterator[Page]:
    if state["version"] == 1:  # a segment was one set of arrays, with a list of its deleted rows
        ranks = segment["ranks"].array()
        rows = np.setdiff1d(np.arange(len(ranks)), segment["dead"].array())
        strings = (stored_strings(segment[name]).take(rows) for name in ("keys", "texts", "metadata"))
        yield from _analysed(engine, next(strings), next(strings), next(strings), ranks[rows])
        return
    is_stale = not is_current(state, engine)
    for page in (Page.from_state(each, folder) for each in segment):  # type: ignore[arg-type]
        if is_stale:
            old = page.entries()
            yield from _analysed(engine, old.keys, old.texts, old.metadata, old.ranks)
        else:
            yield page


def stored_contents(state: storage.Tree, engine: Engine, folder: PathLike) -> Contents:
    """What another analyser made is analysed again from its texts. Nothing is written."""
    with storage.damage_reported(folder):
        segments = [Segment.of(list(_pages(each, state, engine, folder))) for each in state["segments"]]
        next_rank, next_id = (whole_number(state[name], name, 0) for name in ("next_rank", "next_id"))
        number_between(next_rank, "next_rank", 0, RANKS // 2)
        contents = Contents(tuple(segment for segment in segments if segment.size), next_rank, next_id)
        for segment in contents.segments if len(contents) < CHECKED_AT_OPEN else ():
            for page in segment.shelf.pages:
                page.entries().tokens(engine)
    return contents


def stored_by(state: storage.Tree, contents: Contents, engine: Engine) -> By | None:
    """Formats 1 and 2 have no `by`, so it is settled as for a new index of the same texts."""
    if state["version"] > 2:
        return None if state["by"] is None else checked_by(state["by"])
    word_counts = [page.entries().analysis[1] for page, _ in contents.masked_pages()]
    return engine.recipe.fitted_for or score_for(np.concatenate([np.zeros(0, np.int64), *word_counts]))
