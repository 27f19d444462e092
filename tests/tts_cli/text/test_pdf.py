from dataclasses import replace
from pathlib import Path

import pytest

from engines.errors import RequestError
from tests.support.pdf import Bookmark, Garbled, Picture, Text, column, write_pdf
from tests.tts_cli.text.marked import shown
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import Chapter, Metadata
from tts_cli.text.readers.pdf import file, outline
from tts_cli.text.readers.pdf.characters import _cleaned, read_page
from tts_cli.text.readers.pdf.hyphens import Vocabulary
from tts_cli.text.readers.programs import Program
from tts_cli.text.sources import from_file

LEFT = ["The ferry left the quay at dawn and made", "for the outer islands with a cargo of mail"]
LEFT += ["and flour while the gulls kept pace with", "it for an hour or more until the wind at"]
RIGHT = ["last rose from the west and drove them all", "back to the shelter of the harbour wall"]
RIGHT += ["where they sat out the storm in a row and", "watched the grey water climb the steps."]
STORY = " ".join(LEFT + RIGHT)


@pytest.fixture(autouse=True)
def no_tesseract(monkeypatch):
    """test_programs.py has the tests with it."""
    monkeypatch.setattr(Program, "find", lambda self: None)


def read(*pages, everything=False, **options):
    write_pdf("a.pdf", pages, **options)
    return shown(from_file("a.pdf", everything=everything).pieces)


def chapters(*pages):
    """Each title, with the first word after it."""
    write_pdf("a.pdf", pages)
    pieces = list(from_file("a.pdf").pieces)
    marks = [at for at, piece in enumerate(pieces) if isinstance(piece, Chapter)]
    return [(pieces[at].title, shown(pieces[at:]).split("|")[0].split()[0]) for at in marks]


@pytest.mark.parametrize("arguments", [["a.PDF"], ["nameless"], ["a.txt", "--input-format", "pdf"]])
def test_a_pdf_is_told_by_its_name_its_opening_or_the_flag(spoken, arguments):
    write_pdf(arguments[0], [[Text("Hello there.")]])
    assert spoken("-f", *arguments) == ["Hello there."]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("order", ["in order", "backwards", "right first", "across"])
def test_columns_under_a_title_are_read_in_order_however_they_are_drawn(order, turned):
    top = [Text("A Crossing", 250, 80, 18), *column(["An abstract that runs over", "both columns.¶"], y=110)]
    left = column(LEFT, y=160, width=225)
    right = column(RIGHT, x=315, y=160, width=225)
    page = {
        "in order": top + left + right,
        "backwards": (top + left + right)[::-1],
        "right first": right + left + top,
        "across": top + [text for row in zip(left, right, strict=True) for text in row],
    }[order]
    assert read(page, turned=turned) == f"A Crossing|An abstract that runs over both columns.|{STORY}"


def test_a_table_is_read_by_rows():
    rows = [
        (name, f"leaves from the north quay at {hour}") for name, hour in zip("ABCD", "6789", strict=True)
    ]
    page = [
        Text(cell, 72 + 150 * x, 100 + 12 * y) for y, row in enumerate(rows) for x, cell in enumerate(row)
    ]
    assert read(page) == "|".join(map(", ".join, rows))


def test_a_short_line_an_indent_a_gap_or_a_bullet_starts_a_paragraph():
    page = column([LEFT[0], "a halt.¶", "Then it went on, and did not stop again."], width=225)
    page += [Text("Night fell on the water as it went by.", 90, 136, width=207)]
    page += column(
        ["Morning came with a list of things", "• rope and tar for the winter's work"], y=170, width=225
    )
    assert read(page).split("|") == [
        f"{LEFT[0]} a halt.",
        "Then it went on, and did not stop again.",
        "Night fell on the water as it went by.",
        "Morning came with a list of things",
        "rope and tar for the winter's work",
    ]


def test_double_spaced_lines_are_one_paragraph():
    assert read([Text(line, y=100 + 24 * at, width=400) for at, line in enumerate(LEFT + RIGHT)]) == STORY


