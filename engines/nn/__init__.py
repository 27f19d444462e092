"""Layers shared by our own models. Activations are float32 and time-major: [time, channels]."""
