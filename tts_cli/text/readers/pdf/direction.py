"""Arabic and Hebrew in the order in which they are read.

A PDF draws them in any order, and PDFium turns some of it round, so only the letters' places can be believed.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from tts_cli.text.readers.pdf.lines import Page, TextLine, TextRun, gutter, union

LETTERS = "\u05d0-\u05f4\u0620-\u064a\u066e-\u06d3\u06fa-\u06ff\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc"
MARKS = "\u0591-\u05c7\u064b-\u065f"
RIGHT_TO_LEFT = re.compile(f"[{LETTERS}]")
LEFT_TO_RIGHT = re.compile(rf"[^\W\d_{LETTERS}]")
SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")  # the forms that a letter has within a word
NUMBER = r"[$€£]?\d+(?:[.,:/٫٬-]\d+)*[%٪]?"
LATIN = rf"{LEFT_TO_RIGHT.pattern}(?:[^{LETTERS}()]*[^\W_{LETTERS}])?"
FORWARDS = re.compile(rf"(?:{NUMBER})?{LATIN}|{NUMBER}")  # within a line that runs leftwards
BACKWARDS = re.compile(rf"[{LETTERS}{MARKS}](?:[\W\d{LETTERS}]*[{LETTERS}])?")  # within one that does not
BRACKET = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?!\w)")  # that faces away from its words
MIRROR = str.maketrans("()[]", ")(][")
# The narrowest gap between two words, in ems. PDFium misplaces spaces, and some letters' edges too.
SPACE = 0.22
TYPED_SPACE = 0.08  # where the file has a space
NARROWEST_LAM = (
    0.15  # ems; where lam-alef has a vowel sign, PDFium squeezes the three into one letter's place
)


def has_right_to_left(text: str) -> bool:
    return RIGHT_TO_LEFT.search(text) is not None


def runs_leftwards(text: str) -> bool:
    """Arabic and Hebrew quote Latin more often than Latin quotes them, and take fewer letters."""
    return has_right_to_left(text) and 2 * len(RIGHT_TO_LEFT.findall(text)) > len(LEFT_TO_RIGHT.findall(text))


def oriented(page: Page) -> Page:
    """Mirrored if it is read from right to left, so that its columns, indents and cells are as on any other."""
    if not runs_leftwards("".join(line.text for line in page.lines)):
        return page
    return replace(page, lines=[_mirrored(line) for line in page.lines], is_mirrored=True)


def _mirrored(line: TextLine) -> TextLine:
    spans = [span._replace(left=-span.right, right=-span.left) for span in line.spans]
    return replace(line, spans=sorted(spans, key=lambda span: span.left))


def words(glyphs: list[TextRun]) -> list[TextRun]:
    """One row's characters as a run of text for each cell or column, from left to right."""
    spaces = {round(edge) for glyph in glyphs if glyph.text == " " for edge in (glyph.left, glyph.right)}
    drawn = sorted((glyph for glyph in glyphs if glyph.text != " "), key=_place)
    return [_run(group, spaces) for group in _groups(_with_ligatures(drawn))]


def _place(glyph: TextRun) -> tuple[float, bool]:
    """A vowel sign then comes just left of its letter."""
    x = (glyph.left + glyph.right) / 2 if unicodedata.combining(glyph.text[0]) else glyph.right
    return x, glyph.text.isascii()


def _with_ligatures(drawn: list[TextRun]) -> list[TextRun]:
    """The letters of one shape share its place. In lam-alef the alef is on the left, however they came."""
    glyphs: list[TextRun] = []
    for glyph in drawn:
        last = glyphs[-1] if glyphs else None
        if last and (last.left, last.right) == (glyph.left, glyph.right):
            is_turned = last.text == "ل" and glyph.text in "اأإآ"
            glyphs[-1] = last._replace(text=glyph.text + last.text if is_turned else last.text + glyph.text)
        else:
            glyphs.append(glyph)
    return glyphs


def _groups(glyphs: list[TextRun]) -> Iterator[list[TextRun]]:
    group: list[TextRun] = []
    for glyph in glyphs:
        if group and glyph.left - group[-1].right >= gutter(group[-1], glyph) * glyph.size:
            yield group
            group = []
        group.append(glyph)
    if group:
        yield group


def _run(glyphs: list[TextRun], spaces: set[int]) -> TextRun:
    """`spaces` are where the file has one, which may also be inside a word."""
    texts: list[str] = []
    extent = max(glyphs, key=lambda glyph: glyph.size)
    right = glyphs[0].left
    for glyph in glyphs:
        is_typed = not spaces.isdisjoint(range(round(right) - 1, round(glyph.left) + 2))
        is_bracket = glyph.text in "()[]" or "".join(texts[-1:])[-1:] in ("(", ")", "[", "]")
        narrowest = TYPED_SPACE if is_typed and not is_bracket else SPACE
        texts.append(f" {glyph.text}" if glyph.left - right > narrowest * glyph.size else glyph.text)
        is_squeezed = glyph.text == "ل" and glyph.right - glyph.left < NARROWEST_LAM * glyph.size
        right = max(right, glyph.right + (SPACE * glyph.size if is_squeezed else 0))
        extent = union(extent, glyph)
    return extent._replace(text=f" {_in_reading_order(''.join(texts))}", at=glyphs[0].at)


def _in_reading_order(shown: str) -> str:
    """`shown` is from left to right."""
    text = _turned(shown) if runs_leftwards(shown) else BACKWARDS.sub(lambda run: _turned(run[0]), shown)
    text = SHAPED.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return BRACKET.sub(lambda bracket: bracket[0].translate(MIRROR), text)


def _turned(shown: str) -> str:
    """Backwards, but for its numbers and Latin words."""
    return FORWARDS.sub(lambda run: run[0][::-1], shown)[::-1]
