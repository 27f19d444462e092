"""Markdown's inline forms, a word at a time. A link, a tag, a code span or a formula counts as one word."""

import re
import string
from collections.abc import Iterator
from functools import cache
from html import unescape
from typing import Any

from tts_cli.text.buffer import TextBuffer
from tts_cli.text.passes import superscripts
from tts_cli.text.passes.omissions import Aside, Found, Kind
from tts_cli.text.passes.places import CHANGE, IPA
from tts_cli.text.phonemes import IPA_LETTER
from tts_cli.text.readers import tags

SPAN = 1000  # characters within which a link, a tag or a code span must close
LONGEST_FORMULA = 4000
LONGEST_DATA = 8_000_000  # the same for a comment, a script, or a picture held in the text
PLAIN_WORDS = re.compile(r"(?:[^\s`\[<\\$&*_~]*+[^\S\n])++")
LETTERS = re.compile(r"[^\s`\[<\\$。！？]+")
SPANS = {
    "`": re.compile(r"(`++).*?(?<!`)\1(?=[^`])", re.S),
    "[": re.compile(
        r"\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\](?:\((?:[^()\n]++|\([^()\n]*+\))*+\)|\[[^\[\]\n]*+\]|(?=[^(\[]))"
    ),
    "<": re.compile(r"<(?:sup\b[^<>]*+>.{0,200}?</sup>|(?!sup\b)[a-z/][^<>]*+>|(?=[^a-z/]))", re.S | re.I),
}
BLANK_LINE = r"\n[ \t>]{0,16}\n"
UNSEEN = {  # for each opener, its closer at the start of a line, and its closer within a paragraph
    opener: (re.compile(closer, re.I), re.compile(f"{closer}|{BLANK_LINE}", re.I))
    for opener, closer in (("<!--", "-->"), ("<script", "</script>"), ("<style", "</style>"))
}
FORMULA_ENDS = {
    "$$": re.compile(rf"\$\$|{BLANK_LINE}"),
    "\\[": re.compile(rf"\\\]|{BLANK_LINE}"),
    "\\(": re.compile(rf"\\\)|{BLANK_LINE}"),
    "$": re.compile(rf"(?<!\\)\$|{BLANK_LINE}|\.\s|[!?]\s[A-Z]"),  # a price must not hold up its sentence
}
FORMULA = re.compile(
    r"\$\$.+?\$\$|\\\[.+?\\\]|\\\(.+?\\\)|\$`[^`]+`\$|\$(?![\s$])(?:[^$`\\]|\\.)++(?<!\s)\$(?!\d)", re.S
)
NOTE_MARK = re.compile(r"\[\^([^\s\[\]]{1,100})\]")
SUPERSCRIPT = re.compile(r"<sup\b[^<>]*+>(.{0,200}?)</sup>", re.S | re.I)
REFERENCE = re.compile(r"(?<![\w\]])\[(?!\^|\d+\]\[\d)([^\[\]]+)\]\[[^\[\]]*\]")  # not m[i][j], nor [1][2]
REFERENCED_PICTURE = re.compile(r"!\[([^\[\]]*)\]\[[^\[\]]*\]")
RULES = {
    "formula": FORMULA,
    "note_mark": NOTE_MARK,
    "superscript": SUPERSCRIPT,
    "reference": REFERENCE,
    "referenced_picture": REFERENCED_PICTURE,
}
EMPHASISED_PART = re.compile(
    r"(?<![\w*)])(\*{1,3})([^\W_]+)\1|(?<=[^\W\d]{2})(\*{1,2})([^\W\d]{2,})\3(?=[^\W\d]{2})"
)
OPERAND = r"[0-9A-Za-zΑ-ω]"
SIGN_OR_MARK = re.compile(
    rf"(\d\*+(?=\d)|(?:{OPERAND}|\))(?:\*(?={OPERAND}|\()|\*\*(?=\d))|[^\W_]_+(?=[^\W_])|\s\*\s)|[*_]|~~"
)
# A tag's punctuation is hidden from the parser. With an address after it, [Voice: a guide] is a link's text.
TAG = re.compile(rf"{CHANGE.pattern}(?!\((?:[^\s()]*[/#]|[^\s()]+\.\w))", re.I)
PRONOUNCED = re.compile(rf"(?<![!\\])\[(?P<words>[^\[\]\n!?。]{{1,60}}){IPA.pattern}")
MASK = {ord(char): 0x10FF00 + ord(char) for char in string.punctuation}  # for private use
UNMASK = {masked: char for char, masked in MASK.items()}


