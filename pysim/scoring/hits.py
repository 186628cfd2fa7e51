"""What a search or a reranking gives."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Hit:
    id: int | str
    text: str | list[str]
    score: float
    metadata: Any = None
