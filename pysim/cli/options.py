"""Options that several commands share."""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from pysim.analysis.wordfiles import read_synonyms, read_words
from pysim.model import Model
from pysim.scoring.settings import PRESETS, RELEVANCE, SIMILARITY
from pysim.support.errors import DataError
from pysim.support.terminal import printable
from pysim.words.cilin import Cilin
from pysim.words.hownet import HowNet
from pysim.words.vectors import Vectors

if TYPE_CHECKING:  # `pysim score` should not pay for importing the batch jobs
    from pysim.batch import Plan, Source

Command = Callable[..., Any]
_FORMATS = click.Choice(["lines", "csv", "tsv", "json", "jsonl", "xlsx", "parquet"], case_sensitive=False)
COUNT, SHARE = click.IntRange(min=1), click.FloatRange(0, 1)


class Group(click.Group):
    """Refuses a repeated option, of which click would keep only the last."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not isinstance(command, click.Group):
            inner = click.Context(command, ctx, name, **command.context_settings)
            given = command.make_parser(inner).parse_args(list(rest))[2]
            for option in given:
                if given.count(option) > 1 and not option.multiple:
                    raise click.UsageError(f"{option.opts[-1]} is given more than once, and {name} takes it only once")
        return name, command, rest


def text(argument: str) -> str:
    """Under LC_ALL=C, Python leaves the bytes of a Chinese argument undecoded."""
    return argument if sys.getfilesystemencoding() != "ascii" else os.fsencode(argument).decode("utf-8")


def note(message: str) -> None:
    click.echo(f"pysim: {printable(message)}", err=True)


def shows_progress(output: str | None = "") -> bool:
    """Only on a terminal, and not while rows are being printed to the same one."""
    return sys.stderr.isatty() and not (output in (None, "-") and sys.stdout.isatty())


def _group(
    name: str, kind: type, *options: Callable[[Command], Command], prefix: str = ""
) -> Callable[[Command], Command]:
    """Adds some options, and hands them to the command as one dataclass. Their names are its fields' after `prefix`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**values: Any) -> Any:
            group = kind(**{field.name: values.pop(prefix + field.name) for field in fields(kind)})
            return command(**values, **{name: group})

        result: Command = gathered
        for option in reversed(options):
            result = option(result)
        return result

    return decorate


@dataclass(frozen=True)
class ModelOptions:
    model: str | None
    preset: str | None
    vectors: str | None
    cilin: str | None
    hownet: str | None
    user_words: tuple[str, ...]
    synonyms: tuple[str, ...]
    stop_words: tuple[str, ...]
    words_encoding: str | None

    def given(self) -> list[str]:
        return [f"--{name.replace('_', '-')}" for name, value in vars(self).items() if value not in (None, ())]

    def files(self) -> list[str | None]:
        return [self.model, self.vectors, self.cilin, self.hownet, *self.user_words, *self.synonyms, *self.stop_words]

    def build(self) -> Model:
        if self.model is not None:
            if len(self.given()) > 1:
                raise click.UsageError(f"--model is a whole saved model, so it cannot go with {self.given()[1]}")
            return Model.load(self.model)
        if self.cilin and self.hownet:
            raise click.UsageError("choose --cilin or --hownet, not both")
        try:
            return Model(self.preset or "default", **self._parts(self.words_encoding))
        except DataError as error:  # --encoding is for a command's own input
            raise DataError(str(error).replace("(--encoding", "(--words-encoding")) from None

    def _parts(self, encoding: str | None) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        if self.cilin or self.hownet:
            parts["thesaurus"] = (Cilin if self.cilin else HowNet).load(
                str(self.cilin or self.hownet), encoding=encoding
            )
        if self.vectors:
            vectors = None if self.vectors == "none" else Vectors.load(self.vectors, encoding=encoding)
            parts["vectors"] = vectors
            for cause, count in vectors.skipped.items() if vectors is not None else ():
                note(f"{self.vectors}: left out {count:,} rows ({cause})")
        for name, read in (("user_words", read_words), ("stop_words", read_words), ("synonyms", read_synonyms)):
            if paths := getattr(self, name):
                parts[name] = [each for path in paths for each in read(path, encoding)]
        return parts


model_options = _group(
    "parts",
    ModelOptions,
    click.option("--model", metavar="FOLDER", help="A saved model, as from train or fit."),
    click.option("--preset", type=click.Choice(list(PRESETS)), help="The formulas; paper follows the two papers."),
    click.option("--vectors", metavar="FILE", help="Your own word vectors, or 'none'."),
    click.option("--cilin", metavar="FILE", help="Your own CiLin."),
    click.option("--hownet", metavar="FOLDER", help="HowNet, in place of CiLin."),
    click.option(
        "--user-words", metavar="FILE", multiple=True, help="Words never to cut: one a line, or as for jieba."
    ),
    click.option(
        "--synonyms", metavar="FILE", multiple=True, help="Words that mean the same: a group a line, or JSON."
    ),
    click.option("--stop-words", metavar="FILE", multiple=True, help="A stop list in place of ours, a word a line."),
    click.option("--words-encoding", metavar="NAME", help="The encoding of these files, if that is guessed wrongly."),
)


