"""Labelled pairs, from a table."""

from collections.abc import Sequence

from pysim.analysis.cutting import Text
from pysim.analysis.phrasings import listed
from pysim.support.errors import DataError
from pysim.support.labels import label_value
from pysim.tables.blocks import is_missing
from pysim.tables.cells import is_blank
from pysim.tables.columns import label_field, named, pair_fields, text_fields
from pysim.tables.reader import Choice, Table

Labelled = tuple[list[Text], list[Text], list[float]]


def _columns(table: Table, rows: list[tuple[Text, Text, float]]) -> Labelled:
    if not rows:
        raise DataError(f"{table.name} has no row with both texts")
    return [row[0] for row in rows], [row[1] for row in rows], [row[2] for row in rows]


def read_pairs(table: Table, columns: Sequence[Choice], choice: Choice | None, has_query: bool = False) -> Labelled:
    if table.is_empty:
        raise DataError(f"{table.name} has no rows")
    chosen = None if choice is None else named(table, choice)
    fields = pair_fields(table, columns, "is left out", "is left out", [chosen], has_query)
    label, rows = chosen or label_field(table, fields, "label"), []
    for row in table:
        a, b = (field.text(row) for field in fields)
        if is_missing(a) or is_missing(b):
            continue
        if is_blank(value := label.of(row[1])):
            raise DataError(f"{table.notes.where(row[0])}: the label is missing")
        try:
            rows.append((a, b, label_value(value)))
        except ValueError as error:
            raise DataError(f"{table.notes.where(row[0])}: {error}") from None
    return _columns(table, rows)


def read_choices(table: Table, column: Sequence[Choice], right: Sequence[Choice], wrong: Sequence[Choice]) -> Labelled:
    """Each row is a query, with right and wrong texts in columns of their own: one in a cell, or a list."""
    sides = [(named(table, choice), label) for choices, label in ((right, 1), (wrong, 0)) for choice in choices]
    (query,) = text_fields(table, column, 1, "is left out", besides=[field for field, _ in sides])
    return _columns(
        table,
        [
            (asked, text, label)
            for row in table
            if not is_missing(asked := query.text(row))
            for field, label in sides
            for text in listed(field.text(row))
            if not is_missing(text)
        ],
    )
