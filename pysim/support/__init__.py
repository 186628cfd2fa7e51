"""Plumbing that knows nothing of similarity."""
