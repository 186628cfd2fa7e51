# Each target sets up what it needs in $(VENV). Only Python, make and a C compiler are assumed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CORE := pyproject.toml setup.py $(wildcard csrc/*.* csrc/*/*)

.SECONDARY:
.PHONY: demo serve test lint test-lowest test-install sanitize test-arm64 test-windows fuzz fuzz-analyser bench clean

demo: $(VENV)/core.stamp
	$(BIN)/pysim match examples/questions.txt examples/faq.csv --column question

PORT ?= 8000
serve: $(VENV)/core.stamp $(VENV)/serve.stamp
	mkdir -p build
	$(BIN)/pysim index add build/faq-index examples/faq.csv --column question
	$(BIN)/pysim serve --index build/faq-index --port $(PORT)

test: $(VENV)/core.stamp $(VENV)/test.stamp
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/core.stamp $(VENV)/test.stamp $(VENV)/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint csrc/*.pyx csrc/*/*.pxi
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests, on the oldest version of each package that pyproject.toml allows.
test-lowest:
	mkdir -p build
	$(PYTHON) scripts/list_extra.py lowest > build/lowest.txt
	PIP_CONSTRAINT="$(abspath build/lowest.txt)" $(MAKE) test VENV=build/lowest

# A wheel, the sdist and a git URL, each in an environment of its own.
test-install:
	sh scripts/check_install.sh $(PYTHON)

# The tests of the compiled code, on a copy built with AddressSanitizer and UBSan. Needs GCC on Linux.
# Python and its libraries leak at exit, so the reports decide: any error fails, and any leak that the core allocated.
sanitize: build/sanitized/stamp
	rm -f build/sanitized/report.*
	cd build/sanitized && $(SANITIZED) ASAN_OPTIONS=$(ASAN):$(LEAKS) $(VENV_PYTHON) -m pytest -q $(SANITIZED_TESTS)
	! cat build/sanitized/report.* | grep -E -B3 -A9 'ERROR: Address|runtime error|#1 .*(csrc/|pysim/_core)'

# The parsers, under the same sanitizers and a memory cap.
SECONDS_EACH ?= 120
fuzz: build/sanitized/stamp
	cd build/sanitized && $(SANITIZED) ASAN_OPTIONS=$(ASAN) $(VENV_PYTHON) tests/fuzzing.py $(SECONDS_EACH) $(TARGETS)

# The analyser, guided by its coverage. Needs Clang, and its runtime library.
FUZZ_SECONDS ?= 600
fuzz-analyser: build/guided/stamp $(VENV)/fuzz.stamp
	cd build/guided && PYTHONPATH=$$PWD ASAN_OPTIONS=$(ASAN) \
		LD_PRELOAD=$$($(VENV_PYTHON) -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so \
		$(VENV_PYTHON) tests/fuzz_analyser.py -max_total_time=$(FUZZ_SECONDS)

# The core's tests on arm64, under qemu. Needs Debian, with gcc-aarch64-linux-gnu, qemu-user and mmdebstrap.
test-arm64: $(VENV)/core.stamp
	sh scripts/test_arm64.sh $(VENV_PYTHON)

# The core's tests on Windows, under Wine. Needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
test-windows: $(VENV)/core.stamp
	sh scripts/test_windows.sh $(VENV_PYTHON)

# DATA is the folder that docs/accuracy.md describes. Older settings of OpenBLAS would slow the peers.
bench: $(VENV)/core.stamp $(VENV)/bench.stamp
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE PYSIM_DATA=$(DATA) $(BIN)/pytest benchmarks $(OPTIONS)

clean:
	rm -rf build dist *.egg-info pysim/*.so $(VENV)/*.stamp

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/core.stamp: $(CORE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# An extra's packages alone, so that the core is not compiled again for each.
$(VENV)/%.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python scripts/list_extra.py $* > $(VENV)/$*.txt
	$(BIN)/python -m pip install --quiet --requirement $(VENV)/$*.txt
	touch $@

VENV_PYTHON := $(abspath $(BIN))/python
SANITIZE := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-wrapv -g1
ASAN := detect_leaks=0:allocator_may_return_null=1:hard_rss_limit_mb=4096:max_allocation_size_mb=2048
LEAKS := detect_leaks=1:malloc_context_size=2:exitcode=0:log_path=$(abspath build/sanitized/report)
SANITIZED = PYTHONPATH=$$PWD PYTHONMALLOC=malloc UBSAN_OPTIONS=exitcode=1 \
	LD_PRELOAD="$(shell gcc -print-file-name=libasan.so) $(shell gcc -print-file-name=libstdc++.so)"
SANITIZED_TESTS := --capture=sys tests/core tests/analysis tests/words tests/sentences tests/search tests/index \
	tests/learn/test_learner.py tests/test_fuzzing.py

build/sanitized/stamp: COMPILER := CC=gcc CFLAGS="$(SANITIZE)" LDFLAGS="$(SANITIZE)"
# Cython's own code adds 0 to a null pointer, which only Clang minds.
build/guided/stamp: COMPILER := CC=clang LDSHARED="clang -shared" \
	CFLAGS="$(SANITIZE) -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow"
build/%/stamp: $(VENV)/core.stamp $(VENV)/test.stamp $(shell find pysim tests -name '*.py')
	rm -rf $(@D)/pysim
	mkdir -p $(@D)
	tar c --exclude '*.so' csrc pysim tests setup.py pyproject.toml README.md LICENSE NOTICE | tar x -C $(@D)
	$(BIN)/python -m pip install --quiet Cython 'setuptools>=77'
	cd $(@D) && $(COMPILER) $(VENV_PYTHON) setup.py -q build_ext -i
	touch $@
