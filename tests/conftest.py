import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest
from helpers import DATA, ROOT

import pysim
from pysim._core import isa
from pysim.scoring import planner

hypothesis.settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of evaluation data, which is not part of the project."""
    folder = Path(os.environ.get("PYSIM_DATA", ROOT / "data"))
    if not folder.is_dir():
        message = "the evaluation data is not here; set PYSIM_DATA to its folder"
        pytest.fail(message) if "PYSIM_DATA" in os.environ else pytest.skip(message)
    return folder


@pytest.fixture(scope="session")
def model():
    return pysim.Model()


@pytest.fixture(scope="session")
def paper():
    return pysim.Model(preset="paper")


@pytest.fixture(scope="session", params=["model", "paper"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def tiny():
    """A model on our own small thesaurus and vectors: quick to save, and free to commit."""
    return pysim.Model(thesaurus=pysim.Cilin.load(DATA / "cilin.txt"), vectors=pysim.Vectors.load(DATA / "vectors.txt"))


@pytest.fixture(params=isa.available())
def each_isa(request):
    before = isa.active()
    isa.use(request.param)
    yield request.param
    isa.use(before)


@pytest.fixture
def run(tmp_path):
    """Runs the real command in a scratch folder."""

    def run(*arguments, stdin=b"", status=0, notes=False, **environment):
        command = [sys.executable, "-m", "pysim", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path, env=os.environ | environment)
        out, err = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, err
        assert "Traceback" not in err
        if notes:
            return out, err
        return out if status == 0 else err

    return run


@pytest.fixture(scope="session")
def with_mount():
    """Runs a shell command that sees a small new disk at some folder. No other process does."""
    unshare = ["unshare", "--mount", "--map-root-user", "sh", "-ec"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("needs Linux's mount namespaces")

    def with_mount(folder, size, command):
        script = f"mount -t tmpfs -o size={size} none {shlex.quote(str(folder))}; {command}"
        return subprocess.run(
            [*unshare, script], capture_output=True, text=True, env=os.environ | {"PYTHON": sys.executable}
        )

    return with_mount


@pytest.fixture(params=["similarity", "relevance"])
def by(request):
    return request.param


@pytest.fixture
def always_postings(monkeypatch):
    """Even a few texts are searched through postings, and in several catalogues."""
    monkeypatch.setattr(planner, "topk_takes_tiles", lambda *_: False)
    monkeypatch.setattr(planner, "topk_builds_postings", lambda *_: True)
    monkeypatch.setattr(planner, "reads_postings", lambda words, *_: 0 < words <= 1000)
    monkeypatch.setattr(planner, "CATALOGUE_TOKENS", 200)
