"""Text to the ids of its characters, in the form that the model was trained on."""

import json
import re
import unicodedata
from pathlib import Path

from engines.characters import folded, report_unspoken
from engines.errors import ModelError
from engines.supertonic import LANGUAGES

SWAPS = str.maketrans(
    {
        **dict.fromkeys("–—", "-"),
        **dict.fromkeys("“”", '"'),
        **dict.fromkeys("‘’`", "'"),
        **dict.fromkeys("_[]|/#→←", " "),
        **dict.fromkeys("©\\", ""),
        "@": " at ",
    }
)
READINGS = {"e.g.,": "for example, ", "i.e.,": "that is, "}
PICTURES = re.compile("[\u2600-\u27bf\U0001f1e6-\U0001faff]")
LANGUAGE_TAG = re.compile(f"<(na|{'|'.join(LANGUAGES[3])})>")
ENDINGS = tuple(".!?;:,'\")]}。」』】〉》›»")


def _decomposed(text: str) -> str:
    return PICTURES.sub("", unicodedata.normalize("NFKD", text)).translate(SWAPS)


class Indexer:
    def __init__(self, path: Path, *, takes_tags: bool) -> None:
        """The file has an id for each code point, or -1."""
        self.takes_tags = takes_tags
        try:
            table = json.loads(path.read_bytes())
            self.ids = {chr(point): int(index) for point, index in enumerate(table) if index >= 0}
        except (ValueError, TypeError) as error:
            raise ModelError(f"{path} is damaged ({error}).") from error
        if not self.ids.keys() >= set("<en>/. " if takes_tags else ". "):
            raise ModelError(f"{path} is damaged, or is another version's.")

    def __call__(self, text: str, language: str) -> list[int]:
        text = folded(text, self._knows)
        report_unspoken("Supertonic", (each for each in text if not self._knows(each)), text)
        text = _decomposed(text)
        for written, spoken in READINGS.items():
            text = text.replace(written, spoken)
        text = "".join(each for each in text if each in self.ids or each.isspace())
        text = LANGUAGE_TAG.sub(r" \1 ", text)  # a user's is text
        text = re.sub(r" (?=[,.!?;:'])", "", text)
        text = re.sub(r"""(["'])\1+""", r"\1", text)
        text = " ".join(text.split())
        if not text.endswith(ENDINGS):
            text += "."
        if self.takes_tags:
            text = f"<{language}>{text}</{language}>"
        return [self.ids[each] for each in text]

    def _knows(self, character: str) -> bool:
        return all(each in self.ids or each.isspace() for each in _decomposed(character))
