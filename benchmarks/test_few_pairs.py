"""Jobs that cutting bounds, in pairs a second; and the command's start, in runs a second."""

import compileall
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
import rjieba
import workloads

import pysim

Measure = Callable[..., None]
Job = tuple[str, list[str], list[str]]
ROUNDS = 10  # these jobs are brief, and a busy moment spoils one


@pytest.fixture(scope="module", params=["sentences", "ten_times", "paragraphs"])
def job(request: pytest.FixtureRequest, data: Path) -> Job:
    if request.param == "sentences":
        return "", *workloads.halves(data)
    if request.param == "paragraphs":
        return "paragraphs: ", workloads.paragraphs(data)[:5000], workloads.paragraphs(data)[5000:10_000]
    return "10×: ", workloads.clauses(data)[:200_000], workloads.clauses(data)[200_000:400_000]


def each_pair(function: Callable[[str, str], object], a: list[str], b: list[str]) -> None:
    for x, y in zip(a, b, strict=True):
        function(x, y)


def test_encode(measure: Measure, model: pysim.Model, job: Job) -> None:
    size, a, b = job
    texts = a + b
    measure(f"{size}encode", lambda: model.encode(texts), len(a), ROUNDS)


def test_paired(measure: Measure, model: pysim.Model, job: Job) -> None:
    """From the second round on the model knows the words, as in a service. It keeps no text and no score."""
    size, a, b = job
    measure(f"{size}paired", lambda: model.paired(a, b), len(a), ROUNDS)


def test_similarity(measure: Measure, job: Job) -> None:
    """Each round has a new model, which has seen neither the texts nor their words."""
    size, a, b = job
    models = [pysim.Model() for _ in range(5)]
    measure(f"{size}similarity", lambda: each_pair(models.pop().similarity, a, b), len(a), 5)


def test_cutting(measure: Measure, job: Job) -> None:
    size, a, b = job

    def cut() -> None:
        for text in a + b:
            rjieba.cut(text)

    measure(f"{size}rjieba.cut of both texts", cut, len(a), ROUNDS)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("pysim score", [Path(sys.executable).with_name("pysim"), "score", "怎么修改密码", "密码如何更改"]),
        ("import jieba and cut", [sys.executable, "-c", "import jieba; jieba.lcut('你好')"]),
    ],
    ids=["pysim", "jieba"],
)
def test_start(measure: Measure, name: str, command: list[str]) -> None:
    compileall.compile_dir(Path(pysim.__file__).parent, quiet=1)  # as pip does, though not for a checkout
    measure(name, lambda: subprocess.run(command, check=True, capture_output=True), 1, ROUNDS)
