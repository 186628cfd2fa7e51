"""The frameworks' filters, as the index's conditions."""

import datetime
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np

from pysim.index.filters import Combination, Filter, conditions
from pysim.integrations.common import plain

_OPERATORS = ("eq", "ne", "gt", "gte", "lt", "lte", "in", "nin")
_COMBINATIONS: dict[str, Literal["all", "any", "none"]] = {"$and": "all", "$or": "any", "$not": "none", "$nor": "none"}


def _as_stored(value: Any, operator: str) -> Any:
    """A value as `plain` stores it. A day includes its hours."""
    if operator == "in" and isinstance(value, Iterable) and not isinstance(value, str):
        return [_as_stored(each, "eq") for each in value]
    if operator == "lte" and type(value) is datetime.date:
        return f"{value}~"
    return value if isinstance(value, float | np.floating) else plain(value)  # NaN is no way to ask for None.


def compared(name: str, operator: str, value: Any) -> Filter:
    """The index has equality, `in`, `gte` and `lte`. The other operators are made of those."""
    if operator not in _OPERATORS:
        raise ValueError(f"the filter on {name!r} has the unknown operator {operator!r}; use {', '.join(_OPERATORS)}")
    if operator in ("ne", "nin"):
        return Combination("none", [compared(name, "eq" if operator == "ne" else "in", value)])
    if operator in ("gt", "lt"):
        inclusive, opposite = ("gte", "lte") if operator == "gt" else ("lte", "gte")
        beyond = Combination("none", [compared(name, opposite, value)])
        return Combination("all", [compared(name, inclusive, value), beyond])
    stored = _as_stored(value, operator)
    return Combination("all", conditions({name: stored if operator == "eq" else {operator: stored}}))


def _comparisons(name: str, given: Any) -> list[Filter]:
    if not isinstance(given, Mapping):
        return [compared(name, "eq", given)]
    if not given:
        raise ValueError(f"the filter on {name!r} has no operator")
    return [compared(name, str(operator).removeprefix("$"), value) for operator, value in given.items()]


def from_mapping(where: Any) -> Filter:
    """Takes the index's `where`, and the MongoDB style of LangChain's stores: `$gte`, `$and` and so on."""
    if not isinstance(where, Mapping) or not all(isinstance(name, str) for name in where):
        raise TypeError("a filter is a dict from metadata keys to values, such as {'page': {'gte': 3}}")
    parts: list[Filter] = []
    for name, given in where.items():
        if name in _COMBINATIONS:
            operands = given if isinstance(given, list | tuple) else [given]
            parts.append(Combination(_COMBINATIONS[name], list(map(from_mapping, operands))))
        else:
            parts += _comparisons(name, given)
    return Combination("all", parts)
