"""Who is answered, and what is refused."""

import contextlib
import http.client
import json

import pytest
from serving import serving, until

from pysim.serve import limits

ASKED = {"query": "退货", "documents": ["可以退货"]}


def reply_to(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return reply.status, json.loads(reply.read())["message"]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((name, 200) for name in ("localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:8000")),
        *((name, 403) for name in ("example.com", "localhost.example.com", "127.0.0.1.example.com:80", "a@localhost")),
    ],
)
def test_only_loopback_names_are_answered(server, host, status):
    assert {server.client.get(path, headers={"Host": host}).status_code for path in ("/", "/health")} == {status}


def test_no_other_origin(server):
    for origin in ("http://example.com", "null", "http://127.0.0.1:1"):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        for method in ("POST", "OPTIONS"):
            reply = server.client.request(method, "/rerank", json=ASKED, headers=headers)
            assert reply.status_code == 403 and "access-control-allow-origin" not in reply.headers
    assert server.client.post("/rerank", json=ASKED, headers={"Origin": server.url}).status_code == 200
    form = server.client.post("/rerank", content=json.dumps(ASKED), headers={"content-type": "text/plain"})
    assert form.status_code == 415 and "application/json" in form.text


def test_the_key_guards_all_but_health_and_the_page(locked):
    def status(path, given=None):
        method, headers = "POST" if "rerank" in path else "GET", {"Authorization": given} if given else {}
        return locked.client.request(method, path, json=ASKED, headers=headers | {"Host": "pysim.example"}).status_code

    assert {status(path) for path in ("/", "/health", "/static/page.js", "/static/chinese.json")} == {200}
    for path in ("/v1/rerank", "/v1/info", "/openapi.json", "/docs"):
        wrong = (
            None,
            "Bearer",
            "Bearer s3cret-ke",
            "Bearer s3cret-keys",
            "Basic s3cret-key",
            "s3cret-key",
            b"Bearer \xff",
        )
        assert {status(path, given) for given in wrong} == {401}
        assert status(path, "Bearer s3cret-key") == status(path, "bearer s3cret-key") == 200
    assert {status(path) for path in ("/static/%2e%2e/v1/info", "/health/", "/health%3f/../v1/info")} == {401}
    assert "s3cret" not in locked.log()


def test_a_key_file_as_windows_saves_it(tmp_path):
    (tmp_path / "key").write_text("from-a-file\r\n\r\n", "utf-16")
    with serving("--key-file", tmp_path / "key", PYSIM_API_KEY="other") as server:
        for key, status in (("from-a-file", 200), ("other", 401)):
            assert server.client.get("/v1/info", headers={"Authorization": f"Bearer {key}"}).status_code == status


def test_what_will_not_start(run, server, tmp_path):
    (tmp_path / "keys").write_text("first-secret\nsecond-secret\n")
    assert "needs a key" in run("serve", "--host", "127.0.0.2", status=2)
    assert "must hold one key" in run("serve", "--host", "127.0.0.2", status=2, PYSIM_API_KEY=" ")
    assert "secret" not in run("serve", "--key-file", "keys", status=2)
    assert "no saved index" in run("serve", "--index", "nowhere", status=1)
    assert "its own model" in run("serve", "--index", "nowhere", "--preset", "paper", status=2)
    assert "try --host or --port" in run("serve", "--port", server.client.base_url.port, status=1)


def test_a_large_body_is_refused_before_it_is_sent(server):
    with server.begin(f"Content-Length: {limits.BODY_BYTES + 1}") as connection:
        status, message = reply_to(connection)
    assert status == 413 and f"{limits.BODY_BYTES:,} bytes" in message


