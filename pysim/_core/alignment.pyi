# Only other extensions use this one; it offers Python nothing.
