"""The description of the voice, and the tokens of that and of the text."""

import re
from pathlib import Path

from engines.characters import folded, report_unspoken
from engines.errors import RequestError
from engines.nn.tokenizers.files import read_sentencepiece, read_tokenizer

LONGEST_DESCRIPTION = 512  # tokens, as T5 was trained
PLAIN = "expressive and moderate in pace, with very clear audio and no background noise."


def description(voice: str | None, instruct: str | None) -> str:
    """A speaker is only a name in the description, which its makers open with "Jon's voice is"."""
    name = (voice or "").title()
    instruct = instruct or PLAIN
    if not name or re.search(rf"\b{name}\b", instruct):
        return instruct
    if instruct[0].islower() and not re.match(r"(an?|the|s?he|his|her) ", instruct):
        return f"{name}'s voice is {instruct}"
    return f"{name}'s voice is natural. {instruct}"


class Texts:
    def __init__(self, tokenizer: Path, pieces: Path) -> None:
        self.path = tokenizer
        self.pieces = read_sentencepiece(pieces)
        self.tokenizer = read_tokenizer(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        added = self.tokenizer.get_added_tokens_decoder()
        self.special = {token: each.content for token, each in added.items() if each.special}

    def _knows(self, char: str) -> bool:
        return self.special.keys().isdisjoint(self.tokenizer.encode(char, add_special_tokens=False).ids)

    def described(self, text: str) -> list[int]:
        tokens = self.pieces.encode(text, add_eos=True)
        if len(tokens) > LONGEST_DESCRIPTION:
            raise RequestError("--instruct is too long for Parler. Describe the voice in a few sentences.")
        if tokens.count(self.pieces.unk_id()) > len(tokens) / 4:
            raise RequestError(
                "Parler cannot read this --instruct. Write it in English, whatever is to be spoken."
            )
        return list(tokens)

    def spoken(self, text: str) -> list[int]:
        """A marker such as </s> in a user's text becomes its word. The unknown token is special too."""
        for marker in self.special.values():
            text = text.replace(marker, f" {marker.strip('</>')} ")
        text = folded(text, self._knows)
        encoding = self.tokenizer.encode(text)
        tokens = []
        unspoken = ""
        for token, sequence, (start, end) in zip(
            encoding.ids, encoding.sequence_ids, encoding.offsets, strict=True
        ):
            if sequence is not None and token in self.special:
                unspoken += text[start:end].strip()
            else:
                tokens.append(token)
        report_unspoken("Parler", unspoken, text)
        return tokens
