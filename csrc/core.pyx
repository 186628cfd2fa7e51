"""The compiled core. It is one extension, so that calls inline; each file uses only those above it.

    text -> analyser -> tokens -> candidates -> score -> collector -> result
"""
import contextlib
import itertools
import mmap
import os
import sys

import numpy as np

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.pythread cimport PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock
from cpython.pythread cimport PyThread_release_lock, PyThread_type_lock
from cpython.unicode cimport PyUnicode_DecodeUTF8, PyUnicode_FromKindAndData
from libc.math cimport ceil, exp, fabs, floor, hypot, log10, pow, rint, sqrt
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport abs, free, malloc
from libc.string cimport memcmp, memcpy, memmove, memset, strlen

include "base/headers.pxi"
include "base/memory.pxi"
include "base/lists.pxi"
include "base/strings.pxi"
include "base/cells.pxi"
include "base/isa.pxi"

include "words/dictionary.pxi"
include "words/traits.pxi"
include "words/sounds.pxi"
include "words/vectors.pxi"
include "words/thesaurus.pxi"
include "words/cilin.pxi"
include "words/hownet.pxi"
include "words/lexicon.pxi"
include "words/words.pxi"
include "words/tokens.pxi"

include "analysis/texts.pxi"
include "analysis/folding.pxi"
include "analysis/pieces.pxi"
include "analysis/markup.pxi"
include "analysis/symbols.pxi"
include "analysis/digit_groups.pxi"
include "analysis/cutting.pxi"
include "analysis/numerals.pxi"
include "analysis/alternatives.pxi"
include "analysis/quantities.pxi"
include "analysis/noise.pxi"
include "analysis/negation.pxi"
include "analysis/analyser.pxi"
include "analysis/written.pxi"
include "analysis/canonical.pxi"

include "score/formula.pxi"
include "score/strips.pxi"
include "score/table.pxi"
include "score/overlap.pxi"
include "score/alignment.pxi"
include "score/clauses.pxi"
include "score/antonyms.pxi"
include "score/roles.pxi"
include "score/questions.pxi"
include "score/substitutions.pxi"
include "score/refusals.pxi"
include "score/operators.pxi"
include "score/conflicts.pxi"
include "score/relevance.pxi"

include "match/collectors.pxi"
include "match/pair.pxi"
include "match/parts.pxi"

include "tiles/postings.pxi"
include "tiles/blocks.pxi"
include "tiles/wordpairs.pxi"
include "tiles/covering.pxi"
include "tiles/tiles.pxi"

include "search/neighbours.pxi"
include "search/catalogue.pxi"
include "search/shares.pxi"
include "search/bounds.pxi"
include "search/search.pxi"

include "copies/graph.pxi"
include "copies/identifiers.pxi"
include "copies/sketches.pxi"
include "copies/buckets.pxi"
include "copies/holders.pxi"
include "copies/join.pxi"

include "learn/draft.pxi"
include "learn/slopes.pxi"
