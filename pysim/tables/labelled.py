"""Labelled pairs and groups, from a table."""

from collections.abc import Sequence

from pysim.support.errors import DataError
from pysim.support.labels import label_value
from pysim.tables.cells import as_text, is_blank
from pysim.tables.reader import Choice, Table
from pysim.text.cutting import Text


def read_pairs(
    table: Table, columns: Sequence[Choice], label: Choice | None
) -> tuple[list[Text], list[Text], list[float]]:
    if table.is_empty:
        raise DataError(f"{table.name} has no rows")
    chosen = None if label is None else table.place(label)
    first, second = table.text_places(columns, 2, besides=[chosen])
    place = table.label_place([first, second]) if chosen is None else chosen
    a: list[Text] = []
    b: list[Text] = []
    labels = []
    for row in table:
        a.append(table.text(row, first))
        b.append(table.text(row, second))
        if is_blank(a[-1]) or is_blank(b[-1]):
            table.warn(row[0], "a text is missing, and counts as empty")
        try:
            labels.append(label_value(row[1][place]))
        except ValueError as error:
            raise DataError(f"{table.name}, line {row[0]}: {error}") from None
    return a, b, labels


def read_groups(table: Table, columns: Sequence[Choice], group: Choice | None) -> tuple[list[Text], list[str]]:
    if table.is_empty:
        raise DataError(f"{table.name} has no rows")
    chosen = None if group is None else table.place(group)
    (text,) = table.text_places(columns, 1, besides=[chosen])
    place = table.label_place([text], is_group=True) if chosen is None else chosen
    texts: list[Text] = []
    groups = []
    for row in table:
        if is_blank(row[1][place]):
            raise DataError(f"{table.name}, line {row[0]}: the group is missing")
        texts.append(table.text(row, text))
        groups.append(as_text(row[1][place]).strip())
    return texts, groups
