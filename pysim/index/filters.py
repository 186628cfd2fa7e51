"""Conditions on metadata, and the values of one key in a form that they can be checked against quickly."""

import bisect
import itertools
import json
import math
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pysim.support.arrays import Mask

Key = tuple[str, Any]  # a value under its kind: keys can be sorted, and True is not 1
Where = Mapping[str, Any]
OPERATORS = ("in", "gte", "lte")
_NONE: Key = ("", 0)
_MOST_SPANS = 6  # that are quicker to compare with than a table is to look up


def _key(value: Any) -> Key:
    if isinstance(value, str):
        return "strings", value
    if isinstance(value, int | float):
        return "booleans" if isinstance(value, bool) else "numbers", value
    return _NONE if value is None else ("lists or objects", json.dumps(value, sort_keys=True))


def _value(key: Key) -> Any:
    kind, value = key
    if key == _NONE:
        return None
    return json.loads(value) if kind == "lists or objects" else value


class Field:
    """The values of one key. A value's code is its place among the distinct ones in order; 0 is for none."""

    def __init__(self, values: Iterable[Any]) -> None:
        met = {_NONE: 0}
        numbers = np.fromiter((met.setdefault(_key(value), len(met)) for value in values), np.int64)
        self.keys = sorted(met)
        codes = np.argsort([met[key] for key in self.keys])
        self.codes = codes.astype(np.min_scalar_type(len(met)))[numbers]

    def group(self, place: int) -> Key | None:
        """None where there is no value to group by."""
        key = self.keys[self.codes[place]]
        return None if key in (_NONE, ("strings", "")) else key

    def span(self, least: Key, most: Key | None) -> range:
        """The codes from `least` to `most`, or to the end of its kind."""
        stop = bisect.bisect_right(self.keys, most) if most else bisect.bisect_left(self.keys, (f"{least[0]}~",))
        return range(bisect.bisect_left(self.keys, least), stop)

    def mask(self, spans: Iterable[range]) -> Mask:
        spans = [span for span in spans if span]
        if len(spans) > _MOST_SPANS:
            table = np.zeros(len(self.keys), np.bool_)
            table[np.fromiter(itertools.chain.from_iterable(spans), np.int64)] = True
            return table.take(self.codes)
        mask = np.zeros(len(self.codes), np.bool_)
        for span in spans:  # codes have no sign, so one under the start wraps round
            mask |= self.codes == span.start if len(span) == 1 else self.codes - span.start < len(span)
        return mask

    def kinds(self, among: Mask | None) -> set[str]:
        """Of the values at these places."""
        kinds = ("booleans", "lists or objects", "numbers", "strings")
        spans = {kind: span for kind in kinds if (span := self.span((kind,), None))}  # type: ignore[arg-type]
        return {kind for kind, span in spans.items() if among is None or (self.mask([span]) & among).any()}


@dataclass(frozen=True)
class Test:
    """A condition that is a function of the value. What a command is given has no type, so it needs one."""

    passes: Callable[[Any], bool]


@dataclass(frozen=True)
class Condition:
    """A value must lie between the two ends of one of the `bounds`, or else pass the test."""

    name: str
    bounds: list[tuple[Key, Key | None]]
    test: Test | None = None

    def names(self) -> set[str]:
        return {self.name}

    def mask(self, fields: Mapping[str, Field], size: int) -> Mask:
        field = fields[self.name]
        if self.test is None:
            return field.mask(field.span(least, most) for least, most in self.bounds)
        values = map(_value, field.keys)
        return field.mask(range(code, code + 1) for code, value in enumerate(values) if self.test.passes(value))

    def check_kinds(self, held: set[str]) -> None:
        """Looking for 2024 among strings is a mistake, and would otherwise only find nothing."""
        wanted = {least[0] for least, _ in self.bounds}
        if held and wanted and _NONE[0] not in wanted and not held & wanted:
            raise TypeError(
                f"where compares {self.name!r} with {' and '.join(sorted(wanted))}, "
                f"but the index has only {' and '.join(sorted(held))} under that key"
            )


@dataclass(frozen=True)
class Combination:
    """All, any or none of some conditions must hold. The frameworks' filters become these."""

    must_hold: Literal["all", "any", "none"]
    parts: list["Condition | Combination"]

    def names(self) -> set[str]:
        return {name for part in self.parts for name in part.names()}

    def mask(self, fields: Mapping[str, Field], size: int) -> Mask:
        needs_all = self.must_hold == "all"
        combine = np.logical_and if needs_all else np.logical_or
        mask = np.full(size, needs_all)
        for part in self.parts:
            combine(mask, part.mask(fields, size), out=mask)
        return ~mask if self.must_hold == "none" else mask


Filter = Condition | Combination


def _given(name: str, value: Any) -> Key:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, list | tuple | Set):
        raise TypeError(f"where[{name!r}] takes one value; for any of several, write {{'in': [...]}}")
    if not isinstance(value, str | int | float | None):
        raise TypeError(f"where[{name!r}] takes strings, numbers, booleans or None, not {type(value).__name__}")
    if isinstance(value, float) and math.isnan(value):
        raise ValueError(f"where[{name!r}] cannot compare with NaN; None stands for a missing value")
    return _key(value)


def _range(name: str, ends: dict[str, Any]) -> Condition:
    keys = {operator: _given(name, value) for operator, value in ends.items()}
    kinds = {kind for kind, _ in keys.values()}
    if kinds not in ({"numbers"}, {"strings"}):
        raise TypeError(
            f"gte and lte of where[{name!r}] take numbers, or else strings such as '2024-10-01'; not {ends}"
        )
    kind = kinds.pop()
    return Condition(name, [(keys.get("gte", (kind, "" if kind == "strings" else -math.inf)), keys.get("lte"))])


def _conditions(name: str, given: Any) -> list[Condition]:
    if isinstance(given, Test):
        return [Condition(name, [], given)]
    if not isinstance(given, Mapping):
        return [Condition(name, [(key := _given(name, given), key)])]
    if not given or given.keys() - OPERATORS:
        cause = f"the unknown operator {next(iter(given.keys() - OPERATORS))!r}" if given else "no operator"
        raise ValueError(f"where[{name!r}] has {cause}; give a value to equal, or a dict of {', '.join(OPERATORS)}")
    ends = {operator: value for operator, value in given.items() if operator != "in"}
    found = [_range(name, ends)] if ends else []
    if "in" in given:
        if isinstance(values := given["in"], str | bytes | Mapping) or not isinstance(values, Iterable):
            raise TypeError(f"'in' of where[{name!r}] takes a list of values, not {type(values).__name__}")
        found.append(Condition(name, [(key, key) for key in (_given(name, value) for value in values)]))
    return found


def conditions(where: Where | Filter | None) -> list[Filter]:
    """All of them must hold."""
    if where is None:
        return []
    if isinstance(where, Combination) and where.must_hold == "all":
        return [condition for part in where.parts for condition in conditions(part)]
    if isinstance(where, Condition | Combination):
        return [where]
    if not isinstance(where, Mapping) or not all(isinstance(name, str) for name in where):
        raise TypeError("where must be a dict from metadata keys to values, such as {'year': {'gte': 2024}}")
    for name in where:
        if name in ("$and", "$or", "$not"):
            raise ValueError(f"where has no operator {name!r}: all its keys must hold, and 'in' takes several values")
    return [condition for name, given in where.items() for condition in _conditions(name, given)]
