"""Reading and writing tables. docs/files.md says how."""
