"""The `pysim` command. A user's mistake ends in one line and a non-zero exit."""

import importlib
import io
import logging
import os
import signal
import sys

import click

import pysim
from pysim.cli.options import Group, note
from pysim.support.errors import ConflictError

# Each command's module is imported only when it is run, to keep the start quick.
_MODULES = {
    **dict.fromkeys(("score", "word", "nearest"), "single"),
    **dict.fromkeys(("pairs", "match", "dedup", "cluster"), "files"),
    "index": "indexing",
    **dict.fromkeys(("evaluate", "fit", "train"), "learning"),
    "serve": "serving",
    "info": "single",
}


class _Commands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _MODULES.get(cmd_name)
        return getattr(importlib.import_module(f"pysim.cli.{module}"), cmd_name) if module else None


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(pysim.__version__, prog_name="pysim")
def cli() -> None:
    """Chinese word and sentence similarity."""


def _fail(message: object, status: int = 1) -> int:
    note(f"error: {' '.join(str(message).splitlines())}")
    return status


def _run() -> int:
    try:
        # On Windows click would take ~你好~ for a home folder, and 退款? for a pattern of file names.
        cli(prog_name="pysim", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return 2
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit complains
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
    except (ValueError, MemoryError, ModuleNotFoundError, ConflictError) as error:
        return _fail(str(error) or "out of memory")
    return 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and (not stream.isatty() or stream.encoding == "ascii"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("pysim")
    logger.addHandler(_Notes())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so partial files are cleared up
    sys.exit(_run())
