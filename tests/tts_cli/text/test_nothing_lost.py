"""Each word that a browser or player shows is spoken once, in order, or is counted in the notice.

The oracle is the writer of the document. Every word that it writes is unique, and it notes what each is for.
"""

import random
import re
from pathlib import Path

import pytest

from tests.support.books import write_epub
from tests.support.docx import write_docx
from tests.support.pdf import Text, column, write_pdf
from tts_cli.text import readers
from tts_cli.text.marks import Metadata
from tts_cli.text.sources import from_file

# S is speech, A an aside, N the body of a note, L a speaker's label, H hidden or markup.
HTML_INLINE = [
    "{S}",
    "<b>{S}</b>",
    "<i>{S}",
    "<b><i>{S}</b> {S}</i>",
    '<a href="{H}" title="{H} > {H}">{S}</a>',
    "<span hidden>{H}</span>",
    '<em style="color: red; DISPLAY : none">{H}</em>',
    '<span aria-hidden="true">{S}</span>',
    '<span hidden="" id="{H}"/>{S}',
    '<span epub:type="pagebreak" title="{H}"/>',
    '<span class="pagenum">{S}',
    "<ruby>{S}<rp>(</rp><rt>{A}</ruby>",
    '<img src="{H}" alt="{A} {A}">',
    '<span class="sidenote">{N} <i>{N}</i></span>',
    "<!-- {H} <p> {H} -->",
    '<script>if (a < b) write("<p>{H}<script/>")</script>',
    '<script src="{H}"/>',
    "<svg><title>{H}</title><text>{A}</text><text>{A}</text></svg>",
    "<![CDATA[{S}]]>",
    "{S}<br>{S}",
    '<span lang="fr">{S} {S} {S}</span>',
    '<span lang="de" class="sidenote">{N} {N} {N}</span>',
]
HTML_BLOCKS = [
    "<p>{I} {I} {I}</p>",
    "<div><p>{I} {I}<p>{I}</div>",
    "<div><h2>{S} {I}</h2></div>",
    '<section class="one pagebreak-before"><p>{I}</p></section>',
    '<div class="pagebreak"><p>{I}</p></div>',
    "<ul><li>{I}<li hidden>{H}<li>{I}</ul>",
    "<table><tr><td>{I}<td>{S}<tr hidden><td>{H}<tr><th>{S}</table>",
    "<div><p hidden>{H}<p>{S}</div>",
    "<nav><ul><li>{A}<li>{A}</ul></nav>",
    "<pre>{S}\n  {S}</pre>",
    "<pre><code>{A}\n{A}</code></pre>",
    '<aside epub:type="footnote"><p>{N}</p><p>{N}</p></aside>',
    "<template><p>{H}</p></template><style>.{H} {{}}</style>",
    "<details><summary>{S}</summary>{S}</details>",
    "<select><option>{A}<option>{A}</select>",
]
MARKDOWN_INLINE = [
    "{S}",
    "**{S} {S}**",
    "_{S}_",
    "`{S} {S}`",
    '[{S} {S}](http://{H} "{H}")',
    "[`{S}`][{H}]",
    "![{A} {A}]({H})",
    "[ {S}",
    "{S}[^{A}]",
    "{S} <!-- {H} {H} -->",
    '<span class="{H}">{S}</span>',
    "<think>{A} {A}</think>",
    "${S} * {S}$",
    "{S}\n{S}",
    "[voice:{H}_{H}][lang:{H}]({S})",
]
MARKDOWN_BLOCKS = [
    "{S} {I} {I} {I}",
    "# {S} *{S}*",
    "{S}\n===",
    "- {I}\n- [x] {S}\n  - {I}",
    "> {I}\n> {S}",
    "| {S} | {S} |\n|---|:-:|\n| `{S}` | ![{A}]({H}) |",
    "```{H}\n{A}\n\n# {A}\n```",
    "~~~\n{A}\n```\n~~~",
    "> ```\n> {A}\n\n{S}",
    "[{H}]: http://{H}",
    "[{S}]: {S} ({S}) {S}",
    "{S}\n[{S}]: {S}",
    "[^{H}]: {N}\n{N}\n\n    {N}",
    "<!--\n{H}\n\n{H}\n-->",
    "{S} <!-- {S}\n\n{S} -->",
    "<think>\n{A}\n\n```\n{A}\n</think>",
    "$$\n{S}\n- {S}\n$$",
    "<table><tr><td>{S}</td><td>{S}</td></tr></table>",
    "---",
]
TEXT_BLOCKS = [
    "{S} {S}\n{S}",
    "  {S} < {S} [ {S}",
    "<think>\n{A}\n\n{A}\n</think>",
    "{S} <think>{A}</think> {S}",
    "{S} [pause:1] {S} [[slnc 20]]",
    "[voice:{H}] {S} [lang:{H}]",
]
CAPTIONS = [
    "{S} {S}",
    " \n{S}\n{S}",
    "<i>{S}</i><00:00:01.000><c> {S}</c>",
    "- {L}: {S}\n- ({A}) {S}",
    "[{A}\n{A}]",
    "{{\\an8}}{S}\n{Y}",
    "{Y}",
    "♪ {S} ♪",
    "<v {H}>{S}</v> <v.{H} {H} {H}>{S}\n{S}",
]
DOCX_INLINE = [
    "{S}",
    "<hyperlink anchor='{H}'>{S}</hyperlink>",
    "<ins author='{H}'>{S}</ins><del><r><delText>{H}</delText></r></del>",
    "<moveFrom><r><t>{H}</t></r></moveFrom><moveTo>{S}</moveTo>",
    "<r><rPr><vanish/></rPr><t>{H}</t></r>",
    "<fldSimple instr='REF {H}'>{S}</fldSimple>",
    "<r><fldChar fldCharType='begin'/><instrText>REF {H}</instrText><fldChar fldCharType='separate'/></r>"
    "{S}<r><fldChar fldCharType='end'/></r>",
    "<sdt><sdtPr><alias val='{H}'/></sdtPr><sdtContent>{S}</sdtContent></sdt>",
    "<smartTag><dir val='rtl'>{S}</dir></smartTag>",
    "<r><footnote><p>{N}</p><p>{N}</p></footnote></r>",
    "<r><endnote><p>{N}</p></endnote></r>",
    "<r><comment><p><r><t>{H}</t></r></p></comment></r>",
    "<r><drawing><docPr name='{H}' descr='{A} {A}'/></drawing></r>",
    "<r><ruby><rt><r><t>{A}</t></r></rt></ruby></r>",
    "<m:oMath><m:f><m:num>{S}</m:num><m:den>{S}</m:den></m:f></m:oMath>",
]
DOCX_BLOCKS = [
    "<p>{S} {I} {I} {I}</p>",
    "<p><pPr><pStyle val='Heading1'/></pPr>{S} {I}</p>",
    "<p><pPr><rPr><del/></rPr></pPr>{S} {I}</p>",
    "<tbl><tr><tc><p>{I}</p></tc><sdt><sdtContent><tc><p>{S}</p><p>{I}</p></tc></sdtContent></sdt></tr></tbl>",
    "<tbl><tr><trPr><del/></trPr><tc><p>{H}</p></tc></tr><tr><tc><tbl><tr><tc><p>{S}</p></tc></tr></tbl></tc></tr></tbl>",
    "<p>{S}<r><pict><txbxContent><p>{S}</p></txbxContent></pict></r></p>",
    "<p><r><AlternateContent><Choice><txbxContent><p>{S}</p></txbxContent></Choice>"
    "<Fallback><txbxContent><p>{H}</p></txbxContent></Fallback></AlternateContent></r></p>",
    "<sdt><sdtPr><docPartObj><docPartGallery val='Table of Contents'/></docPartObj></sdtPr>"
    "<sdtContent><p>{A}</p><p>{A}</p></sdtContent></sdt>",
]
WORD = re.compile(r"(?<![\\\w])[^\W_]+")  # not a formula's command


