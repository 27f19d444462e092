"""Project Gutenberg's header and licence, in any format, by the lines of stars between which the book stands."""

import re
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice

from tts_cli.text.marks import Break, Metadata
from tts_cli.text.passes.omissions import Aside, Found, Kind, held, text_of

NAME = "project gutenberg"
LONGEST_NOTICE = 40_000  # characters; the licence has half as many
LONGEST_LINE = 400
START = re.compile(
    r"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*\*\*|\*END\*THE SMALL PRINT[^\n]{0,100}\*END\*"
)
END = re.compile(
    r"^[ \t]*(?:\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG"
    r"|End of (?:the |this )?Project Gutenberg(?:['’]s| E[- ]?(?i:book|text)))",
    re.M,
)
FIELD = re.compile(r"^[ \t]*(?P<name>Title|Author|Language): +(?P<value>.+(?:\n {4,}\S.*)*)", re.M)


def marked(found: Iterable[Found], metadata: Metadata) -> Iterator[Found]:
    """Only a text that opens with the name is looked into, so no other is held up."""
    found = iter(found)
    opening = _opening(found)
    if not _first_words(text_of(opening)).startswith(NAME):
        yield from chain(opening, found)
        return
    notice, first_words = _notice(opening, found)
    if first_words is None:
        yield from chain(notice, found)
        return
    _describe(text_of(notice), metadata)
    while first_words is not None:  # several books may have been joined
        yield Aside(Kind.GUTENBERG, [*notice, Break.PARAGRAPH])
        ending = yield from _book(first_words, found)
        notice, first_words = _notice(ending, found)
    if len(text_of(notice)) > LONGEST_NOTICE:  # more than a licence follows
        yield from chain(notice, found)
    else:
        yield Aside(Kind.GUTENBERG, notice)


def _first_words(text: str) -> str:
    words = " ".join(text.lstrip()[:LONGEST_LINE].lower().replace("*", " ").split())
    return "" if "the".startswith(words) else words.removeprefix("the ")


def _opening(found: Iterator[Found]) -> list[Found]:
    """As much as shows whether the text opens with the name."""
    opening = []
    text = ""
    for each in islice(found, LONGEST_LINE):
        opening.append(held(each))
        text += text_of([each])
        words = _first_words(text)
        if words == NAME or not NAME.startswith(words):
            break
    return opening


def _notice(begun: list[Found], found: Iterator[Found]) -> tuple[list[Found], str | None]:
    """What comes before the start of a book, and the text that has come after that. None if no book starts."""
    notice: list[Found] = []
    tail = ""
    size = 0
    for each in chain(begun, found):
        text = text_of([each])
        tail = tail[-LONGEST_LINE:] + text
        size += len(text)
        start = START.search(tail) if "*" in text else None
        if start and isinstance(each, str):
            cut = len(each) - (len(tail) - start.end())
            return [*notice, each[:cut]], each[cut:]
        notice.append(held(each))
        if size > LONGEST_NOTICE and len(notice) >= len(begun):
            break
    return notice, None


def _describe(header: str, metadata: Metadata) -> None:
    fields = {field["name"]: " ".join(field["value"].split()) for field in FIELD.finditer(header)}
    if not metadata.title or NAME in metadata.title.lower():
        metadata.title = fields.get("Title")
    metadata.author = metadata.author or fields.get("Author")
    metadata.language = metadata.language or fields.get("Language")


def _book(first_words: str, found: Iterator[Found]) -> Generator[Found, None, list[Found]]:
    """Returns what has come of the licence. A line is held until it is whole, as it may be the first of that."""
    line = ""
    for each in chain([first_words], found):
        if not isinstance(each, str):
            yield from (line, each) if line else (each,)
            line = ""
            continue
        line += each
        end = END.search(line)
        if end:
            yield line[: end.start()]
            return [Break.PARAGRAPH, line[end.start() :]]
        whole = max(line.rfind("\n") + 1, len(line) - LONGEST_LINE)
        if whole:
            yield line[:whole]
            line = line[whole:]
    yield line
    return []
