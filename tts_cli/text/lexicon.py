"""The user's own pronunciations: `written = spoken`, one a line. The reading may be /IPA/, or end in that."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from engines import notices
from engines.errors import RequestError
from tts_cli.text.decode import decode
from tts_cli.text.phonemes import IPA_LETTER, Sounds
from tts_cli.text.sources import blocks
from tts_cli.text.spelling import spell
from tts_cli.text.spelling.rules import Draft, Rule

WORDLIKE = r"[^\W_\u2e80-\u9fff]"  # CJK has no spaces between its words
TOKEN = rf"{WORDLIKE}+(?:_+{WORDLIKE}+)*|\S"  # snake_case is one word, and _this_ is emphasis
INSIDE_A_WORD = rf"(?<={WORDLIKE})_*{WORDLIKE}"
COMMENT = re.compile(r"\s*#(\s+[^=\s]|[^=]*$)")
SLASHED = re.compile(r"(?<!\S)/(?!/)\s*+([^/]+)/$")
IPA_ANYWHERE = re.compile(r"(?<!\S)(?:/([^/]+)/|\[([^\[\]]+)\])(?!\S)")

Stamp: TypeAlias = tuple[int, int, int]
_drained: dict[str, tuple[Stamp, str]] = {}  # by path: what a pipe held


class Reading(NamedTuple):
    respelling: str | None
    ipa: str = ""


def reading_of(spoken: str) -> Reading:
    """From `Neev /niːv/`. With letters of IPA's own, it may also be `/niːv/ Neev` or `[niːv]`, as Wikipedia has it."""
    if "/" not in spoken and "[" not in spoken:
        return Reading(spoken)
    spoken = spoken.strip()
    found = SLASHED.search(spoken) or IPA_ANYWHERE.search(spoken)
    ipa = found[found.lastindex or 0] if found else ""
    is_plain = found and found.re is SLASHED and ipa.strip() and "/ " not in found[0]
    if not found or not (is_plain or IPA_LETTER.search(ipa)):
        return Reading(spoken)
    rest = f"{spoken[: found.start()]} {spoken[found.end() :]}".strip()
    return Reading(rest or None, ipa.strip())


def read_lexicons(paths: Sequence[str]) -> dict[str, str]:
    """Where two have the same entry, the later one's reading stands."""
    return {written: spoken for path in paths for written, spoken in read_lexicon(path).items()}


def read_lexicon(path: str) -> dict[str, str]:
    return parse(_text(path), f"--lexicon {path}")


def place_of(paths: Sequence[str], written: str, spoken: str) -> str:
    """For a message. An entry that came with a request is in no file."""
    for path in reversed(paths):
        for number, *entry in _lines(_text(path), path):
            if entry == [written, spoken]:
                return f"{path}, line {number}"
    return f"The reading of {written[:60]!r}"


def _text(path: str) -> str:
    """A file is read each time. A pipe gives its text only once, so that is kept."""
    absolute = str(Path(path).expanduser().absolute())
    if absolute in _drained and _drained[absolute][0] == _pipe_stamp(absolute):
        return _drained[absolute][1]
    text = "".join(decode(blocks(absolute), f"--lexicon {path}"))
    stamp = _pipe_stamp(absolute)
    if stamp:
        _drained[absolute] = stamp, text
    return text