class Writer:
    def __init__(self, seed, inline=()):
        self.draw, self.inline = random.Random(seed), inline
        self.purposes = {}
        self.margins = []  # a PDF's running heads and page numbers, which alone are not unique

    def __getitem__(self, purpose):
        if purpose == "I":
            return self.some(self.inline, 1)
        number = len(self.purposes)
        word = "q" + "".join("bdfghjkmnp"[int(digit)] for digit in str(number))
        if purpose == "Y":
            word, purpose = str(1900 + number), "S"
        if purpose == "L":
            word, purpose = word.upper(), "A"
        self.purposes[word] = purpose
        return word

    def some(self, forms, count, between="\n\n"):
        return between.join(self.draw.choice(forms).format_map(self) for _ in range(count))

    def words(self, purposes):
        return [word for word, purpose in self.purposes.items() if purpose in purposes]


def subtitles(writer, is_vtt):
    blocks = ["WEBVTT\n\nSTYLE\n::cue {}" if is_vtt else ""]
    for at in range(30):
        names = [f"{at + 1}\n"] * 3 + ["", f"{writer['H']}\n" if is_vtt else ""]
        timing = f"00:00:{at:02}.000 --> 00:00:{at:02}.900"
        blocks.append(f"{writer.draw.choice(names)}{timing}\n{writer.some(CAPTIONS, 1)}")
        if is_vtt and at % 7 == 0:
            blocks.append(f"NOTE {writer['H']}\n{writer['H']}")
    return "\n\n".join(blocks)


