"""Scoring sentences: settings, the engine, and explanations."""
