"""The article of a whole web page, if it clearly has one."""

import re
from collections.abc import Mapping

from turbohtml import Document, Element, Node

from engines import notices
from tts_cli.text.marks import Metadata
from tts_cli.text.passes import gutenberg
from tts_cli.text.passes.omissions import Kind
from tts_cli.text.readers.article.headline import find_headline, title_of
from tts_cli.text.readers.article.layout import MARKED, PageLayout
from tts_cli.text.readers.article.metadata import Stated, stated_by
from tts_cli.text.readers.article.sizes import TooLargeError, measure

WHOLE_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.I)
BOOK_MARKS = r"#pg-header, [epub\:type~=bodymatter], [epub\:type~=chapter], [role=doc-chapter]"
GUTENBERG_TITLE = re.compile(r"(?:The )?Project Gutenberg(?:['’]s | e-?(?:book|text))", re.I)
SHORTEST = 200  # characters of an article that the page does not mark as one


def is_whole_page(text: str) -> bool:
    return WHOLE_PAGE.search(text) is not None


def surroundings(page: Document, name: str, metadata: Metadata) -> Mapping[Node, Kind]:
    """The nodes that are not the article, or none if that is in doubt. It fills in the title and author."""
    stated = stated_by(page)
    metadata.title = next(iter(stated.titles), None)
    metadata.author = stated.author
    body = page.select_one("body")
    if body is None or _is_book(body, stated):
        return {}
    try:
        sizes = measure(body)
    except TooLargeError as error:
        notices.inform(
            "input", f"{name} is read whole: an article is looked for only in pages of up to {error}."
        )
        return {}
    layout = PageLayout(body, sizes, stated.is_story)
    container = layout.container()
    shortest = SHORTEST if container.closest(MARKED) is None else 1
    if sizes[container].chosen < shortest:
        return {}
    headline = find_headline(container, sizes, stated.titles)
    if headline is not None:
        metadata.title = title_of(headline, stated.titles)
    return layout.left_out(container, headline)


def _is_book(body: Element, stated: Stated) -> bool:
    if any(map(GUTENBERG_TITLE.match, stated.titles)) or body.select_one(BOOK_MARKS) is not None:
        return True
    return gutenberg.START.search(body.text[: gutenberg.LONGEST_NOTICE]) is not None
