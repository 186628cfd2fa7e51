import pytest
from serving import serving

import pysim

ENTRIES = [
    ("怎么退货", {"shop": "007", "year": 2024, "answer": 1}),
    ("如何申请退货", {"shop": "007", "year": 2025, "answer": 1}),
    ("退货要运费吗", {"shop": "007", "year": 2025, "answer": 2}),
    ("怎么退货", {"shop": "008", "year": 2023, "answer": 3}),
    ("运费怎么计算", {"answer": "<img src=x onerror=alert(1)>按重量"}),
    (["邮费", "贵"], None),
]


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    """With a model of its own, which every endpoint must use."""
    index, (texts, metadata) = pysim.Index(pysim.Model(synonyms=[["包邮", "免运费"]])), zip(*ENTRIES, strict=True)
    index.add(texts, [0, 1, "2", 3, 2**60 + 1, 5], metadata)
    index.folder = tmp_path_factory.mktemp("served")
    index.save(index.folder)
    return index


@pytest.fixture(scope="session")
def server(index):
    with serving("--index", index.folder) as server:
        yield server


@pytest.fixture(scope="session")
def locked():
    """Any host but the usual ones needs a key, even one on loopback."""
    with serving("--host", "127.0.0.2", "--preset", "paper", PYSIM_API_KEY="s3cret-key") as server:
        yield server
