"""What counts as a label: a number, or yes or no."""

import math
import re
from typing import Any

_WORDS = dict.fromkeys(["yes", "y", "true", "是"], 1.0) | dict.fromkeys(["no", "n", "false", "否"], 0.0)


def label_value(label: Any) -> float:
    try:
        value = _WORDS.get(str(label).strip().lower())
        if isinstance(label, str) and re.fullmatch(r"\s*[0-9]+,[0-9]{1,2}\s*", label):  # a decimal comma
            label = label.replace(",", ".")
        value = float(label) if value is None else value
    except (TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"the label {label!r} is neither a number nor yes or no")
    return value


def is_label(cell: object) -> bool:
    try:
        label_value(cell)
    except ValueError:
        return False
    return True
