import zipfile
from pathlib import Path

import docx
import pytest

from engines.errors import RequestError
from tests.support.docx import OFFICE, write_docx
from tests.tts_cli.text.marked import shown
from tts_cli.text.marks import Chapter, Metadata
from tts_cli.text.readers.docx import package
from tts_cli.text.sources import from_file

BEGIN, SEPARATE, END = (f"<r><fldChar fldCharType='{step}'/></r>" for step in ("begin", "separate", "end"))


def read(body, everything=False, **parts):
    write_docx("a.docx", body, **parts)
    return shown(from_file("a.docx", "docx", everything=everything).pieces)


def chapters():
    return [piece.title for piece in from_file("a.docx").pieces if isinstance(piece, Chapter)]


def paragraph(text, properties):
    return f"<p><pPr>{properties}</pPr>{text}</p>"


def code(text):
    return f"<r><instrText>{text}</instrText></r>"


@pytest.mark.parametrize("arguments", [["a.DOCX"], ["nameless"], ["a.txt", "--input-format", "docx"]])
def test_a_docx_is_told_by_its_name_its_opening_or_the_flag(spoken, arguments):
    write_docx(arguments[0], "<p>Hello there.</p>")
    assert spoken("-f", *arguments) == ["Hello there."]


def test_a_document_from_another_writer_is_read_in_order_with_its_metadata():
    document = docx.Document()
    document.core_properties.title = "Crossings"
    document.core_properties.author = "A Writer"
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.add_heading("Stores", 1)
    document.add_paragraph("Rope", "List Bullet")
    document.add_paragraph("Load it", "List Number")
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ["Item", "Count", "Oars", "4"], strict=True):
        cell.text = text
    document.add_heading("Detail", 3)
    document.add_comment(document.add_paragraph("Sail", "List Number").runs, "Too soon")
    document.save("a.docx")
    source = from_file("a.docx")
    assert shown(source.pieces) == "Stores|Rope|1. Load it|Item, Count|Oars, 4|Detail|2. Sail"
    assert source.metadata == Metadata("Crossings", "A Writer")
    assert chapters() == ["Stores"]


def test_a_chapter_is_any_paragraph_at_the_top_two_levels_of_the_outline():
    styles = "<style styleId='Top'><pPr><outlineLvl val='0'/></pPr></style>"
    styles += "<style styleId='Mine'><basedOn val='Top'/></style><style styleId='Loop'><basedOn val='Loop'/></style>"
    names = ["Heading1", "Heading2", "Heading3", "Mine", "Loop"]
    read("".join(paragraph(name, f"<pStyle val='{name}'/>") for name in names), styles=styles)
    assert chapters() == ["Heading1", "Heading2", "Mine"]


def test_a_typed_chapter_line_starts_one_only_where_there_are_no_headings():
    body = "<p>Chapter 1</p><p>It fell.</p><p>Chapter 2: Flood</p><p>It rose.</p>"
    read(body)
    assert chapters() == ["Chapter 1", "Chapter 2: Flood"]
    read(paragraph("Tides", "<pStyle val='Heading1'/>") + body)
    assert chapters() == ["Tides"]


def test_the_title_on_the_page_stands_in_for_properties_that_nobody_filled_in():
    document = docx.Document()
    document.add_paragraph("A draft")
    document.add_heading("Crossings", 0)
    document.save("a.docx")
    source = from_file("a.docx")
    assert (source.metadata, shown(source.pieces)) == (Metadata("Crossings"), "A draft|Crossings")


def test_labels_are_counted_as_word_counts_them():
    forms = [("upperRoman", "Part %1"), ("lowerLetter", "%1.%2)")]
    levels = "".join(
        f"<lvl ilvl='{at}'><start val='1'/><numFmt val='{form}'/><lvlText val='{text}'/></lvl>"
        for at, (form, text) in enumerate(forms)
    )
    numbering = (
        f"<abstractNum abstractNumId='7'>{levels}</abstractNum><num numId='1'><abstractNumId val='7'/></num>"
    )
    numbering += "<num numId='2'><abstractNumId val='7'/>"
    numbering += "<lvlOverride ilvl='0'><startOverride val='9'/></lvlOverride></num>"
    items = [(1, 0), (1, 1), (1, 1), (1, 0), (1, 1), (2, 0), (2, 0), (0, 0)]
    body = "".join(
        paragraph("x", f"<numPr><ilvl val='{depth}'/><numId val='{key}'/></numPr>") for key, depth in items
    )
    assert read(body, numbering=numbering) == "Part I x|I.a) x|I.b) x|Part II x|II.a) x|Part IX x|Part X x|x"


def test_a_deleted_paragraph_end_and_a_drop_cap_run_on():
    body = paragraph("<r><t>T</t></r>", "<framePr dropCap='drop'/>") + paragraph(
        "he tide", "<rPr><del/></rPr>"
    )
    assert read(f"{body}<p>turned.</p>") == "The tide turned."


