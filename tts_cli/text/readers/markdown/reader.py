"""Markdown's blocks, as they arrive, so that a sentence is spoken while its paragraph is being written.

markdown-it reads the inline forms. It needs a whole document for the blocks, so those are told here.
"""

import re
from collections.abc import Iterable, Iterator

from tts_cli.text.buffer import TextBuffer
from tts_cli.text.document import Document
from tts_cli.text.marks import Break, Chapter, Metadata
from tts_cli.text.passes import scenes
from tts_cli.text.passes.omissions import Aside, Found, Kind
from tts_cli.text.passes.places import CHANGE
from tts_cli.text.readers import reasoning
from tts_cli.text.readers.headings.numbers import with_plain_number
from tts_cli.text.readers.markdown import inline as inline

CONTAINERS = re.compile(r"[ \t>]*+(?P<item>(?:(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\][ \t])?)+)?")
PROSE_BEGUN = re.compile(
    r"[*_(\"“'‘]*[^\W\d_]|[\d,.]+[^\d,.)\n]|\d+[.)]\S|!?\[(?!!)[^\]]*\][^:]|`[^`]|<(?!h(?:r|$))\w|\$[^$]|\\\("
)
FENCE = re.compile(r"(?P<fence>`{3,}+(?=[^`]*$)|~{3,})\s*(?P<language>.*)")
RULE = re.compile(r"[ \t>]*(?:[-*_=][ \t]*){2,}")
HTML_RULE = re.compile(r"<hr\b[^<>]*>")
UNDERLINE = re.compile(r"(==+|--+)\s*")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-:| \t]+")
LINK_TARGET = re.compile(r"""\[[^^\]][^\]]*\]:\s*+\S++(\s+("[^"]*"|'[^']*'|\([^()]*\)))?""")
ALERT = re.compile(r"\[!(?P<kind>\w+)\][-+]?(?P<title>.*)")
NOTE = re.compile(r"\[\^[^\s\[\]]{1,100}\]:")
NEW_BLOCK = re.compile(r"\[\^|#|>|```|~~~|[-*+_=]{3}|[-*+]\s|\d+[.)]\s|\||<")
LONGEST_FRONT_MATTER = 200  # lines


class _Lines(TextBuffer):
    def line(self, until: re.Pattern[str] | None = None) -> tuple[str, bool]:
        """The line ahead, and whether it is whole. With `until`, only enough of it to know what it is."""
        while True:
            end = self.text.find("\n", self.at)
            if end >= 0:
                return self.text[self.at : end], True
            start = self.ahead(0, inline.SPAN)
            if len(start) == inline.SPAN or (until and until.match(start, _opening(start).end())):
                return start, False
            if not self.more():
                return start, True

    def next_line(self, after: int) -> str:
        """Only if it has come already."""
        start = self.at + after + 1
        return self.text[start : max(start, self.text.find("\n", start))]

    def take_line(self) -> str:
        parts = []
        while self.peek():
            end = self.text.find("\n", self.at)
            parts.append(self.take((len(self.text) if end < 0 else end + 1) - self.at))
            if end >= 0:
                break
        return "".join(parts).removesuffix("\n")


def _opening(line: str) -> re.Match[str]:
    opening = CONTAINERS.match(line)
    assert opening
    return opening


def read(pieces: Iterable[str], document: Document) -> Iterator[Found]:
    text = _Lines(pieces)
    yield from _front_matter(text, document.metadata)
    yield from _blocks(text, thinks=True)


def _blocks(text: _Lines, *, thinks: bool) -> Iterator[Found]:
    """`thinks` is whether a <think> block may open, which it may not inside another."""
    in_table = False
    in_paragraph = False
    is_first = True
    follows_text = False
    while text.peek():
        line, whole = text.line(None if in_table else PROSE_BEGUN)
        opening = _opening(line)
        rest = line[opening.end() :].strip()
        below = text.next_line(len(line)) if whole and not opening["item"] else ""
        in_table = "|" in rest and (in_table or rest.startswith("|") or bool(TABLE_RULE.fullmatch(below)))
        fence = FENCE.fullmatch(rest)
        block = None
        if whole and not (thinks and "<think" in rest.lower()):
            is_link_target = not in_paragraph and LINK_TARGET.fullmatch(rest) and not CHANGE.match(rest)
            is_underline = follows_text and bool(UNDERLINE.fullmatch(line))
            block = [] if is_link_target else _block(line, rest, below, in_table, is_underline)
        in_paragraph = False
        if fence:
            yield from _fenced(text, fence, is_quoted=">" in opening[0])
        elif NOTE.match(rest):
            yield from (Break.PARAGRAPH, Aside(Kind.NOTE, _note(text, line.index("]:") + 2)))
        elif block is not None:
            if block:
                yield from _item(opening)
            yield from block
            text.take_line()
        else:
            text.take(opening.end())
            yield from _item(opening)
            yield from _prose(text, thinks=thinks, is_first=is_first)
            in_paragraph = not rest.endswith(">")
        is_first = is_first and not rest
        follows_text = bool(rest)


