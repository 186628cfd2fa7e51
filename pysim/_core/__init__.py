"""The compiled extensions, built from csrc/."""
