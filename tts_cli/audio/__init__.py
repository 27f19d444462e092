"""From an engine's samples to a file, a pipe or a speaker."""
