"""Finding voices by words and gender, among the rows of the listing."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from engines import languages
from engines.contract import GENDERS
from engines.setting import Setting
from tts_cli.models.listings import Row

GENDER = Setting("gender", str, "Only voices whose publisher states this gender.", choices=GENDERS)
ACCENTS = {
    "en-GB": ("British", "UK"),
    "en-US": ("American",),
    "es-AR": ("Argentine", "Argentinian"),
    "es-MX": ("Mexican",),
    "nl-BE": ("Flemish", "Belgian"),
    "pt-BR": ("Brazilian",),
}
SHORTEST_PART = 3  # letters; "de" is a language, not a part of "aiden"


def search(rows: Iterable[Row], words: str | Sequence[str] = (), gender: str | None = None) -> list[Row]:
    """The rows of `listings.voices` that have every word, in their order.

    Words that are whole names of voices are alternatives, so that several can be asked for at once.
    """
    found = list(rows)
    typed = _fold(words if isinstance(words, str) else " ".join(words)).replace(",", " ").split()
    known = {name for row in found for name in _names(row)}.difference(GENDERS)  # which also name two voices
    names = [word for word in typed if word in known]
    others = [word for word in typed if word not in known]
    if gender is not None:
        wanted = GENDER.parse(gender, "--gender")
        found = [row for row in found if row["gender"] == wanted]
    if names:
        found = [row for row in found if any(_has(row, name) for name in names)]
    return [row for row in found if all(_has(row, word) for word in others)]


def vocabulary(rows: Iterable[Row]) -> list[str]:
    """The whole words that find these voices, for completing and correcting."""
    rows = list(rows)
    described = (word if "-" in word else word.lower() for row in rows for word in keywords(row))
    return list(dict.fromkeys([*described, *(row["name"] for row in rows)]))


def keywords(row: Row) -> list[str]:
    """What describes a voice, besides its name and its note."""
    words = [row["engine"], row["gender"]]
    for tag in filter(None, (row["language"], row["native_language"])):
        words += [tag, *languages.names_of(tag), *ACCENTS.get(tag, ())]
    return list(dict.fromkeys(filter(None, words)))


def _has(row: Row, word: str) -> bool:
    described = [_fold(each) for each in keywords(row)]
    if word in described or word in _names(row):
        return True
    text = _fold(f"{row['name']} {row['note']}")
    if len(word) < SHORTEST_PART or word in GENDERS:  # "male" is not a part of "female"
        return word in re.split(r"\W+", text)
    return word in text or any(each.startswith(word) for each in described)


def _names(row: Row) -> tuple[str, str]:
    return _fold(row["name"]), _fold(f"{row['engine']}:{row['name']}")


def _fold(text: str) -> str:
    """Without case or accents, and with en_GB as en-gb."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("_", "-"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
