import json
import pickle
import random
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from helpers import DATA, SENTENCES

import pysim
from pysim.index import page, stored
from pysim.support import storage
from pysim.support.packing import packed, unpacked

POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


@pytest.fixture
def folder(tmp_path):
    pysim.Index.load(DATA / "format-2" / "index").save(tmp_path / "index")  # by today's analyser
    (tmp_path / "index" / ".lock").unlink(missing_ok=True)
    return tmp_path / "index"


def python(code, *arguments):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], stdout=subprocess.PIPE, text=True)


WRITER = """
import sys, pysim
index = pysim.Index.load(sys.argv[1])
while True:
    start = len(index)
    index.add([f"第{n}条" for n in range(start, start + 50)])
    index.save(sys.argv[1])
    print(len(index), flush=True)
"""


def test_a_killed_writer_leaves_a_whole_index(folder):
    first, choose = len(pysim.Index.load(folder)), random.Random(0)
    for _ in range(10):
        with python(WRITER, folder) as writer:
            saved = int(writer.stdout.readline())
            time.sleep(choose.random() * 0.1)
            writer.kill()
        index = pysim.Index.load(folder)
        assert len(index) >= saved
        assert (len(index) - first) % 50 == 0
        assert index.search(f"第{len(index) - 1}条", 1)[0].score == 1
    index.save(folder)
    assert not list(folder.glob("*.partial"))


@POSIX
def test_a_full_disk_leaves_the_old_index(folder):
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    code = """
import resource, sys, pysim
index = pysim.Index.load(sys.argv[1])
index.add([f"第{n}条" for n in range(3000)])
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
try:
    index.save(sys.argv[1])
except OSError as error:
    print(error.strerror)
"""
    assert python(code, folder).communicate()[0] == "File too large\n"
    assert {file.name: file.read_bytes() for file in folder.iterdir() if file.name != ".lock"} == before


@POSIX
def test_an_edit_keeps_the_files_private(folder):
    for file in folder.iterdir():
        file.chmod(0o600)
    with pysim.Index.editing(folder) as index:
        index.add(["保密的文本"])
    assert {file.stat().st_mode & 0o777 for file in folder.iterdir() if file.stat().st_size} == {0o600}


def test_writers_at_once_lose_no_update(folder):
    code = """
import sys, pysim
index = pysim.Index.load(sys.argv[1])
for n in range(15):
    index.add([f"第{n}条"], [f"{sys.argv[2]}{n}"])
    index.save(sys.argv[1])
    with pysim.Index.editing(sys.argv[1]) as other:
        other.add(["自动编号"])
"""
    before = pysim.Index.load(folder).ids()
    writers = [python(code, folder, name) for name in "xy"]
    while any(writer.poll() is None for writer in writers):
        assert len(pysim.Index.load(folder)) >= len(before)  # a reader never sees half a save
    assert [writer.communicate() and writer.returncode for writer in writers] == [0, 0]
    after = pysim.Index.load(folder).ids()
    assert {*before, *(f"{name}{n}" for name in "xy" for n in range(15))} <= set(after)
    assert len(after) == len(before) + 60


def test_edits_go_on_top_of_another_writers(folder):
    one, two = pysim.Index.load(folder), pysim.Index.load(folder)
    first, second, third = one.ids()[:3]
    one.delete([first])
    one.add(["甲", "乙"], [second, "new"])
    two.delete([third])
    two.add(["丙"], [second])
    one.save(folder)
    two.save(folder)
    saved = pysim.Index.load(folder)
    assert (first in saved, third in saved, saved.get(second).text, saved.get("new").text) == (False, False, "丙", "乙")
    assert saved.ids() == two.ids()


def test_what_cannot_be_merged_is_refused(folder, tiny):
    one, two, three = (pysim.Index.load(folder) for _ in range(3))
    assert one.add(["甲"]) == two.add(["乙"])
    one.save(folder)
    with pytest.raises(pysim.ConflictError, match="has used the id"):
        two.save(folder)
    assert pysim.Index.load(folder).ids() == one.ids()
    pysim.Index(tiny).save(folder)
    with pytest.raises(pysim.ConflictError, match="another index"):
        three.save(folder)


