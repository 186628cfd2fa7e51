import numpy as np
import pytest
from fuzzing import TARGETS, attempt

import pysim
from pysim.support import storage


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_run(target):
    assert {attempt(target, seed) for seed in range(40)} == {True, False}


@pytest.mark.parametrize("bad_bytes", [False, True])
def test_a_stored_word_that_is_not_utf8(tmp_path, bad_bytes):
    state = pysim.Vectors.from_arrays(["猫", "狗"], [[1], [2]]).state()
    broken = {"blob": np.frombuffer(b"\xff" * 6, np.uint8)} if bad_bytes else {"offsets": np.array([0, 2, 6])}
    storage.save(tmp_path, "vectors", state | {"words": state["words"] | broken})
    with pytest.raises(pysim.DataError, match="is damaged"):
        pysim.Vectors.load(tmp_path)


def test_offsets_whose_differences_overflow(tmp_path):
    state = pysim.Vectors.from_arrays(["a", "b", "c"], [[1], [2], [3]]).state()
    state["words"]["offsets"] = np.array([0, 2**63 - 1, -2, 3])
    storage.save(tmp_path, "vectors", state)
    with pytest.raises(pysim.DataError, match="out of order"):
        pysim.Vectors.load(tmp_path)


@pytest.mark.parametrize("value", [64, -128])
def test_int8_rows_that_avx2_cannot_add(tmp_path, value):
    state = pysim.Vectors.from_arrays(["猫"], [[1]], quantise=True).state()
    state["rows"][0, 0] = value
    storage.save(tmp_path, "vectors", state)
    with pytest.raises(pysim.DataError, match="beyond ±63"):
        pysim.Vectors.load(tmp_path)
