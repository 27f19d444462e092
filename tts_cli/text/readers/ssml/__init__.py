"""SSML, as people write it."""
