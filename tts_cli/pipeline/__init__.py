"""A job, and the one way to run it."""
