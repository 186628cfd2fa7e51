"""`match`, from file to file."""

import functools
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.analysis.cutting import Text
from pysim.batch import tasks
from pysim.batch.common import CORPUS_SHARD, HERE, SCORE, check_output, open_texts, rounded
from pysim.batch.pieces import Finish, Piece, Share, cells_at, held_pieces
from pysim.batch.runner import Plan, Runner, Shard, running
from pysim.model import Model, default_model
from pysim.scoring.engine import Engine
from pysim.scoring.labelled import best_of_labels
from pysim.scoring.settings import SIMILARITY, By, checked_by
from pysim.support.arrays import counts_before, within
from pysim.support.checks import number_between, whole_number
from pysim.support.decoding import PathLike
from pysim.support.errors import DataError
from pysim.support.workers import Progress, reporting
from pysim.tables.blocks import Block, missing
from pysim.tables.cells import Column
from pysim.tables.columns import Field, id_column, named
from pysim.tables.conditions import cell_key, parsed
from pysim.tables.faq import Groups, Phrasings
from pysim.tables.reader import Choice, Source, as_source
from pysim.tables.writer import Output

QUERIES_SHARD = 6_000
QUERIES_SHARD_OF_COPIES = 50_000  # with a high cutoff, where a shard's cost is more its texts than its pairs


def _number(*keys: str) -> int:
    """The same in any process; above every row's number."""
    return int.from_bytes(hashlib.blake2b(repr(keys).encode(), digest_size=8).digest()) >> 2 | 1 << 62


@dataclass(frozen=True)
class _Side:
    """Texts are compared only within a group: of rows that agree in the `keys`, and if `strict` of `same` texts."""

    phrasings: Phrasings
    keys: list[Field]
    strict: bool
    tests: Sequence[tuple[Field, Callable[[Any], bool]]] = ()
    label: Field | None = None  # of rows that agree in it, only the best counts

    def _groups(self, engine: Engine, block: Block, places: Sequence[int], texts: list[Text]) -> list[int]:
        keys = [list(map(cell_key, map(field.cells(block).__getitem__, places))) for field in self.keys]
        keys += [list(map(engine.canonical_form, texts))] if self.strict else []
        return list(map(functools.cache(_number), *keys)) if keys else [0] * len(texts)

    def queries(self, engine: Engine, first: int, block: Block) -> dict[str, list[Any]]:
        texts = self.phrasings.fields[0].texts(block)
        groups = self._groups(engine, block, range(len(block)), texts)
        for at in missing(texts):
            groups[at] = -1
        return {"texts": texts, "rows": list(range(first, first + len(block))), "groups": groups}

    def corpus(self, engine: Engine, first: int, block: Block) -> dict[str, list[Any]]:
        places, texts = self.phrasings.in_block(block)
        if self.tests:
            passes = [list(map(test, map(field.cells(block).__getitem__, places))) for field, test in self.tests]
            kept = np.flatnonzero(np.all(passes, axis=0)).tolist()
            places, texts = [places[at] for at in kept], [texts[at] for at in kept]
        labels = rows = [first + at for at in places]
        if self.label:
            keys = map(cell_key, map(self.label.cells(block).__getitem__, places))
            labels = [_number(key) if key else row for key, row in zip(keys, rows, strict=True)]
        return {"texts": texts, "rows": rows, "groups": self._groups(engine, block, places, texts), "labels": labels}


def _best(hits: NDArray[Any], k: int) -> NDArray[Any]:
    queries, labels = (np.unique(hits[name], return_inverse=True)[1] for name in ("query", "label"))
    found: NDArray[Any] = hits[best_of_labels(queries, hits["row"], labels, hits["score"], k)]
    return found


def _matched(hits: NDArray[Any], corpus: list[Piece], width: int, first: int, block: Block) -> Block:
    """A query has a row for each hit, or else one with empty cells."""
    hits = hits[within(hits["query"], first, len(block))]
    counts = np.bincount(hits["query"] - first, minlength=len(block))
    places = np.repeat(np.arange(len(block)), np.maximum(counts, 1))
    is_hit, ranks = counts[places] > 0, counts_before(places) + 1
    rows, scores = np.full(len(places), -1), np.full(len(places), np.nan, np.float32)
    rows[is_hit], scores[is_hit] = hits["row"], hits["score"]
    rank_cells, row_cells = (np.where(is_hit, each, np.array(None)).tolist() for each in (ranks, rows + 1))
    return block.take(places.tolist()).beside(rank_cells, rounded(scores), *cells_at(corpus, rows, width), row_cells)


def _several(choice: Any) -> list[Any]:
    return [] if choice is None else [choice] if isinstance(choice, str | int) else list(choice)


