"""A document's text, fit for a terminal."""

JOINERS = "\u200c\u200d"  # Persian and emoji need them


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would take as a command."""
    words = ("".join(char for char in word if char.isprintable() or char in JOINERS) for word in text.split())
    return " ".join(words)
