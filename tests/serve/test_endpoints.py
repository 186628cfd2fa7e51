"""Real clients get the library's own results."""

import json
import subprocess
import sys
from importlib.metadata import version

import cohere
import httpx
import pytest

QUERY = "如何关闭自动续费，包邮吗"
PASSAGES = [
    "在设置里可以开启自动续费。",
    "发票在订单页申请。",
    "",
    "不再需要时，可以在设置里关掉自动续费。",
    "全场免运费",
]
JSON = {"content-type": "application/json"}


def ranked(model, *options, **more):
    return [(hit.id, hit.score) for hit in model.rerank(QUERY, PASSAGES, *options, **more)]


def test_coheres_clients(locked, paper):
    with httpx.Client(trust_env=False) as direct:
        options = {"base_url": locked.url, "httpx_client": direct}
        objects = [{"text": text, "title": "帮助"} for text in PASSAGES]
        first = cohere.Client("s3cret-key", **options).rerank(query=QUERY, documents=objects, return_documents=True)
        second = cohere.ClientV2("s3cret-key", **options).rerank(
            model="rerank-v3.5", query=QUERY, documents=PASSAGES, top_n=2, max_tokens_per_doc=4096
        )
        with pytest.raises(cohere.UnauthorizedError):
            cohere.ClientV2("wrong", **options).rerank(model="any", query=QUERY, documents=PASSAGES)
    assert [(each.index, each.relevance_score) for each in first.results] == ranked(paper)
    assert [each.document.text for each in first.results] == [PASSAGES[at] for at, _ in ranked(paper)]
    assert [(each.index, each.relevance_score) for each in second.results] == ranked(paper, 2)


@pytest.mark.parametrize("path", ["/rerank", "/v1/rerank", "/v2/rerank"])
@pytest.mark.parametrize("top_n", [None, 2, 10**30])
def test_a_request_shaped_as_difys(server, index, path, top_n):
    asked = {"model": "pysim", "query": QUERY, "documents": PASSAGES, "top_n": top_n, "return_documents": True}
    reply = server.client.post(path, json=asked, headers={"Authorization": "Bearer unused"}).json()
    assert reply["results"] == [
        {"index": at, "relevance_score": score, "document": {"text": PASSAGES[at]}}
        for at, score in ranked(index.model, top_n)
    ]
    assert reply["usage"]["total_tokens"] == len(QUERY + "".join(PASSAGES))


def test_reranking_by_other_options(server, index):
    found = server.post("/rerank", query=QUERY, documents=PASSAGES, by="similarity", cutoff=0.2)["results"]
    assert [tuple(each.values()) for each in found] == ranked(index.model, None, 0.2, by="similarity") != []
    assert server.post("/rerank", query=QUERY, documents=[])["results"] == []
    english = ["Carson City is the capital city of Nevada.", "The Northern Mariana Islands are in the Pacific."]
    assert server.post("/rerank", query="What is the capital?", documents=english)["results"][0]["index"] == 0


def test_options_as_loose_clients_send_them(server):
    loose = {"top_n": 2.0, "return_documents": "true", "cutoff": None, "by": None}
    wanted = server.post("/rerank", query=QUERY, documents=PASSAGES, top_n=2, return_documents=True)
    assert server.post("/rerank", query=QUERY, documents=PASSAGES, **loose) == wanted
    assert server.post("/rerank", query=QUERY, documents=[], top_n=0)["results"] == []
    assert "top_n must be at least 1" in server.post("/rerank", 422, query=QUERY, documents=PASSAGES, top_n=0)
    assert server.post("/v1/search", query=QUERY, k=None, strict=None) == server.post("/v1/search", query=QUERY)


def test_half_an_emoji_comes_back(server):
    asked = {"query": "退货", "documents": ["可以退货\ud83d"], "return_documents": True}
    (result,) = server.client.post("/rerank", content=json.dumps(asked), headers=JSON).json()["results"]
    assert result["document"]["text"] == "可以退货\ud83d" and result["relevance_score"] > 0.5