def read(source: str) -> list[Found]:
    """A heading or a table's cell."""
    text = TextBuffer([source, "\n"])
    found: list[Found] = []
    while text.peek() != "\n" and text.peek():
        found += words(text)
    return found


def words(text: TextBuffer, *, opens_line: bool = False) -> list[Found]:
    """The next word or space of this line, or many if they have come and hold no markup."""
    plain = PLAIN_WORDS.match(text.text, text.at)
    if plain:
        return [text.take(len(plain[0]))]
    if text.peek() == "<" and _skip_unseen(text, opens_line):
        return []
    word = text.take(_word_size(text))
    if "[" not in word or not (TAG.search(word) or IPA.search(word)):
        return list(_inline(word))
    masked = TAG.sub(lambda tag: tag[0].translate(MASK), PRONOUNCED.sub(_masked_phonemes, word))
    return [_unmasked(found) for found in _inline(masked)]


def _masked_phonemes(link: re.Match[str]) -> str:
    """[the docs](/docs/) is a link. Phonemes have one of IPA's own letters, or a mark of stress or length."""
    if not (IPA_LETTER.search(link["ipa"]) or re.fullmatch("[a-z. ]*[':][a-z.,': ]*", link["ipa"])):
        return link[0]
    return "[".translate(MASK) + link["words"] + f"](/{link['ipa']}/)".translate(MASK)


def _unmasked(found: Found) -> Found:
    if isinstance(found, Aside):
        return Aside(found.kind, [_unmasked(each) for each in found.content])
    return found.translate(UNMASK) if isinstance(found, str) else found


def _skip_unseen(text: TextBuffer, opens_line: bool) -> bool:
    """Pass over a comment, a script or a style. One that is never closed is text."""
    for opener, (anywhere, in_paragraph) in UNSEEN.items():
        if text.has(opener):
            end, closer = text.find(anywhere if opens_line else in_paragraph, 0, LONGEST_DATA) or (0, "")
            if closer.endswith(">"):
                text.take(end)
                return True
    return False


def _word_size(text: TextBuffer) -> int:
    """Up to the next space that is outside any span. In CJK, up to the letter after a stop."""
    size = 0
    while size < SPAN:
        char = text.peek(size)
        if not char or char.isspace():
            break
        if size and char == "<" and any(text.has(opener, size) for opener in (*UNSEEN, "<think")):
            break
        if size and char.isalpha() and text.peek(size - 1) in "。！？":
            return size + 1
        if char in SPANS:
            size += _span_size(text, size, char)
        elif char in "$\\":
            is_escape = char == "\\" and text.peek(size + 1).strip()
            size += _formula_size(text, size) or (2 if is_escape else 1)
        else:
            letters = LETTERS.match(text.text, text.at + size, text.at + SPAN)
            size += len(letters[0]) if letters else 1
    return size


def _span_size(text: TextBuffer, offset: int, opener: str) -> int:
    """1 if the span is not closed in its paragraph."""
    while True:
        start = text.at + offset
        head = text.text[start : start + SPAN]
        holds_data = head.startswith("<img") or "](data:" in head
        limit = LONGEST_DATA if holds_data else SPAN
        match = SPANS[opener].match(text.text, start, start + limit)
        if match and "\n\n" not in match[0]:
            return len(match[0])
        if "\n\n" in head or len(text.text) - start >= limit or not text.more():
            return len(head) - len(head.lstrip("`")) or 1


