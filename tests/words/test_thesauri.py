import random
import shutil

import numpy as np
import pytest
import reference_hownet
from helpers import DATA, assert_close, read_tsv
from reference import default_cilin, raw_cilin_lines

import pysim


def alone(thesaurus):
    return pysim.Model(preset="paper", thesaurus=thesaurus, vectors=None)


@pytest.fixture(scope="module")
def cilin():
    return alone(pysim.Cilin.default())


def test_the_published_cilin_values(cilin):
    rows = read_tsv(DATA / "zhu2016_mc30.tsv")
    assert [cilin.word_similarity(a, b) for a, b, _, _ in rows] == pytest.approx([float(r[2]) for r in rows], abs=2e-4)


def test_random_and_neighbouring_words(cilin, each_isa):
    reference = default_cilin()
    words = [word for word in reference.senses if word in pysim.Cilin.default()]
    words = random.Random(0).sample(words, 100) + words[5000:5400:4] + ["打", "上", "开"]
    assert_close(
        cilin.word_matrix(words), [[1 if a == b else reference.similarity(a, b) for b in words] for a in words]
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_users_copy_is_repaired_too(cilin, tmp_path, encoding):
    lines = ["同义词词林", "A 人", "Aa01 人", "", *sorted(line.replace(" ", "\u3000") for line in raw_cilin_lines())]
    (tmp_path / "mine.txt").write_text("\r\n".join(lines), encoding)
    words = ["灰心", "筹划", "修养", "拍照", "开导", "化装", "人"]
    scores = alone(pysim.Cilin.load(tmp_path / "mine.txt")).word_matrix(words)
    np.testing.assert_array_equal(scores, cilin.word_matrix(words))
    assert max(scores[0, 1], scores[2, 3], scores[4, 5]) < 0.7


@pytest.mark.parametrize(("text", "words"), [("", "not a CiLin file"), ("Aa01A01= 人\nAa01A0= 士", "line 2")])
def test_a_broken_cilin_file(tmp_path, text, words):
    (tmp_path / "c.txt").write_text(text, "utf-8")
    with pytest.raises(pysim.DataError, match=words):
        pysim.Cilin.load(tmp_path / "c.txt")


def test_nearest_words(model, cilin):
    found = model.nearest_words("高興", 5)
    assert "快乐" in dict(found)
    assert "高兴" not in dict(found)
    assert_close([score for _, score in found], -np.sort(-model.word_matrix(["高兴"], [w for w, _ in found])[0]))
    assert cilin.nearest_words("xqzt") == []


def test_the_published_hownet_values(shared):
    model = alone(pysim.HowNet.load(shared / "hownet"))
    rows = read_tsv(DATA / "zhu2016_mc30.tsv")
    assert sum(abs(model.word_similarity(a, b) - float(value)) <= 0.005 for a, b, _, value in rows) >= 26


def test_hownet_against_the_reference(shared):
    reference = reference_hownet.HowNet(shared / "hownet", "gb18030")
    thesaurus = pysim.HowNet.load(shared / "hownet")
    words = [word for word in random.Random(0).sample(sorted(reference.senses), 120) if word in thesaurus] + [
        "的",
        "和",
    ]
    wanted = [[1 if a == b else reference.similarity(a, b) for b in words] for a in words]
    assert_close(alone(thesaurus).word_matrix(words), wanted)


def test_hownet_as_a_spreadsheet_saves_it(tmp_path):
    shutil.copytree(DATA / "hownet", tmp_path / "h")
    rows = read_tsv(DATA / "hownet" / "glossary.dat")
    (tmp_path / "h" / "glossary.dat").write_text("".join('"' + '"\t"'.join(row).upper() + '"\n' for row in rows), "gbk")
    words = [word for word, _, _ in rows]
    assert_close(*(alone(pysim.HowNet.load(folder)).word_matrix(words) for folder in (tmp_path / "h", DATA / "hownet")))


@pytest.mark.parametrize(
    ("name", "line", "words"),
    [
        ("WHOLE.DAT", "9 loop|环 10", "line 10: its parent"),
        ("WHOLE.DAT", "1 twice|重 0", "line 10: expected a new id"),
        ("glossary.dat", "孤", "line 10"),
        ("glossary.dat", "small|小\tN\t孤", "line 10"),
        ("glossary.dat", "孤\tN\tsmall|小\t备注", "line 10"),
        ("glossary.dat", "多\tN\t" + "small|小," * 40, "1 to 32 terms"),
    ],
)
def test_broken_hownet_files(tmp_path, name, line, words):
    shutil.copytree(DATA / "hownet", tmp_path / "h")
    with (tmp_path / "h" / name).open("a", encoding="utf-8") as file:
        file.write(line)
    with pytest.raises(pysim.DataError, match=words):
        pysim.HowNet.load(tmp_path / "h")