def test_one_that_does_not_state_its_size_is_refused_at_the_limit(server):
    with server.begin("Transfer-Encoding: chunked") as connection:
        for _ in range(limits.BODY_BYTES // 0x100000 + 1):
            connection.sendall(b"100000\r\n" + b" " * 0x100000 + b"\r\n")
        assert reply_to(connection)[0] == 413


@pytest.mark.parametrize(
    ("path", "body", "limit"),
    [
        ("/rerank", {"query": "a", "documents": ["b"] * 10_001}, "10000"),
        ("/rerank", {"query": "a", "documents": ["b" * 100_001]}, "100,000"),
        ("/rerank", {"query": "a" * 100_000, "documents": ["b"] * 1000}, f"{limits.WORK:,}"),
        ("/v1/similarity", {"pairs": [["a", "b"]] * 10_001}, "10000"),
        ("/v1/similarity", {"pairs": [["a" * 90_000] * 2] * 2}, f"{limits.WORK:,}"),
        ("/v1/explain", {"a": "a" * 30_000, "b": ["b" * 30_000]}, "50,000"),
        ("/v1/search", {"query": "a" * 2001}, "2,000"),
        ("/v1/search", {"query": "a", "k": 10_001}, "10000"),
        ("/v1/search", {"query": "a", "where": dict.fromkeys(map(str, range(33)))}, "32"),
        ("/v1/search", {"query": "a", "where": {key: {"in": [1] * 60_000} for key in "ab"}}, "100,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_limit(server, path, body, limit):
    message = server.post(path, 422, **body)
    assert limit in message and len(message) < 300


@pytest.mark.parametrize(("count", "size"), [(limits.WAITING, 10), (16, limits.BODY_BYTES)])
def test_too_many_waiting(server, count, size):
    with contextlib.ExitStack() as stalled:
        for _ in range(count):
            connection = stalled.enter_context(server.begin(f"Content-Length: {size}\r\nExpect: 100-continue"))
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
        reply = server.client.post("/rerank", json=ASKED)
        assert (reply.status_code, reply.headers["retry-after"]) == (429, "1") and "256 requests" in reply.text
        assert server.client.get("/health").json() == {"status": "ok"}
    until(lambda: server.client.post("/rerank", json=ASKED).status_code == 200)


def test_small_bodies_of_no_stated_size_all_wait(server):
    with contextlib.ExitStack() as stalled:
        for _ in range(40):
            connection = stalled.enter_context(server.begin("Transfer-Encoding: chunked\r\nExpect: 100-continue"))
            assert connection.recv(100).startswith(b"HTTP/1.1 100")


def test_a_client_that_writes_all_before_it_reads_gets_its_refusal(server):
    with server.begin(f"Content-Length: {limits.BODY_BYTES + 1}\r\nConnection: close") as connection:
        connection.sendall(b" " * (limits.BODY_BYTES + 1))
        assert reply_to(connection)[0] == 413


def serving_with(folder, **changes):
    (folder / "sitecustomize.py").write_text(f"from pysim.serve import limits; vars(limits).update({changes})")
    return serving(PYTHONPATH=str(folder))


def test_whoever_stalls_loses_their_place(tmp_path):
    body = json.dumps({"query": "a", "documents": ["b" * 90_000] * 150, "return_documents": True}).encode()
    with serving_with(tmp_path, BODY_SECONDS=2, IDLE_SECONDS=2, WAITING=1) as server:
        with server.connect() as silent, server.begin("Content-Length: 10") as connection:
            assert reply_to(connection)[0] == 408 and silent.recv(1) == b""
        with server.begin(f"Content-Length: {len(body)}") as unread:
            unread.sendall(body)
            assert unread.recv(12) == b"HTTP/1.1 200"
            until(lambda: server.client.post("/rerank", json=ASKED).status_code == 200)
            assert len(unread.makefile("rb").read()) < len(body) - 1000


def test_idle_connections_give_way(tmp_path):
    with serving_with(tmp_path, CONNECTIONS=5) as server, contextlib.ExitStack() as silent:
        first, *_ = [silent.enter_context(server.connect()) for _ in range(10)]
        assert server.post("/rerank", **ASKED) and first.recv(1) == b""


def test_no_text_is_logged(server):
    server.client.get("/?query=private")
    server.post("/rerank", query="private", documents=["private"])
    server.post("/v1/search", 422, query="private", where={"private": {"private": 1}})
    with server.begin("private") as connection:
        assert b" 400 " in connection.recv(100)
    with server.begin("Transfer-Encoding: chunked\r\nOrigin: null\r\n\r\nprivate") as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 4")
    assert "private" not in server.log()
