"""Jobs from file to file, in shards for many machines."""

from pysim.batch.jobs import dedup, pairs
from pysim.batch.matching import match
from pysim.batch.runner import Plan
from pysim.tables.reader import Source

__all__ = ["Plan", "Source", "dedup", "match", "pairs"]