@pytest.mark.parametrize(
    ("first", "second", "elsewhere", "joined"),
    [
        ("the har-", "bour wall", "", "the harbour wall"),
        ("a co-", "op shop", "the co-op", "a co-op shop"),
        ("a well-", "known bay", "well and known", "a well-known bay"),
        ("for some-", "thing new", "some thing or something", "for something new"),
        ("the Anglo-", "Saxon shore", "", "the Anglo-Saxon shore"),
        ("an up-to-", "date chart", "", "an up-to-date chart"),
        ("pages 12-", "14", "", "pages 12-14"),
        ("both pre-", "and post-war", "", "both pre- and post-war"),
        ("at sea -", "or not", "", "at sea - or not"),
        ("soft\xad", "ly", "", "softly"),
        ("海の", "音", "", "海の音"),
    ],
)
def test_a_hyphen_at_a_line_end_stays_only_if_the_word_has_it(first, second, elsewhere, joined):
    assert Vocabulary([first, second, elsewhere]).ending(first, second) + second == joined


def test_a_document_that_never_breaks_words_keeps_its_hyphens():
    lines = ["a bay-", "side inn and a lay-", "by, then another lay-by"]
    assert Vocabulary(lines).ending("a bay-", "side inn") == "a bay-"


def test_ligatures_and_loose_accents_become_letters():
    assert read([Text("Z¨urich isn´t here.")]) == "Zürich isn´t here."
    assert [_cleaned(word) for word in ("ﬁrst", "o\x1ece")] == ["first", "office"]


def test_a_drop_cap_starts_its_word():
    page = [
        Text("T", 72, 112, 30),
        *column(["he ferry left at dawn and made", "for the isles.¶"], 92, 100, 200),
    ]
    assert read(page) == "The ferry left at dawn and made for the isles."


def test_heads_and_numbers_do_not_cut_a_word_that_spans_pages(notices):
    bodies = [[*LEFT[:3], "it for an hour or more un-"], ["til the wind at", *RIGHT[:2]], RIGHT[2:]]
    pages = [
        [Text("Crossings", y=40), *column(lines), Text(f"- {number} -", 300, 750)]
        for number, lines in enumerate(bodies, 11)
    ]
    assert read(*pages) == STORY
    assert "3 running heads, 3 page numbers" in notices.text
    assert read(*pages, everything=True) == f"{STORY}|Crossings|- 11 -|Crossings|- 12 -|Crossings|- 13 -"


def test_a_head_that_changes_is_told_by_its_page_number():
    heads = ["vii Tides", "Winds viii", "ix Charts"]
    assert read(*([Text(head, y=40), Text(f"On {head}.")] for head in heads)) == "|".join(
        f"On {head}." for head in heads
    )


def test_headings_a_year_and_a_refrain_are_not_running_heads():
    pages = [
        [Text(f"Chapter {number}", size=16), *column(LEFT + RIGHT, y=140), Text("Heave away.", y=400)]
        for number in (1, 2, 3)
    ]
    expected = "|".join(f"Chapter {number}|{STORY}|Heave away." for number in (1, 2, 3))
    assert read(*pages, [Text("1987", y=750)]) == f"{expected}|1987"


def test_a_footnote_needs_its_mark_in_the_text(notices):
    first = [Text("It was late.", y=76, raised="1"), *column(LEFT)]
    first += column(["1 By the harbour clock, which", "was slow.¶"], y=700, size=8)
    second = [*column(RIGHT), Text("2 boats were lost.", y=600, size=8)]
    assert read(first, second) == f"It was late.|{STORY}|2 boats were lost."
    assert "1 note, 1 note mark" in notices.text
    assert f"{STORY}|1 By the harbour clock, which was slow." in read(first, second, everything=True)


def test_a_power_is_not_a_note_mark():
    assert read([Text("It covers 9 m", raised="2")]) == "It covers 9 m²"


def test_a_figure_waits_for_the_end_of_the_paragraph():
    first = [Text("Fathoms", 100, 400, angle=90), *column(LEFT)]
    second = [Text("Depth", 200, 90), Text("Figure 1: The bay.", y=120), *column(RIGHT, y=160)]
    assert read(first, second) == f"{STORY}|Fathoms|Depth|Figure 1: The bay."


