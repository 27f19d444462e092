"""The words of a cell that a flashcard program or a web form has filled with markup."""

import re
from html import unescape

from tts_cli.text.marks import Break, Metadata, Pause, Piece
from tts_cli.text.passes.omissions import Aside, Found, Kind, Omissions
from tts_cli.text.readers import tags

CLOZE = re.compile(
    r"\{\{c\d+(?:,\d+)*::(?P<answer>(?:(?!::|\{\{c\d|\}\}).)*+)(?:::(?:(?!\{\{c\d|\}\}).)*+)?\}\}", re.S
)
DEEPEST_CLOZE = 4
OCCLUSION = "image-occlusion"  # the answer of a cloze that is a shape on a picture
MEDIA = re.compile(r"\[sound:(?:[^\[\]]|\[[^\[\]]*\])*+\]|\[/?anki:[^\[\]]*\]")
FORMULA = re.compile(r"\[(?P<end>/)?\$\$?\]|<(?P<end_tag>/)?anki-mathjax[^<>]*+>")
LATEX = re.compile(r"\[/?latex\]")  # around text, in which formulas have their own marks
FURIGANA = re.compile(r"(?<=[\u3005\u3400-\u9fff])\[([\u3041-\u30ff]+)\]")
ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});")
TAG = re.compile(r"<(?P<end>/)?(?P<name>[A-Za-z][\w:-]*+)[^<>]*+>|<(?!!--)")
ELEMENTS = tags.KNOWN | {"script", "style", "think"}


def words(cell: str, place: str, omissions: Omissions, *, is_html: bool | None = None) -> str:
    """Where `is_html` is not known, the cell is HTML if it has an end tag or an empty element of HTML's."""
    cell = _without_card_markup(cell, omissions)
    if is_html is False or cell.startswith("<speak"):
        return cell.strip()
    if not any(is_html or _is_surely_html(tag) for tag in TAG.finditer(cell)):
        return ENTITY.sub(lambda entity: unescape(entity[0]), cell).replace("\xa0", " ").strip()
    from tts_cli.text.readers.html.reader import read_html

    pieces = omissions.apply(read_html([_escaped_unless_html(cell)], place, Metadata()))
    return re.sub(r" *\n[ \n]*", "\n\n", re.sub(" +", " ", "".join(map(_as_text, pieces)))).strip()


def _without_card_markup(cell: str, omissions: Omissions) -> str:
    for _ in range(DEEPEST_CLOZE):
        cell = CLOZE.sub(lambda cloze: "" if cloze["answer"].startswith(OCCLUSION) else cloze["answer"], cell)
    cell = LATEX.sub("", MEDIA.sub("", cell))
    cell = FORMULA.sub(lambda mark: r"\)" if mark["end"] or mark["end_tag"] else r"\(", cell)
    found: list[Found] = []
    for at, part in enumerate(FURIGANA.split(cell)):
        found.append(Aside(Kind.RUBY, [f" {part} "]) if at % 2 else part)
    return "".join(map(_as_text, omissions.apply(found)))


def _is_surely_html(tag: re.Match[str]) -> bool:
    name = (tag["name"] or "").lower()
    return name in ELEMENTS and (bool(tag["end"]) or name in ("br", "hr", "img"))


def _escaped_unless_html(cell: str) -> str:
    """So that List<String> keeps its word, and a pause its tag."""
    closed = {tag["name"].lower() for tag in TAG.finditer(cell) if tag["end"]}

    def escaped(tag: re.Match[str]) -> str:
        name = (tag["name"] or "").lower()
        is_element = name in ELEMENTS or name in closed or (name in tags.VOID and "=" in tag[0])
        return tag[0] if is_element and not tags.is_prose(tag[0]) else f"&lt;{tag[0][1:]}"

    return TAG.sub(escaped, cell)


def _as_text(piece: Piece) -> str:
    if isinstance(piece, Pause):
        return f"[pause:{piece.seconds:g}]"
    if isinstance(piece, Break):
        return "\n"
    return piece if isinstance(piece, str) else ""
