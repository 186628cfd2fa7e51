"""An FAQ: rows of phrasings, in several columns, in the lines of a cell, in a list, or under a repeated id."""

from collections.abc import Sequence

from pysim.analysis.cutting import Text
from pysim.analysis.phrasings import hold_sentences, phrasings
from pysim.support.errors import DataError
from pysim.tables.cells import Row, as_text, plain_name
from pysim.tables.columns import Field, id_column, is_missing, label_field, named, text_fields
from pysim.tables.reader import Choice, Table


class Phrasings:
    """Unless the table `is_faq`, has several columns of text or has lists of sentences, each row is one text."""

    def __init__(self, fields: list[Field], is_faq: bool) -> None:
        cells = [cell for field in fields for cell in field.sample()]
        is_beside_text = len(fields) > 1 and any(isinstance(cell, str) for cell in cells)
        self._fields, self._has_sentences = fields, is_beside_text or hold_sentences(cells)
        self.is_faq = is_faq or len(fields) > 1 or self._has_sentences

    def of(self, row: Row) -> list[Text]:
        cells = [text for field in self._fields if not is_missing(text := field.text(row))]
        return [text for cell in cells for text in phrasings(cell, self._has_sentences)] if self.is_faq else cells

    def question(self, row: Row) -> str:
        """The standard one, which is the first."""
        first = self._fields[0]
        if not (found := phrasings(first.text(row), self._has_sentences)):
            raise DataError(
                f"{first.table.notes.where(row[0])}: the standard question is missing in {first.name}; "
                "repeat it on each of its rows, or give those rows one id"
            )
        return as_text(found[0])


def _group_field(table: Table, fields: list[Field], rows: list[tuple[Row, list[Text]]]) -> Field | None:
    """Ids, if they repeat. Rows of one phrasing need some column for their groups, and other rows need none."""
    ids = id_column(table)
    if ids and len({plain_name(ids.of(row[1])) for row, _ in rows}) < len(rows):
        table.notes.infer(f"rows with the same {ids.name} are one group")
        return ids
    return None if any(len(texts) > 1 for _, texts in rows) else label_field(table, fields, "group")


def read_groups(table: Table, columns: Sequence[Choice], group: Choice | None) -> tuple[list[Text], list[str]]:
    """Each phrasing, and its group. A standard question that is repeated on its group's rows counts once."""
    if table.is_empty:
        raise DataError(f"{table.name} has no rows")
    key = None if group is None else named(table, group)
    fields = text_fields(table, columns, len(columns) or 1, "is left out", besides=[key or id_column(table)])
    reader = Phrasings(fields, is_faq=True)
    rows = [(row, texts) for row in table if (texts := reader.of(row))]
    key = key or _group_field(table, fields, rows)
    found: list[tuple[Text, str]] = []
    questions: set[tuple[str, str]] = set()
    for row, texts in rows:
        if not (name := plain_name(key.of(row[1]) if key else reader.question(row))):
            raise DataError(f"{table.notes.where(row[0])}: the group is missing")
        is_repeat = len(fields) > 1 and (name, as_text(texts[0])) in questions
        questions.add((name, as_text(texts[0])))
        found += [(text, name) for text in texts[is_repeat:]]
    return [text for text, _ in found], [name for _, name in found]
