"""Text to tokens, with the punctuation that each model was trained on."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from tokenizers import pre_tokenizers

from engines.characters import folded, report_unspoken
from engines.chatterbox.han import Cangjie, in_kana
from engines.languages import script_of_letter
from engines.layout import read_json
from engines.nn.tokenizers.bpe import Bpe
from engines.nn.tokenizers.files import read_tokenizer

SWAPS = {
    "…": ", ",
    ":": ",",
    "—": "-",
    "–": "-",
    " ,": ",",
    "“": '"',
    "”": '"',
    "‘": "'",
    "’": "'",
}  # in order
MULTILINGUAL_SWAPS = {"...": ", ", "…": ", ", ":": ",", " - ": ", ", ";": ", "} | SWAPS
ENDINGS = ".!?-,"
START, STOP = 255, 0  # around Multilingual's text


def _punctuated(text: str, swaps: Mapping[str, str], endings: str) -> str:
    text = " ".join((text[:1].upper() + text[1:]).split())
    for written, trained in swaps.items():
        text = text.replace(written, trained)
    text = text.rstrip(" ")
    return text if text.endswith(tuple(endings)) else f"{text}."


class EnglishText:
    """GPT-2's tokens, and a token for each tag."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self.bpe = Bpe(files["vocab"], files["merges"])
        self.tags = read_json(files["tags"])
        self.splitter = pre_tokenizers.ByteLevel(add_prefix_space=False)

    def __call__(self, text: str, language: str, cangjie: Cangjie | None = None) -> list[int]:
        tokens = []
        for piece in re.split(f"({'|'.join(map(re.escape, self.tags))})", _punctuated(text, SWAPS, ENDINGS)):
            if piece in self.tags:
                tokens.append(self.tags[piece])
            else:
                tokens += self.bpe(word for word, _ in self.splitter.pre_tokenize_str(piece))
        return tokens


class MultilingualText:
    """Lower-case letters and their marks, after a token for the language."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self.tokenizer = read_tokenizer(files["tokenizer"])
        self.unknown = self.tokenizer.token_to_id("[UNK]")

    def _knows(self, char: str) -> bool:
        return self.unknown not in self.tokenizer.encode(unicodedata.normalize("NFKD", char)).ids

    def __call__(self, text: str, language: str, cangjie: Cangjie | None = None) -> list[int]:
        """Chinese needs `cangjie`."""
        letters = _punctuated(text, MULTILINGUAL_SWAPS, ENDINGS + "、，。？！")
        if language == "ja":
            letters = in_kana(letters)
        keeps_han = language in ("ja", "zh")  # for which pinyin is no stand-in

        def stays(char: str) -> bool:
            return self._knows(char) or (keeps_han and script_of_letter(char) == "Han")

        letters = unicodedata.normalize("NFKD", folded(letters.lower(), stays))
        letters = re.sub(r"\[([^\[\] ]+)]", r"(\1)", letters)  # a user's is no token
        if cangjie:
            letters = cangjie(letters)
        marked = f"[{language}]" + letters.replace(" ", "[SPACE]")
        encoding = self.tokenizer.encode(marked)
        places = (
            start
            for token, (start, _) in zip(encoding.ids, encoding.offsets, strict=True)
            if token == self.unknown
        )
        report_unspoken("Chatterbox", (marked[start] for start in places), text)
        return [START, *encoding.ids, STOP]
