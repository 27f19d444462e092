"""Words in a script that the voice cannot read, put into Latin letters, of which every voice makes some sense."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from typing import Any

from engines import languages, notices
from tts_cli.text.passes.omissions import WORD, has_words
from tts_cli.text.spelling.rules import Draft, Rule

LONGEST_ACRONYM = 4  # letters; a longer word in capitals must not be spelt out
QUOTED = 8  # passages that the report shows
LETTER_BY_LETTER = ("Armenian", "Cyrillic", "Georgian")  # in which a letter has one sound
GREEK_PAIRS = {"oy": "ou", "ay": "av", "ey": "ev", "gg": "ng"}  # as ELOT 743 has them
STOPS = str.maketrans(
    {"，": ", ", "、": ", ", "،": ",", "。": ". ", "।": ".", "؟": "?", "！": "! ", "？": "? "}
)


@cache
def _uroman() -> Any:
    """It reads letters together, but takes seconds to load, so it is only for the scripts that need that."""
    from uroman import Uroman

    return Uroman()


def _romanised_run(text: str, script: str | None) -> str:
    from anyascii import anyascii

    if len(text) > LONGEST_ACRONYM and text.isupper():
        text = text.capitalize()
    if script == "Han":
        return f" {' '.join(map(anyascii, text)).lower()} "
    if script == "Greek":
        latin = re.sub("|".join(GREEK_PAIRS), lambda pair: GREEK_PAIRS[pair[0]], anyascii(text).lower())
        return latin.capitalize() if text[0].isupper() else latin
    if script == "Hangul":
        return anyascii(text).lower()
    if script and script not in LETTER_BY_LETTER:
        text = _uroman().romanize_string(text)
    return anyascii(text).replace("'", "") if script else text.translate(STOPS)


def romanised(text: str) -> str:
    """Letters that have no sound of their own are named."""
    text = re.sub("(.)々", r"\1\1", re.sub("[\u0300-\u036f\u200c\u200d]", "", text))
    runs = groupby(text, languages.script_of_letter)
    latin = "".join(_romanised_run("".join(letters), script) for script, letters in runs)
    if not has_words(latin):
        latin = " ".join(unicodedata.name(letter, "unknown letter").lower() for letter in text)
    return re.sub(" (?=[,.!?])", "", " ".join(latin.split()))


class ForeignWords(Rule):
    """Comes after the other rules, which may have a reading for them. It serves one text, and counts."""

    def __init__(self, spoken: Iterable[str]) -> None:
        self.tags = [tag for tag in spoken if tag != "auto"]
        self.verdicts: dict[str, bool] = {}
        self.passages: list[str] = []
        self.scripts: dict[str, None] = {}
        self.words = 0

    def _is_foreign(self, char: str) -> bool:
        if char not in self.verdicts:
            self.verdicts[char] = not languages.can_read(self.tags, languages.script_of_letter(char))
        return self.verdicts[char]

    def apply(self, draft: Draft) -> None:
        letters = "".join(char for char in draft.characters if self._is_foreign(char))
        if not letters:
            return
        word = rf"[{letters}][{letters}\u0300-\u036f\u200c\u200d]*"
        readings = []
        for match in re.finditer(rf"{word}(?:[ ,，、،'’-]+{word})*[，、،。।؟！？]?", draft.left):
            reading = romanised(match[0])
            readings.append((match.start(), match.end(), reading))
            self.words += len(re.findall(WORD, match[0]))
            self.scripts[languages.script_of(match[0]) or "unknown"] = None
            if len(self.passages) <= QUOTED:
                self.passages.append(f"{match[0][:60]!r} as {reading[:60]!r}")
        draft.take(readings)

    def report(self, voice: object) -> None:
        if not self.passages:
            return
        scripts = " or ".join(self.scripts)
        quoted = ", ".join(self.passages[:QUOTED]) + (" and more" if len(self.passages) > QUOTED else "")
        words = "1 word" if self.words == 1 else f"{self.words:,} words"
        notices.inform(
            "romanised",
            f"{voice} cannot read {scripts}, so it says {quoted} ({words}). Give better readings with --lexicon.",
        )