def _formula_size(text: TextBuffer, offset: int) -> int:
    """0 if none starts here."""
    opener = next((opener for opener in FORMULA_ENDS if text.has(opener, offset)), None)
    if not opener or (opener == "$" and not text.peek(offset + 1).strip()):
        return 0
    end, closer = text.find(FORMULA_ENDS[opener], offset + len(opener), offset + LONGEST_FORMULA) or (0, "")
    if not closer.endswith(("$", "]", ")")) or (opener == "$" and text.peek(end).isdigit()):
        return 0
    return end - offset if FORMULA.fullmatch(text.ahead(offset, end)) else 0


def _rule(pattern: re.Pattern[str], kind: str) -> Any:
    """A rule for markdown-it, which makes a token of each match."""

    def rule(state: Any, silent: bool) -> bool:
        match = pattern.match(state.src, state.pos, min(state.posMax, state.pos + LONGEST_FORMULA))
        if match and not silent:
            state.push(kind, "", 0).content = match[match.lastindex or 0]
        if match:
            state.pos = match.end()
        return bool(match)

    return rule


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["emphasis", "text_join"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is followed
    for kind, pattern in RULES.items():
        parser.inline.ruler.before("escape", kind, _rule(pattern, kind))
    return parser


def _inline(source: str) -> Iterator[Found]:
    if not re.search(r"[\\\]>]|`.*`|&.*;|\$.*\$", source, re.S):
        yield _unemphasised(source)
        return
    before = ""
    for token in _parser().parseInline(source.removesuffix("\\"))[0].children:
        if token.type == "reference":
            yield from _inline(token.content)
            continue
        found = _token(token, before)
        if isinstance(found, str):
            before = (before + found)[-superscripts.CONTEXT :]
        yield found


def _token(token: Any, before: str) -> Found:
    match token.type:
        case "text":
            return _unemphasised(token.content)
        case "formula":
            return " ".join(re.sub(r"\n[ \t]*>", " ", token.content).replace("`", "").split())
        case "note_mark":
            return superscripts.note_mark(token.content)
        case "superscript":
            text = "".join(each for each in _inline(token.content) if isinstance(each, str))
            is_link = re.search(r"<a\b|\]\(", token.content)
            return superscripts.note_mark(text) if is_link else superscripts.from_markup(before, text)
        case "image" | "referenced_picture":
            return Aside(Kind.PICTURE, [" ", *_inline(token.content), " "])
        case "html_inline":
            return _tag(token.content)
        case "softbreak" | "hardbreak":
            return " "
    return token.content


def _unemphasised(text: str) -> str:
    """A pair may span sentences, so each mark goes alone. Those in 2*3, a*b, a * b and snake_case stay."""
    if text == "*" or not re.search("[*_~]", text):
        return text
    return SIGN_OR_MARK.sub(r"\1", EMPHASISED_PART.sub(r"\2\4", text))


def _tag(tag: str) -> Found:
    """What is not HTML, as in List<String> or a pause, stays."""
    if tags.is_prose(tag):
        return tag
    name = re.split(r"[^\w-]", tag.lower().lstrip("</"), maxsplit=1)[0]
    if name in tags.PARAGRAPHS or name in tags.LINES:
        return "\n\n"
    if name == "br" or name in tags.CELLS:
        return " "
    description = re.search(r"""\salt=("[^"]*"|'[^']*')""", tag) if name == "img" else None
    if description:
        return Aside(Kind.PICTURE, [f" {unescape(description[1][1:-1])} "])
    is_markup = not name or name in tags.INLINE or tag.startswith("</") or re.search("=[\"']", tag)
    return "" if is_markup and name != "break" else tag
