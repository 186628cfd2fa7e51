import pickle

import pytest
from helpers import DATA, ROOT, SENTENCES, paragraphs, read_csv

import pysim

PASSAGES, QUERY = paragraphs(20, 12), SENTENCES[0]


@pytest.mark.parametrize(("texts", "by"), [(SENTENCES[:50], "similarity"), (PASSAGES, "relevance")])
def test_the_first_texts_with_words_settle_it_once(model, texts, by):
    index = pysim.Index(model)
    index.add(["", "？"])
    assert index.by is None
    index.add(texts)
    index.add(SENTENCES[:300] if by == "relevance" else paragraphs(300, 12))
    assert index.by == by and by in repr(index)
    assert index.search(QUERY) == index.search(QUERY, by=by)


def test_a_given_score_is_saved_and_pickled(model, tmp_path):
    index = pysim.Index(model, by="relevance")
    index.add(SENTENCES[:50])
    index.save(tmp_path)
    for copy in (pysim.Index.load(tmp_path), pickle.loads(pickle.dumps(index))):
        assert copy.search(QUERY) == index.search(QUERY, by="relevance") != copy.search(QUERY, by="similarity")
    with pytest.raises(ValueError, match="by must be"):
        pysim.Index(model, by="bm25")


def test_a_fitted_model_names_the_score(model, by, tmp_path):
    model.fit_groups([row[1:3] for row in read_csv(ROOT / "examples" / "help.csv")[1:]], by=by).save(tmp_path)
    index = pysim.Index(pysim.Model.load(tmp_path))
    index.add(PASSAGES if by == "similarity" else SENTENCES[:50])
    assert index.by == by


def test_another_writers_choice_survives_a_save(model, tmp_path):
    pysim.Index(model, by="similarity").save(tmp_path)
    first, second = pysim.Index.load(tmp_path), pysim.Index.load(tmp_path)
    first.by = "relevance"
    first.save(tmp_path)
    second.add(["怎么退货"], ["a"])
    second.save(tmp_path)
    assert second.by == pysim.Index.load(tmp_path).by == "relevance"


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_index_is_settled_when_it_opens(version):
    assert pysim.Index.load(DATA / f"format-{version}" / "index").by == "similarity"


def test_the_commands_set_it_show_it_and_use_it(run, tmp_path):
    (tmp_path / "passages.txt").write_text("\n".join(PASSAGES), "utf-8")
    search = "index", "search", "i", QUERY
    assert "searched by relevance" in run("index", "add", "i", "passages.txt", notes=True)[1]
    assert run(*search) == run(*search, "--by", "relevance")
    run("index", "add", "i", "passages.txt", "--by", "similarity")
    assert run(*search) == run(*search, "--by", "similarity") != run(*search, "--by", "relevance")
