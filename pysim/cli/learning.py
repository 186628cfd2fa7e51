"""Commands that measure a model or make one."""

import functools
import glob
import os
from typing import Any

import click

from pysim.analysis.cutting import Text
from pysim.cli.options import (
    COUNT,
    SHARE,
    InputOptions,
    ModelOptions,
    by_option,
    column_option,
    encoding_option,
    groups_option,
    input_options,
    json_option,
    model_options,
    note,
    own_input_options,
    shows_progress,
    workers_option,
)
from pysim.cli.single import print_json
from pysim.learn import train as training
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By
from pysim.support import storage
from pysim.support.errors import DataError, require
from pysim.tables.blocks import is_missing
from pysim.tables.cells import as_text
from pysim.tables.columns import text_fields
from pysim.tables.faq import read_groups
from pysim.tables.labelled import read_choices, read_pairs
from pysim.tables.passages import read_against, read_with_passages
from pysim.tables.reader import Source, Table, needs_columns
from pysim.tables.writer import check_not_input

_folder_option = click.option("-o", "--output", metavar="FOLDER", required=True, help="Save the model here.")
_label_option = column_option("The labels", name="--label")
_group_option = column_option("The groups", name="--group")
_texts_option = column_option("The text; twice for a pair, and once for each column of phrasings", multiple=True)
_seed_option = functools.partial(click.option, "--seed", type=click.IntRange(0, 2**32 - 1), show_default=True)


@click.command()
@click.argument("file")
@click.option("--words", is_flag=True, help="The pairs are of words, not sentences.")
@groups_option
@click.option("--retrieval", is_flag=True, help="Each row is a query and its right passage.")
@click.option(
    "--passages", metavar="FILE", help="Search these; each row is a query and its passage's id, text or number."
)
@column_option("The text in that file", name="--passage-column")
@click.option("--count-from", type=click.IntRange(0, 1), help="The number of that file's first passage.")
@by_option("The score; relevance for retrieval, and otherwise similarity.", None)
@_texts_option
@_label_option
@_group_option
@click.option("--plot", metavar="FILE", help="Write a picture: .png, .svg or .pdf.")
@json_option
@input_options
@own_input_options("file", "FILE")
@own_input_options("passage", "the file of --passages")
@workers_option
@model_options
def evaluate(
    file: str,
    words: bool,
    groups: bool,
    retrieval: bool,
    passages: str | None,
    passage_column: str | None,
    count_from: int | None,
    by: By | None,
    column: tuple[str, ...],
    label: str | None,
    group: str | None,
    plot: str | None,
    as_json: bool,
    reading: InputOptions,
    file_reading: InputOptions,
    passage_reading: InputOptions,
    workers: int | None,
    parts: ModelOptions,
) -> None:
    """Measure a model on labelled pairs, on groups or at retrieval, beside simpler methods."""
    if words + bool(groups or group) + bool(retrieval or passages) > 1:
        raise click.UsageError("choose one of --words, --groups and --retrieval")
    if words and by == RELEVANCE:
        raise click.UsageError("words have only a similarity")
    if not passages and (passage_column or count_from is not None):
        raise click.UsageError("--passage-column and --count-from go with --passages")
    check_not_input(plot, [file, passages, *parts.files()])
    if plot:
        require("matplotlib", "plot")
    model = parts.build()
    table = Table(reading.one_of_two(file, file_reading, passages), [*column, label, group], is_wide=True)
    if groups or group:
        report = model.evaluate_groups(*read_groups(table, column, group), by=by or SIMILARITY, workers=workers)
    elif passages:
        source = reading.one_of_two(passages, passage_reading, file)
        corpus = Table(source, [passage_column], needs_columns([passage_column]))
        task = read_against(table, column, label, corpus, passage_column, count_from)
        report = model.evaluate_retrieval(*task, by=by or RELEVANCE, workers=workers)
    elif retrieval or (by == RELEVANCE and len(table.columns) == 2):
        report = model.evaluate_retrieval(*read_with_passages(table, column), by=by or RELEVANCE, workers=workers)
    elif len(table.columns) < 3:
        raise DataError(
            f"{table.name} lacks the three columns of labelled pairs; for sentences in groups pass --groups, "
            "and for queries with their passages --retrieval or --passages"
        )
    elif words:
        a, b, labels = read_pairs(table, column, label)
        report = model.evaluate_words(map(as_text, a), map(as_text, b), labels)
    else:
        report = model.evaluate(
            *read_pairs(table, column, label, by == RELEVANCE), by=by or SIMILARITY, workers=workers
        )
    print_json(report.to_dict()) if as_json else click.echo(report)
    if plot:
        report.plot(plot)


