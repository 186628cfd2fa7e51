"""Jobs on files: one reader, one writer, and shards for many machines."""
