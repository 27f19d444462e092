"""Its makers' clean-up of a segment, and Japanese in the katakana that they ask for."""

import re
import unicodedata

from engines import extras
from engines.cosyvoice3.tokenizer import ANY_ADDED

HAN = re.compile("[\u4e00-\u9fff]")
KANA = re.compile("[ぁ-ゖァ-ヺ]")
KATAKANA = {point: point + 0x60 for point in range(ord("ぁ"), ord("ゖ") + 1)}
STOPS = ".?!;:"
CHINESE_STOPS = "。？！；：、?!;"
CHINESE_SWAPS = (
    {"²": "平方", "³": "立方", ".": "。", " - ": "，"} | dict.fromkeys("（）【】`", "") | {"——": " "}
)


def _stopped(text: str, stops: str, full_stop: str) -> str:
    """With a stop at its end and none at its start, and one mark for a run of them."""
    text = text.rstrip("，,、 ") + full_stop
    return re.sub(f'([{stops}])[{stops}]*(["”]?)[{stops}]*', r"\1\2", text.lstrip(stops))


def _chinese(text: str) -> str:
    text = re.sub("(?<![!-~]) | (?![!-~])", "", text.replace("\n", ""))
    for written, trained in CHINESE_SWAPS.items():
        text = text.replace(written, trained)
    return _stopped(text, CHINESE_STOPS, "。")


def _katakana(text: str) -> str:
    from engines import japanese

    words = japanese.words(unicodedata.normalize("NFKC", text))
    spaced = "".join(f" {word.reading} " if word.reading else word.written for word in words)
    return re.sub(r" (?=\W)|(?<=[、。「『]) ", "", spaced).strip().translate(KATAKANA)


def in_katakana(text: str) -> str:
    """As it is pronounced, with a space between words. Tags stay."""
    pieces = re.split(f"({ANY_ADDED.pattern})", text)
    pieces[::2] = map(_katakana, pieces[::2])
    return "".join(pieces)


def clean(text: str, language: str) -> str:
    text = text.strip()
    if language == "ja":
        return _stopped(in_katakana(text), STOPS + "。", "。")
    return _chinese(text) if HAN.search(text) else _stopped(text, STOPS, ".")


def clean_transcript(text: str) -> str:
    """Its makers leave it as it is. Its language need not be the text's."""
    return in_katakana(text) if KANA.search(text) and extras.is_installed("ja") else text
