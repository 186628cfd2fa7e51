"""The errors that pysim raises beyond the built-in ones."""

import importlib
from types import ModuleType


class DataError(ValueError):
    """A file or folder is not what it should be. The message names it, and the line if there is one."""


class ConflictError(RuntimeError):
    """Another writer changed a saved index in a way that cannot be merged. Nothing was written."""


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an extra brings."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs the {extra!r} extra ({error.name} is missing): in a clone of pysim, run "
            f'pip install ".[{extra}]"',
            name=error.name,
        ) from None
