import json
import pickle
import shutil

import numpy as np
import pytest
from helpers import DATA, sample

import pysim
from pysim.support import bundled


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"preset": "paper", "vectors": None},
        {"thesaurus": None, "user_words": ["Air Max"], "synonyms": [["退款", "退钱"]], "stop_words": [], "chance": 0.1},
        {"thesaurus": pysim.HowNet.load(DATA / "hownet"), "word_weights": {"$array": 2, "退款": 3}},
    ],
)
def test_a_model_comes_back_the_same(options, tmp_path):
    model, batch = pysim.Model(**options), [*sample(40), "air max鞋"]
    model.save(tmp_path / "m")
    for copy in (pysim.Model.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.matrix(batch), model.matrix(batch))
    assert {file.suffix for file in (tmp_path / "m").iterdir()} <= {".npy", ".json", ""}


def test_a_tokenizer_function_must_be_given_again(tmp_path):
    pysim.Model(tokenizer=list, vectors=None).save(tmp_path)
    with pytest.raises(pysim.DataError, match="tokenizer="):
        pysim.Model.load(tmp_path)
    assert pysim.Model.load(tmp_path, tokenizer=list).cut("退款") == ["退", "款"]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_format_still_opens(version):
    folder = DATA / f"format-{version}"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    model, index = pysim.Model.load(folder / "model"), pysim.Index.load(folder / "index")
    assert model.matrix(expected["queries"], expected["texts"]) == pytest.approx(np.array(expected["scores"]), abs=1e-5)
    for query, wanted in zip(expected["queries"], expected["hits"], strict=True):
        got = [[hit.id, hit.text, pytest.approx(hit.score, abs=1e-5), hit.metadata] for hit in index.search(query, 3)]
        assert got == wanted
    vector = pysim.Vectors.load(folder / "vectors")["猫"]
    assert vector == pytest.approx(pysim.Vectors.load(DATA / "vectors.txt")["猫"])


def test_damaged_bundled_vectors_say_to_reinstall(tmp_path, monkeypatch):
    shutil.copytree(bundled.FOLDERS["vectors"], tmp_path / "copy")
    max((tmp_path / "copy").iterdir(), key=lambda file: file.stat().st_size).write_bytes(b"short")
    monkeypatch.setitem(bundled.FOLDERS, "vectors", tmp_path / "copy")
    monkeypatch.setattr(bundled, "_tree", bundled._tree.__wrapped__)
    with pytest.raises(pysim.DataError, match="reinstall pysim"):
        pysim.Vectors.bundled.__wrapped__()
