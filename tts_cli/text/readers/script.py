"""What `tts script` writes: a play whose every line says who speaks it. Nothing in it is guessed or left out.

[tts script 1]
title: A Walk

# A chapter's title, which is not spoken

ANN: "Stop!"
NARRATOR: she said.
  An indented line is the same speaker's.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from engines import notices
from engines.errors import RequestError
from tts_cli.text.document import Document
from tts_cli.text.marks import Break, Chapter, LanguageChange, Piece, VoiceChange
from tts_cli.text.passes import chapters, directives, scenes
from tts_cli.text.passes.labels import DIALOGUE, NARRATION, NARRATOR, Dialogue
from tts_cli.text.passes.omissions import Omissions

VERSION = 1
OPENING = "[tts script "
FIELDS = ("title", "author", "language")
LONGEST_LINE = 10_000_000  # characters
MOST_NAMED = 8  # labels in a notice
LONGEST_LABEL = 100
LABEL = re.compile(rf"(?P<label>[^\s:：][^:：]{{0,{LONGEST_LABEL}}})[:：]\s*")
ATTRIBUTE = re.compile(r"\[in:([^\[\]\s]{1,40})\]")  # a language that the document declared
ESCAPE = re.compile(r"\\([\[<\\])")
# While tags are looked for, an escaped sign stands as a control character, which no text has by now.
MASKS = {"[": "\1", "<": "\2", "\\": "\3"}
UNMASK = str.maketrans({mask: sign for sign, mask in MASKS.items()})


def peek(pieces: Iterable[str]) -> tuple[bool, Iterator[str]]:
    """Whether this is a script, and all of the pieces. It waits for no more text than it must."""
    rest = iter(pieces)
    start = ""
    for piece in rest:
        start += piece
        if len(start) > 100 or not OPENING.startswith(start.lstrip()):
            break
    return start[:100].lstrip().startswith(OPENING), chain([start], rest)


def read(pieces: Iterable[str], document: Document, dialogue: Dialogue | None) -> Iterator[Piece]:
    lines = _lines(pieces, document.name)
    _check_version(next(line for line in lines if line), document.name)
    for line in lines:
        name, _, value = line.partition(":")
        if name not in FIELDS:
            lines = chain([line], lines)
            break
        setattr(document.metadata, name, value.strip() or None)
    voices = _Voices(document, dialogue)
    found = Omissions().apply(chapters.numbered(_body(lines, voices)))
    for piece in directives.with_marks(found, document.places):
        if isinstance(piece, VoiceChange) and piece.label is None and piece is not voices.of_dialogue:
            piece = document.cast.recast(piece)
        yield piece.translate(UNMASK) if isinstance(piece, str) else piece
    yield NARRATION
    voices.report()


def _lines(pieces: Iterable[str], name: str) -> Iterator[str]:
    parts: list[str] = []
    size = 0
    for piece in chain(pieces, ["\n"]):
        *ends, start = piece.split("\n")
        for end in ends:
            yield "".join([*parts, end]).rstrip()
            parts = []
            size = 0
        parts.append(start)
        size += len(start)
        if size > LONGEST_LINE:
            raise RequestError(f"{name} has a line of over {LONGEST_LINE:,} characters, the limit. Split it.")


def _check_version(line: str, name: str) -> None:
    if line.strip() != f"{OPENING}{VERSION}]":
        raise RequestError(
            f"{name} opens with {line[:40]!r}, and this tts reads {OPENING}{VERSION}]. Mend it, or upgrade tts."
        )


def _body(lines: Iterable[str], voices: "_Voices") -> Iterator[Piece]:
    last_label = None  # in this paragraph
    last_line = ""
    for line in lines:
        heading = re.fullmatch(r"#(?:\s+(.*))?", line)
        if heading or not line or scenes.is_ornament(line):
            yield from scenes.SCENE if line and not heading else [Break.PARAGRAPH]
            if heading:
                yield Chapter(heading[1] or "")
            last_label = None
            last_line = ""
            continue
        match = LABEL.match(line)
        label = match["label"].strip() if match and voices.is_label(match["label"]) else None
        text = line[match.end() :] if match and label else line.strip()
        if last_line:
            yield Break.LINE if label in (None, last_label) else _joint(last_line, text)
        if label or not last_label:
            last_label = label or NARRATOR
            yield voices.of(last_label)
        yield from _text(text)
        last_line = text or last_line


def _joint(before: str, after: str) -> Piece:
    """Between two speakers' lines, which may be parts of one sentence."""
    if before[-1].isalnum() and after[:1].isalnum():
        return Break.LINE
    return "" if before.endswith("—") or (before[-1] in '"”’' and after.startswith("—")) else " "


def _text(text: str) -> Iterator[Piece]:
    masked = ESCAPE.sub(lambda escape: MASKS[escape[1]], text)
    for at, part in enumerate(ATTRIBUTE.split(masked)):
        yield LanguageChange(None if part == "default" else part, is_attribute=True) if at % 2 else part


class _Voices:
    def __init__(self, document: Document, dialogue: Dialogue | None) -> None:
        from tts_cli.text.passes.dialogue.names import Names

        self.document = document
        self.names = Names(document.cast)
        self.dialogue = dialogue
        self.of_dialogue = dialogue.voice_change if dialogue else NARRATION
        if DIALOGUE in document.cast:
            self.of_dialogue = document.cast.voice_change(DIALOGUE)
        self.missing: dict[str, None] = {}  # in order

    def is_label(self, name: str) -> bool:
        """Anything else before a colon is text that lacks a label."""
        is_known = name.strip().upper() in (NARRATOR, DIALOGUE) or name in self.document.cast
        return is_known or not any(word[0].islower() for word in name.split())

    def of(self, label: str) -> VoiceChange:
        if label.upper() == NARRATOR and label not in self.document.cast:
            return NARRATION
        if self.dialogue and self.dialogue.labels_all:
            return VoiceChange(None, label)
        known = self.names.label(label)
        if known:
            return self.document.cast.voice_change(known)
        if label.upper() != DIALOGUE or self.of_dialogue is NARRATION:
            self.missing[label.upper()] = None
        return self.of_dialogue

    def report(self) -> None:
        if not self.missing:
            return
        labels = list(self.missing)
        more = f" and {len(labels) - MOST_NAMED} more" if len(labels) > MOST_NAMED else ""
        named = ", ".join(labels[:MOST_NAMED]) + more
        name = self.document.name
        if self.of_dialogue is NARRATION:
            remedy = "Give them voices with --cast LABEL=VOICE, or one with --dialogue-voice."
            notices.warn("voice", f"{name}: the narrator speaks for {named}. {remedy}")
        else:
            notices.inform("voice", f"{name}: the dialogue voice speaks for {named}, not in the cast.")
