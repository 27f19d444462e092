"""Looking ahead in text that is still arriving, in time that is linear in its length."""

import re
from collections.abc import Iterable

LONGEST_CLOSER = 20  # characters; one may lie across two pieces


class TextBuffer:
    """`text[at:]` has come and is not yet used. Offsets and sizes count from `at`."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self.pieces = iter(pieces)
        self.text = ""
        self.at = 0
        self.dropped = 0  # characters that came before `text`
        self.searched: dict[re.Pattern[str], int] = {}  # for each closer, how far there is none

    def more(self) -> bool:
        piece = next(self.pieces, None)
        if piece is None:
            return False
        self.dropped += self.at
        self.text = self.text[self.at :] + piece
        self.at = 0
        return True

    def peek(self, offset: int = 0) -> str:
        """One character, or none at the end."""
        while self.at + offset >= len(self.text) and self.more():
            pass
        return self.text[self.at + offset : self.at + offset + 1]

    def has(self, word: str, offset: int = 0) -> bool:
        """Whether `word` comes next, in any case. It waits for no more text than it must."""
        while True:
            come = self.ahead(offset, offset + len(word)).lower()
            if come == word or not word.startswith(come) or not self.more():
                return come == word

    def ahead(self, start: int, end: int) -> str:
        return self.text[self.at + start : self.at + end]

    def take(self, size: int) -> str:
        taken = self.ahead(0, size)
        self.at += len(taken)
        return taken

    def find(self, closer: re.Pattern[str], offset: int, limit: int) -> tuple[int, str] | None:
        """Where the next `closer` ends, and its text. Many openers with no closer cost one search."""
        while True:
            start = max(self.at + offset, self.searched.get(closer, 0) - self.dropped)
            end = min(len(self.text), self.at + limit)
            match = closer.search(self.text, start, end)
            self.searched[closer] = self.dropped + (match.start() if match else end - LONGEST_CLOSER)
            if match:
                return match.end() - self.at, match[0]
            if end == self.at + limit or not self.more():
                return None
