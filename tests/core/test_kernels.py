"""Every entry point, on every instruction set, against the plain reference."""

import functools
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
reference_of = functools.cache(Reference)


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
    return reference, batch, {by: reference.matrix(batch, batch, by) for by in ("similarity", "relevance")}


def fresh(reference):
    """A model keeps a scorer for single calls, and that keeps its instruction set."""
    return pysim.Model.from_recipe(reference.recipe)


def test_sentence_entry_points(case, each_isa, by, monkeypatch):
    model, batch, wanted = fresh(case[0]), case[1], case[2][by]
    for covers in (False, True):
        monkeypatch.setattr(planner, "tiles_cover", lambda *_, answer=covers: answer)
        assert_close(model.matrix(batch, by=by), wanted)
    assert_close(model.matrix(batch[:2], batch, by=by), wanted[:2])
    assert_close(model.matrix(batch, batch[:2], by=by), wanted[:, :2])
    assert_close(model.matrix(model.encode(batch[:5]), batch[:7], by=by), wanted[:5, :7])
    rows, columns = np.indices(wanted.shape).reshape(2, -1)
    assert_close(model.paired([batch[i] for i in rows], [batch[j] for j in columns], by=by), wanted.ravel())
    places = range(len(batch))
    assert_close([getattr(model, by)(batch[i], batch[i - 2]) for i in places], np.roll(wanted, 2, 1).diagonal())
    assert_close([model.explain(batch[i], batch[i - 1], by=by).score for i in places], np.roll(wanted, 1, 1).diagonal())
    for takes_tiles in (True, False):
        monkeypatch.setattr(planner, "topk_takes_tiles", lambda *_, answer=takes_tiles: answer)
        for places, scores, row in zip(*model.topk(batch, batch, 7, by=by), wanted, strict=True):
            assert_best(places, scores, row, 7)


def test_postings(case, each_isa, by, always_postings):
    index = pysim.Index(fresh(case[0]))
    index.add(case[1])
    for query, row in zip(case[1], case[2][by], strict=True):
        for cutoff in (0, max(np.sort(row)[-5] - 1e-4, 0)):  # a cutoff prunes from the first text on
            hits = index.search(query, 7, cutoff, by=by)
            assert_best([hit.id for hit in hits], [hit.score for hit in hits], row, 7, cutoff)


def test_word_entry_points(case, each_isa):
    reference = case[0]
    words = list(dict.fromkeys(WORDS + [word for text in SENTENCES[:90] for word in reference.model.cut(text)]))
    words = [word for word in words if word != "，" and word == word.lower()]
    wanted = np.array([[reference.word(a, b) for b in words] for a in words])
    assert_close(reference.model.word_matrix(words), wanted)
    assert_close([reference.model.word_similarity(a, words[3]) for a in words], wanted[:, 3])


def test_blocks_and_threads_change_nothing(model, by, monkeypatch):
    a, b = sample(333, 1), sample(410, 2)
    wanted, best = model.matrix(a, b, by=by, workers=1), model.topk(a, b, 5, by=by, workers=1)
    assert_close(wanted[7], model.paired([a[7]] * len(b), b, by=by))
    limits = {"BLOCK_SENTENCES": 192, "BLOCK_WORDS": 300, "KEPT_WORD_PAIRS": 70_000, "SINK_SENTENCES": 128}
    for name, value in (
        limits | {"BEST_MATCH_BYTES": 60_000, "THREADS_FROM": dict.fromkeys(planner.THREADS_FROM, 0)}
    ).items():
        monkeypatch.setattr(planner, name, value)
    np.testing.assert_array_equal(model.matrix(a, b, by=by, workers=3), wanted)
    np.testing.assert_array_equal(model.topk(a, b, 5, by=by, workers=3), best)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_very_long_texts_keep_their_precision(preset, each_isa, by):
    model = pysim.Model(preset)
    batch = model.encode([*SENTENCES[:5], *paragraphs(2, 1500), "好 " * 40_000, "好 " * 39_000 + "坏"])
    singles = [batch[at : at + 1] for at in range(len(batch))]
    wanted = np.array([[model.paired(a, b, by=by)[0] for b in singles] for a in singles])
    assert_close(model.matrix(batch, by=by), wanted)
    assert_close(model.topk(batch[-2:], batch, 9, by=by)[1], -np.sort(-wanted[-2:]))


def test_where_levels_are_too_coarse():
    """Long texts of one word, and a conflict that sets in at once, magnify a match's rounding."""
    model, words = pysim.Model(), list(dict.fromkeys(WORDS))
    steep = pysim.Model(conflict_start=0.3, conflict_full=0.4, negation_penalty=1)
    for each, batch in ((model, [[word] * 3000 for word in words[:20]]), (steep, [*words, *(f"不{x}" for x in words)])):
        assert_close(each.matrix(batch), [each.paired([text] * len(batch), batch) for text in batch])


def test_texts_of_thousands_of_distinct_words(by):
    """The table of their word pairs is filled, and forgotten, in parts."""
    model = pysim.Model()
    a, b = (" ".join(f"{name}{n}x" for n in range(start, start + 4000)) for name, start in (("a", 0), ("b", 3000)))
    batch = [b, SENTENCES[0], b[:9000], b[9000:], a]
    wanted = model.paired([a] * len(batch), batch, by=by)
    assert_close([hit.score for hit in model.rerank(a, batch, by=by)], -np.sort(-wanted))
    assert_close(model.matrix([a] * 13, batch)[0], model.paired([a] * len(batch), batch))


@pytest.fixture(scope="module", params=["default", "paper"])
def reference(request):
    return build(request.param)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(a=texts, b=texts)
def test_any_texts(reference, each_isa, a, b):
    assert_close(reference.model.paired([a], [b])[0], reference.sentence(a, b))
    assert_close(reference.model.matrix([a] * 9, [b] * 9)[8, 8], reference.sentence(a, b))
    assert_close(reference.model.paired([a], [b], by="relevance"), reference.matrix([a], [b], "relevance")[0])


@settings(max_examples=1500)
@given(pair=near_pairs())
def test_conflict_rules(model, pair):
    reference = reference_of(model)
    assert_close([model.similarity(*pair), model.similarity(*pair[::-1])], reference.sentence(*pair))
    assert_close(model.relevance(*pair), reference.matrix(pair[:1], pair[1:], "relevance")[0, 0])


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
    assert engine() is None  # without waiting for a collection
    assert living() == before
