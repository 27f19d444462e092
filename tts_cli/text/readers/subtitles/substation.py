"""ASS and SSA subtitles."""

import re
import warnings
from collections.abc import Iterable, Iterator
from html import escape

from pysubs2 import SSAEvent, SSAFile

from engines.errors import RequestError
from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import Cue
from tts_cli.text.passes.omissions import Found
from tts_cli.text.readers.subtitles import captions
from tts_cli.text.readers.subtitles.captions import Subtitle
from tts_cli.text.readers.subtitles.reader import LATEST

OVERRIDES = re.compile(r"\{([^{}]*)\}")
DRAWING = re.compile(r"\\p(\d)")  # from \p1 to \p0, the text is the outline of a shape


def read(pieces: Iterable[str], document: Document) -> Iterator[Found]:
    name = document.name
    text = FORMATS["ass"].whole(pieces, name)
    dialogue = "\n".join(line for line in text.split("\n") if line.lstrip().startswith("Dialogue:"))
    if not dialogue:
        raise RequestError(f"{name} has no Dialogue lines. If it is prose, use --input-format text.")
    try:
        with warnings.catch_warnings(action="ignore"):  # of margins and layers
            events = SSAFile.from_string(dialogue, format_="ass").events
    except ValueError as error:
        raise RequestError(f"{name} has a broken Dialogue line ({str(error)[:80]}). Mend it.") from error
    # A line with an outline or a shadow is drawn in several layers, and seen once.
    shown = {(event.start, event.end, _text(event)): event for event in events}
    found = [_caption(event, name) for event in shown.values()]
    yield from captions.read(sorted(found, key=lambda caption: caption.cue.start), document.cast)


def _text(event: SSAEvent) -> str:
    parts = ["", *OVERRIDES.split(event.text)]
    text = ""
    is_drawing = False
    for overrides, part in zip(parts[::2], parts[1::2], strict=True):
        for scale in DRAWING.findall(overrides):
            is_drawing = scale != "0"
        text += "" if is_drawing else part
    return text


def _caption(event: SSAEvent, name: str) -> Subtitle:
    """It is put as WebVTT would have it."""
    cue = Cue(max(0, event.start) / 1000, event.end / 1000)
    text = _text(event)
    if not cue.start <= cue.end <= LATEST:
        raise RequestError(
            f"{name}: a cue must end after it starts, and within 24 hours. Mend {text[:60]!r}."
        )
    speaker = f"<v {escape(event.name)}>" if event.name.strip() else ""
    return captions.unstyled(cue, [speaker + escape(text, quote=False)])