def test_a_listing_waits_for_the_end_of_the_paragraph():
    listing = [Text("1 {"), Text("2 for (tide = 0; tide < 10; tide += 1)", y=130, width=460)]
    second = [*listing, Text("Figure 1: The loop.", y=170), *column(RIGHT, y=220)]
    assert read(column(LEFT), second).startswith(f"{STORY}|1 ")


def test_a_stamp_along_the_edge_is_left_out(notices):
    assert read([Text("Draft copy", 30, 400, angle=90), *column(LEFT + RIGHT)]) == STORY
    assert "1 running head (2 words)" in notices.text


def test_heads_beside_the_text_are_left_out_but_a_label_there_is_not():
    pages = [
        [Text("Tides", 20, 100), Text(str(number), 20, 160), *column(LEFT + RIGHT, x=120, width=400)]
        for number in range(41, 47)
    ]
    for page in (pages[0], pages[2]):
        page.append(Text("Note", 20, 300))
    assert read(*pages).split("|") == [STORY, "Note", STORY, STORY, "Note", STORY, STORY, STORY]


def test_rows_of_figures_and_a_heading_over_code_stay_apart():
    rows = column(["0.47 0.40 0.03 0.31", "0.60 0.07 0.60 0.42"], width=200)
    page = [*rows, Text("Reading the tables of the tides", y=200, size=16), Text("int tide;", y=214)]
    assert len(read(page).split("|")) == 4


def test_printed_contents_are_left_out_but_a_price_list_is_not(notices):
    def listed(numbers):
        return [Text(f"Soup . . . . . . {number}", y=200 + 12 * at) for at, number in enumerate(numbers)]

    assert (
        read([Text("Contents", y=180), *listed([1, 1, 2, 2])], listed([2, 1, 2, 1]))
        == "Soup 2|Soup 1|Soup 2|Soup 1"
    )
    assert "1 table of contents" in notices.text


def test_chapters_start_where_the_outline_points():
    first = [
        Bookmark("One"),
        Text("First."),
        Bookmark("A section", 1),
        Bookmark("Two", y=290),
        Text("Second.", y=300),
    ]
    third = [Text("Before.", y=200), Bookmark("4 Four"), Text("Far on.", y=250), Text("FOUR", y=300)]
    expected = [("One", "First."), ("Two", "Second."), ("Three", "Before."), ("4 Four", "FOUR")]
    assert chapters(first, [Bookmark("Three")], third) == expected


def test_the_outline_is_followed_into_a_lone_root_and_into_parts():
    levels = {"Tides": 0, "Part I": 1, "Ebb": 2, "Detail": 3, "Afterword": 1, "Thanks": 2}
    pages = [[Bookmark(title, level), Text(title, y=300)] for title, level in levels.items()]
    assert [title for title, _ in chapters(*pages)] == ["Tides", "Part I", "Ebb", "Afterword"]


def test_an_entry_that_holds_very_many_pages_is_a_part(monkeypatch):
    monkeypatch.setattr(outline, "LONGEST_CHAPTER", 2)
    levels = {"Guide": 0, "Ebb": 1, "Flood": 1, "Questions": 0, "Why": 1}
    pages = [[Bookmark(title, level), Text(title, y=300)] for title, level in levels.items()]
    assert [title for title, _ in chapters(*pages)] == ["Guide", "Ebb", "Flood", "Questions"]


def test_without_an_outline_chapters_are_the_large_headings_that_open_pages():
    def page(heading, size):
        return [Text(heading, size=size), *column(LEFT + RIGHT, y=140), Text("A section", y=300, size=14)]

    headings = {"Tides": 30, "Ebb": 20, "By chance": 14, "Flood": 20, "Chapter 9": 10, "Slack": 20}
    found = chapters(*(page(*heading) for heading in headings.items()))
    assert [title for title, _ in found] == ["Ebb", "Flood", "Chapter 9", "Slack"]


def test_chapters_are_listed_and_chosen_from_a_pipe(shell):
    entries = [Text(f"Tide, {number}, {number + 1}", y=120 + 12 * number) for number in range(12)]
    pages = [[Bookmark("Ebb"), Text("It fell.")], [Bookmark("Flood"), Text("It rose at last.")]]
    write_pdf("a.pdf", [*pages, [Bookmark("Index"), Text("Index"), *entries]])
    data = Path("a.pdf").read_bytes()
    rows = shell("chapters", "-", "--json", stdin=data).rows
    assert [(row["title"], row["included"]) for row in rows] == [
        ("Ebb", True),
        ("Flood", True),
        ("Index", False),
    ]
    chosen = shell("synth", "--input-format", "pdf", "--chapters", 2, "--dry-run", stdin=data)
    assert chosen.out == "It rose at last.\n"


