"""Labelled pairs and groups, from a table."""

from collections.abc import Iterator, Sequence
from typing import Any

from pysim.support.errors import DataError
from pysim.support.labels import label_value
from pysim.tables.cells import is_blank, plain_name
from pysim.tables.columns import is_missing, label_field, named, pair_fields, text_fields
from pysim.tables.reader import Choice, Table

Text = str | list[str]


def _labelled(
    table: Table, columns: Sequence[Choice], choice: Choice | None, what: str, has_query: bool = False
) -> Iterator[tuple[int, list[Text], Any]]:
    """The line, the texts and the label or group of each row that has its texts."""
    if table.is_empty:
        raise DataError(f"{table.name} has no rows")
    chosen = None if choice is None else named(table, choice)
    if what == "label":
        fields = pair_fields(table, columns, "is left out", "is left out", [chosen], has_query)
    else:
        fields = text_fields(table, columns, 1, "is left out", besides=[chosen])
    label = chosen or label_field(table, fields, what)
    for row in table:
        texts = [field.text(row) for field in fields]
        if any(map(is_missing, texts)):
            continue
        if is_blank(value := label.of(row[1])):
            raise DataError(f"{table.notes.where(row[0])}: the {what} is missing")
        yield row[0], texts, value


def read_pairs(
    table: Table, columns: Sequence[Choice], label: Choice | None, has_query: bool = False
) -> tuple[list[Text], list[Text], list[float]]:
    a, b, labels = [], [], []
    for line, (first, second), value in _labelled(table, columns, label, "label", has_query):
        a.append(first)
        b.append(second)
        try:
            labels.append(label_value(value))
        except ValueError as error:
            raise DataError(f"{table.notes.where(line)}: {error}") from None
    return a, b, labels


def read_groups(table: Table, columns: Sequence[Choice], group: Choice | None) -> tuple[list[Text], list[str]]:
    rows = list(_labelled(table, columns, group, "group"))
    return [text for _, (text,), _ in rows], [plain_name(value) for _, _, value in rows]
