"""The lines of a plain text that open its chapters. None of this depends on how the text is cut."""

import re
from unicodedata import normalize

from tts_cli.text.buffer import TextBuffer
from tts_cli.text.passes.omissions import Kind
from tts_cli.text.readers.headings import languages

LONGEST = 120  # characters
INDENTS = (" ", "\t", "\u3000")
LONGEST_INDENT = 8
GAP = 4  # blank lines, which Project Gutenberg's texts leave before a heading
NEXT_ENTRY = 300  # characters within which one entry of the contents is followed by another
CHAPTER_WORDS = "chapter kapitel chapitre capítulo capitolo hoofdstuk".split()
PART_WORDS = "part book volume act canto stave letter adventure teil buch partie livre parte libro".split()
SECTION_WORDS = (
    "prologue epilogue preface foreword afterword introduction appendix "
    "prolog epilog vorwort nachwort préface épilogue prólogo epílogo prologo epilogo"
).split() + languages.SECTION_WORDS
TITLES = {
    **dict.fromkeys(
        "contents,table of contents,illustrations,list of illustrations,list of figures,list of tables,"
        "inhalt,inhaltsverzeichnis,table des matières,sommaire,índice,indice,sommario,inhoud,"
        "содержание,оглавление,зміст,spis treści,innehåll,tartalom".split(","),
        Kind.CONTENTS,
    ),
    **dict.fromkeys(
        "index,general index,subject index,concept index,author index,name index,index of names,"
        "register,sachregister,stichwortverzeichnis".split(","),
        Kind.INDEX,
    ),
    **dict.fromkeys("notes footnotes endnotes anmerkungen fußnoten notas".split(), Kind.NOTES),
    **dict.fromkeys("copyright,copyright page,imprint,impressum,colophon".split(","), Kind.IMPRINT),
}
ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
COUNTS = (
    "one two three four five six seven eight nine ten eleven twelve "
    "first second third fourth fifth sixth seventh eighth ninth tenth"
).split()
NUMBER = rf"\d{{1,3}}|{ROMAN}|(?i:(?:the )?(?:{'|'.join(COUNTS)}))"
CHAPTER = re.compile(
    rf"(?i:{'|'.join(CHAPTER_WORDS)}) ([\w-]+( ?[.:—–-].{{0,80}})?|(\d+|[IVXLC]+) [A-Z][^.]{{0,60}})"
)
PART = re.compile(rf"(?=[A-Z])(?i:{'|'.join(PART_WORDS)}) ({NUMBER})(\.| ?[.:—–]-? ?[^.]{{1,80}}\.?)?")
NUMERAL = re.compile(rf"{ROMAN}\.?")
CAPITALS = re.compile(rf"{ROMAN}\. [^a-z]*")  # a numeral and a title
NUMBERED = re.compile(  # an entry of the contents, or a heading
    rf"(?:(?P<part>(?i:{'|'.join(PART_WORDS)})) (?=(?:{NUMBER})\b)|(?i:{'|'.join(CHAPTER_WORDS)}) |(?={ROMAN}\.))"
    r"(?P<number>(?i:the )?\w+)"
)


