"""Commands that score the rows of files."""

from typing import Any

import click

from pysim import batch
from pysim.cli.options import (
    COUNT,
    SHARE,
    Command,
    InputOptions,
    JobOptions,
    ModelOptions,
    by_option,
    column_option,
    cutoff_option,
    filter_options,
    groups_option,
    input_options,
    job_options,
    model_options,
    output_options,
    own_input_options,
    shows_progress,
    workers_option,
)
from pysim.tables.writer import check_not_input


def _job_options(command: Command) -> Command:
    return output_options(input_options(job_options(model_options(command))))


def _run(
    function: Command,
    sources: list[batch.Source],
    *,
    output: str | None,
    to: str | None,
    job: JobOptions,
    parts: ModelOptions,
    **options: Any,
) -> None:
    check_not_input(output, parts.files())
    model = parts.build()
    if options.get("cutoff", 0) is None:
        options["cutoff"] = model.settings.threshold
    with job.plan() as plan:
        function(*sources, output, model=model, format=to, plan=plan, progress=shows_progress(output), **options)


@click.command()
@click.argument("file")
@column_option("Given twice: the two texts", multiple=True)
@by_option()
@_job_options
def pairs(file: str, column: tuple[str, ...], reading: InputOptions, **options: Any) -> None:
    """Score the two texts of each row. FILE may be - for standard input."""
    _run(batch.pairs, [reading.source(file)], columns=column, **options)


@click.command()
@click.argument("queries")
@click.argument("corpus")
@column_option("The text, in whichever file has several columns", multiple=True)
@column_option("The text in QUERIES", name="--query-column")
@column_option("The text in CORPUS, or given several times a row's phrasings", multiple=True, name="--corpus-column")
@groups_option
@click.option("-k", type=COUNT, default=1, show_default=True, help="Matches for each query.")
@cutoff_option
@by_option("The score.")
@column_option("Compare only rows that agree in this column of both files", multiple=True, name="--on")
@filter_options
@_job_options
@own_input_options("query", "QUERIES")
@own_input_options("corpus", "CORPUS")
def match(
    queries: str,
    corpus: str,
    reading: InputOptions,
    query_reading: InputOptions,
    corpus_reading: InputOptions,
    **options: Any,
) -> None:
    """Find each query's best rows in a corpus."""
    sources = [reading.one_of_two(queries, query_reading, corpus), reading.one_of_two(corpus, corpus_reading, queries)]
    _run(batch.match, sources, **options)


@click.command()
@click.argument("file")
@column_option("The text")
@click.option("--threshold", type=SHARE, help="Drop near copies instead, from this score on; try 0.9.")
@click.option("--against", metavar="FILE", help="Also drop what this file has already.")
@column_option("The text in that file", name="--against-column")
@click.option("--mark", is_flag=True, help="Write every row, with the row that it copies and their score.")
@_job_options
@own_input_options("file", "FILE")
@own_input_options("against", "the file of --against")
def dedup(
    file: str,
    against: str | None,
    reading: InputOptions,
    file_reading: InputOptions,
    against_reading: InputOptions,
    **options: Any,
) -> None:
    """Write a file's rows without those that say the same as an earlier one."""
    kept = reading.one_of_two(against, against_reading, file) if against else None
    _run(batch.dedup, [reading.one_of_two(file, file_reading, against)], against=kept, **options)


@click.command()
@click.argument("file")
@column_option("The text")
@click.option("--threshold", type=SHARE, help="The least score that links two texts; 0.5 for the default model.")
@output_options
@input_options
@workers_option
@model_options
def cluster(
    file: str, output: str | None, to: str | None, reading: InputOptions, parts: ModelOptions, **options: Any
) -> None:
    """Group a file's rows by meaning: each gets its cluster, the cluster's size and most central text."""
    check_not_input(output, parts.files())
    batch.cluster(
        reading.source(file), output, model=parts.build(), format=to, progress=shows_progress(output), **options
    )
