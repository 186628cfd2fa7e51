"""Jobs from file to file, in shards for many machines."""

from pysim.batch.clustering import cluster
from pysim.batch.deduping import dedup
from pysim.batch.matching import match
from pysim.batch.pairing import pairs
from pysim.batch.runner import Plan
from pysim.tables.reader import Source

__all__ = ["Plan", "Source", "cluster", "dedup", "match", "pairs"]
