"""The compiled core. It is one extension, so that calls inline; each file uses only those above it.

    text -> analyser -> tokens -> candidates -> score -> collector -> result
"""
import os

import numpy as np

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_release_lock, PyThread_type_lock
from cpython.pythread cimport WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.math cimport exp, fabs, pow, rint, sqrt
from libc.stdint cimport INT32_MAX, int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport abs, free, malloc
from libc.string cimport memcmp, memcpy, memset

include "simd/kernels.pxi"
include "base/memory.pxi"
include "base/strings.pxi"
include "base/isa.pxi"
include "analysis/characters.pxi"
include "analysis/cutter.pxi"
include "words/vectors.pxi"
include "words/thesaurus.pxi"
include "words/cilin.pxi"
include "words/hownet.pxi"
include "words/lexicon.pxi"
include "words/tokens.pxi"
include "analysis/encoder.pxi"
include "score/fusion.pxi"
include "score/formula.pxi"
include "score/overlap.pxi"
include "score/alignment.pxi"
include "score/antonyms.pxi"
include "score/roles.pxi"
include "score/conflicts.pxi"
include "match/collectors.pxi"
include "match/pair.pxi"
include "match/conveyor.pxi"
include "match/blocks.pxi"
include "match/tiles.pxi"
include "match/search.pxi"
include "match/copies.pxi"
