"""What pysim is measured beside, each set up to do its best."""

import functools
import gc
import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import rjieba
import tantivy
from numpy.typing import NDArray
from scipy import sparse

import pysim

Cut = Sequence[list[str]]


@functools.cache
def minilm() -> Any:
    """In bfloat16 where the processor has it, which is about three times as fast."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", device="cpu")
    features = Path("/proc/cpuinfo")
    return model.bfloat16() if features.exists() and "avx512_bf16" in features.read_text() else model


def minilm_vectors(texts: Sequence[str]) -> NDArray[Any]:
    places = {text: at for at, text in enumerate(dict.fromkeys(texts))}
    vectors = minilm().encode(list(places), batch_size=128)[[places[text] for text in texts]]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def counts(texts: Cut) -> tuple[Any, list[str]]:
    """A sparse matrix of sentences by words, and the words."""
    ids: dict[str, int] = {}
    tokens = [ids.setdefault(word, len(ids)) for words in texts for word in words]
    offsets = np.cumsum([0, *map(len, texts)])
    return sparse.csr_array((np.ones(len(tokens), np.float32), tokens, offsets), (len(texts), len(ids))), list(ids)


def tfidf_vectors(texts: Sequence[str]) -> Any:
    matrix, _ = counts(list(map(rjieba_words, texts)))
    matrix.sum_duplicates()
    matrix.data *= (np.log((1 + len(texts)) / (1 + np.bincount(matrix.indices))) + 1)[matrix.indices]
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return sparse.csr_array(matrix.multiply(1 / np.maximum(lengths, 1e-9)[:, None]), dtype=np.float32)


def unit_vectors(words: Sequence[str]) -> NDArray[Any]:
    vectors = np.array([pysim.Vectors.bundled()[word] for word in words])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class NumpyBaseline:
    """WSSim factored by vocabulary, as in pysim, in NumPy and SciPy; cosines only, and no form or order."""

    BLOCK = 64  # sentences, whose best matches then stay in cache

    def __init__(self, a: Cut, b: Cut) -> None:
        (self.a, words_a), (self.b, words_b) = counts(a), counts(b)
        self.vectors_a, self.vectors_b = unit_vectors(words_a), unit_vectors(words_b)

    def _one_way(self, table: NDArray[Any], own: Any, other: Any) -> NDArray[Any]:
        sums = np.empty((other.shape[0], own.shape[0]), np.float32)
        for start in range(0, own.shape[0], self.BLOCK):
            spans = itertools.pairwise(own.indptr[start : start + self.BLOCK + 1])
            best = np.array([table[own.indices[low:high]].max(axis=0, initial=0) for low, high in spans])
            sums[:, start : start + self.BLOCK] = other @ np.ascontiguousarray(best.T)
        return sums

    def matrix(self) -> NDArray[Any]:
        scores = self._one_way(self.vectors_b @ self.vectors_a.T, self.b, self.a)
        back = self._one_way(self.vectors_a @ self.vectors_b.T, self.a, self.b)
        lengths_a, lengths_b = (np.diff(side.indptr).astype(np.float32) + 1e-9 for side in (self.a, self.b))
        for start in range(0, len(scores), self.BLOCK):
            rows = slice(start, start + self.BLOCK)
            scores[rows] = (scores[rows] + back[:, rows].T) / (lengths_a[rows, None] + lengths_b)
        return scores


class SoftCosine:
    """gensim's, on pysim's vectors. Building its table of word similarities is not counted."""

    def __init__(self, a: Cut, b: Cut) -> None:
        from gensim import corpora, models, similarities

        dictionary = corpora.Dictionary([*a, *b])
        vectors = models.KeyedVectors(pysim.Vectors.bundled().dimensions)
        vectors.add_vectors(list(dictionary.token2id), unit_vectors(list(dictionary.token2id)))
        tfidf = models.TfidfModel(dictionary=dictionary)
        index = similarities.WordEmbeddingSimilarityIndex(vectors)
        self.table = similarities.SparseTermSimilarityMatrix(index, dictionary, tfidf)
        self.a, self.b = ([tfidf[dictionary.doc2bow(words)] for words in side] for side in (a, b))

    def matrix(self) -> Any:
        return self.table.inner_product(self.a, self.b, normalized=(True, True))


def rjieba_words(text: str) -> list[str]:
    return [word for word in rjieba.cut(text.lower()) if word.isalnum()]


class Bm25s:
    """With its numba back end, which is compiled before any timing."""

    def __init__(self, texts: Sequence[str]) -> None:
        import bm25s

        self.index = bm25s.BM25(backend="numba")
        self.index.index(list(map(rjieba_words, texts)), show_progress=False)

    def search(self, *queries: str, threads: int = 0) -> Any:
        words = [rjieba_words(query) or [""] for query in queries]
        return self.index.retrieve(words, k=10, show_progress=False, n_threads=threads)

    def matrix(self, queries: Sequence[str]) -> NDArray[Any]:
        nothing = np.zeros(self.index.scores["num_docs"], np.float32)
        return np.array([self.index.get_scores(words) if words else nothing for words in map(rjieba_words, queries)])


class Tantivy:
    """One segment in memory, without positions. A search counts no hits, so that it may skip, and fetches no text."""

    def __init__(self, texts: Sequence[str]) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
        self.schema = builder.build()
        index = tantivy.Index(self.schema)
        writer = index.writer(2_000_000_000, 1)
        for text in texts:
            writer.add_document(tantivy.Document(text=" ".join(rjieba_words(text))))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self.searcher = index.searcher()

    def search(self, query: str) -> Any:
        terms = [tantivy.Query.term_query(self.schema, "text", word, "freq") for word in rjieba_words(query)]
        either = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])
        return self.searcher.search(either, 10, count=False).hits


def plain_paper_score(a: list[str], b: list[str], word_similarity: Any) -> float:
    """Form and WSSim for one pair, as a reader of the paper would write them."""
    table = [[word_similarity(x, y) for y in b] for x in a]
    best = sum(map(max, table)) + sum(map(max, zip(*table, strict=True)))
    return (0.2 * 2 * (Counter(a) & Counter(b)).total() + 0.7 * best) / (len(a) + len(b))


def trigrams(texts: list[str]) -> list[list[str]]:
    return [[text[at : at + 3] for at in range(max(len(text) - 2, 1))] for text in texts]


def minhash_copies(texts: list[str], by_numpy: bool) -> list[bool]:
    """Whether each text has a copy: 128 hashes in 8 bands, by rensa's batch calls, with no garbage collector."""
    import rensa

    gc.disable()
    if by_numpy:
        codes = np.frombuffer("\0\0".join([*texts, ""]).encode("utf-32-le"), np.uint32).astype(np.uint64)
        hashes = (codes[:-2] << 42 | codes[1:-1] << 21 | codes[2:])[(codes[:-2] > 0) & (codes[2:] > 0)]
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        offsets = np.cumsum([0, *(max(len(text) - 2, 0) for text in texts)], dtype=np.uint64)
        matrix = rensa.RMinHash.digest_matrix_from_flat_token_hashes(hashes ^ hashes >> 32, offsets, 128, 42)
    else:
        matrix = rensa.RMinHash.digest_matrix_from_token_sets(trigrams(texts), 128, 42)
    gc.enable()
    return rensa.RMinHashLSH(0.8, 128, 8).query_duplicate_flags_matrix_one_shot(matrix)
