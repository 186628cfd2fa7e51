from collections.abc import Callable, Iterable

from pysim._core.characters import Characters

CLAUSE_BREAK: str
LONGEST_TEXT: int

def plain_text(text: object) -> str | list[str]: ...

class Cutter:
    def __init__(
        self,
        characters: Characters,
        tokenizer: Callable[..., Iterable[str]],
        is_word: Callable[[str], bool] | None,
        short_words: bool,
        compounds: Iterable[str],
        user_words: Iterable[str],
        read_numerals: Callable[[list[str], list[int], set[str]], list[str]],
        numerals: str,
    ) -> None: ...
    def cut(self, text: object) -> list[str]: ...