def test_pairs_and_explanations(server, index, by):
    pairs = [[QUERY, text] for text in PASSAGES]
    expected = index.model.paired(*zip(*pairs, strict=True), by=by).tolist()
    assert server.post("/v1/similarity", pairs=pairs, by=by) == {"scores": expected}
    for a, b in [*pairs, [["关闭", "续费"], "开启续费"]]:
        why = index.model.explain(a, b, by=by).to_dict()
        assert server.post("/v1/explain", a=a, b=b, by=by) == json.loads(json.dumps(why))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 2, "by": "relevance"},
        {"cutoff": 0.5},
        {"ids": [0, "2", "nothing"]},
        {"where": {"shop": "007", "year": {"gte": 2025}}},
        {"where": {"answer": {"in": [2, 3]}}},
        {"distinct": "answer"},
        {"strict": True},
    ],
    ids=str,
)
def test_search(server, index, options):
    hits = server.post("/v1/search", query="请问如何退货", **options)["hits"]
    assert hits == [vars(hit) for hit in index.search("请问如何退货", **options)] != []


def test_the_models_threshold_as_a_cutoff(server, index):
    hits = server.post("/v1/search", query="如何退货", cutoff="model")["hits"]
    assert 0 < len(hits) == len(index.search("如何退货", cutoff=index.model.settings.threshold)) < len(index)


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/rerank", '{"query": "a"}', 422, "documents: Field required"),
        ("/rerank", '{"query": "a", "documents": [{"body": "b"}]}', 422, "documents.0"),
        ("/rerank", '{"query": "a", "documents": ["b"], "top_n": NaN}', 422, "top_n"),
        ("/rerank", '{"query": "a", "documents": ["b"], "cutoff": NaN}', 422, "cutoff"),
        ("/rerank", '{"query": "a", "documents": ["b"], "rank_fields": ["title"]}', 422, "rank_fields"),
        ("/rerank", '{"query": "a", ', 422, "not JSON"),
        ("/rerank", "", 422, "the body"),
        ("/rerank", '{"query": "退货"}'.encode("gbk"), 400, "UTF-8"),
        ("/rerank", "[" * 100_000, 400, "JSON"),
        ("/v1/similarity", '{"pairs": [["a"]]}', 422, "pairs.0"),
        ("/v1/search", '{"query": "a", "filter": {"shop": "007"}}', 422, "filter"),
        ("/v1/search", '{"query": "a", "\\ud800": 1}', 422, ""),
        ("/v1/search", '{"query": "a", "where": {"shop": {"like": "0"}}}', 422, "unknown operator"),
        ("/v1/search", '{"query": "a", "where": {"shop": 7}}', 422, "only strings"),
        ("/v1/search", '{"query": "a", "where": {"year": NaN}}', 422, "NaN"),
        ("/v1/nothing", "{}", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_mistakes_are_named(server, path, body, status, cause):
    reply = server.client.post(path, content=body, headers=JSON)
    assert reply.status_code == status and cause in reply.json()["message"]
    assert reply.json()["detail"] == reply.json()["message"]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/v1/explain", {"a": "ﷺ" * 25_000, "b": "好"}, "450,001 characters to explain"),
        ("/v1/explain", {"a": ["ﷺ"] * 25_000, "b": "好"}, "450,001 characters to explain"),
        ("/v1/search", {"query": "ﷺ" * 200}, "3,600 characters in its query"),
        ("/v1/similarity", {"pairs": [["好", "ﷺ" * 6000]]}, "108,000 characters in one text"),
        ("/v1/rerank", {"query": "ﷺ" * 5000, "documents": ["ﷺ" * 5000] * 2}, "units of work"),
        ("/v1/rerank", {"query": "好", "documents": ["ﷺ" * 5000] * 200}, "18,000,001 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_limits_count_text_after_folding(server, path, body, cause):
    reply = server.client.post(path, json=body)
    assert reply.status_code == 422 and cause in reply.json()["message"]


def test_search_without_an_index(locked):
    reply = locked.client.post("/v1/search", json={"query": "a"}, headers={"Authorization": "Bearer s3cret-key"})
    assert reply.status_code == 404 and "--index" in reply.text


@pytest.mark.skipif(version("schemathesis") < "4", reason="the oldest FastAPI allows only an older schemathesis")
def test_schemathesis_finds_nothing(server, tmp_path):
    """A `where` that fits the spec may still be refused, by the library."""
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--seed", "0", "-n", "20"]
    options = [
        "--checks",
        "all",
        "--exclude-checks",
        "positive_data_acceptance",
        "--exclude-path-regex",
        "^(/v2)?/rerank",
    ]
    done = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "passed" in done.stdout, done.stdout + done.stderr
