"""Speakers' labels: which are in the cast, and which only look as if they should be."""

import re
import unicodedata
from collections.abc import Mapping
from enum import Enum, auto
from functools import cached_property

from engines import notices

TITLE = re.compile(r"(?:dr|mrs?|ms|prof)\. ?", re.I)
NAME_PART = r"[^\s:：.,;!?()\[\]<>…*\"“”。，、！？]{1,20}"
NAME = re.compile(rf"(?:{NAME_PART}(?: {NAME_PART}){{0,2}} ?)?")
LONGEST_CASELESS = 8  # characters; without capitals or spaces, only its length tells a name from a clause


class LabelStyle(Enum):
    CAPITALS = auto()
    TITLE = auto()
    CASELESS = auto()


def normalised(label: str) -> str:
    """Decomposed, so that the start of a label gives the start of its normal form."""
    return " ".join(unicodedata.normalize("NFKD", label).casefold().split())


class Labels:
    """The voice for each label, in one document."""

    def __init__(self, voices: Mapping[str, str], name: str) -> None:
        self._labels = [label.strip().rstrip(":：") for label in voices]
        self.voices = dict(zip(map(normalised, self._labels), voices.values(), strict=True))
        self._name = name
        self._given_styles = {_style(label) for label in self._labels}
        self._seen_styles: set[LabelStyle | None] = set()
        self._reported: set[str] = set()

    def __contains__(self, label: str) -> bool:
        return normalised(label) in self.voices

    def voice_for(self, label: str) -> str | None:
        """None is the request's. The document is taken to write its other labels like this one."""
        self._seen_styles.add(_style(label))
        voice = self.voices[normalised(label)]
        return None if voice.lower() == "default" else voice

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
        labels = "|".join(" +".join(map(re.escape, label.split())) for label in self._labels)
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