@click.command()
@click.argument("file")
@_folder_option
@_texts_option
@_label_option
@groups_option
@_group_option
@click.option("--outside", metavar="FILE", help="Queries that no group answers, for choosing the threshold.")
@column_option("The text in that file", name="--outside-column")
@column_option("Texts that are right for the row's query", multiple=True, name="--right")
@column_option("Texts that are wrong for it", multiple=True, name="--wrong")
@by_option("The score to fit; for relevance the first text is the query.")
@click.option("--idf", is_flag=True, help="Fit only IDF, from texts without labels.")
@_seed_option(default=0)
@input_options
@workers_option
@model_options
def fit(
    file: str,
    output: str,
    column: tuple[str, ...],
    label: str | None,
    groups: bool,
    group: str | None,
    outside: str | None,
    outside_column: str | None,
    right: tuple[str, ...],
    wrong: tuple[str, ...],
    idf: bool,
    reading: InputOptions,
    parts: ModelOptions,
    **options: Any,
) -> None:
    """Adapt a model to your domain, from labelled pairs or an FAQ; or take IDF from one column of text."""
    groups = groups or bool(group)
    if groups + bool(right or wrong) + idf + bool(label) > 1:
        raise click.UsageError("choose one of --label, --groups, --right with --wrong, and --idf")
    if bool(right) != bool(wrong) or (outside and not groups) or (outside_column and not outside):
        raise click.UsageError(
            "--right goes with --wrong, --outside with --groups, and --outside-column with --outside"
        )
    check_not_input(f"{output}/{storage.MANIFEST}", [file, outside, *parts.files()])
    storage.check_target(output, "model")
    model, options["progress"] = parts.build(), shows_progress()
    table = Table(reading.source(file), [*column, label, group, *right, *wrong], not idf or needs_columns(column))
    if groups:
        strays = None if outside is None else _outside(Source(outside, encoding=reading.encoding), outside_column)
        fitted = model.fit_groups(*read_groups(table, column, group), strays, **options)
    elif right:
        fitted = model.fit(*read_choices(table, column, right, wrong), **options)
    elif idf or (not label and (len(column) == 1 or len(table.columns) == 1)):
        fields = text_fields(table, column, len(column) or 1, "adds nothing")
        fitted = model.fit((field.text(row) for row in table for field in fields), **options)
        note("the file has texts alone, so only IDF is fitted")
    elif len(table.columns) == 2:
        raise DataError(
            f"{table.name} lacks the three columns of labelled pairs; for an FAQ pass --groups, and to fit IDF --idf"
        )
    else:
        fitted = model.fit(*read_pairs(table, column, label, options["by"] == RELEVANCE), **options)
    click.echo(fitted.fit_report)
    fitted.save(output)
    note(f"saved; use it with --model {output}")


def _outside(source: Source, column: str | None) -> list[Text]:
    table = Table(source, [column], needs_columns([column]))
    (field,) = text_fields(table, [column] if column else [], 1, "is left out", "--outside-column")
    if not (texts := [text for row in table if not is_missing(text := field.text(row))]):
        raise DataError(f"{table.name} has no queries")
    return texts


@click.command()
@click.argument("files", nargs=-1, required=True)
@_folder_option
@click.option("--dimensions", type=COUNT, help="The model's own by default, or 100 from nothing.")
@click.option("--window", type=COUNT, default=5, show_default=True)
@click.option("--min-count", type=COUNT, default=5, show_default=True, help="Rarer words get no vector.")
@click.option("--epochs", type=COUNT, default=5, show_default=True)
@click.option("--skip-gram/--cbow", default=True, show_default=True)
@click.option("--negative", type=COUNT, default=5, show_default=True, help="Noise words for each real one.")
@click.option("--sample", type=SHARE, default=1e-3, show_default=True, help="Thin out words more frequent than this.")
@_seed_option(default=1)
@encoding_option
@workers_option
@model_options
def train(files: tuple[str, ...], output: str, parts: ModelOptions, **settings: Any) -> None:
    """Teach a model the words of raw text, plain or packed, by word2vec. The paper preset starts from nothing."""
    check_not_input(f"{output}/{storage.MANIFEST}", parts.files())
    storage.check_target(output, "model")
    # Windows leaves patterns to the program.
    paths = [path for name in files for path in ([] if os.path.exists(name) else sorted(glob.glob(name))) or [name]]
    model = training.train(paths, model=parts.build(), progress=shows_progress(), **settings)
    model.save(output)
    note(f"saved vectors of {len(model.engine.recipe.vectors):,} words; use them with --model {output}")
