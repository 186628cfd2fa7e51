"""Thin adapters for retrieval frameworks. Each needs its extra."""
