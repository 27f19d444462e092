"""What a web page states about itself, in <meta> elements and JSON-LD."""

import re
from dataclasses import dataclass
from typing import Any

from turbohtml import Document

LONGEST = 300  # characters of a title or a name
STORY_TYPE = re.compile(r"NewsArticle|BlogPosting")


@dataclass(frozen=True)
class Stated:
    titles: tuple[str, ...]  # the likeliest to be without the site's name first
    author: str | None
    is_story: bool  # news or a blog's post, as opposed to a manual or a reference


def stated_by(page: Document) -> Stated:
    works = _works(page)
    title = page.select_one("head > title")
    titles = (_meta(page, "og:title"), _line(title.text) if title is not None else None)
    author = _meta(page, "author", "dc.creator", "citation_author", "article:author")
    for work in works:
        author = author or _names(work.get("author"))
    is_dated = _meta(page, "article:published_time") is not None
    is_story = is_dated or any(STORY_TYPE.search(str(work.get("@type"))) for work in works)
    return Stated(tuple(filter(None, titles)), author, is_story)


def _line(value: object) -> str | None:
    """Some sites give the address of a profile in place of a name."""
    text = " ".join(value.split()) if isinstance(value, str) else ""
    if not text or len(text) > LONGEST or text.startswith(("http://", "https://")):
        return None
    return text


def _meta(page: Document, *names: str) -> str | None:
    for name in names:
        element = page.select_one(f'meta[name="{name}" i], meta[property="{name}" i]')
        content = _line(element.attr("content")) if element is not None else None
        if content:
            return content
    return None


def _works(page: Document) -> list[dict[str, Any]]:
    """JSON-LD's objects, which may stand alone, in a list or in a graph."""
    outer = [each for block in page.json_ld() for each in _objects(block)]
    return outer + [each for work in outer for each in _objects(work.get("@graph"))]


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in _listed(value) if isinstance(each, dict)]


def _names(authors: object) -> str | None:
    names = [_line(each.get("name") if isinstance(each, dict) else each) for each in _listed(authors)]
    return _line(", ".join(filter(None, names)))
