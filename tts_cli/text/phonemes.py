"""Which words a voice is given as phonemes, and the refusal of those that it cannot say."""

import re
import unicodedata
from collections.abc import Callable
from functools import cached_property

from engines import notices
from engines.contract import Phonemizer, Segment
from engines.errors import RequestError

IPA_LETTER = re.compile("[\u0250-\u02af\u02b0-\u02b2ˈˌː˥-˩æðŋθᵻᵊ]")  # that hardly any spelling has


class Sounds:
    """One voice's."""

    def __init__(self, voice: str, load: Callable[[], Phonemizer | None]) -> None:
        self.voice = voice
        self.load = load  # most texts never need it
        self.verdicts: dict[str, str] = {}

    @cached_property
    def phonemizer(self) -> Phonemizer | None:
        return self.load()

    def lacking(self, ipa: str) -> str:
        if ipa not in self.verdicts:
            self.verdicts[ipa] = self.phonemizer.lacking(ipa) if ipa and self.phonemizer else ""
        return self.verdicts[ipa]

    def accepted(self, words: str, ipa: str, respelling: str | None, place: Callable[[], str]) -> str:
        """The IPA, or nothing if the voice takes none."""
        if ipa and not self.phonemizer:
            if respelling is None:
                notices.warn(
                    "ignored",
                    f"{self.voice} takes no phonemes, so it says {words[:60]!r}, and any other word that has "
                    "only IPA, as it is written. Give a respelling with --lexicon, or use Piper or Kokoro.",
                    topic=f"phonemes for {self.voice}",
                )
            return ""
        symbol = self.lacking(ipa)[:1]
        if symbol:
            name = f"U+{ord(symbol):04X} {unicodedata.name(symbol, '').lower()}".strip()
            raise RequestError(
                f"{place()}: {self.voice} has no sound for {symbol!r} ({name}) in {f'/{ipa[:60]}/'!r}. "
                f"Write the nearest sound that it has, or give {words[:60]!r} another reading with --lexicon."
            )
        return ipa


def marked_up(segment: Segment) -> str:
    """What is spoken, with its phonemes as a text would give them."""
    text = segment.spoken
    for each in reversed(segment.phonemes):
        text = f"{text[: each.start]}[{text[each.start : each.end]}](/{each.ipa}/){text[each.end :]}"
    return text
