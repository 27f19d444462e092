"""From bytes to segments: decode, read the format, find sentences, spell out, fit to the engine."""
