"""Text to the symbols in a Piper voice's map."""

import re
import unicodedata
from collections.abc import Container, Iterator

from piper import PiperVoice
from piper.config import PhonemeType

from engines import notices


def _as_text(text: str) -> str:
    """Piper reads [[ ... ]] as raw phonemes. espeak obeys control characters, and joins words at an ellipsis."""
    text = re.sub(r"(?<=\w)\s*(…|\.{3,})\s*(?=\w)", ", ", text)
    return re.sub(r"[\x00-\x1f]", " ", re.sub(r"\[(?=\[)", "[ ", text))


def _letters(text: str, known: Container[str]) -> Iterator[str]:
    """A voice that reads letters may have them in one case only, and with their accents joined or apart."""
    for letter in unicodedata.normalize("NFC", text):
        plain = "'" if letter in "’ʼ" else letter.lower()
        forms = (unicodedata.normalize(form, each) for each in (letter, plain) for form in ("NFD", "NFC"))
        usable = (form for form in forms if all(symbol in known for symbol in form))
        yield from next(usable, unicodedata.normalize("NFD", plain))


def sentences(voice: PiperVoice, text: str) -> Iterator[list[str]]:
    """Each sentence's symbols. Those that the voice lacks are left out, and reported unless they are silent."""
    known = voice.config.phoneme_id_map
    if voice.config.phoneme_type == PhonemeType.TEXT:
        found = [list(_letters(text, known))]
    else:
        found = voice.phonemize(_as_text(text))
    for symbols in found:
        for symbol in dict.fromkeys(symbols):
            if symbol not in known and unicodedata.category(symbol[0])[0] in "LMNS":
                notices.warn(
                    "unspoken",
                    f"This Piper voice has no sound for {symbol!r} (U+{ord(symbol[0]):04X}). It is left out of "
                    f"{text[:80]!r}, and wherever else it comes. "
                    "Respell the word with --lexicon, or choose another voice.",
                    topic=f"phoneme {symbol}",
                )
        kept = [symbol for symbol in symbols if symbol in known]
        if kept:
            yield kept
