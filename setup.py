"""Builds the Cython core. Everything else about the package is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("csrc")
GCC_FLAGS = ["-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-fno-trapping-math", "-Wno-sign-compare"]

core = Extension(
    "pysim._core",
    [path.as_posix() for path in (SOURCES / "core.pyx", *sorted(SOURCES.glob("simd/*.c")))],
    include_dirs=[SOURCES.as_posix()],
    depends=sorted(path.as_posix() for path in SOURCES.rglob("*.h")),
    extra_compile_args=["/O2", "/utf-8"] if sys.platform == "win32" else GCC_FLAGS,
)
directives = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True, "auto_pickle": False}
setup(ext_modules=cythonize([core], build_dir="build/cython", compiler_directives=directives))