def _item(opening: re.Match[str]) -> Iterator[Found]:
    if opening["item"]:
        yield Break.LINE
        yield from (f"{number}. " for number in re.findall(r"\d+", opening["item"]))


def _block(line: str, rest: str, below: str, in_table: bool, is_underline: bool) -> list[Found] | None:
    """What a line that is not prose says."""
    if TABLE_RULE.fullmatch(line):
        return []
    if (scenes.is_ornament(line) and not is_underline) or HTML_RULE.fullmatch(rest):
        return list(scenes.SCENE)
    if not rest or RULE.fullmatch(line):
        return [Break.PARAGRAPH]
    if in_table:
        return [Break.LINE, *_row(rest), Break.LINE]
    alert = ALERT.fullmatch(rest) if line.lstrip().startswith(">") else None
    if alert:
        return [
            Break.PARAGRAPH,
            alert["kind"].capitalize(),
            Break.LINE,
            *inline.read(alert["title"]),
            Break.LINE,
        ]
    heading = re.match(r"(#{1,6})\s+(.*)", rest)
    if heading:
        return _heading(re.sub(r"\s(#+|\{#[\w-]+\})$", "", heading[2]), len(heading[1]))
    if UNDERLINE.fullmatch(below) and len(rest) < 100 and rest not in ("$$", "\\["):
        return _heading(rest, 1)
    return None


def _heading(source: str, level: int) -> list[Found]:
    found = inline.read(source)
    title = " ".join("".join(each for each in found if isinstance(each, str)).split())
    chapter = [Chapter(title)] if level < 3 else []
    return [Break.PARAGRAPH, *chapter, *with_plain_number(found), Break.PARAGRAPH]


def _row(source: str) -> Iterator[Found]:
    has_text = False
    for cell in re.split(r"(?<!\\)\|", source):
        found = inline.read(cell.strip())
        if any(isinstance(each, str) and each.strip() for each in found):
            if has_text:
                yield ", "
            has_text = True
        yield from found


def _prose(text: _Lines, *, thinks: bool = False, is_first: bool = False) -> Iterator[Found]:
    """The rest of the line."""
    opens_line = True
    while text.peek() not in ("", "\n"):
        thought = None
        if thinks and text.peek() == "<":
            thought = reasoning.take(text, is_first=is_first and opens_line)
        if thought is not None:
            yield reasoning.aside(_blocks(_Lines([thought]), thinks=False))
            if opens_line:  # the answer may open with a block, right after the tag
                return
            yield " "
        else:
            yield from inline.words(text, opens_line=opens_line)
        opens_line = False
    text.take(1)
    yield "\n"


def _fenced(text: _Lines, opening: re.Match[str], *, is_quoted: bool) -> Iterator[Found]:
    text.take_line()
    lines = _code(text, opening["fence"], is_quoted)
    yield Break.PARAGRAPH
    if opening["language"] == "math":
        yield f"$${' '.join(' '.join(lines).split())}$$"
    else:
        yield Aside(Kind.CODE, (piece for line in lines for piece in (line, Break.LINE)))
    yield Break.PARAGRAPH


def _code(text: _Lines, fence: str, is_quoted: bool) -> Iterator[str]:
    """A fence that is never closed ends with the quotation that it is in, or with the text."""
    while text.peek() and not (is_quoted and not text.line()[0].lstrip().startswith(">")):
        line = text.take_line().lstrip(" \t>").rstrip()
        if line.startswith(fence) and not line.strip(fence[0]):
            return
        yield line


def _note(text: _Lines, label: int) -> Iterator[Found]:
    """A footnote runs to the end of its paragraph, and on through indented ones."""
    text.take(label)
    yield from _prose(text)
    after_blank = False
    while text.peek():
        line = text.line(PROSE_BEGUN)[0]
        is_indented = line.startswith(("    ", "\t"))
        if line.strip() and not is_indented and (after_blank or NEW_BLOCK.match(line.lstrip())):
            return
        after_blank = not line.strip()
        yield from _prose(text)


def _front_matter(text: _Lines, metadata: Metadata) -> Iterator[Found]:
    """A YAML header. If it turns out to be prose after a rule, it is spoken."""
    if text.line(PROSE_BEGUN)[0].strip() != "---":
        return
    text.take_line()
    held: list[str] = []
    while text.peek() and len(held) < LONGEST_FRONT_MATTER:
        line = text.line()[0]
        if line.strip() in ("---", "..."):
            text.take_line()
            fields = {key: value.strip(" \"'") for key, _, value in (line.partition(":") for line in held)}
            metadata.title = fields.get("title")
            metadata.author = fields.get("author")
            metadata.language = fields.get("lang")
            yield Aside(Kind.FRONT_MATTER, [piece for line in held for piece in (line, Break.LINE)])
            return
        if not re.match(r"[\w-]+:|[\s#-]|$" if held else r"[\w-]+:", line):
            break
        held.append(text.take_line())
    yield from _blocks(_Lines(f"{line}\n" for line in held), thinks=False)
