"""Markdown, read as it arrives."""
