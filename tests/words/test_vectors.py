import gzip
import itertools
import random
import tempfile

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import DATA, SENTENCES, assert_close

import pysim


def alone(vectors):
    return pysim.Model(preset="paper", thesaurus=None, vectors=vectors)


@pytest.fixture(scope="module")
def keyed():
    keyed = KeyedVectors(37)
    keyed.add_vectors([chr(0x4E00) + str(n) for n in range(300)], np.random.default_rng(0).normal(size=(300, 37)) * 9)
    return keyed


@pytest.mark.parametrize(
    "name", ["v.txt", "v.vec", "v.txt.gz", "v.bin", "v.bin.gz", "v.txt.bz2", "v.bin.xz", "bare.txt", "gensim", "folder"]
)
def test_cosines_agree_with_gensim(keyed, tmp_path, name):
    if name in ("gensim", "folder"):
        vectors = pysim.Vectors.from_gensim(keyed)
        vectors.save(tmp_path / name)
    else:
        keyed.save_word2vec_format(str(tmp_path / name), binary=".bin" in name, write_header=name != "bare.txt")
    vectors = vectors if name == "gensim" else pysim.Vectors.load(tmp_path / name)
    words, unit = keyed.index_to_key, keyed.get_normed_vectors()
    assert_close(alone(vectors).word_matrix(words), np.maximum(unit @ unit.T, 0))
    assert vectors[words[5]] == pytest.approx(keyed[words[5]], abs=1e-4)
    assert list(pysim.Vectors.load(tmp_path / name, limit=7).words) == words[:7]


@pytest.mark.parametrize(
    ("name", "words", "skipped"),
    [
        ("bom", ["好"], {}),
        ("gbk", ["好"], {}),
        ("nohdr", ["好", "坏"], {}),
        ("space", ["新 闻", "好"], {}),
        ("u3000", ["新\u3000闻", "好"], {}),
        ("dup", ["好"], {"duplicate": 1}),
        ("trunc", ["好"], {"broken word": 1}),
        ("nan", [], {"not a number": 1, "zero": 1}),
    ],
)
def test_odd_files(name, words, skipped):
    vectors = pysim.Vectors.load(DATA / "odd-vectors" / f"{name}.txt")
    assert (list(vectors.words), vectors.skipped) == (words, skipped)
    assert not words or vectors["好"] == pytest.approx([0.3, 0.4])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ((DATA / "odd-vectors" / "hdr_hi.txt").read_bytes(), "header promises 3"),
        ((DATA / "odd-vectors" / "hdr_lo.txt").read_bytes(), "header promises 1"),
        (b"99999999999 300\na 1 2\n", "more than the file can hold"),
        (b"1 999999999\na 1\n", "limit is 10,000"),
        (b"1 2\na 0.1 0.2 0.3\n", "rows have 3"),
        (b"2 2\na 0.5\nb 0.1 0.2\n", "line 2"),
        (b"2 2\na \0\0\x80\x3f\0\0\x80\x3fb \0\0", "cut short"),
        (b"\x80\x04cos\nsystem\n", "pickle"),
        (b"2 1\ra 0.5\rb 0.1\r", "carriage return"),
        (b"", "not a vector file"),
    ],
)
def test_broken_files(tmp_path, data, words):
    (tmp_path / "v.txt").write_bytes(data)
    with pytest.raises(pysim.DataError, match=words):
        pysim.Vectors.load(tmp_path / "v.txt")


def test_a_gbk_file_with_a_cut_word(tmp_path):
    words = [word.encode("gbk") for word in "退款 密码 订单 发票 快递 会员".split()]
    (tmp_path / "v.txt").write_bytes(b"".join(word + b" 1 2\n" for word in [words[0][:3], *words]))
    with pytest.raises(pysim.DataError, match="no encoding fits"):
        pysim.Vectors.load(tmp_path / "v.txt")
    vectors = pysim.Vectors.load(tmp_path / "v.txt", encoding="gbk")
    assert (len(vectors), vectors.skipped, "发票" in vectors) == (6, {"broken word": 1}, True)


def test_a_url_is_not_fetched_and_a_limit_of_zero_is_refused():
    with pytest.raises(OSError, match="vectors"):
        pysim.Vectors.load("http://127.0.0.1:9/vectors.txt")
    with pytest.raises(ValueError, match="at least 1"):
        pysim.Vectors.load(DATA / "vectors.txt", limit=0)


def test_words_are_found_however_they_were_written():
    model = alone(pysim.Vectors.from_arrays(["iPhone", "電腦", "反"], [[1, 0], [1, 1], [-1, 0]]))
    assert model.word_similarity("IPHONE", "电脑") == pytest.approx(0.5**0.5)
    assert model.word_similarity("iphone", "反") == model.word_similarity("iphone", "缺") == 0


def test_a_negative_cosine_is_not_a_missing_word():
    vectors = pysim.Vectors.from_arrays(["中午", "正午"], [[1, 0], [-1, 0]])
    assert pysim.Model("paper", vectors=vectors).word_similarity("中午", "正午") == pytest.approx(0.3)


def test_the_bundled_table_composes_from_the_longest_pieces():
    vectors = pysim.Vectors.bundled()
    assert "退款密码箱" not in vectors
    got, wanted = vectors["退款密码箱"], vectors["退款"] + vectors["密码箱"]
    assert got @ wanted / np.linalg.norm(got) / np.linalg.norm(wanted) > 0.999


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_training(tmp_path, run, preset):
    choose = random.Random(0)
    topics = [["貓", "狗", "Air Max", "兔子"], ["股票", "基金", "债券", "银行"]]
    lines = ["，".join(choose.choices(choose.choice(topics), k=8)) for _ in range(1500)]
    (tmp_path / "a.txt").write_text("\n".join([*lines, "。".join(SENTENCES * 12)]), "gb18030")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    files, base = (
        [tmp_path / "a.txt", tmp_path / "b.txt.gz"],
        pysim.Model(preset, thesaurus=None, user_words=["air max"]),
    )
    first, again = (pysim.train(files, model=base, dimensions=12, epochs=2, seed=3, workers=1) for _ in range(2))
    assert first.word_similarity("猫", "air max") > first.word_similarity("猫", "债券") + 0.1
    assert first.word_similarity("猫", "狗") == again.word_similarity("猫", "狗")
    assert ("蜻蜓" in first.engine.recipe.vectors) == (preset == "default")
    idf = first.engine.recipe.idf
    assert idf["猫"] < idf["蓝牙"] < idf["从未出现"] == 1
    run("train", *files, "-o", "m", "--preset", preset, "--dimensions", 12, "--epochs", 1)
    assert "12 dimensions" in run("info", "--model", "m")
    assert "too small" in run("train", "b.txt.gz", "-o", "n", "--min-count", 99999, status=1)


@pytest.mark.parametrize("folder", ["plain", "张三"])
def test_every_word_of_a_long_line_is_trained(tmp_path, folder, monkeypatch):
    (tmp_path / folder).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / folder))
    words = ["".join(letters) for letters in itertools.product("bcdfghjklmnpqrstvwxz", repeat=4)][:21_000]
    (tmp_path / "t.txt").write_text("\n".join(" ".join(words[at : at + 7000]) for at in (0, 7000, 14_000)))
    options = {"model": pysim.Model("paper"), "dimensions": 4, "min_count": 1, "sample": 0, "workers": 1}
    once, more = (pysim.train(tmp_path / "t.txt", epochs=n, **options).engine.recipe.vectors for n in (2, 3))
    assert [word for word in words if np.array_equal(once[word], more[word])] == []
