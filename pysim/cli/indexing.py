"""Commands on a saved index."""

import json
from pathlib import Path

import click

from pysim.cli.options import (
    COUNT,
    Group,
    InputOptions,
    ModelOptions,
    by_option,
    column_option,
    cutoff_option,
    filter_options,
    input_options,
    model_options,
    note,
    output_options,
    shows_progress,
    text,
    workers_option,
)
from pysim.index.filters import Test
from pysim.index.index import Index
from pysim.index.records import resolved
from pysim.scoring.settings import By
from pysim.support import storage
from pysim.support.errors import DataError
from pysim.support.workers import reporting
from pysim.tables.cells import Column, Row, as_text, plain_name
from pysim.tables.cells import distinct as distinct_columns
from pysim.tables.columns import Field, named, text_fields
from pysim.tables.conditions import parsed
from pysim.tables.reader import Table, needs_columns
from pysim.tables.writer import Output, check_not_input, write

_ROWS_AT_A_TIME = 200_000


@click.group(cls=Group)
def index() -> None:
    """Keep texts in a folder, and search them."""


def _id(stored: Index, field: Field, row: Row, seen: dict[str, int]) -> str:
    line, typed, notes = row[0], as_text(field.of(row[1])).strip(), field.table.notes
    if not typed or seen.setdefault(typed, line) != line:
        cause = f"the id {typed!r} is on {notes.unit} {seen[typed]} too" if typed else "the id is missing"
        raise DataError(f"{notes.where(line)}: {cause}; nothing was added")
    if resolved(stored, typed) != typed:
        raise DataError(
            f"{notes.where(line)}: the index gave the id {typed} to a text of its own; "
            "delete that one first if this is to replace it. Nothing was added"
        )
    return typed


@index.command()
@click.argument("folder")
@click.argument("file")
@column_option("The text")
@column_option("The ids (a column named id by default)", name="--id")
@input_options
@model_options
def add(folder: str, file: str, column: str | None, id: str | None, reading: InputOptions, parts: ModelOptions) -> None:
    """Add a file's rows, making the index if need be. A row replaces any with its id; other columns are kept."""
    table = Table(reading.source(file), [column, id], needs_columns([column, id]))
    if id is None and (id := next((each.name for each in table.columns if plain_name(each.name) == "id"), None)):
        table.notes.infer(f"the ids are in the column {id}")
    id_field = None if id is None else named(table, id)
    (field,) = text_fields(table, [column] if column else [], 1, "is added with an empty one", besides=[id_field])
    taken = [each.at for each in (field, id_field) if each and not each.keys]
    others = [(at, each.name) for at, each in enumerate(distinct_columns(table.columns)) if at not in taken]
    exists = Path(folder, storage.MANIFEST).exists()
    model = parts.build() if parts.given() or not exists else None
    seen: dict[str, int] = {}
    with Index.editing(folder, model) as stored, reporting(shows_progress(), 0, "Rows") as advance:
        before, count = len(stored), 0
        for rows in table.chunks(_ROWS_AT_A_TIME):
            ids = None if id_field is None else [_id(stored, id_field, row, seen) for row in rows]
            records = [{name: cells[at] for at, name in others} or None for _, cells in rows]
            metadata = json.loads(json.dumps(records, default=as_text), parse_constant=lambda name: None)
            stored.add(list(map(field.text, rows)), ids, metadata)
            count += len(rows)
            advance(len(rows))
    added = len(stored) - before
    note(f"added {added:,} and replaced {count - added:,}; {folder} holds {len(stored):,} texts")


@index.command()
@click.argument("folder")
@click.argument("ids", nargs=-1, required=True, type=text)
def delete(folder: str, ids: tuple[str, ...]) -> None:
    """Delete texts by id."""
    storage.read_manifest(folder, "index")
    with Index.editing(folder) as stored:
        try:
            stored.delete([resolved(stored, id) for id in ids])
        except KeyError as error:
            raise DataError(error.args[0]) from None
    note(f"deleted {len(set(ids)):,}; {folder} holds {len(stored):,} texts")


def _keys(stored: Index, names: list[str]) -> dict[str, str]:
    """The metadata key that each name means. A mistyped one would otherwise just find nothing."""
    held = stored.metadata_keys() if names else []
    found = {}
    for name in names:
        alike = [name] if name in held else [key for key in held if plain_name(key) == plain_name(name)]
        if len(alike) != 1:
            usable = ", ".join(held) or "none"
            raise DataError(f"the index has no column {name!r} to filter by; apart from ids and texts it has {usable}")
        found[name] = alike[0]
    return found


@index.command()
@click.argument("folder")
@click.argument("query", type=text)
@click.option("-k", type=COUNT, default=10, show_default=True, help="How many.")
@cutoff_option
@by_option("The score.")
@filter_options
@workers_option
@output_options
def search(
    folder: str,
    query: str,
    k: int,
    cutoff: float,
    by: By,
    where: tuple[str, ...],
    distinct: str | None,
    strict: bool,
    workers: int | None,
    output: str | None,
    to: str | None,
) -> None:
    """List the texts that best match a query."""
    check_not_input(output, [folder])
    tests, stored = parsed(where), Index.load(folder)
    keys = _keys(stored, [*tests, *filter(None, [distinct])])
    if len({keys[name] for name in tests}) < len(tests):
        raise DataError("--where spells one name in two ways")
    filters = {keys[name]: Test(test) for name, test in tests.items()}
    hits = stored.search(
        query, k, cutoff, by=by, where=filters, distinct=keys.get(distinct or ""), strict=strict, workers=workers
    )
    extras = [hit.metadata if isinstance(hit.metadata, dict | None) else {"metadata": hit.metadata} for hit in hits]
    names = list(dict.fromkeys(name for extra in extras for name in extra or ()))
    rows = [
        [hit.id, round(hit.score, 6), hit.text, *map((extra or {}).get, names)]
        for hit, extra in zip(hits, extras, strict=True)
    ]
    write(Output([Column("id"), Column("score", float), Column("text"), *map(Column, names)], rows), output, to)
