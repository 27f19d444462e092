"""PDF: the paragraphs that its pages show, with what stands around them set aside."""

import re
from collections import deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import TypeAlias

from engines import languages, notices
from tts_cli.text.detection import detect
from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import Break, Chapter, Metadata
from tts_cli.text.passes import superscripts
from tts_cli.text.passes.omissions import Aside, Found, Kind
from tts_cli.text.readers import properties
from tts_cli.text.readers.headings.numbers import with_plain_number
from tts_cli.text.readers.pdf import cells, forms, line_numbers, pictures
from tts_cli.text.readers.pdf.file import Contents, load
from tts_cli.text.readers.pdf.headings import find_headings
from tts_cli.text.readers.pdf.hyphens import Vocabulary
from tts_cli.text.readers.pdf.lines import RAISED, Page, TextLine, usual_size
from tts_cli.text.readers.pdf.margins import find_margins
from tts_cli.text.readers.pdf.notes import find_notes, sure_marks
from tts_cli.text.readers.pdf.order import ordered
from tts_cli.text.readers.pdf.outline import find_openers
from tts_cli.text.readers.pdf.paragraphs import is_title, paragraphs
from tts_cli.text.readers.pdf.rules import Rule, are_parted
from tts_cli.text.readers.pdf.toc import find_toc
from tts_cli.text.readers.plain import INVISIBLE
from tts_cli.text.readers.spool import spooled

Asides: TypeAlias = list[tuple[Kind, list[TextLine]]]
LEADER = re.compile(r"(?:[.·] ?){5,}")
BULLET = re.compile(r"^[•◦▪■●‣] ?")
FIELD_SIZE = 10.0  # points, in a form that has no other text


def read(blocks: Iterable[bytes], document: Document) -> Iterator[Found]:
    name = document.name
    with spooled(blocks, FORMATS["pdf"], name) as file:
        contents = load(file, name)
        pages, asides, body_size = _laid_out(contents)
        if pictures.recognise(file, contents, pages, name):
            pages, asides, body_size = _laid_out(contents)
    pictures.check(contents, pages, name)
    if contents.is_cut_short:
        notices.warn(
            "unspoken", f"{name} is cut short, so some of its text may be missing. Get a fresh copy."
        )
    _describe(contents, pages, document.metadata)
    marks = []
    for number, lines in enumerate(pages):
        notes = find_notes(lines, body_size)
        asides += [(Kind.NOTE, note) for note in notes]
        in_notes = set(chain(*notes))
        pages[number] = [line for line in lines if line not in in_notes]
        marks.append(sure_marks(pages[number], notes))
    openers = find_openers(contents.outline, pages) or find_headings(pages, body_size)
    yield from _found(pages, asides, openers, marks, contents.rules)


def _laid_out(contents: Contents) -> tuple[list[list[TextLine]], Asides, float]:
    """Each page's lines in reading order, what stands in the margins, and the usual size of type."""
    pages, numbers = line_numbers.split(contents.pages)
    lines = [line for page in pages for line in page.lines]
    body_size = usual_size(lines) or FIELD_SIZE
    margins = find_margins(pages, body_size)
    asides = [(margins[line], [line]) for line in lines if line in margins]
    asides += [(Kind.LINE_NUMBER, [number]) for number in numbers]
    texts = [
        forms.filled(page, ordered(_without(margins, page)), contents.fields[number], number, body_size)
        for number, page in enumerate(pages)
    ]
    return texts, asides, body_size


def _without(lines: Container[TextLine], page: Page) -> Page:
    return replace(page, lines=[line for line in page.lines if line not in lines])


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
    pages: list[list[TextLine]],
    asides: Asides,
    openers: dict[TextLine, list[str]],
    marks: list[set[str]],
    rules: list[list[Rule]],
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
        last = None
        for lines in paragraphs(run, openers):
            if last and are_parted(last, lines[0], rules[last.page]):
                yield Break.SCENE
            last = lines[-1]
            yield from asides_before(lines[0].page)
            yield from map(Chapter, openers.get(lines[0], []))
            page_marks = set[str]().union(*(marks[page] for page in {line.page for line in lines}))
            found = list(_paragraph(lines, vocabulary, page_marks))
            yield from with_plain_number(found) if lines[0] in openers or is_title(lines) else found
    yield from asides_before(len(pages))


def _paragraph(lines: list[TextLine], vocabulary: Vocabulary, marks: Container[str] = ()) -> Iterator[Found]:
    """`marks` are those of the notes on its pages."""
    texts = [vocabulary.with_initials(cells.text_of(line)) for line in lines]
    text = "".join(map(vocabulary.ending, texts, [*texts[1:], ""]))
    text = LEADER.sub(" ", BULLET.sub("", text))
    before = ""
    for at, part in enumerate(RAISED.split(text)):
        part = INVISIBLE.sub("", part)
        found: Found = part
        if at % 2:
            is_mark = part in marks and before[-1:].isdecimal()
            found = superscripts.note_mark(part) if is_mark else superscripts.from_markup(before, part)
        if isinstance(found, str):
            before = (before + found)[-superscripts.CONTEXT :]
        yield found
    yield Break.PARAGRAPH
