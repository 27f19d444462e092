"""A checkpoint's tensors, and what is prepared from them once."""
