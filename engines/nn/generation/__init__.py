"""Drawing tokens, and running a model a frame at a time."""
