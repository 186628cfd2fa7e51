import itertools
import json

import pytest
from helpers import DATA
from reference import raw_cilin_lines

import pysim
from pysim.analysis.wordfiles import read_synonyms, read_words

AWKWARD = DATA / "awkward"


def test_jiebas_dictionary(run):
    assert read_words(AWKWARD / "jieba.dict") == ["云计算平台", "凱特琳", "凱特琳 nz", "创新办"]
    why = json.loads(run("score", "凯特琳在云计算平台", "好", "--user-words", AWKWARD / "jieba.dict", "--json"))
    assert [each["word"] for each in why["words_a"]] == ["凯特琳", "在", "云计算平台"]


@pytest.mark.parametrize(
    ("text", "sentence", "words"),
    [
        ("Air Max\nair jordan", "Air Max air jordan", ["air max", "air jordan"]),
        ("小米 14\n维生素 c", "小米 14维生素 C", ["小米 14", "维生素 c"]),
        ("闪贷怎\t5\tn", "闪贷怎么", ["闪贷怎", "么"]),
        ("闪贷怎 5 brand", "闪贷怎么", ["闪贷怎", "么"]),
        ('"闪贷怎",5', "闪贷怎么", ["闪贷怎", "么"]),
        ("云闪贷，咕噜盒、啪嗒垫", "咕噜盒啪嗒垫", ["咕噜盒", "啪嗒垫"]),
        ('["云闪贷",\n"咕噜盒"]', "云闪贷咕噜盒", ["云闪贷", "咕噜盒"]),
        ("[微笑]\n云闪贷", "云闪贷[微笑]", ["云闪贷", "[微笑]"]),
    ],
)
def test_forms_of_a_word_list(tmp_path, text, sentence, words):
    (tmp_path / "w.txt").write_text(text, "utf-8")
    assert pysim.Model(user_words=read_words(tmp_path / "w.txt")).cut(sentence) == words


def test_solrs_synonyms(tmp_path):
    model = pysim.Model(synonyms=read_synonyms(AWKWARD / "solr.txt"))
    assert model.word_similarity("洋芋", "马铃薯") == model.word_similarity("番茄", "西红柿") == 1
    assert max(model.word_similarity("土豆", "番茄"), model.word_similarity("同义词", "注释")) < 1
    (tmp_path / "s.txt").write_text("#注释\nc#, csharp # 语言\n1\\,000=>一千\n小钱包 口袋", "utf-8")
    assert read_synonyms(tmp_path / "s.txt") == [["c#", "csharp"], ["1,000", "一千"], ["小钱包", "口袋"]]


def test_synonyms_as_json_and_from_several_files(run):
    assert read_synonyms(AWKWARD / "synonyms.json") == [["包邮", "免运费", "免邮"], ["客服", "人工"]]
    files = ["--synonyms", AWKWARD / "synonyms.json", "--synonyms", AWKWARD / "solr.txt"]
    assert run("score", "土豆免邮吗", "洋芋包邮吗", *files).strip() == "1.0000"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [("s.json", '{"a": 1}', "expected a group"), ("s.json", "{", "not JSON"), ("s.txt", "包邮|免邮", "two words")],
)
def test_synonyms_that_would_have_no_effect_are_refused(tmp_path, name, text, words):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(pysim.DataError, match=words):
        read_synonyms(tmp_path / name)


def test_a_thesaurus_is_no_list_of_synonyms(run, tmp_path):
    (tmp_path / "dump.txt").write_text("\n".join(line[8:] for line in raw_cilin_lines()), "utf-8")
    assert "--cilin" in run("word", "买", "卖", "--synonyms", "dump.txt", status=1)
    chain = list(itertools.pairwise(f"w{n}" for n in range(101)))
    with pytest.raises(ValueError, match=r"101 words .* w0 = … = w94 = .* = w100, and the limit is 100"):
        pysim.Model(synonyms=chain)
    assert pysim.Model(synonyms=chain[1:]).word_similarity("w1", "w100") == 1


def test_a_word_file_in_no_encoding_names_its_own_option(run):
    job = ["word", "好", "坏", "--stop-words", AWKWARD / "gbk_bad_line_6.txt"]
    assert "(--words-encoding)" in run(*job, status=1)
    assert "line 6" in run(*job, "--words-encoding", "gbk", status=1)


@pytest.mark.parametrize("weighted", ["退款", "退钱"])
def test_a_weight_on_any_synonym_applies_to_its_group(weighted):
    plain, heavy = (pysim.Model(synonyms=[["退款", "退钱"]], word_weights=each) for each in ({}, {weighted: 50}))
    for word in ("退款", "退钱"):
        assert (
            heavy.explain(f"{word}流程", f"{word}电话").semantic
            > 0.95
            > plain.explain(f"{word}流程", f"{word}电话").semantic
        )
