import threading

import pytest

from pysim.support.workers import Pool


def test_a_run_does_not_wait_for_a_chore():
    ran, seen, done = threading.Event(), [], []
    with Pool(2, object) as pool:
        pool.start(lambda: seen.append(ran.wait(20)))
        pool.run(lambda _, start, stop: done.append((start, stop)), 5, 2)
        ran.set()
        pool.wait()
    assert seen == [True]
    assert done == [(0, 2), (2, 4), (4, 5)]


def test_another_threads_error_reaches_the_caller():
    both = threading.Barrier(2, timeout=20)

    def task(scratch, start, stop):
        both.wait()
        if threading.current_thread() is not caller:
            raise KeyError("in the other thread")

    caller = threading.current_thread()
    with Pool(2, object) as pool, pytest.raises(KeyError, match="other thread"):
        pool.run(task, 2, 1)
