"""The code in the READMEs, the docs and examples/ runs."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from helpers import DATA, ROOT

import pysim

PAGES = [*ROOT.glob("README*.md"), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    """A block marked `text` or `console` is not run: it needs a cluster, or data that is not ours."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(DATA / "vectors.txt", tmp_path / "vectors.vec")
    return tmp_path


def check(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_blocks(page, folder):
    # A line that ends in `# 0.87` must give that figure.
    code = re.sub(
        r"(?m)^(\S.*?)  +# (\d\.\d\d)$", r"assert abs(\1 - \2) <= 0.005, \1", "\n".join(blocks(page, "python"))
    )
    check([sys.executable, "-c", code], folder)


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_shell_blocks(page, folder):
    check(["sh", "-ec", "\n".join(blocks(page, "sh"))], folder)


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda script: script.name)
def test_examples(script, folder):
    assert "密码" in check([sys.executable, script], folder).splitlines()[0]


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_table_of_settings_is_true(model, paper):
    rows = re.findall(r"(?m)^\| `(\w+)` \| (\S+) \| (\S+) \|", (ROOT / "docs" / "api.md").read_text("utf-8"))
    listed = {name: values for name, *values in rows}
    for name in (field.name for field in fields(pysim.Settings)):
        actual = [getattr(each.settings, name) for each in (model, paper)]
        assert listed[name] == ["1/3" if value == 1 / 3 else str(value).removesuffix(".0") for value in actual], name