def test_notes_and_text_boxes_do_not_cut_their_sentence(notices):
    box = "<r><pict><txbxContent><p>Boxed.</p></txbxContent></pict></r>"
    body = f"<p>The tide<r><footnote><p>A spring tide.</p></footnote></r>{box}turned.</p>"
    assert read(body) == "The tide turned.|Boxed."
    assert "1 note (3 words)" in notices.text
    assert read(body, everything=True) == "The tide turned.|A spring tide.|Boxed."


def test_a_contents_field_is_one_aside(notices):
    entry = f"Ebb{BEGIN}{code('PAGEREF a')}{SEPARATE}2{END}"
    body = f"<p>{BEGIN}{code(' TO')}{code('C ')}{SEPARATE}{entry}</p><p>{entry}</p><p>{END}After.</p>"
    assert read(body) == "After."
    assert "1 table of contents (4 words)" in notices.text


def test_a_field_shows_only_its_result_and_a_broken_one_hides_no_later_paragraph():
    inner = f"{BEGIN}{code('REF a')}{SEPARATE}operand{END}"
    assert read(f"<p>{BEGIN}{code('IF')}{inner}{SEPARATE}Yes{END}{BEGIN}</p><p>More.</p>") == "Yes|More."


def test_raised_text_symbols_and_formulas_keep_their_meaning():
    raised = "<r><rPr><vertAlign val='superscript'/></rPr><t>{}</t></r>".format
    body = (
        f"<p><r><t>10</t></r>{raised(1)}{raised(2)}<r><tab/><sym font='Symbol' char='F06D'/><t>m</t></r></p>"
    )
    x, two = (f"<m:r><m:t>{text}</m:t></m:r>" for text in ("x+1", "2"))
    body += (
        f"<p><m:oMath><m:sSup><m:e><m:d><m:e>{x}</m:e></m:d></m:e><m:sup>{two}</m:sup></m:sSup></m:oMath></p>"
    )
    assert read(body) == r"10¹² μm|\(( x+1 ) ^{2}\)"


def test_linked_files_are_not_opened_and_included_ones_are_reported(notices):
    write_docx("other.docx", "<p>Private.</p>")
    with zipfile.ZipFile("other.docx") as archive:
        target = archive.extract("word/document.xml", "outside")
    link = f"<Relationship Id='{{}}' Type='{OFFICE}/relationships/header' Target='{Path(target).resolve()}' {{}}/>"
    links = link.format("a", "TargetMode='External'") + link.format("b", "")
    assert read("<p>Public.</p><altChunk id='a'/>", everything=True, links=links) == "Public."
    assert "includes other documents" in notices.text


@pytest.mark.parametrize(
    ("content", "mention"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password"),
        (rb"{\rtf1 Hi}", "RTF"),
        (b"PK\3\4", "not a whole DOCX"),
    ],
)
def test_a_locked_misnamed_or_damaged_file_is_refused(tts, content, mention):
    Path("a.docx").write_bytes(content)
    assert tts("synth", "-f", "a.docx", "--dry-run").fails(2, "a.docx", mention)


@pytest.mark.parametrize(
    ("xml", "mention"),
    [
        ("<workbook/>", "not a Word document"),
        ("<document><body>", "not a whole DOCX"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><document><body/></document>", "document type"),
    ],
)
def test_a_main_part_that_word_would_not_open_is_refused(xml, mention):
    with zipfile.ZipFile("a.docx", "w") as archive:
        archive.writestr("word/document.xml", xml)
    with pytest.raises(RequestError, match=mention):
        from_file("a.docx")


@pytest.mark.parametrize("tags", ["tbl tr tc", "p r txbxContent", "sdt", "p ins smartTag", "p m:oMath m:d"])
def test_nesting_is_read_up_to_its_limit_and_refused_beyond(tags):
    def nested(depth):
        path = tags.split() * (depth // len(tags.split()))
        closing = "".join(f"</{tag}>" for tag in reversed(path))
        return "".join(f"<{tag}>" for tag in path) + f"<p>Deep.</p>{closing}"

    assert "Deep." in read(nested(package.DEEPEST - 5))
    with pytest.raises(RequestError, match="nested over 200 deep"):
        read(nested(package.DEEPEST + 3))


@pytest.mark.parametrize(("limit", "mention"), [("LARGEST_XML", "MB of text"), ("MOST_ELEMENTS", "elements")])
def test_each_limit_of_size_is_named_when_it_is_passed(monkeypatch, limit, mention):
    monkeypatch.setattr(package, limit, 10)
    with pytest.raises(RequestError, match=f"{mention}.*the limit for DOCX"):
        read("<p>One.</p>")