def pdf_lines(writer, count, words):
    """Sentences end anywhere, and a word may be broken at a line's end."""
    lines = []
    rest = ""
    for at in range(count):
        line = " ".join([*rest.split(), *(writer["S"] for _ in range(words))])
        ending = writer.draw.choice(["", "", ".", "-"] if at < count - 1 else ["", "."])
        rest = ""
        if ending == "-":
            word = writer["S"]
            line, rest = f"{line} {word[:2]}", word[2:]
        lines.append(line + ending)
    return lines


def pdf_page(writer, number):
    """In one column, or in two under a wide passage, and drawn in one of several orders."""
    draw = writer.draw
    texts = column(pdf_lines(writer, draw.randint(2, 6), 14), y=100)
    if draw.random() < 0.6:
        rows = draw.randint(4, 12)
        left = column(pdf_lines(writer, rows, 6), y=220, width=220)
        right = column(pdf_lines(writer, rows, 6), x=320, y=220, width=220)
        across = [text for row in zip(left, right, strict=True) for text in row]
        texts = draw.choice([texts + left + right, right + left + texts, texts + across])
    texts.append(Text(writer["H"], x=700))
    margins = [Text("Tides", y=40), Text(str(number), x=300, y=760)]
    writer.margins += [text.text for text in margins]
    return draw.choice([margins + texts, texts + margins])


def write(form, seed):
    """Writes the file "document", and returns its writer."""
    writer = Writer(seed, {"markdown": MARKDOWN_INLINE, "docx": DOCX_INLINE}.get(form, HTML_INLINE))
    if form == "pdf":
        write_pdf("document", [pdf_page(writer, number) for number in range(1, 5)])
    elif form == "docx":
        write_docx("document", writer.some(DOCX_BLOCKS, 25), header=writer.some(["<p>{A}</p>"], 1))
    elif form == "epub":
        chapters = [
            writer.some(HTML_BLOCKS, 10),
            writer.some(["<p>{A}</p>"], 2),
            writer.some(HTML_BLOCKS, 10),
        ]
        write_epub("document", chapters, not_linear=[1])
    elif form in ("srt", "vtt"):
        Path("document").write_text(subtitles(writer, form == "vtt"), "utf-8")
    else:
        blocks = {"html": HTML_BLOCKS, "markdown": MARKDOWN_BLOCKS}.get(form, TEXT_BLOCKS)
        Path("document").write_text(f"{writer['S']}\n\n{writer.some(blocks, 25)}", "utf-8")
    return writer


def words_of(pieces):
    return WORD.findall("".join(piece if isinstance(piece, str) else " " for piece in pieces))


def check(form, seed, notices):
    writer, format = write(form, seed), form.replace("vtt", "srt")
    notices.clear()
    assert words_of(from_file("document", format).pieces) == writer.words("S")
    counted = [int(re.search(r"\((\d+) words?\)", notice)[1]) for notice in notices.messages]
    assert counted == [len(writer.words("AN")) + len(writer.margins)]

    notices.clear()
    everything = words_of(from_file("document", format, everything=True).pieces)
    assert [word for word in everything if word in writer.margins] == writer.margins
    everything = [word for word in everything if word not in writer.margins]
    notes = writer.words("N")  # which wait for the end of their paragraph
    assert [word for word in everything if word not in notes] == writer.words("SA")
    assert [word for word in everything if word in notes] == notes
    assert not notices.messages

    data, size = Path("document").read_bytes(), 1 + seed % 9
    blocks = (data[at : at + size] for at in range(0, len(data), size))
    assert words_of(readers.read(blocks, format, None, "pipe", Metadata())) == writer.words("S")


FORMS = ["text", "lines", "markdown", "html", "epub", "srt", "vtt", "pdf", "docx"]


@pytest.mark.parametrize("form", FORMS)
def test_every_word_is_spoken_once_in_order_or_counted(form, notices):
    for seed in range(12):
        check(form, seed, notices)


@pytest.mark.full
@pytest.mark.parametrize("form", FORMS)
def test_the_same_holds_for_many_more_documents(form, notices):
    for seed in range(12, 300):
        check(form, seed, notices)
