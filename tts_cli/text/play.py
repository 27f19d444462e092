"""Write a text as a script: a play that `readers/script.py` reads back as the same words in the same voices."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from engines import languages, notices
from tts_cli.text.marks import (
    Break,
    Chapter,
    Cue,
    LanguageChange,
    Mark,
    Metadata,
    Pause,
    Piece,
    Pronunciation,
    Prosody,
    VoiceChange,
)
from tts_cli.text.passes import directives
from tts_cli.text.passes.labels import NARRATION, NARRATOR, normalised
from tts_cli.text.passes.omissions import has_words
from tts_cli.text.pronunciations import JOINER
from tts_cli.text.readers import script
from tts_cli.text.sentences import sentences

ESCAPED = re.compile(r"\\(?=[\[<\\]|\Z)")
NOT_KEPT = {Cue: "the times of subtitles", Prosody: "changes of rate and volume"}


def lines(pieces: Iterable[Piece], metadata: Metadata) -> Iterator[str]:
    yield f"{script.OPENING}{script.VERSION}]"
    for name in script.FIELDS:
        if value := getattr(metadata, name):
            yield f"{name}: {' '.join(value.split())}"
    writer = _Writer(languages.family((metadata.language or "en").lower()))
    for is_text, run in groupby(chain(pieces, [Break.PARAGRAPH]), lambda piece: isinstance(piece, str)):
        for piece in ["".join(map(str, run))] if is_text else run:
            yield from writer.text(piece) if isinstance(piece, str) else writer.mark(piece)


def _escaped(text: str) -> str:
    """A sign gets a backslash where it could open a tag."""
    text = ESCAPED.sub(r"\\\\", text)
    has_tag = directives.TAG.search(text) or directives.TAG_BEGUN.search(text[-700:]) or "[in:" in text
    return re.sub(r"[\[<]", r"\\\g<0>", text) if has_tag else text


def _label(voice: VoiceChange) -> str:
    name = " ".join(re.sub("[:：#]", " ", voice.label or "").split())[: script.LONGEST_LABEL].strip()
    is_same = normalised(name.upper()) == normalised(name)
    return (name.upper() if is_same else name) or NARRATOR


def _tag(mark: Pause | LanguageChange) -> str:
    if isinstance(mark, Pause):
        return f"[pause:{mark.seconds:.9f}".rstrip("0").rstrip(".") + "]"
    tag = re.sub(r"[\[\]\s]+", "-" if mark.is_attribute else " ", mark.tag or "default")
    return f"[in:{tag[:40]}]" if mark.is_attribute else f"[lang:{tag}]"


class _Writer:
    def __init__(self, language: str) -> None:
        self.language = language
        self.voice = NARRATION
        self.line = ""  # without its label. One that has no words yet waits for the next voice
        self.plain = ""  # the text after its last tag, not yet escaped
        self.has_words = False
        self.last: VoiceChange | None = None  # of the paragraph's last line
        self.chapter: Chapter | None = None  # that waits for its first word
        self.is_new_scene = False

    def text(self, text: str) -> Iterator[str]:
        """Wrapped lines are joined as they are for speaking."""
        self.plain += " " if text[:1].isspace() else ""
        *found, _ = sentences([text], self.language)  # it adds a paragraph's end
        for number, each in enumerate(found):
            if isinstance(each, str):
                is_spaced = number and isinstance(found[number - 1], str) and self.plain[-1] < "\u3000"
                self.plain += f" {each}" if is_spaced else each
                self.has_words = self.has_words or has_words(each)
            else:
                yield from self.mark(each)
        self.plain += " " if text[-1:].isspace() else ""

    def mark(self, mark: Mark) -> Iterator[str]:
        if type(mark) in NOT_KEPT and mark != Prosody():
            notices.warn("ignored", f"A script does not keep {NOT_KEPT[type(mark)]}.")
        if isinstance(mark, Pause | LanguageChange):
            self.line += _escaped(self.plain) + _tag(mark)
            self.plain = ""
        elif isinstance(mark, Pronunciation):
            self._pronounce(mark)
        elif isinstance(mark, VoiceChange):
            if self.has_words and mark != self.voice:
                yield from self._end_line()
            self.voice = mark
        elif not isinstance(mark, Prosody):
            yield from self._end_line()
            self.last = self.last if mark is Break.LINE else None
            self.is_new_scene = self.is_new_scene or mark is Break.SCENE
        if isinstance(mark, Chapter):
            self.chapter = mark

    def _pronounce(self, mark: Pronunciation) -> None:
        self.plain = self.plain.replace(JOINER, "")
        words = " ".join(mark.words.split())
        tag = f"[{words}](/{mark.ipa}/)"
        match = directives.TAG.fullmatch(tag)
        if self.plain.endswith(words) and match and match["word"] and not re.search(r"\[in:|\\", tag):
            self.line += _escaped(self.plain.removesuffix(words)) + tag
            self.plain = ""
        else:
            notices.warn("ignored", "A script does not keep a book's aliases, nor a long passage's phonemes.")

    def _end_line(self) -> Iterator[str]:
        line = " ".join((self.line + _escaped(self.plain)).split())
        self.line = self.plain = ""
        self.has_words = False
        if not line:
            return
        if self.chapter:
            yield from ("", f"# {self.chapter.title}".strip())
        elif self.is_new_scene:
            yield from ("", "* * *")
        self.chapter = None
        self.is_new_scene = False
        if self.last is None:
            yield ""
        if self.last == self.voice and has_words(line):
            yield f"  {line}"
        else:
            tag = f"[voice:{self.voice.name}] " if self.voice.name and not self.voice.label else ""
            yield f"{_label(self.voice)}: {tag}{line}"
        self.last = self.voice
