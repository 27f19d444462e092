"""Text to the symbols in a Piper voice's map."""

import re
import unicodedata
from collections.abc import Container, Iterator

from piper import PiperVoice
from piper.config import PhonemeType

from engines import notices
from engines.contract import Segment
from engines.phonemes.splicing import spliced
from engines.piper.phonemizer import from_ipa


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


def _with_given(voice: PiperVoice, segment: Segment) -> list[list[str]]:
    """Piper's own [[ ... ]] would cut the sentence there, and lose the punctuation after it."""
    name = voice.config.espeak_voice
    symbols = spliced(
        segment,
        lambda text: "\n".join(map("".join, voice.phonemize(_as_text(text)))),
        lambda ipa: from_ipa(ipa, name),
        is_english=name.startswith("en"),
    )
    clusters = sorted(map("".join, voice.config.vowel_clusters or ()), key=len, reverse=True)
    symbol = re.compile("|".join([*map(re.escape, clusters), "."]))
    return [symbol.findall(sentence) for sentence in symbols.split("\n")]


def sentences(voice: PiperVoice, segment: Segment) -> Iterator[list[str]]:
    """Each sentence's symbols. Those that the voice lacks are left out, and reported unless they are silent."""
    text = segment.spoken
    known = voice.config.phoneme_id_map
    if voice.config.phoneme_type == PhonemeType.TEXT:
        found = [list(_letters(text, known))]
    elif segment.phonemes:
        found = _with_given(voice, segment)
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
