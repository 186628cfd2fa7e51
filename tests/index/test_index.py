import functools
import multiprocessing
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import DATA, SENTENCES, assert_best, sample, texts
from hypothesis import given, settings, stateful
from hypothesis import strategies as st

import pysim

MODEL = pysim.Model.load(DATA / "format-1" / "model")
IDS = st.integers(0, 12) | st.sampled_from(["a", "b", "7", ""])


class Edits(stateful.RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.index, self.wanted, self.used = pysim.Index(MODEL), {}, set()
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def teardown(self):
        self.folder.cleanup()

    @stateful.rule(entries=st.dictionaries(IDS, texts, max_size=6))
    def add_or_replace(self, entries):
        self.index.add(list(entries.values()), list(entries), [{"of": id} for id in entries])
        self.wanted |= {id: (text, {"of": id}) for id, text in entries.items()}
        self.used.update(entries)

    @stateful.rule(batch=st.lists(texts, max_size=4))
    def add_without_ids(self, batch):
        ids = self.index.add(batch)
        assert not self.used & set(ids)
        self.wanted |= {id: (text, None) for id, text in zip(ids, batch, strict=True)}
        self.used.update(ids)

    @stateful.precondition(lambda self: self.wanted)
    @stateful.rule(data=st.data())
    def delete(self, data):
        ids = data.draw(st.lists(st.sampled_from(list(self.wanted)), unique=True))
        self.index.delete(ids)
        self.wanted = {id: entry for id, entry in self.wanted.items() if id not in ids}

    @stateful.rule()
    def save_and_load(self):
        self.index.save(self.folder.name)
        self.index = pysim.Index.load(self.folder.name)

    @stateful.rule(
        query=texts,
        k=st.integers(1, 8),
        among=st.none() | st.lists(IDS),
        by=st.sampled_from(["similarity", "relevance"]),
    )
    def search(self, query, k, among, by):
        ids = [id for id in self.wanted if among is None or id in among]
        fresh = pysim.Index(MODEL)
        fresh.add([self.wanted[id][0] for id in ids], ids, [self.wanted[id][1] for id in ids])
        hits = self.index.search(query, k, ids=among, by=by)
        assert hits == fresh.search(query, k, by=by)
        row = MODEL.paired([query] * len(ids), [self.wanted[id][0] for id in ids], by=by)
        assert_best([ids.index(hit.id) for hit in hits], [hit.score for hit in hits], row, k)

    @stateful.invariant()
    def holds_what_was_put_in(self):
        assert self.index.ids() == list(self.wanted)
        assert len(self.index) == len(self.wanted)
        assert all((hit.text, hit.metadata) == self.wanted[hit.id] for hit in map(self.index.get, self.wanted))


TestEdits = Edits.TestCase
TestEdits.settings = settings(max_examples=60, stateful_step_count=25)


def test_adding_one_text_leaves_the_rest_alone():
    cut = []
    index = pysim.Index(pysim.Model(tokenizer=lambda text: cut.append(text) or list(text)))
    index.add(SENTENCES)
    first = index._contents.segments[0]
    for number in range(100):
        index.add([f"第{number}条"])
    assert len(cut) == len(SENTENCES) + 100
    assert index._contents.segments[0] is first
    assert len(index._contents.segments) <= 5


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda index: index.add("好"), TypeError, "wrap it in a list"),
        (lambda index: index.add(["好", "坏"], ["x", "x"]), ValueError, "given twice"),
        (lambda index: index.add(["好"], [1.5]), TypeError, "int or a str"),
        (lambda index: index.add(["好"], ["x", "y"]), ValueError, "lengths"),
        (lambda index: index.add(["好"], metadata=[{1: 2}]), TypeError, "JSON"),
        (lambda index: index.add(["好", "长" * 100_001]), ValueError, "limit"),
        (lambda index: index.delete(["a", "b"]), KeyError, "nothing was deleted"),
        (lambda index: index.delete("a"), TypeError, "wrap it in a list"),
    ],
)
def test_a_refused_edit_changes_nothing(call, error, words):
    index = pysim.Index(MODEL)
    index.add(["退款"], ["a"])
    with pytest.raises(error, match=words):
        call(index)
    assert index.search("退款", 99) == [pysim.Hit("a", "退款", 1.0)]


def test_searches_see_whole_edits_only(model):
    index, done = pysim.Index(model), threading.Event()
    index.add(sample(300))

    def search():
        counts = set()
        while not done.is_set() or not counts:
            counts.add(len(index.search("独一无二的句子", 5, cutoff=1)))
        return counts

    with ThreadPoolExecutor(4) as pool:
        searches = [pool.submit(search) for _ in range(4)]
        for _ in range(150):
            index.delete(index.add(["独一无二的句子"] * 2))
        done.set()
        assert set().union(*(each.result() for each in searches)) <= {0, 2}


def test_threads_may_race_for_the_first_search_by_relevance(model):
    corpus, queries = model.encode(sample(20_000)), SENTENCES[:16]
    for _ in range(5):
        index = pysim.Index(model)
        index.add(corpus)
        index.search("退款")
        search = functools.partial(index.search, by="relevance")
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(search, queries)) == list(map(search, queries))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_works_though_a_thread_held_the_lock(model):
    index, held, release = pysim.Index(model), threading.Event(), threading.Event()
    index.add(sample(2000))
    wanted = index.search("怎么退款")

    def hold():
        with index._lock:
            held.set()
            release.wait()

    def child():
        assert index.search("怎么退款") == wanted
        assert model.matrix(sample(400), workers=2).shape == (400, 400)
        index.add(["新的"])

    threading.Thread(target=hold).start()
    held.wait()
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    release.set()
    process.join(60)
    assert process.exitcode == 0


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | st.text('}{\n\0,"\\好', max_size=4)
OBJECTS = st.dictionaries(st.text("}{\n", max_size=3), SCALARS, max_size=3)


@given(st.lists(OBJECTS) | st.lists(OBJECTS | SCALARS | st.lists(OBJECTS, max_size=2)))
def test_metadata_comes_back_as_it_was_given(values):
    index = pysim.Index(MODEL)
    assert [index.get(id).metadata for id in index.add(["好"] * len(values), metadata=values)] == values