def _pipe_stamp(path: str) -> Stamp | None:
    """What tells one pipe from the next at the same path. None for anything else."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return None if stat.S_ISREG(status.st_mode) else (status.st_dev, status.st_ino, status.st_mtime_ns)


def _lines(text: str, name: str) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(text.lstrip("\ufeff").splitlines(), 1):
        written, equals, spoken = line.partition(" = " if " = " in line else "=")
        if not line.strip() or COMMENT.match(line):
            continue
        if not (equals and written.strip()):
            raise RequestError(f"Line {number} of {name} is not `written = spoken`: {line[:60]!r}.")
        yield number, written.strip(), spoken.strip()


def parse(text: str, name: str) -> dict[str, str]:
    entries = dict[str, str]()
    for number, written, spoken in _lines(text, name):
        if entries.setdefault(written, spoken) != spoken:
            raise RequestError(f"Line {number} of {name} gives {written!r} a second reading. Keep one.")
        if not spoken.isascii() and re.search("[ˈˌː]", reading_of(spoken).respelling or ""):
            notices.warn(
                "input",
                f"Line {number} of {name} has IPA that will be read as letters. "
                "Give one pronunciation, between slashes: `Niamh = /niːv/`.",
                topic=f"bare IPA in {name}",
            )
    return entries


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())


class Index:
    """Finds entries in a text: whole words, the longest first. The number of entries does not matter."""

    def __init__(self, entries: Iterable[str], *, is_exact: bool = False) -> None:
        """Unless it `is_exact`, an entry also matches in capitals, and one in lower case matches any case."""
        self.is_exact = is_exact
        self.token = re.compile(TOKEN)  # these take 6 ms, which a run with no lexicon is spared
        self.inside_a_word = re.compile(INSIDE_A_WORD)
        self.forms = {_plain(entry): entry for entry in entries}
        self.capitals = {} if is_exact else {form.upper(): entry for form, entry in self.forms.items()}
        self.lengths = dict[str, set[int]]()  # of the forms that begin with a token
        for form in (*self.forms, *self.capitals):
            first = self.token.match(form)
            if first:
                self.lengths.setdefault(first[0].lower(), set()).add(len(form))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each match's start, end and entry."""
        text = text.replace("’", "'")
        end = 0
        for token in self.token.finditer(text):
            start = token.start()
            for length in sorted(self.lengths.get(token[0].lower(), ()), reverse=True):
                stop = start + length
                if start < end or stop > len(text) or self.inside_a_word.match(text, stop):
                    continue
                entry = self._entry(text[start:stop])
                if entry:
                    end = stop
                    yield start, end, entry

    def _entry(self, written: str) -> str | None:
        if self.is_exact or written in self.forms:
            return self.forms.get(written)
        return self.forms.get(written.lower()) or self.capitals.get(written)


@lru_cache(maxsize=8)
def index_of(entries: tuple[str, ...]) -> Index:
    return Index(entries)


def as_rule(
    entries: Mapping[str, str],
    rules: Sequence[Rule] = (),
    sounds: Sounds | None = None,
    paths: Sequence[str] = (),
) -> Rule:
    """`rules` spell out an entry's reading. Without `sounds`, IPA is passed over. `paths` are for messages."""
    return _Lexicon(entries, rules, sounds, partial(place_of, paths))


class _Lexicon(Rule):
    def __init__(
        self,
        entries: Mapping[str, str],
        rules: Sequence[Rule],
        sounds: Sounds | None,
        place_of: Callable[[str, str], str],
    ) -> None:
        self.entries = entries
        self.index = index_of(tuple(entries))
        self.rules = tuple(rules)
        self.sounds = sounds
        self.place_of = place_of

    def apply(self, draft: Draft) -> None:
        readings = []
        for start, end, entry in self.index.find(draft.left):
            words = draft.left[start:end]
            respelling, ipa = reading_of(self.entries[entry])
            place = partial(self.place_of, entry, self.entries[entry])
            ipa = self.sounds.accepted(words, ipa, respelling, place) if self.sounds else ""
            if ipa or respelling is not None:
                readings.append((start, end, said(words, respelling, ipa, self.rules)))
                draft.ipa[start] = ipa
        draft.take(readings)


@lru_cache(maxsize=4096)
def _spelled(text: str, rules: tuple[Rule, ...]) -> str:
    return "".join(span.spoken for span in spell(text, rules))


def said(words: str, respelling: str | None, ipa: str, rules: tuple[Rule, ...]) -> str:
    """What stands for these words in the spoken text. With phonemes, that only says about how long they are."""
    spoken = _spelled(words if respelling is None else respelling, rules)
    is_too_short = not spoken.strip() or len(ipa) > 3 * len(spoken) + 20
    return ipa if ipa and is_too_short else spoken
