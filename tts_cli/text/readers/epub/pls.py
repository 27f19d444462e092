"""A book's own lexicons, in the W3C's PLS. Each holds for the documents that link to it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from html import escape
from itertools import groupby

import turbohtml
from turbohtml import TokenType

from engines import notices
from tts_cli.text.lexicon import Index
from tts_cli.text.marks import Pronunciation
from tts_cli.text.passes.omissions import Aside, Found
from tts_cli.text.pronunciations import pronounced

FIELDS = ("grapheme", "phoneme", "alias")
CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
Field = tuple[str, turbohtml.Token, str]  # its element's name, its start tag and its text


def read(text: str, name: str) -> dict[str, Pronunciation]:
    """By written form. Of several readings, the one that is preferred stands, or else the first."""
    entries: dict[str, Pronunciation] = {}
    for alphabet, fields in _lexemes(text):
        fields.sort(key=lambda field: field[1].attr("prefer") != "true")
        reading = Pronunciation("", is_default=True)
        for element, tag, content in reversed(fields):
            own = tag.attr("alphabet") or alphabet
            if element == "alias":
                reading = replace(reading, respelling=content)
            elif element == "phoneme" and own.lower() == "ipa":
                reading = replace(reading, ipa=content, place=f"{name}, line {tag.line}")
            elif element == "phoneme":
                notices.warn("input", f"{name}: its phonemes in {own[:20]!r} are ignored. Only IPA is read.")
        for element, _, content in fields:
            if element == "grapheme" and (reading.ipa or reading.respelling):
                entries.setdefault(content, reading)
    return entries


def _lexemes(text: str) -> Iterator[tuple[str, list[Field]]]:
    """Each with the lexicon's alphabet. HTML's tokenizer forgives much, and knows the lines."""
    alphabet = "ipa"
    fields: list[Field] = []
    opened = None
    content = ""
    for token in turbohtml.tokenize(CDATA.sub(lambda data: escape(data[1]), text)):
        element = (token.tag or "").rpartition(":")[2]
        if token.type == TokenType.TEXT and opened:
            content += token.data or ""
        elif token.type == TokenType.START_TAG and element == "lexicon":
            alphabet = token.attr("alphabet") or alphabet
        elif token.type == TokenType.START_TAG and element in FIELDS:
            opened = token
            content = ""
        elif token.type == TokenType.END_TAG and element in FIELDS and opened:
            if content.strip():
                fields.append((element, opened, " ".join(content.split())))
            opened = None
        elif token.type == TokenType.END_TAG and element == "lexeme":
            yield alphabet, fields
            fields = []


def links(page: turbohtml.Document) -> tuple[str, ...]:
    found = page.select("link[rel][href]")
    return tuple(
        link.attr("href") or ""
        for link in found
        if "pronunciation" in (link.attr("rel") or "").lower().split()
    )


class Lexicon:
    def __init__(self, entries: Mapping[str, Pronunciation]) -> None:
        self.entries = entries
        self.index = Index(entries, is_exact=True)  # as PLS has it

    def applied(self, found: Iterable[Found], name: str) -> Iterator[Found]:
        """With a mark after each of its words. Those that the document has itself get its `name`."""
        for is_text, run in groupby(found, lambda each: isinstance(each, str) and bool(self.entries)):
            if is_text:
                yield from self._marked("".join(map(str, run)))
                continue
            for each in run:
                if isinstance(each, Aside):
                    yield Aside(each.kind, list(self.applied(each.content, name)))
                elif isinstance(each, Pronunciation):
                    yield replace(each, place=f"{name}, {each.place}")
                else:
                    yield each

    def _marked(self, text: str) -> Iterator[Found]:
        done = 0
        for start, end, entry in self.index.find(text):
            yield text[done:start]
            yield from pronounced(replace(self.entries[entry], words=text[start:end]))
            done = end
        yield text[done:]
