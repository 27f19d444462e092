"""Speech engines: a text segment in, float32 samples out."""
