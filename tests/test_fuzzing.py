import pytest
from fuzzing import TARGETS, attempt


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_run(target):
    assert {attempt(target, seed) for seed in range(40)} == {True, False}
