"""A server that goes on running: new saves, long requests, and its end."""

import json
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import SENTENCES
from serving import serving, until

import pysim

LONG = "。".join(SENTENCES)[:20_000]
SLOW = {"query": LONG, "documents": [LONG] * 20}


def texts_in(server):
    return [hit["text"] for hit in server.post("/v1/search", query="退货")["hits"]]


def test_each_save_is_picked_up_and_no_request_fails(tmp_path, tiny):
    folder, index, is_done = tmp_path / "index", pysim.Index(tiny), []
    index.add(["退货 0"], ["only"])
    index.save(folder)

    def ask():
        while not is_done:
            assert len(texts_in(server)) == 1

    with serving("--index", folder) as server, ThreadPoolExecutor(4) as pool:
        askers = [pool.submit(ask) for _ in range(4)]
        try:
            for turn in range(1, 4):
                index.add([text := f"退货 {turn}"], ["only"])
                index.save(folder)
                until(lambda text=text: texts_in(server) == [text])

            shutil.rmtree(folder)
            until(lambda: "still serving the last index" in server.log())
            assert texts_in(server) == ["退货 3"]
            other = pysim.Index(pysim.Model("paper", thesaurus=None, vectors=None))
            other.add(["另一个"])
            other.save(tmp_path / "next")
            (tmp_path / "next").rename(folder)
            before = {file: file.stat().st_mtime_ns for file in folder.iterdir()}
            until(lambda: texts_in(server) == ["另一个"])
        finally:
            is_done.append(True)
        for asker in askers:
            asker.result()
        assert server.client.get("/v1/info").json()["preset"] == "paper"
    assert before == {file: file.stat().st_mtime_ns for file in folder.iterdir()}


def test_a_damaged_save_is_not_taken(tmp_path, tiny):
    index = pysim.Index(tiny)
    index.add(["退货"])
    index.save(tmp_path)
    with serving("--index", tmp_path) as server:
        (tmp_path / "manifest.json").write_text("{")
        until(lambda: "damaged" in server.log())
        assert texts_in(server) == ["退货"]


@pytest.mark.parametrize("option", ["--index", "--model"])
def test_files_that_are_overwritten_in_place_do_no_harm(tmp_path, model, option):
    index = pysim.Index(model)
    index.add(["退货"])
    (index if option == "--index" else model).save(tmp_path)
    with serving(option, tmp_path) as server:
        for file in tmp_path.glob("*.npy"):
            file.write_bytes(b"")  # This is the first thing that cp does.
        (score,) = server.post("/v1/similarity", pairs=[["骆驼穿过沙漠", "企鹅住在南极"]])["scores"]
        assert score == pytest.approx(model.similarity("骆驼穿过沙漠", "企鹅住在南极"), abs=1e-5)


def test_health_is_answered_while_every_thread_scores():
    with serving("--workers", 1) as server, ThreadPoolExecutor(1) as pool:
        slow, answered = pool.submit(server.post, "/rerank", **SLOW), 0
        while not slow.done():
            answered += server.client.get("/health").status_code == 200
        assert len(slow.result()["results"]) == 20 and answered > 30


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGTERM, 0), (signal.SIGINT, 130)])
def test_a_signal_finishes_the_requests_in_flight(sent, status):
    body = json.dumps(SLOW | {"documents": [LONG]}).encode()
    with serving("--workers", 1) as server:
        connections = [server.begin(f"Content-Length: {len(body)}\r\nExpect: 100-continue") for _ in range(4)]
        for connection in connections:
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
        for connection in connections[1:]:
            connection.sendall(body)
        server.process.send_signal(sent)
        connections[0].sendall(body)
        for connection in connections:
            with connection, connection.makefile("rb") as reply:
                head, content = reply.read().split(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200") and json.loads(content)["results"][0]["index"] == 0
        assert server.process.wait(60) == status
