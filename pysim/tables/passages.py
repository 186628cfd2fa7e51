"""Queries with their right passages, from one table or two."""

from collections.abc import Sequence

from pysim.analysis.cutting import Text
from pysim.support.errors import DataError
from pysim.tables.blocks import is_missing
from pysim.tables.columns import Field, id_column, label_field, named, pair_fields, text_fields
from pysim.tables.conditions import cell_key
from pysim.tables.reader import Choice, Table

Task = tuple[list[Text], list[Text], list[set[int]]]  # queries, passages, and each query's right ones


def _task(pairs: list[tuple[Text, list[int]]], passages: list[Text]) -> Task:
    """Rows that repeat a query give it several passages."""
    queries = {cell_key(query): query for query, _ in pairs}
    answers: dict[str, set[int]] = {key: set() for key in queries}
    for query, places in pairs:
        answers[cell_key(query)].update(places)
    return list(queries.values()), passages, list(answers.values())


def read_with_passages(table: Table, columns: Sequence[Choice]) -> Task:
    """Each row is a query and its passage, and each query is sought among all the passages."""
    fields = pair_fields(table, columns, "is left out", "is left out", has_query=True)
    rows = [texts for row in table if not any(map(is_missing, texts := [field.text(row) for field in fields]))]
    if rows and all(cell_key(passage).isdigit() for _, passage in rows):
        raise DataError(f"{table.name} has numbers in place of passages; name their file with --passages")
    passages = {cell_key(passage): passage for _, passage in rows}
    places = {key: at for at, key in enumerate(passages)}
    return _task([(query, [places[cell_key(passage)]]) for query, passage in rows], list(passages.values()))


def _first_number(keys: list[str], count: int, given: int | None, name: str) -> int:
    from_0, from_1 = "0" in keys, str(count) in keys
    if given is None and from_0 == from_1:
        raise DataError(f"{name} does not show whether its passages count from 0 or from 1; pass --count-from")
    return int(from_1) if given is None else given


def read_against(
    table: Table,
    column: Sequence[Choice],
    answer: Choice | None,
    corpus: Table,
    passage_column: Choice | None,
    count_from: int | None,
) -> Task:
    """Each row is a query and what names its passage in `corpus`: its id, its text or its row's number."""
    id_field = id_column(corpus)
    choices = [] if passage_column is None else [passage_column]
    (field,) = text_fields(corpus, choices, 1, "is found by no query", "--passage-column", [id_field])
    passages, ids = [], []
    for row in corpus:
        passages.append(field.text(row))
        ids.append(cell_key(id_field.of(row[1])) if id_field else "")
    if table.is_empty or corpus.is_empty:
        raise DataError(f"{(table if table.is_empty else corpus).name} has no rows")
    ways = {"text": list(map(cell_key, passages)), **({"id": ids} if id_field else {})}
    known = {name for names in ways.values() for name in names}
    naming = None if answer is None else named(table, answer)
    if naming is None and len(table.columns) == 2:  # both may be text
        fields = [each for each in (Field(table, 0), Field(table, 1)) if known & set(map(cell_key, each.sample()))]
        naming = fields[0] if len(fields) == 1 else None
    (query,) = text_fields(table, column, 1, "is left out", besides=[naming])
    naming = naming or label_field(table, [query], "label")
    rows = [(row[0], text, cell_key(naming.of(row[1]))) for row in table if not is_missing(text := query.text(row))]
    keys = [key for _, _, key in rows]
    by_number = count_from is not None or (not id_field and 2 * sum(map(str.isdigit, keys)) > len(keys))
    for line, _, key in rows:
        if not key or (by_number and not key.isdigit()):
            cause = f"{key[:40]!r} is no passage's number" if key else "the passage is missing"
            raise DataError(f"{table.notes.where(line)}: {cause}")
    if by_number:
        first = _first_number(keys, len(passages), count_from, table.name)
        ways = {"number": [str(number) for number in range(first, first + len(passages))]}
    way = max(reversed(ways), key=lambda each: len(set(keys).intersection(ways[each])))
    places: dict[str, list[int]] = {}
    for at, name in enumerate(ways[way]):
        places.setdefault(name, []).append(at)
    for line, _, key in rows:
        if key not in places:
            raise DataError(f"{table.notes.where(line)}: {corpus.name} has no passage with the {way} {key[:40]!r}")
    return _task([(text, places[key]) for _, text, key in rows], passages)
