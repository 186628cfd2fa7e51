"""Builds the Cython core. Everything else about the package is in pyproject.toml."""

import os
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("csrc")
# Cython finds a module's .pxd by its place in the package, so the sources are laid out that way first.
STAGE = Path("build", "cython")
GCC_FLAGS = ["-O3", "-g0", "-funroll-loops", "-fno-math-errno", "-fno-trapping-math"]
FLAGS = ["/O2", "/utf-8"] if sys.platform == "win32" else GCC_FLAGS
JOBS = os.cpu_count() or 1


def extensions() -> list[Extension]:
    core = STAGE / "pysim" / "_core"
    core.mkdir(parents=True, exist_ok=True)
    for package in (core, core.parent):
        if not (package / "__init__.py").exists():
            (package / "__init__.py").touch()
    for source in SOURCES.glob("*.p[xy][dx]"):
        shutil.copy2(source, core)
    primitives = sorted(path.as_posix() for path in SOURCES.glob("simd/*.c") if path.name != "check.c")
    headers = sorted(path.as_posix() for path in SOURCES.rglob("*.h"))
    return [
        Extension(
            f"pysim._core.{source.stem}",
            [(core / source.name).as_posix(), *(primitives if source.stem == "isa" else [])],
            include_dirs=[SOURCES.as_posix()],
            depends=headers,
            extra_compile_args=FLAGS,
        )
        for source in sorted(SOURCES.glob("*.pyx"))
    ]


setup(
    ext_modules=cythonize(
        extensions(),
        include_path=[STAGE.as_posix()],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": JOBS}},
)
