"""The two transformers that the bundled vectors are distilled from."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

CHINESE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
ENGLISH = "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
LONGEST = 24  # tokens


class Teacher:
    def __init__(self, name: str, revision: str, cache: Path | None) -> None:
        self._name, self._revision = name, revision
        self._cache = cache and cache / f"{name.rpartition('/')[2]}.npz"
        self.tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)

    def readable(self, words: list[str]) -> list[str]:
        """Those that have no character which it lacks."""
        pieces = self.tokenizer(words)["input_ids"]
        return [word for word, own in zip(words, pieces, strict=True) if self.tokenizer.unk_token_id not in own]

    def encode(self, texts: list[str]) -> NDArray[np.float32]:
        """Mean-pooled."""
        known: dict[str, NDArray[np.float32]] = {}
        if self._cache and self._cache.exists():
            with np.load(self._cache) as stored:
                known = dict(zip(stored["texts"].tobytes().decode().split("\n"), stored["vectors"], strict=True))
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known |= self._run(new)
            if self._cache:
                np.savez(self._cache, texts=np.frombuffer("\n".join(known).encode(), "u1"), vectors=[*known.values()])
        return np.array([known[text] for text in texts])

    def _run(self, texts: list[str]) -> dict[str, NDArray[np.float32]]:
        model = AutoModel.from_pretrained(self._name, revision=self._revision).eval()
        pieces = dict(zip(texts, self.tokenizer(texts, truncation=True, max_length=LONGEST)["input_ids"], strict=True))
        by_length: dict[int, list[str]] = {}
        for text in texts:
            by_length.setdefault(len(pieces[text]), []).append(text)
        found: dict[str, NDArray[np.float32]] = {}
        with torch.inference_mode():
            for length, group in by_length.items():
                for start in range(0, len(group), 2048 // length):
                    batch = group[start : start + 2048 // length]
                    states = model(torch.tensor([pieces[text] for text in batch])).last_hidden_state
                    found.update(zip(batch, states.mean(1).numpy(), strict=True))
        return found
