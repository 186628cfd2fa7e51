"""Top-k and duplicates, without the whole matrix."""
