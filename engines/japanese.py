"""The words of a Japanese text and their readings, from Open JTalk. It needs the extra `ja`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pyopenjtalk

PIECES = re.compile(r".{1,500}(?:[。、！？!?\s]|\Z)|.{1,500}", re.S)  # it refuses a long text
HIRAGANA = {point: point - 0x60 for point in range(ord("ァ"), ord("ヶ") + 1)}


class Word(NamedTuple):
    written: str  # empty for a word that only the reading has, as the ten in 123
    reading: str  # in hiragana; empty for punctuation, and for letters that the dictionary lacks
    part_of_speech: str  # as the IPA dictionary names it, with its subclass: 名詞,接尾
    is_known: bool


def words(text: str, *, as_spelt: bool = False) -> Iterator[Word]:
    """Of a text in NFKC, with all that lies between them. 東京 is read とーきょー, or `as_spelt` とうきょう."""
    text = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", text)
    text = re.sub(r"(?<!\w)ー+", lambda dashes: "—" * len(dashes[0]), text)  # with no vowel to lengthen
    for piece in PIECES.findall(text):
        for each in pyopenjtalk.g2p_mapping(piece, revert_long_vowels=as_spelt, revert_yotsugana=as_spelt):
            written = piece[slice(*each["char_span"])]
            said = each["pron"].translate(HIRAGANA).replace("’", "")  # which marks a voiceless vowel
            reading = said if re.fullmatch("[ぁ-ゖー]+", said) else ""
            yield Word(written, reading, f"{each['pos']},{each['pos_group1']}", not each["is_unknown"])
