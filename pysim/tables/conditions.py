"""Conditions as they are typed, such as year>=2024. A table's cells may be text whatever they mean."""

import contextlib
import datetime
import decimal
import functools
import operator
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from pysim.support.errors import DataError
from pysim.tables.cells import as_text, is_blank

Passes = Callable[[Any], bool]
_CONDITION = re.compile(r"([^<>=!]+?)\s*(==|[<>!]?=|[<>])(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_WHOLE = re.compile(r"(-?[0-9]+)\.0+")
_DATE = re.compile(r"([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?(?:[ T].*)?")
_ORDERS = {">=": operator.ge, "<=": operator.le}


def cell_key(cell: Any) -> str:
    """Equal for cells that agree. 007 is not 7, but 7.0 and a full-width ７ are."""
    text = str(cell).lower() if isinstance(cell, bool) else unicodedata.normalize("NFKC", as_text(cell)).strip()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def _ordered(text: str) -> tuple[str, Any]:
    if _NUMBER.fullmatch(text):
        return "a number", decimal.Decimal(text)
    if date := _DATE.fullmatch(text):
        with contextlib.suppress(ValueError):
            return "a date", datetime.date(*map(int, date.groups()))
    return "", text


def _is_within(typed: str, name: str, sign: str, kind: str, bound: Any, cell: Any) -> bool:
    if is_blank(cell):
        return False
    found, own = _ordered(cell_key(cell))
    if found != kind:
        raise DataError(f"--where {typed}: {name} holds {as_text(cell)[:40]!r}, which is not {kind}")
    return bool(_ORDERS[sign](own, bound))


def _bound(typed: str, name: str, sign: str, value: str) -> Passes:
    kind, bound = _ordered(value)
    if not kind or (kind == "a date" and len(value) > 11):
        raise DataError(f"--where {typed}: {sign} takes a number, or a date such as 2024-10-01")
    return functools.partial(_is_within, typed, name, sign, kind, bound)


def _passes(values: set[str] | None, bounds: list[Passes], cell: Any) -> bool:
    return (values is None or cell_key(cell) in values) and all(passes(cell) for passes in bounds)


def parsed(conditions: Iterable[str]) -> dict[str, Passes]:
    """A test for each name. A cell must equal one of the values given with =, and keep within every bound."""
    values: dict[str, set[str]] = {}
    bounds: dict[str, list[Passes]] = {}
    for typed in conditions:
        found = _CONDITION.fullmatch(typed.strip())
        if not found or found[2] not in ("=", *_ORDERS):
            raise DataError(f"--where {typed}: write NAME=VALUE, NAME>=VALUE or NAME<=VALUE")
        name, sign, value = found[1], found[2], cell_key(found[3])
        bounds.setdefault(name, [])
        if sign == "=":
            values.setdefault(name, set()).add(value)
        else:
            bounds[name].append(_bound(typed, name, sign, value))
    return {name: functools.partial(_passes, values.get(name), own) for name, own in bounds.items()}
