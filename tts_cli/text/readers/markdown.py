"""Markdown, a word at a time, so that a sentence is spoken while its paragraph is still being written.

markdown-it reads the inline forms. It needs a whole document for the blocks, so those are told here.
"""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from tts_cli.text.marks import Break, Chapter, Metadata, Piece
from tts_cli.text.readers import html

log = logging.getLogger(__name__)
SPAN = 1000  # characters within which a link, a tag or a code span must close
SPANS = {
    "`": re.compile(r"(`+)(?!`).*?(?<!`)\1(?=[^`])", re.S),
    "[": re.compile(
        r"\[(?:[^\[\]]|\[[^\[\]]*\])*+\](?:\((?:[^()\n]++|\([^()\n]*\))*+\)|\[[^\[\]\n]*\]|(?=[^(\[]))"
    ),
    "<": re.compile(
        r"<(?:!--.*?-->|(script|style)\b.*?</\1>|(?!script|style)[a-z/][^<>]*>|(?=[^a-z/!]))", re.S | re.I
    ),
}
CONTAINERS = re.compile(r"[ \t>]*(?P<item>(?:[-*+•][ \t]+(?:\[[ xX]\] )?|(?P<number>\d{1,3})[.)][ \t]+)+)?")
PROSE_BEGUN = re.compile(r"[*_(\"“'‘]*[^\W\d_]|[\d,.]+[^\d,.)\n]|\d+[.)]\S|!?\[[^\]]*\][^:]|`[^`]|<\w")
FENCE = re.compile(r"(`{3,})[^`]*|(~{3,}).*")
RULE = re.compile(r"[ \t>]*(?:[-*_=][ \t]*){2,}")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-:| \t]+")
TAGS = frozenset(
    "a b i u s em strong span code kbd sub sup small mark del ins img td th tbody thead font abbr".split()
)


