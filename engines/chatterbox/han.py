"""Multilingual has no tokens for Chinese characters. It reads Chinese as Cangjie codes, and Japanese as kana."""

import json
import re
import unicodedata
from pathlib import Path

from engines.errors import ModelError

KANJI = re.compile("[々〇\u3400-\u9fff\U00020000-\U000323af]")


class Cangjie:
    """A character is the keys that type it, and a number if earlier ones in the table have the same keys."""

    def __init__(self, path: Path) -> None:
        self.codes: dict[str, str] = {}
        sharing: dict[str, list[str]] = {}
        try:
            for row in json.loads(path.read_bytes()):
                character, keys, *_ = row.split("\t")
                sharing.setdefault(keys, []).append(character)
                self.codes[character] = f"{keys}{sharing[keys].index(character) or ''}"
        except (ValueError, TypeError, AttributeError) as error:
            raise ModelError(f"{path} is damaged ({error}).") from error

    def __call__(self, text: str) -> str:
        """With a space between words, and around punctuation."""
        import rjieba

        words = (word for word in rjieba.cut(text) if not word.isspace())
        return "".join(map(self._tokens, " ".join(words)))

    def _tokens(self, character: str) -> str:
        if character not in self.codes or unicodedata.category(character) != "Lo":
            return character
        return "".join(f"[cj_{key}]" for key in f"{self.codes[character]}.")


def in_kana(text: str) -> str:
    """Only words that have kanji change. A space keeps a first は or へ from being read as a particle."""
    from engines import japanese

    parts = []
    for word in japanese.words(unicodedata.normalize("NFKC", text), as_spelt=True):
        is_number = word.part_of_speech == "名詞,数"
        if word.reading and (is_number or KANJI.search(word.written)):
            parts.append(f" {word.reading}" if word.reading[0] in "はへ" else word.reading)
        else:
            parts.append(word.written)
    return "".join(parts)
