"""Commands on a saved index."""

from pathlib import Path
from typing import get_args

import click

from pysim.cli.entries import Entries, OnSame, other_phrasings
from pysim.cli.options import (
    COUNT,
    Group,
    InputOptions,
    ModelOptions,
    by_option,
    column_option,
    cutoff_option,
    filter_options,
    groups_option,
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
from pysim.tables.blocks import blocks_of
from pysim.tables.cells import Column, plain_name
from pysim.tables.conditions import parsed
from pysim.tables.reader import Table, needs_columns
from pysim.tables.writer import Output, check_not_input, write


@click.group(cls=Group)
def index() -> None:
    """Keep texts in a folder, and search them."""


@index.command()
@click.argument("folder")
@click.argument("file")
@column_option("The text, or given several times a row's phrasings", multiple=True)
@column_option("The ids (a column named id or 编号 by default)", name="--id")
@click.option("--no-ids", is_flag=True, help="Take no column for the ids; the index numbers the rows.")
@click.option(
    "--on-same",
    type=click.Choice(get_args(OnSame), case_sensitive=False),
    default="refuse",
    show_default=True,
    help="What to do with a row that has no id, if the index has the same text with other values.",
)
@groups_option
@by_option("The score that its searches use. By default the model's, or relevance for passages.", default=None)
@input_options
@model_options
def add(
    folder: str,
    file: str,
    column: tuple[str, ...],
    id: str | None,
    no_ids: bool,
    on_same: OnSame,
    groups: bool,
    by: By | None,
    reading: InputOptions,
    parts: ModelOptions,
) -> None:
    """Add a file's rows, making the index if need be. A row replaces any with its id; other columns are kept."""
    if no_ids and id is not None:
        raise click.UsageError("--id cannot go with --no-ids")
    table = Table(reading.source(file), [*column, id], needs_columns([*column, id]))
    entries = Entries(table, column, id, groups, has_ids=not no_ids)
    exists = Path(folder, storage.MANIFEST).exists()
    model = parts.build() if parts.given() or not exists else None
    with Index.editing(folder, model) as stored, reporting(shows_progress(), 0, "Rows") as advance:
        if by is not None:
            stored.by = by
        counts = entries.add_to(stored, advance, on_same)
    searched = f", searched by {stored.by}" if stored.by else ""
    note(f"{counts}; {folder} holds {len(stored):,} texts{searched}")


@index.command()
@click.argument("folder")
@click.argument("ids", nargs=-1, required=True, type=text)
def delete(folder: str, ids: tuple[str, ...]) -> None:
    """Delete texts by id. An FAQ's id takes all its phrasings with it."""
    storage.read_manifest(folder, "index")
    with Index.editing(folder) as stored:
        before = len(stored)
        try:
            stored.delete(list(dict.fromkeys([*(resolved(stored, id) for id in ids), *other_phrasings(stored, ids)])))
        except KeyError as error:
            raise DataError(error.args[0]) from None
    note(f"deleted {before - len(stored):,}; {folder} holds {len(stored):,} texts")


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
@by_option("The score; the index's own by default.", default=None)
@filter_options
@workers_option
@output_options
def search(
    folder: str,
    query: str,
    k: int,
    cutoff: float | None,
    by: By | None,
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
    cutoff = stored.model.settings.threshold if cutoff is None else cutoff
    hits = stored.search(
        query, k, cutoff, by=by, where=filters, distinct=keys.get(distinct or ""), strict=strict, workers=workers
    )
    extras = [hit.metadata if isinstance(hit.metadata, dict | None) else {"metadata": hit.metadata} for hit in hits]
    names = list(dict.fromkeys(name for extra in extras for name in extra or ()))
    rows = [
        [hit.id, round(hit.score, 6), hit.text, *map((extra or {}).get, names)]
        for hit, extra in zip(hits, extras, strict=True)
    ]
    write(
        Output([Column("id"), Column("score", float), Column("text"), *map(Column, names)], blocks_of(rows)), output, to
    )
