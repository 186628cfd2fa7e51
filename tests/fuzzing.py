"""Mutation fuzzing of the parsers: `python tests/fuzzing.py SECONDS [TARGET...]`, which `make fuzz` runs.

Each input must load and score, or be refused with a DataError. A stored folder is mutated below its
checksums, since damage above them never gets further. A finding is replayed by its target and seed.
"""

import gzip
import json
import random
import shutil
import struct
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from helpers import DATA

import pysim
from pysim.support import storage

TEXTS = ["怎么修改密码", "猫追狗", "狗不追猫", "北京 上海 退款500元", "", "打开订单的和", "好 坏"] * 2
PIECES = [
    *(b"\0", b"\xff", b"\n", b"\r", b" ", b"\t", b",", b"=", b"#", b"{", b"}", b"(", b"|", b"-", b"0", b"9" * 30),
    *(b"nan", b"1e39", b"1e-44", b"Zz99Z99=", "\u3000".encode(), "²".encode(), "٣".encode(), "髮".encode("gbk")),
]
VALUES = [None, True, -1, 0, 1, 2**31, 2**63, 10**30, 0.5, 1e308, float("nan"), "", "x", "\ud800", [], [[]], [0], {}]
NUMBERS = [0, 1, -1, 7, 127, -128, 255, 2**15, 2**28, 2**31 - 1, 2**62]
FLOATS = [0, -1, 1e-44, 1e-20, 1e14, 3e38, np.inf, np.nan]


def mutated_bytes(data, choose):
    data = bytearray(data)
    for _ in range(choose.randint(1, 4)):
        at, size = choose.randint(0, len(data)), choose.choice([0, 1, 1, 2, 8, 60, 10**6])
        other = choose.randint(0, len(data))
        repeated = data[other : other + choose.randint(1, 30)] * choose.choice([1, 1, 3, 200])
        data[at : at + size] = choose.choice([b"", choose.randbytes(1), choose.choice(PIECES), repeated])
    return bytes(data)


def mutated_array(array, choose):
    array = array.copy()
    way = choose.randrange(6) if array.size else 0
    if way == 0:
        return choose.choice([array[1:], array[:0], array[None], array.ravel(), np.concatenate([array, array])])
    if way == 1:
        return np.zeros(array.shape, choose.choice(["i1", "u1", "i4", "i8", "f4", "f8", "?", "U1", ">f4"]))
    if way == 2:
        array.reshape(-1).view(np.uint8)[choose.randrange(array.nbytes)] = choose.randrange(256)
        return array
    part = array[choose.choice(array.dtype.names)] if array.dtype.names else array
    value = np.array(choose.choice(FLOATS if part.dtype.kind == "f" else NUMBERS)).astype(part.dtype)
    part[choose.choice([choose.randrange(len(part)), slice(None)])] = value
    return array


def mutate_folder(kind, folder, choose):
    holders = []

    def opened(value):
        if isinstance(value, storage.Stored):
            return value.array()
        if isinstance(value, dict | list):
            value = (
                {key: opened(each) for key, each in value.items()} if isinstance(value, dict) else [*map(opened, value)]
            )
            holders.extend((value, key) for key in (value if isinstance(value, dict) else range(min(len(value), 1))))
        return value

    version = choose.choice([1, 2, 2])
    tree = opened(storage.load(DATA / f"format-{version}" / kind, kind))
    arrays = [(holder, key) for holder, key in holders if isinstance(holder[key], np.ndarray)]
    holder, key = choose.choice(choose.choice([arrays, arrays, [each for each in holders if each[1] != 0], holders]))
    holder[key] = mutated_array(holder[key], choose) if isinstance(holder[key], np.ndarray) else choose.choice(VALUES)
    storage.save(folder, kind, tree)
    manifest = json.loads((folder / storage.MANIFEST).read_text())
    (folder / storage.MANIFEST).write_text(json.dumps(manifest | {"version": version}))
    if choose.random() < 0.1:
        file = choose.choice([folder / storage.MANIFEST, choose.choice(sorted(folder.iterdir()))])
        file.write_bytes(mutated_bytes(file.read_bytes(), choose))


def use(model):
    for scores in (model.matrix(TEXTS), model.paired(TEXTS, TEXTS[::-1]), model.topk(TEXTS[:2], TEXTS)[1]):
        assert ((scores >= 0) & (scores <= 1)).all()
    assert all(0 <= score <= 1 for _, score in model.nearest_words("猫"))
    json.dumps(model.explain(*TEXTS[1:3]).to_dict(), allow_nan=False)


def cilin(folder, choose):
    (folder / "c.txt").write_bytes(mutated_bytes((DATA / "cilin.txt").read_bytes(), choose))
    use(pysim.Model(thesaurus=pysim.Cilin.load(folder / "c.txt"), vectors=None))


def hownet(folder, choose):
    shutil.copytree(DATA / "hownet", folder, dirs_exist_ok=True)
    file = folder / choose.choice(["WHOLE.DAT", "glossary.dat", "glossary.dat"])
    file.write_bytes(mutated_bytes(file.read_bytes(), choose))
    use(pysim.Model(thesaurus=pysim.HowNet.load(folder), vectors=None))


def vectors(folder, choose):
    binary = b"3 2\n" + b"".join(word.encode() + b" " + struct.pack("<2f", 0.5, n) for n, word in enumerate("猫狗好"))
    data = choose.choice([binary, "猫 0.1 0.2\n狗 0.3 -1\n".encode(), (DATA / "vectors.txt").read_bytes()])
    path = folder / choose.choice(["v.txt", "v.txt", "v.txt", "v.gz", "saved"])
    if path.name == "saved":
        mutate_folder("vectors", path, choose)
    else:
        path.write_bytes(mutated_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data, choose))
    use(pysim.Model(thesaurus=None, vectors=pysim.Vectors.load(path)))


def model(folder, choose):
    mutate_folder("model", folder, choose)
    use(pysim.Model.load(folder))


def index(folder, choose):
    mutate_folder("index", folder, choose)
    index = pysim.Index.load(folder)
    for _ in range(2):
        assert all(0 <= hit.score <= 1 for text in TEXTS[:7] for hit in index.search(text, 3))
        index.search("猫", ids=["a", 7])
        index.add(TEXTS * 2)
    index.delete(index.ids()[-2:])


TARGETS = {target.__name__: target for target in (cilin, hownet, vectors, model, index)}


def attempt(target, seed):
    """Whether the input was accepted."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        try:
            TARGETS[target](Path(folder), random.Random(seed))
        except pysim.DataError:
            return False
    return True


def main(seconds, *targets):
    findings = 0
    for target in targets or TARGETS:
        first = seed = random.randrange(10**9)
        end, accepted = time.monotonic() + float(seconds), 0
        while time.monotonic() < end:
            seed += 1
            Path(f"fuzz-{target}-last-seed").write_text(str(seed))  # in case the process dies
            try:
                accepted += attempt(target, seed)
            except Exception as error:
                findings += 1
                print(f"finding: ({target!r}, {seed}) {error!r:.200}", flush=True)
        print(f"{target}: {seed - first:,} inputs, {accepted:,} accepted", flush=True)
    return findings > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
