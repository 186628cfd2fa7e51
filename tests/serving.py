"""A real server process, on loopback."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

import httpx


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


@dataclass
class Server:
    process: subprocess.Popen
    output: object
    url: str = ""
    client: httpx.Client = None

    def log(self):
        return os.pread(self.output.fileno(), 1 << 20, 0).decode()

    def post(self, path, status=200, **body):
        reply = self.client.post(path, json=body)
        assert reply.status_code == status, reply.text
        return reply.json() if status == 200 else reply.json()["message"]

    def connect(self):
        return socket.create_connection((self.client.base_url.host, self.client.base_url.port), 60)

    def begin(self, header, path="/v1/rerank"):
        """A connection that has sent its headers, and none of its body."""
        connection = self.connect()
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{header}\r\n\r\n"
        connection.sendall(head.encode())
        return connection


@contextlib.contextmanager
def serving(*arguments, **environment):
    command = [sys.executable, "-m", "pysim", "serve", "--port", "0", *map(str, arguments)]
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | environment)
        server = Server(process, output)
        try:
            until(lambda: "serving at" in server.log() or process.poll() is not None)
            assert process.poll() is None, server.log()
            server.url = re.search(r"http://\S+:\d+", server.log())[0]
            with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as server.client:
                yield server
        finally:
            process.kill()
            process.wait()
        assert "failed" not in server.log() and "Traceback" not in server.log(), server.log()
