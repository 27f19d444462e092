"""espeak-ng, as built into piper-tts. Its state is global, so every engine goes through one lock."""

import re
import threading
from functools import cache

from piper.phonemize_espeak import EspeakPhonemizer

LOCK = threading.Lock()


def as_text(text: str) -> str:
    """espeak reads [[ ... ]] as raw phonemes, obeys control characters, and runs words together at an ellipsis."""
    text = re.sub(r"(?<=\w)\s*(…|\.{3,})\s*(?=\w)", ", ", text)
    return re.sub(r"[\x00-\x1f]", " ", re.sub(r"\[(?=\[)", "[ ", text))


@cache
def _phonemizer() -> EspeakPhonemizer:
    return EspeakPhonemizer()


def phonemes(text: str, voice: str) -> str:
    """IPA in NFD, with the punctuation that ends each clause."""
    with LOCK:
        return " ".join("".join(sentence) for sentence in _phonemizer().phonemize(voice, as_text(text)))
