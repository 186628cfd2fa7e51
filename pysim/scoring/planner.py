"""Which route a job takes, in what pieces and on how many threads. Every measured constant is here."""

from collections.abc import Sized

# Pieces of work for one thread, of about a millisecond.
ENCODED_CHARACTERS = 20_000
PAIRED_SIZE = 10_000  # characters or words

# The direct kernel.
STRIPS_FROM = 2_000  # word pairs of two texts, from which laying words across vector lanes pays
DIRECT_UP_TO = 64  # pairs of a matrix, for which blocks are not worth preparing
DIRECT_COST = 256  # a direct score costs about as much as this many pairs of the all-pairs kernel

# The all-pairs kernel. The larger a block, the fewer word pairs are computed twice; these bounds keep the working
# memory under 500 MB.
READER_SENTENCES = 32_768
READER_WORDS = 32_768
LANE_WORDS = 8_192
BLOCK_TOKENS = 1_000_000
BEST_MATCH_BYTES = 360 << 20
SINK_SENTENCES = 6_144  # without a matrix to write into, a block of scores is working memory too

# The scan.
SCAN_UP_TO = 100  # queries; more than this repay the blocks that the all-pairs kernel must prepare
SCAN_TABLE_BYTES = 256 << 20

# Near copies: longer runs are halved.
SETTLED_TEXTS = 256
SETTLED_TOKENS = 20_000

# The work that repays starting threads.
THREADS_FROM = {"text pairs": 50_000, "word pairs": 200_000, "scanned tokens": 600_000}


def threads_for(threads: int, work: int, kind: str) -> int:
    return threads if work >= THREADS_FROM[kind] else 1


def step(texts: Sized, size: int, wanted: int) -> int:
    """How many of some texts, `size` in all, make a piece of the wanted size."""
    return 1 + wanted * len(texts) // (size + len(texts) + 1)


def matrix_is_direct(rows: int, columns: int) -> bool:
    return rows * columns <= DIRECT_UP_TO


def topk_scans(queries: int) -> bool:
    return queries <= SCAN_UP_TO


def scan_fits(query_words: int, corpus_words: int) -> bool:
    return 4 * (query_words + 16) * corpus_words <= SCAN_TABLE_BYTES


def settles_at_once(texts: int, tokens: int) -> bool:
    return texts <= 2 or (texts <= SETTLED_TEXTS and tokens <= SETTLED_TOKENS)
