"""Dialogue in prose: find the quotations, and who says them. `voices.py` is the pass."""