def test_metadata_is_taken_unless_a_program_made_it_up():
    write_pdf("a.pdf", [column(LEFT + RIGHT)], title="Crossings", author="A Writer", lang="en-GB")
    assert from_file("a.pdf").metadata == Metadata("Crossings", "A Writer", "en-GB")
    write_pdf(
        "a.pdf", [column(LEFT + RIGHT)], title="Microsoft Word - a.doc", author="anonymous", lang="de-DE"
    )
    assert from_file("a.pdf").metadata == Metadata()


def test_a_scan_is_refused_even_with_numbers_stamped_on_it(tts):
    write_pdf("a.pdf", [[Picture(), Text(str(number), y=760)] for number in (1, 2)])
    assert tts("synth", "-f", "a.pdf", "--dry-run").fails(2, "a.pdf", "scan", "install Tesseract")


def test_scanned_pages_among_text_are_reported_and_blank_ones_are_not(notices):
    assert read([Text("One.")], [Picture()], [Picture()], [], [Picture()]) == "One."
    assert "pages 2-3, 5 have no text" in notices.text


def test_text_in_a_font_that_names_no_letters_is_reported(notices):
    garbled = Garbled(b"7KH\x03WLGH\x03URVH\x03DQG\x03IHOO\x03DJDLQ")
    assert read([*column(LEFT + RIGHT), garbled]) == STORY
    assert "page 1 has text in a font that cannot be read" in notices.text
    with pytest.raises(RequestError, match="no text that can be read"):
        read([garbled])


def test_a_password_is_refused_but_mere_restrictions_are_not():
    from reportlab.lib.pdfencrypt import StandardEncryption

    with pytest.raises(RequestError, match=r"locked with a password.*qpdf"):
        read([Text("One.")], encrypt="secret")
    assert read([Text("One.")], encrypt=StandardEncryption("", "owner", canPrint=0)) == "One."


def test_a_damaged_file_is_refused_and_one_cut_short_is_reported(notices):
    write_pdf("a.pdf", [[Text("One.")]])
    whole = Path("a.pdf").read_bytes()
    for broken in (whole[:300], b"", b"<html>Not found</html>"):
        Path("a.pdf").write_bytes(broken)
        with pytest.raises(RequestError, match="damaged, or is not a PDF"):
            from_file("a.pdf", "pdf")
    Path("a.pdf").write_bytes(whole[:-7])
    assert shown(from_file("a.pdf").pieces) == "One."
    assert "cut short" in notices.text


@pytest.mark.parametrize(
    ("module", "limit", "unit"),
    [
        (file, "MOST_PAGES", "pages"),
        (file, "MOST_CHARACTERS", "characters"),
        (file, "MOST_ON_A_PAGE", "characters"),
        (file, "MOST_SPANS", "lines and cells"),
        (outline, "MOST_ENTRIES", "chapters"),
    ],
)
def test_each_limit_is_named_when_it_is_passed(monkeypatch, module, limit, unit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(RequestError, match=f"over 1 {unit}, the limit for PDF"):
        read([Bookmark("A"), Text("One.")], [Bookmark("B"), Text("Two.")])


def test_too_many_characters_are_refused_before_the_pages_are_read(monkeypatch):
    pages_read = []
    monkeypatch.setattr(file, "MOST_CHARACTERS", 30)
    monkeypatch.setattr(file, "read_page", lambda page, at: pages_read.append(at) or read_page(page, at))
    with pytest.raises(RequestError, match="over 30 characters"):
        read(*[[Text("One.")]] * 10)
    assert pages_read == [0]


def test_the_file_size_is_limited_by_the_table(monkeypatch):
    monkeypatch.setitem(FORMATS, "pdf", replace(FORMATS["pdf"], limit=100))
    with pytest.raises(RequestError, match="MB, the limit for PDF"):
        read([Text("One.")])