def match(
    queries: Source | PathLike,
    corpus: Source | PathLike,
    output: PathLike | None = None,
    *,
    column: Choice | Sequence[Choice] | None = None,
    query_column: Choice | None = None,
    corpus_column: Choice | Sequence[Choice] | None = None,
    groups: bool = False,
    k: int = 1,
    cutoff: float = 0.0,
    by: By = SIMILARITY,
    on: Choice | Sequence[Choice] | None = None,
    where: str | Sequence[str] | None = None,
    distinct: Choice | None = None,
    strict: bool = False,
    model: Model | None = None,
    format: str | None = None,
    plan: Plan = HERE,
    progress: Progress = None,
) -> None:
    """Write a row for each of a query's best k rows of the corpus; one with empty cells if it has none.

    `column` names the text in whichever file has several columns. Several columns of the corpus are phrasings
    of their row, whose best one counts, as are the sentences of a list. With `groups` the lines of a cell are too,
    and rows with one id count as one. The corpus is held in memory, unless workers read it from Parquet.

    A query meets only the rows that agree with it in the columns `on`, that pass conditions such as "year>=2024"
    in `where`, and with `strict` that are `same`. Of rows that agree in `distinct`, only the best counts.
    """
    model, k, cutoff, by = (
        model or default_model(),
        whole_number(k, "k"),
        number_between(cutoff, "cutoff"),
        checked_by(by),
    )
    check_output(output, format, plan, queries, corpus)
    if as_source(queries).path == as_source(corpus).path == "-":
        raise DataError("the queries and the corpus cannot both come from standard input")
    if not isinstance(where, str | list | tuple | None):
        raise TypeError('where takes conditions as they are typed, such as ["shop=007", "year>=2024"]')
    shared, keys, tests = _several(column), _several(on), parsed(_several(where))
    asked, fields = open_texts(queries, _several(query_column), shared, "gets no match", "--query-column", keys)
    if len(fields) > 1:
        raise DataError(f"{asked.name}: a query is one column; choose it with --query-column")
    others = [*keys, *tests, *_several(distinct)]
    known, theirs = open_texts(
        corpus, _several(corpus_column), shared, "matches nothing", "--corpus-column", others, groups
    )
    phrasings = Phrasings(theirs, groups)
    label, held = None if distinct is None else named(known, distinct), None
    if groups:  # a group's rows may be far apart, so this process reads them all
        held = held_pieces(
            map(Groups(known, phrasings, id_column(known)).filled, known.blocks(plan.rows(CORPUS_SHARD)))
        )
        label = label or Field(known, len(known.columns))
    own = _Side(Phrasings(fields, False), [named(asked, each) for each in keys], strict)
    filters = [(named(known, name), test) for name, test in tests.items()]
    other = _Side(phrasings, [named(known, each) for each in keys], strict, filters, label)
    usual = QUERIES_SHARD_OF_COPIES if by == SIMILARITY and cutoff >= 0.9 else QUERIES_SHARD

    def shards(runner: Runner, parts: list[Share], k: int) -> Iterator[tuple[tuple[Piece, bool, bool], Shard]]:
        """Each is tagged with its piece, and whether it is the last of its queries, and of that piece."""
        for piece, shares in runner.read(
            asked, own.queries, max(1, min(plan.rows(usual), 2_000_000 // (k * len(theirs))))
        ):
            for share in shares:
                for part in parts:
                    tag = piece, part is parts[-1], part is parts[-1] and share is shares[-1]
                    yield tag, Shard(tasks.best_matches, (share, part, k, cutoff, by))

    def finished(runner: Runner, pieces: list[Piece], parts: list[Share]) -> Iterator[tuple[Piece, Finish]]:
        most = min(k, sum(map(len, pieces)))
        done, best = list[NDArray[Any]](), np.zeros(0, tasks.HIT)
        for (piece, ends_share, ends_piece), hits in runner.map(shards(runner, parts, most)):
            best = _best(np.concatenate([best, hits]), most) if len(parts) > 1 else hits
            if ends_share:
                done, best = [*done, best], best[:0]
            if ends_piece:
                yield piece, functools.partial(_matched, np.concatenate(done), pieces, len(known.columns))
                done = []
                runner.advance(len(piece))

    matched = [Column(f"match_{each.name}", each.kind) for each in known.columns]
    columns = [*asked.columns, Column("rank", int), SCORE, *matched, Column("match_row", int)]
    with reporting(progress, 0, "Rows") as advance, running(model, plan, output, advance) as runner:
        read = list(runner.read(known, other.corpus, plan.rows(CORPUS_SHARD), True, held))
        if not (parts := [share for _, shares in read for share in shares if share.count]):
            raise DataError(f"{known.name} has no rows to match against" + " that pass --where" * bool(tests and read))
        written = Output(columns, (), asked.has_header or known.has_header)
        runner.write(written, finished(runner, [piece for piece, _ in read], parts), output, format)
