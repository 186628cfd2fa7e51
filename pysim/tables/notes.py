"""What the reader tells the user about one file."""

import logging

_MOST_WARNINGS = 5
_log = logging.getLogger("pysim")


class Notes:
    """All that was inferred goes into one note. Odd rows get a line each, and after a few only a count."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.unit = "line"  # what rows are numbered by
        self._inferred: list[str] = []
        self._level, self._warnings = logging.INFO, 0
        self.unsaid: list[tuple[int, str]] | None = None

    def __getstate__(self) -> dict[str, object]:
        """A worker keeps its warnings, for the process that the user sees."""
        return vars(self) | {"unsaid": [], "_warnings": 0}

    def where(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"

    def infer(self, guess: str, drops_rows: bool = False) -> None:
        self._inferred.append(guess)
        if drops_rows:  # a program that sets up no logging sees only warnings
            self._level = logging.WARNING

    def say(self) -> None:
        if self._inferred:
            _log.log(self._level, f"{self.name}: {'; '.join(self._inferred)}")
        self._inferred = []

    def warn(self, line: int, message: str) -> None:
        self._warnings += 1
        if self.unsaid is not None:
            self.unsaid.append((line, message * (self._warnings <= _MOST_WARNINGS)))
        elif self._warnings <= _MOST_WARNINGS:
            _log.warning(f"{self.where(line)}: {message}")

    def close(self) -> None:
        self.say()
        if self._warnings > _MOST_WARNINGS:
            _log.warning(f"{self.name}: and {self._warnings - _MOST_WARNINGS:,} more such rows")
