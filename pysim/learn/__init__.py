"""Fitting a model, training vectors, and measuring both."""
