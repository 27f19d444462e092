"""Pieces as one line of text, which shows their marks."""

import random
import re

from tts_cli.text.marks import Break, Cue, LanguageChange, Pause, Prosody, VoiceChange
from tts_cli.text.sources import from_text


def _shown(piece):
    match piece:
        case VoiceChange(name, label):
            return f" <{name or ''}{f'={label}' if label else ''}> "
        case LanguageChange(tag, is_attribute):
            return f" {{{'@' if is_attribute else ''}{tag or ''}}} "
        case Prosody(rate, decibels):
            return f" ({rate:.3g}x {decibels:.3g}dB) "
        case Pause(seconds):
            return f" ({seconds:g}s) "
        case Break.SCENE:
            return "|§|"
        case Break() | Cue():
            return "|"
    return piece if isinstance(piece, str) else ""


def shown(pieces):
    """<voice=label>, {language}, {@attribute}, § for a scene's end, and | for any run of breaks and cues."""
    text = " ".join("".join(map(_shown, pieces)).split())
    return re.sub(r"\s*\|[\s|]*", "|", text).strip("| ")


def merged(pieces):
    result = []
    for piece in pieces:
        if isinstance(piece, str) and result and isinstance(result[-1], str):
            result[-1] += piece
        elif piece != "":
            result.append(piece)
    return result


def read(text, format=None, **options):
    """The same whether it comes whole or a character at a time."""
    whole = shown(from_text(text, format, **options).pieces)
    assert shown(from_text(iter(text), format, **options).pieces) == whole
    return whole


def cut(text, seed):
    draw = random.Random(seed)
    cuts = sorted(draw.sample(range(1, len(text)), len(text) // draw.choice([2, 5, 30])))
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def places(source):
    return [piece.place for piece in source.pieces if getattr(piece, "place", "")]


def cues(*bodies, header=""):
    return header + "".join(
        f"00:00:{at:02}.000 --> 00:00:{at + 1:02}.000\n{body}\n\n" for at, body in enumerate(bodies)
    )
