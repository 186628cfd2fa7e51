"""A recipe wired into the core, and the jobs that it runs."""
