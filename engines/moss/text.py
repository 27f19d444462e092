"""Text in the form that its makers' command gives to the model: few kinds of punctuation, and a closing stop."""

import re
import unicodedata

UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"  # kana and Han
BRACKETS = str.maketrans(dict.fromkeys("[]{}【】〖〗『』「」", '"'))
CLOSERS = "\"')）》〉”’"


def _one_mark(run: re.Match[str]) -> str:
    return "".join(dict.fromkeys(run[0]))


def clean(text: str) -> str:
    is_unspaced = re.search(f"[{UNSPACED}]", text)
    stop = "。" if is_unspaced else ". "
    text = "".join(char for char in text if char.isspace() or unicodedata.category(char)[0] != "C")
    text = text.translate(BRACKETS).replace("_", " ")
    text = re.sub(r"\.{3,}|…+|[—–―-]{2,}", stop, text)
    text = " ".join(text.split()).lstrip(".。 ")
    text = re.sub(r" (?=[,.;!?，。！？；：、](?!\w))|(?<=[，。！？；：、]) ", "", text)
    text = re.sub(f"(?<=[.。]) (?=[{CLOSERS}]+(?: |$))", "", text)
    text = re.sub(r"[!?！？]{2,}|[,，]{2,}|[.。]{2,}", _one_mark, text)
    text = re.sub(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}\d])|(?<=\d) (?=[{UNSPACED}])", "", text)
    text = re.sub(f"(?<=[{UNSPACED}])(?=[A-Za-z])|(?<=[A-Za-z])(?=[{UNSPACED}])", " ", text)
    last = text.rstrip(CLOSERS)[-1:]
    return text + stop.strip() if last and unicodedata.category(last)[0] != "P" else text
