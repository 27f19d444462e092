"""Which of the cast a name in the text means: "Captain Ahab" is Ahab, but "Mrs. Weston" is not Weston."""

import operator
import re
import unicodedata
from typing import TypeAlias

from tts_cli.text.passes.dialogue.quotations import FIRST_UNSPACED
from tts_cli.text.passes.labels import Labels, normalised

Name: TypeAlias = tuple[str, ...]
# A person may go by the name alone. A woman's title, by contrast, tells her from the man of that name.
TITLES = frozenset(
    "mr sir dr doctor captain capt colonel col major general lieutenant sergeant inspector professor prof rev "
    "reverend lord master uncle aunt cousin herr monsieur m señor don signor".split()
)
WOMENS_TITLES = frozenset("mrs miss ms lady madame madam mme mlle frau fraulein senora dona signora".split())
KINSHIP = re.compile("的|の|和|们|們|と")  # after a name, it makes that another's, or one of several


def _words(name: str) -> Name:
    plain = "".join(char for char in normalised(name) if not unicodedata.combining(char))
    words = re.findall(r"[^\s.]+", plain.replace("’", "'"))
    return tuple(words[1:] if words[1:] and words[0] == "the" else words)


def pronoun_for(name: str | None) -> str:
    """Where a title tells it."""
    title = _words(name or "")[:1]
    if WOMENS_TITLES.intersection(title):
        return "she"
    return "he" if title in (("mr",), ("sir",), ("lord",), ("uncle",)) else ""


class Names:
    def __init__(self, cast: Labels) -> None:
        self._cast = cast
        self._labels = {_words(label): label for label in cast.labels if _words(label)}

    def label(self, name: str) -> str | None:
        """None unless the closest matches all have one voice."""
        written = _words(name)
        for matches in (operator.eq, _differs_by_title, _is_part) if written else ():
            labels = [label for words, label in self._labels.items() if matches(written, words)]
            if labels:
                return (
                    labels[0] if len({self._cast.voices[normalised(each)] for each in labels}) == 1 else None
                )
        return None


def _differs_by_title(written: Name, cast: Name) -> bool:
    return (written[0] in TITLES and written[1:] == cast) or (cast[0] in TITLES and cast[1:] == written)


def _is_part(written: Name, cast: Name) -> bool:
    """A first name or a surname for a full name, or a full name for a first name."""
    if cast[0] >= FIRST_UNSPACED:
        return written[0].startswith(cast[0]) and not KINSHIP.match(written[0], len(cast[0]))
    if written[0] in TITLES | WOMENS_TITLES or cast[0] in WOMENS_TITLES:
        return False
    return written[0] in (cast[0], cast[-1]) if len(written) == 1 else written[:1] == cast
