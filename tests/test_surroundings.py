"""What else is on the machine changes no score, and its limits are respected."""

import json
import pickle
import shutil
import subprocess
import sys

import pytest
from helpers import DATA

import pysim


@pytest.mark.parametrize(
    "quota",
    ["echo 100000 100000 > cpu.max", "mkdir cpu; echo 100000 | tee cpu/cpu.cfs_quota_us > cpu/cpu.cfs_period_us"],
)
def test_a_containers_cpu_quota(with_mount, quota):
    done = with_mount("/sys/fs/cgroup", "1m", f"(cd /sys/fs/cgroup; {quota}); $PYTHON -m pysim info --json")
    assert json.loads(done.stdout)["threads"] == 1


@pytest.mark.parametrize("name", ["memory.max", "memory/memory.limit_in_bytes"])
def test_a_containers_memory_limit(with_mount, name):
    limit = f"mkdir /sys/fs/cgroup/memory; echo 1000000000 > /sys/fs/cgroup/{name}"
    done = with_mount(
        "/sys/fs/cgroup", "1m", f"""{limit}; $PYTHON -c 'import pysim; pysim.Model().matrix([""] * 20000)'"""
    )
    assert "needs 1.6 GB of memory" in done.stderr


def test_a_t2s_json_in_the_working_folder(run, tmp_path):
    (tmp_path / "t2s.json").write_text('{"name": "", "conversion_chain": []}')
    for name in ("TSCharacters.ocd2", "TSPhrases.ocd2"):
        (tmp_path / name).write_text("broken")
    assert run("score", "如何申請退貨", "如何申请退货") == "1.0000\n"


def test_ones_own_cilin_needs_no_other(tmp_path):
    code = f"""
import importlib.metadata, pickle, sys
def missing(name):
    raise importlib.metadata.PackageNotFoundError(name)
importlib.metadata.distribution = missing
import pysim
sys.stdout.buffer.write(pickle.dumps(pysim.Model(thesaurus=pysim.Cilin.load({str(DATA / "cilin.txt")!r}))))
"""
    model = pickle.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    assert len(model.engine.recipe.thesaurus) == len(pysim.Cilin.load(DATA / "cilin.txt"))


def test_a_clone_that_is_not_built_says_so(tmp_path):
    (tmp_path / "pysim").mkdir()
    shutil.copy(pysim.__file__, tmp_path / "pysim")
    done = subprocess.run([sys.executable, "-S", "-c", "import pysim"], cwd=tmp_path, capture_output=True, text=True)
    assert "is not built; run pip install -e ." in done.stderr
