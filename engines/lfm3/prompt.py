"""The chat in which the model is asked to speak. Its system turn names the language and the voice."""

from pathlib import Path

from tokenizers import Tokenizer

from engines import languages
from engines.errors import ModelError
from engines.nn.tokenizers.files import read_tokenizer

MARKERS = "<|startoftext|>", "<|im_start|>", "<|im_end|>", "<|audio_start|>"


def task(language: str, voice: str) -> str:
    name = languages.name_of(language)
    if name == "English":
        name = "British English" if language == "en-GB" else "American English"
    return f"Perform TTS in {name} using a {voice} voice."


class Prompter:
    def __init__(self, path: Path, words: int) -> None:
        """`words` is the size of the model's vocabulary."""
        self.whole = read_tokenizer(path)
        self.whole.no_padding()
        self.whole.no_truncation()
        self.plain = Tokenizer(self.whole.model)  # which knows no marker
        self.plain.normalizer = self.whole.normalizer
        self.plain.pre_tokenizer = self.whole.pre_tokenizer
        added = self.whole.get_added_tokens_decoder()
        self.markers = {token for token, each in added.items() if each.special or each.content[:1] == "<"}
        named = {each.content: token for token, each in added.items()}
        if not named.keys() >= set(MARKERS) or max(*added, self.whole.get_vocab_size(False) - 1) >= words:
            raise ModelError(f"{path} is not this model's tokenizer.")
        self.begin, self.turn, self.end, self.audio = (named[marker] for marker in MARKERS)

    def encode(self, text: str) -> list[int]:
        """A marker such as <|im_end|> in a user's text stays text."""
        tokens = self.whole.encode(text, add_special_tokens=False).ids
        return list(tokens if self.markers.isdisjoint(tokens) else self.plain.encode(text).ids)

    def opening(self, language: str, voice: str) -> list[int]:
        return [self.begin, self.turn, *self._said("system", task(language, voice))]

    def request(self, text: str) -> list[int]:
        return [*self._said("user", text), *self.encode("assistant\n"), self.audio]

    def _said(self, role: str, text: str) -> list[int]:
        """Up to the start of the next turn."""
        return [*self.encode(f"{role}\n{text}"), self.end, *self.encode("\n"), self.turn]
