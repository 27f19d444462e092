"""Text to Whisper's tokens, and back."""

from collections.abc import Sequence
from pathlib import Path

from engines.errors import ModelError
from engines.nn.tokenizers.files import read_tokenizer
from engines.whisper.config import Config

UNSPACED = ("ja", "zh")


class Tokenizer:
    def __init__(self, path: Path, config: Config) -> None:
        self.bpe = read_tokenizer(path)
        if self.bpe.token_to_id("<|endoftext|>") != config.end:
            raise ModelError(f"{path} is not the tokenizer of this Whisper model.")
        self.end = config.end

    def decode(self, tokens: Sequence[int]) -> str:
        return self.bpe.decode(list(tokens)).strip()

    def encode(self, words: Sequence[str], language: str) -> tuple[list[int], list[list[int]]]:
        """The tokens of the whole text, and the places among them of each word's. Characters may share a token."""
        separator = "" if language in UNSPACED else " "
        # Typed marks must not become special tokens, and a lone surrogate cannot be encoded.
        spelt = [separator + word.replace("<|", "").encode(errors="ignore").decode() for word in words]
        owners = [index for index, word in enumerate(spelt) for _ in word]
        encoding = self.bpe.encode("".join(spelt), add_special_tokens=False)
        places: list[list[int]] = [[] for _ in words]
        for place, (start, stop) in enumerate(encoding.offsets):
            for owner in set(owners[start:stop]):
                places[owner].append(place)
        return [min(token, self.end) for token in encoding.ids], places
