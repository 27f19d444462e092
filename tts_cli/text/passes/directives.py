"""The tags that any text may hold: pauses, [voice:NAME], [lang:xx] and [word](/phonemes/).

None depends on how the text is cut.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from engines import notices
from engines.errors import RequestError
from tts_cli.text.marks import Break, Chapter, LanguageChange, Mark, Pause, Piece, VoiceChange
from tts_cli.text.passes.omissions import has_words
from tts_cli.text.passes.places import CHANGE, LONGEST_CHANGE, LONGEST_NAME, Places
from tts_cli.text.pronunciations import of_tag

LONGEST_PAUSE = 60  # seconds
LENGTH = r"(\d{1,9}(?:[.,]\d{1,9})?|\.\d{1,9}) ?(ms|s|sec|seconds?)?"
WORD = r"[^\[\]\n!?。]{1,60}"  # that is given phonemes
PHONEMES = r"[^/\n]{1,120}"
TAG = re.compile(
    rf"\[pause(?:[:= ] ?{LENGTH})? ?\]|<break\b(?P<attributes>[^<>]{{0,60}})>|</break>"
    rf"|\[\[ ?slnc (?P<milliseconds>\d{{1,9}}) ?\]\]|{CHANGE.pattern}"
    rf"|\[(?P<word>{WORD})\]\(/(?P<ipa>{PHONEMES})/\)",
    re.I,
)
TAG_BEGUN = re.compile(
    r"(\[\[ ?(s(l(n(c[\d ]{0,12}\]?)?)?)?)?"
    r"|\[(p(a(u(s(e[^\[\]\n]{0,30})?)?)?)?)?"
    rf"|\[ {{0,9}}(v|vo|voi|voic|l|la|lan|(voice|lang) {{0,9}}(:[^\[\]<>\n]{{0,{LONGEST_NAME}}})?)?"
    rf"|\[{WORD}(\](\((/({PHONEMES}/?)?)?)?)?"
    r"|</?(b(r(e(a(k[^<>]{0,60})?)?)?)?)?)\Z",
    re.I,
)
STRENGTHS = {"none": 0.0, "x-weak": 0.15, "weak": 0.3, "medium": 0.5, "strong": 0.9, "x-strong": 1.4}
EXAMPLES = {"voice": "[voice:alba]", "lang": "[lang:fr]"}


def pause_of(attributes: str) -> Pause:
    """For SSML's break element."""
    time = re.search(rf"""time\s*=\s*["'“”]?{LENGTH}""", attributes, re.I)
    if time:
        return _pause(time[1], time[2])
    strength = re.search(r"(x-)?(weak|strong)|none", attributes)
    return Pause(STRENGTHS[strength[0] if strength else "medium"])


def _pause(number: str, unit: str | None) -> Pause:
    seconds = float(number.replace(",", "."))
    if unit and unit.lower() == "ms":
        seconds /= 1000
    if seconds > LONGEST_PAUSE:
        notices.warn("timing", f"A pause of {seconds:g} s is cut to the limit of {LONGEST_PAUSE} s.")
    return Pause(min(seconds, LONGEST_PAUSE))


def with_marks(pieces: Iterable[Piece], places: Places) -> Iterator[Piece]:
    """Turn each tag into a mark. A paragraph break ends the pieces."""
    after_language = False  # a [lang:] tag has come since the last word
    for part in _split(chain(pieces, [Break.PARAGRAPH])):
        if isinstance(part, str):
            after_language = after_language and not has_words(part)
            yield part
        elif isinstance(part, Chapter):
            yield replace(part, title=_without_changes(part.title))
        elif not isinstance(part, re.Match):
            yield part
        elif part["word"]:
            after_language = False
            yield from of_tag(part["word"], part["ipa"], places.of_ipa(part))
        elif part["keyword"]:
            change = _change(part, places)
            yield change
            if isinstance(change, LanguageChange):
                after_language = True
            elif change.name is None and not after_language:
                yield LanguageChange(None)
        else:
            yield from _pauses(part)


def _split(pieces: Iterable[Piece]) -> Iterator[Piece | re.Match[str]]:
    """Text is held back only while it may be the start of a tag."""
    held = ""
    for piece in pieces:
        if not isinstance(piece, str):
            if held:
                yield held
            held = ""
            yield piece
            continue
        text = held + piece
        start = 0
        end = len(text)
        if "[" in text or "<" in text:
            for tag in TAG.finditer(text):
                yield text[start : tag.start()]
                yield tag
                start = tag.end()
            begun = TAG_BEGUN.search(text, max(start, end - LONGEST_CHANGE))
            if begun:
                end = begun.start()
        if start < end:
            yield text[start:end]
        held = text[end:]


def _pauses(tag: re.Match[str]) -> list[Mark]:
    if tag["milliseconds"]:
        return [_pause(tag["milliseconds"], "ms")]
    if tag[0].startswith("</"):
        return []
    if tag[0].startswith("<"):
        return [pause_of(tag["attributes"])]
    return [_pause(tag[1] or "1", tag[2])]


def _change(tag: re.Match[str], places: Places) -> VoiceChange | LanguageChange:
    keyword = tag["keyword"].lower()
    name = tag["name"].strip()
    place = places.of_change(tag)
    if not name:
        raise RequestError(
            f"{place}: {tag[0]} names nothing. Write it as {EXAMPLES[keyword]} or [{keyword}:default]."
        )
    is_default = name.lower() == "default"
    if keyword == "voice":
        return VoiceChange(None) if is_default else VoiceChange(name, place=place)
    return LanguageChange(None) if is_default else LanguageChange(name, place=place)


def _without_changes(title: str) -> str:
    return (
        " ".join(TAG.sub(lambda tag: tag["word"] or ("" if tag["keyword"] else tag[0]), title).split())
        or title
    )
