"""An FAQ: rows of phrasings, in several columns, in the lines of a cell, in a list, or under a repeated id."""

from collections.abc import Sequence

from pysim.analysis.cutting import Text
from pysim.analysis.phrasings import hold_sentences, phrasings
from pysim.support.errors import DataError
from pysim.tables.blocks import Block, is_missing, missing
from pysim.tables.cells import Cells, Row, as_text, is_blank, plain_name
from pysim.tables.columns import Field, id_column, label_field, named, text_fields
from pysim.tables.reader import Choice, Table


class Phrasings:
    """Unless the table `is_faq`, has several columns of text or has lists of sentences, each row is one text."""

    def __init__(self, fields: list[Field], is_faq: bool) -> None:
        cells = [cell for field in fields for cell in field.sample()]
        is_beside_text = len(fields) > 1 and any(isinstance(cell, str) for cell in cells)
        self.fields, self._has_sentences = fields, is_beside_text or hold_sentences(cells)
        self.is_faq = is_faq or len(fields) > 1 or self._has_sentences

    def of(self, row: Row) -> list[Text]:
        cells = [text for field in self.fields if not is_missing(text := field.text(row))]
        return [text for cell in cells for text in phrasings(cell, self._has_sentences)] if self.is_faq else cells

    def in_block(self, block: Block) -> tuple[list[int], list[Text]]:
        """Each text's row among the block's, and the texts."""
        if self.is_faq:
            found = [(at, text) for at, row in enumerate(block.rows()) for text in self.of(row)]
            return [at for at, _ in found], [text for _, text in found]
        texts = self.fields[0].texts(block)
        empty = missing(texts)
        places = [at for at in range(len(texts)) if at not in empty]
        return places, list(map(texts.__getitem__, places))

    def question(self, row: Row, is_needed: bool = True) -> str:
        """The standard one, which is the first."""
        first = self.fields[0]
        if not (found := phrasings(first.text(row), self._has_sentences)) and is_needed and self.of(row):
            raise DataError(
                f"{first.table.notes.where(row[0])}: the standard question is missing in {first.name}; "
                "repeat it on each of its rows, or give those rows one id"
            )
        return as_text(found[0]) if found else ""


class Groups:
    """Rows are one group if they have one id; or one standard question, and no other cell in which they differ."""

    def __init__(self, table: Table, phrasings: Phrasings, ids: Field | None) -> None:
        taken = [field.at for field in (*phrasings.fields, ids) if field and not field.keys]
        self.others = [at for at in range(len(table.columns)) if at not in taken]
        self._phrasings, self._ids = phrasings, ids
        self._by_id: dict[str, tuple[str, Cells]] = {}
        self._by_question: dict[str, list[tuple[str, Cells]]] = {}

    def of(self, row: Row) -> tuple[str, Cells]:
        """The first id of a row's group, or else its question; and its cells, with blanks filled from the first row."""
        cells, id = list(row[1]), as_text(self._ids.of(row[1])).strip() if self._ids else ""
        if not (first := self._by_id.get(id)):
            question = self._phrasings.question(row, is_needed=not id)
            known = self._by_question.setdefault(question, []) if question else []
            agreeing = (
                each
                for each in known[-100:]
                if all(is_blank(cells[at]) or cells[at] == each[1][at] for at in self.others)
            )
            if not (first := next(agreeing, None)):
                known.append(first := (id or question, cells))
            self._by_id |= {id: first} if id else {}
        for at in self.others:
            cells[at] = first[1][at] if is_blank(cells[at]) else cells[at]
        return first[0], cells

    def filled(self, block: Block) -> Block:
        """So, with the group as a last column."""
        rows = ([*cells, group] for group, cells in map(self.of, block.rows()))
        return Block(block.lines, list(map(list, zip(*rows, strict=True))))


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
