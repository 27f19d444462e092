"""Text as the model saw it in training: a capital, a final stop, and only familiar characters."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from engines.characters import folded
from engines.errors import ModelError
from engines.nn.tokenizers.files import read_sentencepiece, read_tokenizer
from engines.pocket.packs import Pack
from engines.storage.derived import stamp

Tokenize = Callable[[str], list[int]]
VOCABULARY = 4000
# For a sign that a pack could take only as raw bytes: how a reader would have said it.
PLAINER = {**dict.fromkeys("([{", ", "), **dict.fromkeys(")]}", ","), "/": " "}
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
ENDING = re.compile(r"""([,;:\-–— ]*?)( ?["'”’)\]» ]*)$""")


def prepare(text: str, pack: Pack) -> str:
    text = " ".join(text.translate(str.maketrans(dict(pack.swaps))).split())
    text = re.sub(r"(?<=[.!?…])\s*[,;:]", "", text)
    if pack.no_semicolons:
        text = text.replace(";", ",")
    if not text:
        return text
    text = text[0].upper() + text[1:]
    ending = ENDING.search(text)
    assert ending
    body = text[: ending.start()]
    weak, closers = ending.groups()
    if weak.strip():
        text = f"{body}.{closers.strip()}"
    elif body and body[-1] not in ".!?…":
        text += "."
    if pack.pad_short_text and len(text.split()) < 5:
        return " " * 8 + text
    return text


class Prompter:
    def __init__(self, tokenizer: Path, pack: Pack) -> None:
        self.pack = pack
        self.tokenize, size, self.bytes = _read(tokenizer, stamp(tokenizer))
        if not 0 < size <= VOCABULARY:
            raise ModelError(f"{tokenizer} has {size} tokens, but the model has {VOCABULARY}.")

    def prompt(self, text: str, *, verbatim: bool = False) -> str:
        return prepare(text if verbatim else self._familiar(text), self.pack)

    def _knows(self, char: str) -> bool:
        return char in self.pack.swaps or self.bytes.isdisjoint(self.tokenize(char))

    def _familiar(self, text: str) -> str:
        swaps = {
            ord(sign): plain for sign, plain in PLAINER.items() if sign in text and not self._knows(sign)
        }
        if swaps:
            text = re.sub(r"[ ,]*,", ",", text.translate(swaps))
            text = re.sub(r'^, ?|,(?=[.!?;:…]|"?$)|(?<=[.!?;:…—]),', "", text)
        return folded(text, self._knows)


@lru_cache(maxsize=2)
def _read(path: Path, version: str) -> tuple[Tokenize, int, set[int]]:
    """A run both counts tokens and speaks, and reads the file once."""
    return _read_json(path) if path.suffix == ".json" else _read_pieces(path)


def _read_json(path: Path) -> tuple[Tokenize, int, set[int]]:
    tokenizer = read_tokenizer(path)
    tokenizer.encode_special_tokens = True  # a user's "</s>" is text
    byte_ids = set(filter(None, map(tokenizer.token_to_id, BYTES)))
    return lambda text: tokenizer.encode(text).ids, tokenizer.get_vocab_size(), byte_ids


def _read_pieces(path: Path) -> tuple[Tokenize, int, set[int]]:
    pieces = read_sentencepiece(path)
    return pieces.encode, pieces.vocab_size(), set(map(pieces.piece_to_id, BYTES))
