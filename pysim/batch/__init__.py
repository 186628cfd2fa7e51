"""Jobs on files: one reader, one writer, and shards for many machines."""

from pysim.batch.jobs import dedup, match, pairs
from pysim.batch.reader import Source
from pysim.batch.runner import Plan

__all__ = ["Plan", "Source", "dedup", "match", "pairs"]
