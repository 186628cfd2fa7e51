"""Measuring a model on labelled data, and fitting it."""
