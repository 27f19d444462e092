"""Speakers' labels: which are in the cast, and which only look as if they should be."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from engines import notices
from tts_cli.text.marks import VoiceChange

TITLE = re.compile(r"(?:dr|mrs?|ms|prof)\. ?", re.I)
NAME_PART = r"[^\s:：.,;!?()\[\]<>…*\"“”。，、！？]{1,20}"
NAME = re.compile(rf"(?:{NAME_PART}(?: {NAME_PART}){{0,2}} ?)?")
LONGEST_CASELESS = 8  # characters; without capitals or spaces, only its length tells a name from a clause
NARRATOR, DIALOGUE = "NARRATOR", "DIALOGUE"  # a script's labels for those who have no name
NARRATION = VoiceChange(None)


@dataclass(frozen=True)
class Dialogue:
    """How quotations are spoken."""

    voice: str = "default"  # for those that go to nobody in the cast
    language: str | None = None  # the text's, if the user gave it
    labels_all: bool = False  # for a script: each gets a label, in the cast or not

    @property
    def voice_change(self) -> VoiceChange:
        return VoiceChange(_voice(self.voice), place="--dialogue-voice")


class LabelStyle(Enum):
    CAPITALS = auto()
    TITLE = auto()
    CASELESS = auto()


def normalised(label: str) -> str:
    """Decomposed, so that the start of a label gives the start of its normal form."""
    return " ".join(unicodedata.normalize("NFKD", label).casefold().split())


def _voice(name: str) -> str | None:
    """None is the request's."""
    return None if name.lower() == "default" else name


class Labels:
    """The voice for each label, in one document."""

    def __init__(self, voices: Mapping[str, str], name: str) -> None:
        self.labels = [label.strip().rstrip(":：") for label in voices]
        self.voices = dict(zip(map(normalised, self.labels), voices.values(), strict=True))
        self._name = name
        self._given_styles = {_style(label) for label in self.labels}
        self._seen_styles: set[LabelStyle | None] = set()
        self._reported: set[str] = set()

    def __contains__(self, label: str) -> bool:
        return normalised(label) in self.voices

    def voice_for(self, label: str) -> str | None:
        """None is the request's. The document is taken to write its other labels like this one."""
        self._seen_styles.add(_style(label))
        return _voice(self.voices[normalised(label)])

    def voice_change(self, label: str, place: str = "") -> VoiceChange:
        """For a name of the cast that does not open a line."""
        return VoiceChange(_voice(self.voices[normalised(label)]), label, place or f"--cast {label}")

    def recast(self, tag: VoiceChange) -> VoiceChange:
        """[voice:NAME] may name one of the cast."""
        return self.voice_change(tag.name, tag.place) if tag.name and tag.name in self else tag

    def may_begin(self, start: str) -> bool:
        """Whether more text could make this a label, of the cast or not."""
        key = normalised(start)
        return any(label.startswith(key) for label in self.voices) or self.looks_like_label(start)

    def looks_like_label(self, name: str) -> bool:
        """A short name in capitals, or written as the cast's labels are."""
        title = TITLE.match(name)
        if not NAME.fullmatch(name, title.end() if title else 0):
            return False
        style = _style(name)
        if style is None:
            return False
        return style is LabelStyle.CAPITALS or style in (self._seen_styles or self._given_styles)

    def report_missing(self, label: str) -> None:
        key = normalised(label)
        if self.voices and key not in self._reported:
            self._reported.add(key)
            notices.warn(
                "voice",
                f"{self._name}: {label} is not in the cast. Give it a voice with --cast '{label}=VOICE'.",
            )

    @cached_property
    def in_source(self) -> re.Pattern[str]:
        """A label of the cast with its markup still around it."""
        labels = "|".join(" +".join(map(re.escape, label.split())) for label in self.labels)
        markup = r"(?:[*_ ]|</\w{1,9}>){0,9}"
        direction = r"(?:\([^()\n]{0,40}\))?"
        return re.compile(
            rf"(?<![^\W_])(?P<label>{labels}){markup}{direction}{markup}[:：]"
            rf"|<v(?:\.[^\s<>]{{0,100}})? +(?P<voice>{labels}) *>",
            re.I,
        )


def _style(name: str) -> LabelStyle | None:
    first = name[:1]
    if not first.isalpha() or first.islower():
        return None
    if not first.isupper():
        return LabelStyle.CASELESS if len(name) <= LONGEST_CASELESS else None
    if name.isupper():
        return LabelStyle.CAPITALS
    return None if any(word[0].islower() for word in name.split()) else LabelStyle.TITLE
