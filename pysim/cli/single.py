"""Commands that take their texts as arguments."""

import json
import platform
from dataclasses import asdict

import click

import pysim
from pysim._core import isa
from pysim.cli.options import COUNT, ModelOptions, by_option, json_option, model_options, output_options, text
from pysim.scoring.settings import By
from pysim.support.terminal import table
from pysim.support.workers import thread_count


def _print_score(score: float) -> None:
    click.echo(f"{score if score == 1 else min(score, 0.9999):.4f}")  # only equal texts show as 1


def print_json(value: object) -> None:
    click.echo(
        json.dumps(value, ensure_ascii=False, indent=2).translate({code: f"\\u{code:04x}" for code in range(127, 160)})
    )


# A text may start with a minus, as -5度 does.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("a", type=text)
@click.argument("b", type=text)
@by_option()
@click.option("--explain", is_flag=True, help="Show the parts, each word's best match, and any conflict.")
@json_option
@click.option("--html", metavar="FILE", help="Save the explanation as a page.")
@model_options
def score(a: str, b: str, by: By, explain: bool, as_json: bool, html: str | None, parts: ModelOptions) -> None:
    """Score two sentences, from 0 to 1."""
    model = parts.build()
    if html:
        from pysim.tables.writer import check_not_input

        check_not_input(html, parts.files())
        model.explain(a, b, by=by).save_html(html)
    if as_json:
        print_json(model.explain(a, b, by=by).to_dict())
    elif explain:
        click.echo(model.explain(a, b, by=by))
    else:
        _print_score(model.engine.score(a, b, by))


@click.command()
@click.argument("a", type=text)
@click.argument("b", type=text)
@model_options
def word(a: str, b: str, parts: ModelOptions) -> None:
    """Score two words, from 0 to 1."""
    _print_score(parts.build().word_similarity(a, b))


@click.command()
@click.argument("word", type=text)
@click.option("-k", type=COUNT, default=10, show_default=True, help="How many.")
@output_options
@model_options
def nearest(word: str, k: int, output: str | None, to: str | None, parts: ModelOptions) -> None:
    """List the words most like a word."""
    from pysim.tables.blocks import blocks_of
    from pysim.tables.cells import Column
    from pysim.tables.writer import Output, check_not_input, write

    check_not_input(output, parts.files())
    rows = [[found, round(value, 6)] for found, value in parts.build().nearest_words(word, k)]
    write(Output([Column("word"), Column("score", float)], blocks_of(rows), has_header=False), output, to)


@click.command()
@json_option
@model_options
def info(as_json: bool, parts: ModelOptions) -> None:
    """Show the version, the instruction set and the model."""
    recipe = parts.build().engine.recipe
    facts = {
        "version": pysim.__version__,
        "python": platform.python_version(),
        "instruction set": isa.active(),
        "available": ", ".join(isa.available()),
        "threads": thread_count(None),
        "preset": recipe.preset,
        "tokenizer": recipe.tokenizer,
        "thesaurus": f"{recipe.thesaurus.name}, {len(recipe.thesaurus):,} words",
        "vectors": f"{len(recipe.vectors):,} words, {recipe.vectors.dimensions} dimensions",
        "word weights": len(recipe.word_weights),
        **asdict(recipe.settings),
    }
    print_json(facts) if as_json else click.echo(table(list(facts.items())))