@dataclass(frozen=True)
class InputOptions:
    format: str | None
    encoding: str | None
    header: bool | None
    sheet: str | None

    def source(self, path: str) -> "Source":
        from pysim.batch import Source

        return Source(path, **vars(self))

    def one_of_two(self, path: str, own: "InputOptions", other: str | None) -> "Source":
        """For one of a command's two files. Its `own` options overrule these, which are for both."""
        from pysim.batch import Source
        from pysim.tables.cells import format_of

        given = {name: value for name, value in vars(own).items() if value is not None}
        is_beside_a_table = other is not None and (self.format or format_of(other)) not in (None, "lines")
        return Source(path, **(vars(self) | given), header_needs_columns=own.header is None and is_beside_a_table)


encoding_option = click.option("--encoding", help="The input's encoding, if that is guessed wrongly.")
input_options = _group(
    "reading",
    InputOptions,
    click.option("--format", type=_FORMATS, help="The input's format, if its suffix does not tell."),
    encoding_option,
    click.option(
        "--header/--no-header", default=None, help="Whether the input has a header, if that is guessed wrongly."
    ),
    click.option("--sheet", type=text, metavar="NAME", help="The sheet of a workbook."),
)


def own_input_options(prefix: str, file: str) -> Callable[[Command], Command]:
    """The same for one of two files alone, as --PREFIX-header and so on. The command gets PREFIX_reading."""
    return _group(
        f"{prefix}_reading",
        InputOptions,
        click.option(f"--{prefix}-format", type=_FORMATS, metavar="FORMAT", help=f"--format, for {file} alone."),
        click.option(f"--{prefix}-encoding", metavar="NAME", help=f"--encoding, for {file} alone."),
        click.option(f"--{prefix}-header/--no-{prefix}-header", default=None, help=f"--header, for {file} alone."),
        click.option(f"--{prefix}-sheet", type=text, metavar="NAME", help=f"--sheet, for {file} alone."),
        prefix=f"{prefix}_",
    )


@dataclass(frozen=True)
class JobOptions:
    workers: int | None
    scheduler: str | None
    work_dir: str | None
    shard_size: int | None

    @contextmanager
    def plan(self) -> Iterator["Plan"]:
        from pysim.batch.runner import Plan
        from pysim.batch.scheduler import dask_executor

        if self.scheduler is None:
            yield Plan(None, self.work_dir, self.shard_size, self.workers)
        else:
            with dask_executor(self.scheduler) as (executor, in_flight):
                yield Plan(executor, self.work_dir, self.shard_size, self.workers, in_flight)


workers_option = click.option("--workers", type=COUNT, metavar="N", help="Threads; all cores by default.")
job_options = _group(
    "job",
    JobOptions,
    workers_option,
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    click.option("--work-dir", metavar="FOLDER", help="Keep finished shards here, so that a killed job resumes."),
    click.option("--shard-size", type=COUNT, metavar="N", help="Rows in a shard."),
)


def output_options(command: Command) -> Command:
    command = click.option("--to", type=_FORMATS, help="The output's format, if no suffix tells.")(command)
    return click.option(
        "-o", "--output", metavar="FILE", help="Write here, in the format of its suffix; NAME/ is a folder of Parquet."
    )(command)


def column_option(help: str, multiple: bool = False, name: str = "--column") -> Callable[[Command], Command]:
    return click.option(
        name, type=text, metavar="COLUMN", multiple=multiple, help=f"{help}, by name or position from 1."
    )


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
groups_option = click.option(
    "--groups", is_flag=True, help="The file is an FAQ: a cell's lines are phrasings, as are rows with one id."
)


class _Cutoff(click.FloatRange):
    name = "score"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return None if value == "model" else super().convert(value, param, ctx)


cutoff_option = click.option(
    "--cutoff", type=_Cutoff(0, 1), default=0.0, help="The least score of a match; or 'model', for its threshold."
)


def by_option(
    help: str = "The score; for relevance the first text is the query.", default: str | None = SIMILARITY
) -> Callable[[Command], Command]:
    kinds = click.Choice([SIMILARITY, RELEVANCE], case_sensitive=False)
    return click.option("--by", type=kinds, default=default, show_default=bool(default), help=help)


def filter_options(command: Command) -> Command:
    where = "Only rows where NAME=VALUE, NAME>=VALUE or NAME<=VALUE. Several values for one name are alternatives."
    command = click.option("--strict", is_flag=True, help="Only texts that say the same as the query.")(command)
    command = click.option("--distinct", type=text, metavar="NAME", help="Only the best row for each value.")(command)
    return click.option("--where", type=text, metavar="CONDITION", multiple=True, help=where)(command)
