"""IPA in a Piper voice's own symbols."""

import unicodedata
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from engines.contract import Phonemizer
from engines.phonemes.ipa import as_espeak, strays, unknown
from engines.phonemes.symbols import TIE


def from_ipa(ipa: str, espeak_voice: str) -> str:
    return unicodedata.normalize("NFD", as_espeak(ipa, espeak_voice).replace(TIE, ""))


class PiperPhonemizer(Phonemizer):
    def __init__(self, config: Mapping[str, Any] | None) -> None:
        """A dry run may have no config yet."""
        self.config = config

    def lacking(self, ipa: str) -> str:
        if not self.config:
            return ""
        voice = self.config["espeak"][
            "voice"
        ]  # not its language: ljspeech is American, with British phonemes
        return strays(ipa, voice) or unknown(from_ipa(ipa, voice), self.config["phoneme_id_map"])

    def guess(self, word: str) -> str:
        assert self.config
        sentences = self._espeak.phonemize(self.config["espeak"]["voice"], word)
        return unicodedata.normalize("NFC", " ".join(map("".join, sentences)))

    @cached_property
    def _espeak(self) -> Any:
        from piper.phonemize_espeak import EspeakPhonemizer

        return EspeakPhonemizer()
