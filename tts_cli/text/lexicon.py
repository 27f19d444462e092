"""The user's own pronunciations: `written = spoken`, one a line."""

import os
import re
import stat
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from engines.errors import RequestError
from tts_cli.text.decode import decode
from tts_cli.text.sources import blocks
from tts_cli.text.spelling import spell
from tts_cli.text.spelling.rules import Draft, Reading, Rule

WORDLIKE = r"[^\W\u2e80-\u9fff]"  # CJK has no spaces between its words
TOKEN = re.compile(rf"{WORDLIKE}+|\S")
INSIDE_A_WORD = re.compile(rf"(?<={WORDLIKE}){WORDLIKE}")
COMMENT = re.compile(r"\s*#(\s+[^=\s]|[^=]*$)")

Stamp: TypeAlias = tuple[int, int, int]
_drained: dict[str, tuple[Stamp, dict[str, str]]] = {}  # by path: what a pipe held


def read_lexicons(paths: Sequence[str]) -> dict[str, str]:
    """Where two have the same entry, the later one's reading stands."""
    return {written: spoken for path in paths for written, spoken in read_lexicon(path).items()}


def read_lexicon(path: str) -> dict[str, str]:
    """A file is read each time. A pipe gives its text only once, so its entries are kept."""
    absolute = str(Path(path).expanduser().absolute())
    if absolute in _drained and _drained[absolute][0] == _pipe_stamp(absolute):
        return dict(_drained[absolute][1])
    name = f"--lexicon {path}"
    entries = _parse("".join(decode(blocks(absolute), name)), name)
    stamp = _pipe_stamp(absolute)
    if stamp:
        _drained[absolute] = stamp, dict(entries)
    return entries


def _pipe_stamp(path: str) -> Stamp | None:
    """What tells one pipe from the next at the same path. None for anything else."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return None if stat.S_ISREG(status.st_mode) else (status.st_dev, status.st_ino, status.st_mtime_ns)


def _parse(text: str, name: str) -> dict[str, str]:
    entries = dict[str, str]()
    for number, line in enumerate(text.lstrip("\ufeff").splitlines(), 1):
        written, equals, spoken = line.partition(" = " if " = " in line else "=")
        if not line.strip() or COMMENT.match(line):
            continue
        if not (equals and written.strip()):
            raise RequestError(f"Line {number} of {name} is not `written = spoken`: {line[:60]!r}.")
        if entries.setdefault(written.strip(), spoken.strip()) != spoken.strip():
            raise RequestError(
                f"Line {number} of {name} gives {written.strip()!r} a second reading. Keep one."
            )
    return entries


def as_rule(entries: Mapping[str, str], rules: Sequence[Rule] = ()) -> Rule:
    """Whole words, the longest first. An entry in lower case also matches any other case.

    `rules` spell out an entry's reading, when it is first used.
    """
    return _indexed(tuple(entries), tuple(entries.values()), tuple(rules))


@lru_cache(maxsize=8)
def _indexed(written: tuple[str, ...], spoken: tuple[str, ...], rules: tuple[Rule, ...]) -> Rule:
    return _Lexicon(dict(zip(map(_plain, written), spoken, strict=True)), rules)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())


class _Lexicon(Rule):
    """Looks each word of the text up, so the number of entries does not matter."""

    def __init__(self, entries: dict[str, str], rules: Sequence[Rule]) -> None:
        self.entries = entries
        self.rules = rules
        self.spelled = dict[str, str]()
        self.lengths = dict[str, set[int]]()  # of the entries that begin with a token
        for written in entries:
            first = TOKEN.match(written)
            if first:
                self.lengths.setdefault(first[0].lower(), set()).add(len(written))

    def apply(self, draft: Draft) -> None:
        draft.take(self._readings(draft.left.replace("’", "'")))

    def _readings(self, text: str) -> Iterator[Reading]:
        end = 0
        for token in TOKEN.finditer(text):
            lengths = self.lengths.get(token[0].lower())
            if not lengths or token.start() < end:
                continue
            entry = self._longest(text, token.start(), lengths)
            if entry:
                end = token.start() + len(entry)
                yield token.start(), end, self._spoken(entry)

    def _longest(self, text: str, start: int, lengths: set[int]) -> str | None:
        for length in sorted(lengths, reverse=True):
            written = text[start : start + length]
            if len(written) < length or INSIDE_A_WORD.match(text, start + length):
                continue
            if written in self.entries or written.lower() in self.entries:
                return written
        return None

    def _spoken(self, written: str) -> str:
        entry = written if written in self.entries else written.lower()
        if entry not in self.spelled:
            self.spelled[entry] = "".join(span.spoken for span in spell(self.entries[entry], self.rules))
        return self.spelled[entry]
