"""Whether a model goes to a GPU, and what happens when that fails."""