def test_a_renamed_folder_loses_no_edit(folder):
    ours, moved = pysim.Index.load(folder), folder.rename(folder.with_name("moved"))
    for id in ("theirs", "theirs too"):
        with pysim.Index.editing(moved) as theirs:
            theirs.add(["甲"], [id])
    ours.add(["乙"], ["ours"])
    ours.save(moved)
    assert pysim.Index.load(moved).ids()[-3:] == ["theirs", "theirs too", "ours"]


def test_an_older_copy_is_replaced_and_an_edited_one_is_not(folder):
    older, edited = (shutil.copytree(folder, folder.with_name(name)) for name in ("older", "edited"))
    for path in (folder, edited):
        with pysim.Index.editing(path) as index:
            index.add(["甲"], [path.name])
    index = pysim.Index.load(folder)
    with pytest.raises(pysim.ConflictError, match="edits of its own"):
        index.save(edited)
    index.save(older)
    assert pysim.Index.load(older).ids() == index.ids() != pysim.Index.load(edited).ids()


def test_clutter_does_not_stand_in_the_way(tmp_path, tiny):
    for name in (".DS_Store", ".gitkeep", "Thumbs.db"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "lost+found").mkdir()
    tiny.save(tmp_path)
    assert pysim.Model.load(tmp_path).similarity("猫", "狗") == tiny.similarity("猫", "狗")
    assert (tmp_path / ".gitkeep").read_text() == "mine"


@pytest.mark.parametrize("kept", [0, 100])
def test_a_damaged_manifest_can_be_saved_over(folder, kept):
    index = pysim.Index.load(folder)
    (folder / "manifest.json").write_bytes((folder / "manifest.json").read_bytes()[:kept])
    with pytest.raises(pysim.DataError, match="delete it and build it again"):
        pysim.Index.load(folder)
    index.save(folder)
    assert pysim.Index.load(folder).ids() == index.ids()


def test_editing_with_a_tokenizer_function(tmp_path):
    model = pysim.Model(tokenizer=list, vectors=None, thesaurus=None)
    for options in ({"model": model}, {"model": model}, {"tokenizer": list}):
        with pysim.Index.editing(tmp_path, **options) as index:
            index.add(["退款"])
    assert (len(index), index.model.cut("退款")) == (3, ["退", "款"])


def test_an_index_can_be_pickled(folder):
    index = pysim.Index.load(folder)
    index.add(["如何退款"], ["before"])
    copy = pickle.loads(pickle.dumps(index))
    assert (copy.ids(), copy.search("退款")) == (index.ids(), index.search("退款"))
    with pysim.Index.editing(folder) as other:
        other.add(["甲"], ["meanwhile"])
    copy.save(folder)
    assert pysim.Index.load(folder).ids()[-2:] == ["meanwhile", "before"]


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_saving_never_destroys_another_folder(tmp_path, tiny, name):
    (tmp_path / name).write_text("{}")
    for thing in (pysim.Index(tiny), tiny):
        with pytest.raises(pysim.DataError, match="will not save there"):
            thing.save(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_model_is_not_saved_over_an_index(folder, tiny):
    with pytest.raises(pysim.DataError, match="pysim-index"):
        tiny.save(folder)


@pytest.mark.parametrize("damage", ["cut", "flip", "remove"])
def test_damage_to_any_file_is_named(folder, damage):
    for file in sorted(folder.iterdir()):
        data = file.read_bytes()
        file.write_bytes(data[:-1] if damage == "cut" else data[:-9] + bytes([data[-9] ^ 1]) + data[-8:])
        if damage == "remove":
            file.unlink()
        with pytest.raises(pysim.DataError, match=r"is damaged|no manifest"):
            pysim.Index.load(folder)
        file.write_bytes(data)


def test_a_large_segment_is_checked_at_its_first_use(folder, monkeypatch):
    monkeypatch.setattr(stored, "CHECKED_AT_OPEN", 0)
    file = folder / storage.load(folder, "index")["segments"][0][0]["body"]["file"].name
    file.write_bytes(file.read_bytes()[:-1] + b"\x07")
    index = pysim.Index.load(folder)
    for call in (lambda: index.search("退款"), lambda: index.save(folder.with_name("copy"))):
        with pytest.raises(pysim.DataError, match="checksum"):
            call()


def test_a_newer_format_says_to_upgrade(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"version": 4}))
    with pytest.raises(pysim.DataError, match="upgrade pysim"):
        pysim.Index.load(folder)