class Headings:
    """Is shown the line that opens each paragraph, and each blank line between them."""

    def __init__(self, text: TextBuffer) -> None:
        self.text = text
        self.has_text = False
        self.has_chapters = False
        self.blank_lines = 0
        self.last_number = 0  # of those that stood alone in digits
        self.in_contents = False
        self.first_entry: tuple[str, str] | None = None

    def line(self) -> str:
        """The line ahead, with its end, if it is a heading."""
        line = self._possible()
        title = normalize("NFC", " ".join(line.split()))
        if line and not title:
            self.blank_lines += 1
            return ""
        is_after_gap = self.has_text and self.blank_lines + 1 >= GAP  # a paragraph ends in one
        self.has_text = True
        self.blank_lines = 0
        is_heading = bool(title) and self._is_heading(title, len(line), is_after_gap)
        is_entry = self.in_contents and self._is_entry(len(line), is_heading and is_after_gap)
        if is_entry or not is_heading:
            return ""
        self.has_chapters = True
        self.in_contents = TITLES.get(_bare(title)) is Kind.CONTENTS
        self.first_entry = None
        return line

    def is_within_paragraph(self) -> bool:
        """Whether the line ahead is a heading that needs no blank line before it."""
        indent = 0
        while (first := self.text.peek(indent)) in INDENTS and indent < LONGEST_INDENT:
            indent += 1
        if first.isascii() or first not in languages.IDEOGRAPHIC_OPENERS:
            return False
        return languages.is_ideographic(" ".join(self._possible().split()))

    def _possible(self) -> str:
        """The line is waited for only as long as it may be a heading."""
        while True:
            line, ended, _ = self.text.ahead(0, LONGEST).partition("\n")
            if ended:
                return line + ended
            may_be = self.in_contents or self.blank_lines + 1 >= GAP or _may_be(line.strip())
            if not may_be or len(line) == LONGEST or not self.text.more():
                return ""

    def _is_heading(self, title: str, size: int, is_after_gap: bool) -> bool:
        if CHAPTER.fullmatch(title) or languages.is_ideographic(title):
            return True
        if languages.has_numeral(title):
            return not self._goes_on(size)
        if languages.has_number_word(title):
            return self._is_blank_after(size)
        if NUMERAL.fullmatch(title):
            if title.rstrip(".") in ("L", "C"):  # more often letters
                return self.has_chapters
            return title != "I" or not self._goes_on(size)
        if re.fullmatch(r"[0-9]{1,3}\.?", title):
            return self._is_next_number(int(title.rstrip(".")), size)
        is_named = _bare(title) in SECTION_WORDS or _bare(title) in TITLES
        if PART.fullmatch(title) or (is_named and title[0].isupper()):
            return not self._goes_on(size)
        if CAPITALS.fullmatch(title) and title[3:].isupper():
            return self._is_blank_after(size)
        if not is_after_gap or not title[0].isupper():
            return False
        return (title.isupper() or title[-1] not in '.,;!?”"') and self._is_blank_after(size)

    def _goes_on(self, size: int) -> bool:
        """Whether the line is the start of a wrapped sentence."""
        return self.text.peek(size).islower()

    def _is_blank_after(self, size: int) -> bool:
        return self.text.peek(size) in ("\n", "")

    def _is_next_number(self, number: int, size: int) -> bool:
        if number not in (1, self.last_number + 1) or self._goes_on(size):
            return False
        self.last_number = number
        return True

    def _is_entry(self, size: int, is_set_apart: bool) -> bool:
        """The contents end at a gap, or when their first entry comes again, or a heading has text under it."""
        self.text.peek(size + NEXT_ENTRY)
        line, *others = (each.strip() for each in self.text.ahead(0, size + NEXT_ENTRY).split("\n"))
        entry = _entry(line)
        if self.first_entry is None:
            self.first_entry = entry
        elif is_set_apart or entry == self.first_entry:
            return False
        others = others[:-1]  # the last may be cut
        is_before_gap = len(others) >= GAP and not any(others[:GAP])
        return is_before_gap or any(_entry(each) or _bare(each) in SECTION_WORDS for each in others)


def _entry(line: str) -> tuple[str, str] | None:
    other = languages.entry(" ".join(line.split()))
    if other:
        return "", other
    match = NUMBERED.match(line + ".")
    return ((match["part"] or "").lower(), match["number"].lower()) if match else None


def _bare(title: str) -> str:
    return title.lower().rstrip(".:")


def is_numbered(title: str) -> bool:
    """Whether a title says that it is a chapter's or a part's."""
    if any(form.fullmatch(title) for form in (CHAPTER, PART, CAPITALS)):
        return True
    return languages.is_ideographic(title) or languages.has_numeral(title)


def _may_be(start: str) -> bool:
    """For the start of a line."""
    if CAPITALS.fullmatch(start) or languages.may_be(normalize("NFC", " ".join(start.split()))):
        return True
    start = normalize("NFC", start.lower())
    first, _, rest = start.partition(" ")
    if any(word.startswith(start[: len(word)]) for word in CHAPTER_WORDS):
        return True
    if first in PART_WORDS:
        number = re.split(r"[ .:—–]", rest.removeprefix("the").lstrip())[0]
        is_spelt = any(word.startswith(number) for word in (*COUNTS, "the"))
        return is_spelt or not number.strip("ivxlc0123456789")
    if not start.strip("ivxlc.") or not start.strip("0123456789."):
        return True
    return any(word.startswith(_bare(start)) for word in (*PART_WORDS, *SECTION_WORDS, *TITLES))
