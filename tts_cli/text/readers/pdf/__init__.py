"""PDF: the paragraphs that its pages show, with what stands around them set aside."""

import re
from collections import deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice

from engines import languages, notices
from engines.errors import RequestError
from tts_cli.text.detection import detect
from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import Break, Chapter, Metadata
from tts_cli.text.passes import superscripts
from tts_cli.text.passes.omissions import Aside, Found, Kind, has_words
from tts_cli.text.readers import properties
from tts_cli.text.readers.pdf.file import Contents, load
from tts_cli.text.readers.pdf.headings import find_headings
from tts_cli.text.readers.pdf.hyphens import Vocabulary
from tts_cli.text.readers.pdf.lines import RAISED, Page, TextLine, usual_size
from tts_cli.text.readers.pdf.margins import find_margins
from tts_cli.text.readers.pdf.notes import find_notes
from tts_cli.text.readers.pdf.order import ordered
from tts_cli.text.readers.pdf.outline import find_openers
from tts_cli.text.readers.pdf.paragraphs import paragraphs
from tts_cli.text.readers.pdf.toc import find_toc
from tts_cli.text.readers.plain import INVISIBLE
from tts_cli.text.readers.spool import spooled

OCR = "ocrmypdf --force-ocr FILE read.pdf"
LEADER = re.compile(r"(?:[.·] ?){5,}")
BULLET = re.compile(r"^[•◦▪■●‣] ?")
MOST_RANGES = 12  # of pages, in a message


def read(blocks: Iterable[bytes], document: Document) -> Iterator[Found]:
    with spooled(blocks, FORMATS["pdf"], document.name) as file:
        contents = load(file, document.name)
    lines = [line for page in contents.pages for line in page.lines]
    body_size = usual_size(lines)
    margins = find_margins(contents.pages, body_size)
    asides = [(margins[line], [line]) for line in lines if line in margins]
    pages = [ordered(_without(margins, page)) for page in contents.pages]
    _check_text(contents, pages, document.name)
    _describe(contents, pages, document.metadata)
    for page in pages:
        asides += [(Kind.NOTE, note) for note in find_notes(page, body_size)]
    aside_lines = {line for _, lines in asides for line in lines}
    pages = [[line for line in lines if line not in aside_lines] for lines in pages]
    openers = find_openers(contents.outline, pages) or find_headings(pages, body_size)
    yield from _found(pages, asides, openers)


def _without(lines: Container[TextLine], page: Page) -> Page:
    return replace(page, lines=[line for line in page.lines if line not in lines])


def _check_text(contents: Contents, pages: list[list[TextLine]], name: str) -> None:
    empty = [
        page for page in sorted(contents.pictures) if not any(has_words(line.text) for line in pages[page])
    ]
    if empty and not any(has_words(line.text) for line in chain(*pages)):
        raise RequestError(f"{name} has no text that can be read, as with a scan. Recognise it first: {OCR}")
    if empty:
        notices.warn("unspoken", f"{name}: {_have(empty)} no text that can be read. For a scan, run: {OCR}")
    garbled = sorted({at for at, page in enumerate(contents.pages) if page.has_garbled_text} - set(empty))
    if garbled:
        notices.warn(
            "unspoken", f"{name}: {_have(garbled)} text in a font that cannot be read. To get it, run: {OCR}"
        )
    if contents.is_cut_short:
        notices.warn(
            "unspoken", f"{name} is cut short, so some of its text may be missing. Get a fresh copy."
        )


def _have(pages: list[int]) -> str:
    return f"page {pages[0] + 1} has" if len(pages) == 1 else f"pages {_ranges(pages)} have"


def _ranges(pages: list[int]) -> str:
    """Such as "2-4, 9", counted from 1."""
    runs = [
        [page + 1 for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])
    ]
    shown = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MOST_RANGES])
    more = sum(map(len, runs[MOST_RANGES:]))
    return f"{shown} and {more:,} more" if more else shown


def _describe(contents: Contents, pages: list[list[TextLine]], metadata: Metadata) -> None:
    metadata.title = properties.title(contents.title)
    metadata.author = properties.author(contents.author)
    if contents.language and _may_be_in(contents.language, pages):
        metadata.language = contents.language


def _may_be_in(language: str, pages: list[list[TextLine]]) -> bool:
    """Programs fill in their own language, whatever the text's."""
    sample = " ".join(line.text for line in islice(chain(*pages), 200))[:4000]
    family = languages.family(language.lower())
    return languages.written_in(family, languages.script_of(sample)) and detect(sample) in (None, family)


def _found(
    pages: list[list[TextLine]], asides: list[tuple[Kind, list[TextLine]]], openers: dict[TextLine, list[str]]
) -> Iterator[Found]:
    """A page's asides wait for the end of the paragraph that runs on to the next page."""
    listed = {line for lines in pages for line in find_toc(lines, len(pages))}
    vocabulary = Vocabulary(line.text for line in chain(*pages, *(lines for _, lines in asides)))
    waiting = deque(sorted(asides, key=lambda aside: aside[1][0].page))

    def asides_before(page: int) -> Iterator[Aside]:
        while waiting and waiting[0][1][0].page < page:
            kind, lines = waiting.popleft()
            yield Aside(kind, list(_paragraph(lines, vocabulary)))

    for is_listed, group in groupby(chain(*pages), listed.__contains__):
        run = list(group)
        if is_listed:
            yield from asides_before(run[0].page)
            yield from (Chapter(title) for line in run for title in openers.get(line, []))
            yield Aside(Kind.CONTENTS, [found for line in run for found in _paragraph([line], vocabulary)])
            continue
        for lines in paragraphs(run, openers):
            yield from asides_before(lines[0].page)
            yield from map(Chapter, openers.get(lines[0], []))
            yield from _paragraph(lines, vocabulary)
    yield from asides_before(len(pages))


def _paragraph(lines: list[TextLine], vocabulary: Vocabulary) -> Iterator[Found]:
    texts = [vocabulary.with_initials(line.text) for line in lines]
    text = "".join(map(vocabulary.ending, texts, [*texts[1:], ""]))
    text = LEADER.sub(" ", BULLET.sub("", text))
    before = ""
    for at, part in enumerate(RAISED.split(text)):
        part = INVISIBLE.sub("", part)
        found = superscripts.from_markup(before, part) if at % 2 else part
        if isinstance(found, str):
            before = (before + found)[-superscripts.CONTEXT :]
        yield found
    yield Break.PARAGRAPH