def save_tampered(model, folder, name, change):
    """With checksums that are right."""
    index = pysim.Index(model)
    index.add(SENTENCES[:9])
    index.save(folder)
    state = storage.load(folder, "index")
    first = state["segments"][0][0]
    arrays = unpacked(first["body"])
    first["body"] = packed(arrays | {name: change(arrays[name])})
    storage.save(folder, "index", state)


@pytest.mark.parametrize(("name", "value"), [("tokens", 9_999_999), ("token counts", 7), ("texts lengths", 0)])
def test_arrays_that_would_lead_c_astray_are_refused(tiny, tmp_path, name, value):
    save_tampered(tiny, tmp_path, name, lambda array: np.full_like(array, value))
    with pytest.raises(pysim.DataError, match="is damaged"):
        pysim.Index.load(tmp_path)


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != ".lock"}


def everything(index):
    return [(id, index.get(id).text, index.get(id).metadata) for id in index.ids()], index.search("打开订单", 9)


def test_format_1_is_left_alone_until_it_is_saved(tmp_path):
    folder = shutil.copytree(DATA / "format-1" / "index", tmp_path / "index")
    before, index = files(folder), pysim.Index.load(folder)
    assert files(folder) == before
    index.save(folder)
    assert json.loads((folder / "manifest.json").read_text())["version"] == 3
    assert everything(pysim.Index.load(folder)) == everything(index)
    assert index.ids() == pysim.Index.load(DATA / "format-2" / "index").ids()
    assert "如何申請退貨".encode() in b"".join(before.values())  # it was replaced, and format 1 kept it
    assert "如何申請退貨".encode() not in b"".join(files(folder).values())


def test_another_analysers_index_is_analysed_again(tiny, tmp_path):
    save_tampered(tiny, tmp_path, "tokens", lambda tokens: tokens[::-1])  # as it might have cut them
    assert pysim.Index.load(tmp_path).search(SENTENCES[0], 1)[0].score < 1
    state = storage.load(tmp_path, "index")
    storage.save(tmp_path, "index", state | {"model": state["model"] | {"analyser": "another"}})
    assert pysim.Index.load(tmp_path).search(SENTENCES[0], 1)[0].score == 1


def test_nothing_deleted_or_replaced_is_left(tiny, tmp_path):
    index = pysim.Index(tiny)
    index.add(SENTENCES[:500])
    index.add(
        ["机密文字 secretword", "旧的文字 formerword"], ["goneid", "kept"], [{"a": "note-one"}, {"a": "note-two"}]
    )
    index.save(tmp_path)
    traces = [each.encode() for each in "机密文字 secretword 旧的文字 formerword goneid note-one note-two".split()]
    assert all(trace in b"".join(files(tmp_path).values()) for trace in traces)
    with pysim.Index.editing(tmp_path) as index:
        index.delete(["goneid"])
        index.add(["新的"], ["kept"])
    assert not [trace for trace in traces if trace in b"".join(files(tmp_path).values())]


def test_saving_one_edit_to_a_million_texts_touches_one_page(tiny, tmp_path, monkeypatch):
    index, hashed, digest = pysim.Index(tiny), [], storage._digest
    index.add([f"第{n}条" for n in range(1_000_000)])
    index.save(tmp_path)
    before = {file.name: file.stat().st_size for file in tmp_path.iterdir()}
    monkeypatch.setattr(storage, "_digest", lambda *parts: hashed.append(sum(map(len, parts))) or digest(*parts))
    index = pysim.Index.load(tmp_path)
    index.add(["改过的"], [500_000])
    hashed.clear()
    index.save(tmp_path)
    written = sum(file.stat().st_size for file in tmp_path.iterdir() if file.name not in before)
    assert 0 < written <= sum(hashed) < page.MOST_BYTES < sum(before.values()) / 5
    assert pysim.Index.load(tmp_path).get(500_000).text == "改过的"
