"""SSML: its words, with marks for the elements that tts can honour."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from turbohtml import Token, TokenType

from engines import notices
from tts_cli.text.detection import detect
from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import (
    CARDINAL,
    ORDINAL,
    Break,
    LanguageChange,
    Piece,
    Pronunciation,
    Prosody,
    VoiceChange,
)
from tts_cli.text.passes import directives
from tts_cli.text.pronunciations import pronounced
from tts_cli.text.readers.html.languages import family_of
from tts_cli.text.readers.plain import INVISIBLE
from tts_cli.text.readers.ssml import prosody, tokens
from tts_cli.text.readers.ssml.say_as import rewritten

HONOURED = {  # elements, with their attributes besides xml:lang
    "speak": ("version",),
    "p": (),
    "s": (),
    "lang": (),
    "voice": ("name",),
    "break": ("time", "strength"),
    "prosody": ("rate", "volume"),
    "say-as": ("interpret-as", "format", "detail"),
    "sub": ("alias",),
    "phoneme": ("alphabet", "ph"),
}
BREAKS = {"p": Break.PARAGRAPH, "s": Break.LINE, "speak": Break.PARAGRAPH}
EMPTY = frozenset("break mark bookmark meta lexicon".split())  # people leave out their closing /
UNSPOKEN = frozenset(("meta", "metadata", "desc"))
BOOKKEEPING = re.compile(r"xmlns|xsi:|xml:(id|base|lang)$|lang$")
VOICE_LANGUAGE = re.compile(r"[a-z]{2,3}(?=[-_][A-Z]{2}-)")  # as in de_DE-thorsten-medium
SPACED_LETTER = re.compile(rf"[^\W\u0e00-\u0eff\u2e80-\ud7af]|[{CARDINAL}{ORDINAL}]")
MOST_NAMED = 20  # in the warning
SAMPLE = 4000  # characters


@dataclass(frozen=True)
class _State:
    """What is in force inside an element."""

    element: str
    line: int
    voice: VoiceChange
    language: LanguageChange
    prosody: Prosody
    say_as: tuple[str, str] | None = None  # the kind and its format
    alias: str | None = None  # what is said in place of this element's text
    ipa: str = ""  # or how that text is said


def read(pieces: Iterable[str], document: Document) -> Iterator[Piece]:
    text = FORMATS["ssml"].whole(pieces, document.name)
    reader = _Reader(document, text[:SAMPLE])
    for token in tokens.tokens(text, document):
        if token.type == TokenType.TEXT:
            yield from reader.text(token.data or "")
        elif token.type == TokenType.START_TAG:
            yield from reader.start(token)
        elif token.type == TokenType.END_TAG:
            yield from reader.end(token.tag or "")
    yield from reader.finish()


class _Reader:
    def __init__(self, document: Document, opening: str) -> None:
        self.document = document
        self.opening = opening
        self.states = [_State("", 0, VoiceChange(None), LanguageChange(None), Prosody())]
        self.open = Counter[str]()
        self.replaced: list[str] | None = None  # the text so far, inside an element that has an alias
        self.last = ""  # the last character said
        self.has_root = False
        self.detected: str | None = None
        self.ignored: dict[str, None] = {}  # in order

    def text(self, text: str) -> Iterator[str]:
        text = re.sub(r"\s+", " ", INVISIBLE.sub("", text))
        say_as = self.states[-1].say_as
        if self.replaced is not None:
            self.replaced.append(text)
            return
        if say_as and text.strip():
            said = rewritten(text.strip(), *say_as, self._language())
            if said is None:
                self._ignore(f'<say-as interpret-as="{say_as[0]}">')
            else:
                text = text.replace(text.strip(), said)
        if SPACED_LETTER.match(self.last) and SPACED_LETTER.match(text):  # in SSML, markup parts words
            yield " "
        self.last = text[-1:] or self.last
        yield text

    def _language(self) -> str:
        """The best guess. The voice's own is not known here."""
        state = self.states[-1]
        voice = VOICE_LANGUAGE.match(state.voice.name or "")
        family = family_of(state.language.tag or (voice[0] if voice else self.document.metadata.language))
        if not family and not self.detected:
            self.detected = detect(re.sub("<[^<>]*>", " ", self.opening)) or "en"
        return family or self.detected or "en"

    def start(self, token: Token) -> Iterator[Piece]:
        element = token.tag or ""
        if self.replaced is not None:
            inner = replace(self.states[-1], element=element, alias=None, ipa="")
        else:
            attributes = {name: (token.attr(name) or "").strip(" “”„‘’") for name in dict(token.attrs or {})}
            self._check(element, attributes)
            inner = self._inside(element, attributes, token.line)
            if element in BREAKS:
                yield BREAKS[element]
            if element == "break":
                yield directives.pause_of(" ".join(f"{name}={value}" for name, value in attributes.items()))
            yield from _changes(self.states[-1], inner)
        self.states.append(inner)
        self.open[element] += 1
        if inner.alias is not None or inner.ipa:
            self.replaced = []
        if token.self_closing or element in EMPTY:
            yield from self.end(element)

    def end(self, element: str) -> Iterator[Piece]:
        """An end tag also closes what was left open inside its element. A stray one does nothing."""
        if not self.open[element]:
            return
        while self.states[-1].element != element:
            yield from self._close(has_end_tag=False)
        yield from self._close(has_end_tag=True)

    def finish(self) -> Iterator[Piece]:
        while len(self.states) > 1:
            yield from self._close(has_end_tag=False)
        if self.ignored:
            names = list(self.ignored)
            more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
            listed = ", ".join(names[:MOST_NAMED]) + more
            notices.warn(
                "input", f"{self.document.name}: ignored SSML's {listed}. Any words inside are spoken."
            )

    def _close(self, *, has_end_tag: bool) -> Iterator[Piece]:
        inner = self.states.pop()
        self.open[inner.element] -= 1
        if inner.alias is not None or inner.ipa:
            written = "".join(self.replaced or [])
            self.replaced = None
            if not has_end_tag:
                fault = f"<{inner.element}> is never closed. End it with </{inner.element}>."
                tokens.complain(self.document, inner.line, fault)
                yield from self.text(written)
            elif inner.ipa:
                yield from self._pronounced(written, inner)
            else:
                yield from self.text(inner.alias or "")
        yield from _changes(inner, self.states[-1])
        if inner.element in BREAKS and self.replaced is None:
            yield BREAKS[inner.element]

    def _pronounced(self, written: str, state: _State) -> Iterator[Piece]:
        """The element may be empty, and its phonemes are then all that can be shown."""
        words = "".join(self.text(written if written.strip() else f" {state.ipa} "))
        yield from pronounced(Pronunciation(words, state.ipa, f"{self.document.name}, line {state.line}"))

    def _check(self, element: str, attributes: dict[str, str]) -> None:
        if element in UNSPOKEN:
            return
        if element not in HONOURED:
            self._ignore(f"<{element}>")
            return
        for name in attributes:
            if name not in HONOURED[element] and not BOOKKEEPING.match(name):
                self._ignore(f"<{element} {name}>")

    def _ignore(self, what: str) -> None:
        self.ignored[what] = None

    def _inside(self, element: str, attributes: dict[str, str], line: int) -> _State:
        state = replace(self.states[-1], element=element, line=line, alias=None, ipa="")
        place = f"{self.document.name}, line {line}"
        tag = attributes.get("xml:lang") or attributes.get("lang")
        if element == "speak" and not self.has_root:
            self.has_root = True
            self.document.metadata.language = tag or None
        elif tag and self._is_change(element, tag):
            state = replace(state, language=LanguageChange(tag, place=place))
        if element in UNSPOKEN:
            return replace(state, alias=" ")
        match element:
            case "voice" if attributes.get("name"):
                name = attributes["name"]
                is_default = name.lower() == "default"
                return replace(
                    state, voice=VoiceChange(None) if is_default else VoiceChange(name, place=place)
                )
            case "voice" if "name" in attributes:
                self._ignore('<voice name="">')
            case "prosody":
                return replace(state, prosody=self._prosody(attributes, state.prosody))
            case "say-as":
                kind = attributes.get("interpret-as", "").lower()
                return replace(state, say_as=(kind, attributes.get("format", "").lower()))
            case "sub":
                return replace(state, alias=attributes.get("alias"))
            case "phoneme" if attributes.get("alphabet", "ipa").lower() != "ipa":
                self._ignore(f'<phoneme alphabet="{attributes["alphabet"][:20]}">')
            case "phoneme" if attributes.get("ph"):
                return replace(state, ipa=" ".join(attributes["ph"].split()).strip("/"))
            case "phoneme":
                self._ignore('<phoneme ph="">')
        return state

    def _is_change(self, element: str, tag: str) -> bool:
        """Under a named voice, even the document's own language is a change, from that voice's."""
        outer = self.states[-1]
        if not family_of(tag):
            return False
        if outer.language.tag:
            return tag.lower() != outer.language.tag.lower()
        if element in ("lang", "voice") or outer.voice.name:
            return True
        return tag.lower() != (self.document.metadata.language or "").lower()

    def _prosody(self, attributes: dict[str, str], outer: Prosody) -> Prosody:
        rate = outer.rate
        decibels = outer.decibels
        if "rate" in attributes:
            asked = prosody.rate(attributes["rate"].lower(), rate)
            rate = self._bounded("rate", attributes, asked, rate)
        if "volume" in attributes:
            asked = prosody.decibels(attributes["volume"].lower(), decibels)
            decibels = self._bounded("volume", attributes, asked, decibels)
        return Prosody(rate, decibels)

    def _bounded(self, name: str, attributes: dict[str, str], asked: float | None, outer: float) -> float:
        given = f'<prosody {name}="{attributes[name]}">'
        if asked is None:
            self._ignore(given)
            return outer
        value = prosody.within(asked, prosody.BOUNDS[name])
        if value != asked:
            self._ignore(f"{given} past the limit")
        return value


def _changes(old: _State, new: _State) -> Iterator[Piece]:
    if new.voice.name != old.voice.name:
        yield new.voice
    if new.language.tag != old.language.tag:
        yield new.language
    if new.prosody != old.prosody:
        yield new.prosody
