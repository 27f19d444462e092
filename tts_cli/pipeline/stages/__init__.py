"""The stages of the one pass, which only the runner puts together."""
