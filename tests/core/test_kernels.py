"""Every entry point, on every instruction set, against the plain reference."""

import gc
import platform
import shutil
import subprocess
import weakref

import numpy as np
import pytest
import reference_hownet
from helpers import DATA, ODD, ROOT, SENTENCES, WORDS, assert_best, assert_close, near_pairs, paragraphs, sample, texts
from hypothesis import HealthCheck, given, settings
from reference import Cilin, Reference

import pysim
from pysim._core import isa
from pysim.scoring import planner

KINDS = ["default", "paper", "cilin alone", "floats", "hownet", "user's words"]


def build(kind):
    if kind == "floats":
        files = {"thesaurus": pysim.Cilin.load(DATA / "cilin.txt"), "vectors": pysim.Vectors.load(DATA / "vectors.txt")}
        return Reference(pysim.Model(**files), Cilin((DATA / "cilin.txt").read_text("utf-8").splitlines()))
    if kind == "hownet":
        model = pysim.Model(preset="paper", thesaurus=pysim.HowNet.load(DATA / "hownet"), vectors=None)
        return Reference(model, reference_hownet.HowNet(DATA / "hownet", "utf-8"))
    options = {
        "paper": {"preset": "paper"},
        "cilin alone": {"preset": "paper", "vectors": None},
        "user's words": {
            "synonyms": [["退款", "云闪贷"], ["猫", "狗"]],
            "word_weights": {"北京": 5},
            "stop_words": ["我"],
        },
    }
    return Reference(pysim.Model(**options.get(kind, {})))


@pytest.fixture(scope="module", params=KINDS)
def case(request):
    reference = build(request.param)
    batch = SENTENCES[:24] + SENTENCES[63:78] + ODD + sample(16) + paragraphs(3, 12)
    return reference, batch, reference.matrix(batch, batch)


def fresh(reference):
    """A model keeps a scorer for single calls, and that keeps its instruction set."""
    return pysim.Model.from_recipe(reference.recipe)


def test_sentence_entry_points(case, each_isa, monkeypatch):
    reference, batch, wanted = case
    model = fresh(reference)
    assert_close(model.matrix(batch), wanted)
    assert_close(model.matrix(model.encode(batch[:5]), batch[:7]), wanted[:5, :7])
    rows, columns = np.indices(wanted.shape).reshape(2, -1)
    assert_close(model.paired([batch[i] for i in rows], [batch[j] for j in columns]), wanted.ravel())
    assert_close(
        [model.similarity(batch[i], batch[i - 2]) for i in range(len(batch))], np.roll(wanted, 2, 1).diagonal()
    )
    assert_close(
        [model.explain(batch[i], batch[i - 1]).score for i in range(len(batch))], np.roll(wanted, 1, 1).diagonal()
    )
    for scan_up_to in (0, 1000):
        monkeypatch.setattr(planner, "SCAN_UP_TO", scan_up_to)
        for places, scores, row in zip(*model.topk(batch, batch, 7), wanted, strict=True):
            assert_best(places, scores, row, 7)


def test_word_entry_points(case, each_isa):
    reference = case[0]
    words = list(dict.fromkeys(WORDS + [word for text in SENTENCES[:90] for word in reference.model.cut(text)]))
    words.remove("，")
    wanted = np.array([[reference.word(a, b) for b in words] for a in words])
    assert_close(reference.model.word_matrix(words), wanted)
    assert_close([reference.model.word_similarity(a, words[3]) for a in words], wanted[:, 3])


def test_blocks_and_threads_change_nothing(model, monkeypatch):
    a, b = sample(333, 1), sample(410, 2)
    wanted, best = model.matrix(a, b, workers=1), model.topk(a, b, 5, workers=1)
    limits = {"READER_SENTENCES": 192, "READER_WORDS": 300, "LANE_WORDS": 100, "SINK_SENTENCES": 128}
    for name, value in (
        limits | {"BEST_MATCH_BYTES": 200_000, "THREADS_FROM": dict.fromkeys(planner.THREADS_FROM, 0)}
    ).items():
        monkeypatch.setattr(planner, name, value)
    np.testing.assert_array_equal(model.matrix(a, b, workers=3), wanted)
    np.testing.assert_array_equal(model.topk(a, b, 5, workers=3), best)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_very_long_texts_keep_their_precision(preset, each_isa):
    model = pysim.Model(preset)
    batch = model.encode([*SENTENCES[:5], *paragraphs(2, 1500), "好 " * 40_000, "好 " * 39_000 + "坏"])
    singles = [batch[at : at + 1] for at in range(len(batch))]
    wanted = np.array([[model.paired(a, b)[0] for b in singles] for a in singles])
    assert_close(model.matrix(batch), wanted)
    assert_close(model.topk(batch[-2:], batch, 9)[1], -np.sort(-wanted[-2:]))


@pytest.fixture(scope="module", params=["default", "paper"])
def reference(request):
    return build(request.param)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(a=texts, b=texts)
def test_any_texts(reference, each_isa, a, b):
    assert_close(reference.model.paired([a], [b])[0], reference.sentence(a, b))
    assert_close(reference.model.matrix([a] * 9, [b] * 9)[8, 8], reference.sentence(a, b))


@settings(max_examples=1500)
@given(pair=near_pairs())
def test_conflict_rules(model, pair):
    assert_close([model.similarity(*pair), model.similarity(*pair[::-1])], Reference(model).sentence(*pair))


@pytest.mark.skipif(not shutil.which("cc") or platform.system() == "Windows", reason="needs a C compiler named cc")
def test_each_primitive_alone(tmp_path):
    sources = [*(ROOT / "csrc" / "simd").glob("*.c"), ROOT / "tests" / "core" / "check_primitives.c"]
    subprocess.run(["cc", "-O2", *sources, "-lm", "-o", tmp_path / "check"], check=True)
    report = subprocess.run([tmp_path / "check"], capture_output=True, text=True).stdout
    assert report.endswith(" 0 failures\n"), report
    assert [line.split()[1] for line in report.splitlines()[:-1]] == isa.available()


def test_the_environment_chooses_the_instruction_set(run):
    assert '"instruction set": "portable"' in run("info", "--json", PYSIM_ISA="portable")
    assert "set PYSIM_ISA to one of" in run("score", "好", "坏", status=1, PYSIM_ISA="mmx")


def test_calls_leave_nothing_behind(tiny):
    def work():
        batch, index = sample(200), pysim.Index(pysim.Model.from_recipe(tiny.engine.recipe))
        index.add(batch)
        index.search(batch[0])
        for call in (index.model.matrix, index.model.duplicates):
            call(batch)
        index.model.explain(*batch[:2])
        with pytest.raises(TypeError):
            index.model.paired(batch, [*batch[1:], 7])
        return weakref.ref(index.model.engine)

    def living():
        gc.collect()
        return sum(type(each).__module__ == "pysim._core" for each in gc.get_objects())

    work()
    before, engine = living(), work()
    assert (living(), engine()) == (before, None)
