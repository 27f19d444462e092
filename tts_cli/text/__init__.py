"""From bytes to segments: read, split into sentences, fit to the engine."""