class _Text:
    """The part of the input that has come and is not yet used."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self.pieces, self.text, self.at = iter(pieces), "", 0

    def more(self) -> bool:
        piece = next(self.pieces, None)
        self.text, self.at = self.text[self.at :] + (piece or ""), 0
        return piece is not None

    def line(self, until: re.Pattern[str] | None = None) -> tuple[str, bool]:
        """The line ahead, and whether it is whole. With `until`, only enough of it to know what it is."""
        while (end := self.text.find("\n", self.at)) < 0:
            start = self.text[self.at : self.at + SPAN]
            opening = CONTAINERS.match(start)
            if len(start) == SPAN or (until and opening and until.match(start, opening.end())):
                return start, False
            if not self.more():
                return self.text, True
        return self.text[self.at : end], True

    def next_line(self, after: int) -> str:
        """Only if it has come already."""
        start = self.at + after + 1
        return self.text[start : max(start, self.text.find("\n", start))]

    def skip_line(self) -> None:
        while (end := self.text.find("\n", self.at)) < 0:
            self.at = len(self.text)
            if not self.more():
                return
        self.at = end + 1

    def peek(self, offset: int = 0) -> str:
        while self.at + offset >= len(self.text) and self.more():
            pass
        return self.text[self.at + offset : self.at + offset + 1]

    def word(self) -> str:
        """Up to the next space that is outside any link, tag or code span. In CJK, up to a stop."""
        size = 0
        while (char := self.peek(size)) and not char.isspace() and size < SPAN:
            if char in "`[<":
                size += self._span(size, char)
            elif char == "\\":
                size += 2 if self.peek(size + 1).strip() else 1
            elif size and self.text[self.at + size - 1] in "。！？" and char.isalpha():
                return self._take(size + 1)
            else:
                size += 1
        return self._take(size)

    def _take(self, size: int) -> str:
        self.at += size
        return self.text[self.at - size : self.at]

    def _span(self, offset: int, opener: str) -> int:
        while True:
            start = self.at + offset
            head = self.text[start : start + SPAN]
            long = head.startswith(("<!--", "<script", "<style", "<img")) or "](data:" in head
            limit = html.LONGEST_TAG if long else SPAN
            if (match := SPANS[opener].match(self.text, start, start + limit)) and (
                long or "\n\n" not in match[0]
            ):
                return len(match[0])
            if (not long and "\n\n" in head) or len(self.text) - start >= limit or not self.more():
                return 1


def read(pieces: Iterable[str], metadata: Metadata) -> Iterator[Piece]:
    text, warned, in_table = _Text(pieces), False, False
    yield from _front_matter(text, metadata)
    while text.peek():
        line, whole = text.line(None if in_table else PROSE_BEGUN)
        opening = CONTAINERS.match(line)
        assert opening
        rest = line[opening.end() :].strip()
        below = text.next_line(len(line)) if whole else ""
        in_table = "|" in rest and (in_table or rest.startswith("|") or bool(TABLE_RULE.fullmatch(below)))
        if fence := FENCE.fullmatch(rest):
            if not warned:
                log.info("Blocks of code are not spoken.")
            warned = True
            _skip_code(text, fence[1] or fence[2])
            yield Break.PARAGRAPH
        elif (
            whole
            and (block := _block(line, rest, below if not opening["item"] else "", in_table)) is not None
        ):
            yield from block
            text.skip_line()
        else:
            yield from _prose(text, opening)


def _block(line: str, rest: str, below: str, in_table: bool) -> list[Piece] | None:
    """What a line that is not prose says."""
    if TABLE_RULE.fullmatch(line) or re.match(r"\[[^^\]][^\]]*\]:\s*\S+(\s+[\"'(].*)?$", rest):
        return []
    if not rest or RULE.fullmatch(line):
        return [Break.PARAGRAPH]
    if in_table:
        cells = (_inline(cell).strip() for cell in re.split(r"(?<!\\)\|", rest))
        return [Break.LINE, ", ".join(filter(None, cells)), Break.LINE]
    if (heading := re.match(r"(#{1,6})\s+(.*)", rest)) or (
        re.fullmatch(r"(==+|--+)\s*", below) and len(rest) < 100
    ):
        title = _inline(re.sub(r"\s(#+|\{#[\w-]+\})$", "", heading[2]) if heading else rest).strip()
        chapter = [Chapter(title)] if not heading or len(heading[1]) < 3 else []
        return [Break.PARAGRAPH, *chapter, title, Break.PARAGRAPH]
    return None


def _prose(text: _Text, opening: re.Match[str]) -> Iterator[Piece]:
    text.at += opening.end()
    if opening["item"]:
        yield Break.LINE
    if opening["number"]:
        yield f"{opening['number']}. "
    while (char := text.peek()) and char != "\n":
        if char.isspace():
            text.at += 1
            yield " "
        else:
            yield _inline(text.word())
    text.at += len(char)
    yield "\n"


def _skip_code(text: _Text, fence: str) -> None:
    text.skip_line()
    while text.peek():
        line = text.line()[0].lstrip(" \t>").rstrip()
        text.skip_line()
        if line.startswith(fence) and not line.strip(fence[0]):
            return


def _front_matter(text: _Text, metadata: Metadata) -> Iterator[Piece]:
    """A YAML header. If it turns out to be prose after a rule, it is spoken."""
    if text.line(PROSE_BEGUN)[0].strip() != "---":
        return
    text.skip_line()
    held: list[str] = []
    while text.peek() and len(held) < 200 and (line := text.line()[0]).strip() not in ("---", "..."):
        if not re.match(r"[\w-]+:|[\s#-]|$" if held else r"[\w-]+:", line):
            break
        held.append(line)
        text.skip_line()
    else:
        fields = {key: value.strip(" \"'") for key, _, value in (line.partition(":") for line in held)}
        metadata.title, metadata.author, metadata.language = map(fields.get, ("title", "author", "lang"))
        return
    yield from (f"{_inline(line)}\n" for line in held)


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["emphasis", "text_join"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is followed
    return parser


def _inline(source: str) -> str:
    if not re.search(r"[\\`\[<&]", source):
        return _unemphasised(source)
    source = re.sub(r"(?is)<(script|style)\b.*?</\1>|\\$", "", source)
    parts = []
    for token in _parser().parseInline(source)[0].children:
        if token.type == "text":
            text = re.sub(r"\[\^\w+\]:?", "", token.content)
            parts.append(_unemphasised(re.sub(r"(?<!\w)\[([^\[\]]+)\]\[[^\[\]]*\]", r"\1", text)))
        elif token.type == "html_inline":
            parts.append(_tag(token.content))
        elif token.type != "image":
            parts.append(" " if token.type.endswith("break") else token.content)
    return "".join(parts)


def _unemphasised(text: str) -> str:
    """A pair may span sentences, so each mark goes alone. Those in 2*3, a * b and snake_case stay."""
    if text == "*" or not re.search("[*_~]", text):
        return text
    return re.sub(r"(\d\*+(?=\d)|[^\W_]_+(?=[^\W_])|\s\*\s)|[*_]|~~", r"\1", text)


def _tag(tag: str) -> str:
    """What is not HTML, as in List<String> or a pause, stays."""
    name = re.match(r"</?(\w*)", tag.lower())
    assert name
    if name[1] in html.PARAGRAPHS or name[1] in html.LINES:
        return "\n\n"
    return " " if name[1] == "br" else "" if not name[1] or name[1] in TAGS else tag
