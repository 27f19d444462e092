"""Tables, forms, line numbers, sections, and writing that runs from right to left."""

from dataclasses import replace
from pathlib import Path

import pytest
from reportlab.pdfbase import pdfmetrics, ttfonts

from tests.support.pdf import Field, Text, column, write_pdf
from tests.support.programs import require
from tests.tts_cli.text.marked import shown
from tts_cli.text.marks import Chapter
from tts_cli.text.readers.pdf import direction
from tts_cli.text.readers.pdf.lines import TextRun
from tts_cli.text.sources import from_file

LINES = ["The ferry left the quay at dawn and made", "for the outer islands with a cargo of mail"]
LINES += ["and flour while the gulls kept pace with", "it for an hour or more until the wind at"]
LINES += ["last rose from the west and drove them all", "back to the shelter of the harbour wall."]
STORY = " ".join(LINES)
DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")


def read(*pages, everything=False):
    write_pdf("a.pdf", pages)
    return shown(from_file("a.pdf", everything=everything).pieces)


def table(rows, step):
    return [
        Text(cell, 72 + step * x, 300 + 12 * y) for y, row in enumerate(rows) for x, cell in enumerate(row)
    ]


def test_the_cells_of_a_row_are_kept_apart():
    rows = [("Farm", "Goats", "Hens"), ("South", "300", "42"), ("East", "7", "250")]
    assert read(table(rows, 100)) == "Farm, Goats, Hens|South, 300, 42|East, 7, 250"


def test_figures_in_narrow_columns_are_kept_apart():
    assert read(table([("300", "420", "100"), ("700", "250", "200")], 26)) == "300, 420, 100|700, 250, 200"


def test_a_wide_space_does_not_cut_a_number_that_is_written_in_groups():
    page = [Text("The ferry carried over the year more than 10", width=200), Text("000 sacks of flour.", 281)]
    assert "10 000 sacks" in read(page)
    assert read(table([("300", "42")], 20)) == "300, 42"


def test_a_tab_after_a_label_is_no_cell():
    assert read(table([("2", "Methods"), ("(a)", "Boats")], 40)) == "2 Methods|(a) Boats"


def test_a_forms_values_are_read_beside_their_labels():
    page = [
        Text("Fruit:"),
        Text("Size:", y=130),
        Text("Ripe", 90, 160),
        Text("Washed", 90, 190),
        Text("PIN", y=220),
    ]
    page += [
        Field("choice", 110, 130, {"value": "l", "options": [("Small", "s"), ("Large", "l")]}),
        Field("textfield", 110, 100, {"value": "Apricots"}),
        Field("checkbox", 72, 160, {"checked": True}),
        Field("checkbox", 72, 190, {"checked": False}),
        Field("textfield", 110, 220, {"value": "1234", "fieldFlags": "password"}),
        Field("textfield", 300, 220, {"value": "Unseen", "annotationFlags": "hidden"}),
        Field("textfield", 72, 250, {"value": "Leave at the door."}),
    ]
    assert read(page) == "Fruit: Apricots|Size: Large|(X) Ripe|Washed|PIN|Leave at the door."


def test_a_value_fills_the_blank_in_its_sentence():
    page = [Text(f"I, {'_' * 20}, agree."), Field("textfield", 82, 100, {"value": "Ada"})]
    assert read(page) == "I, Ada , agree."


@pytest.mark.parametrize("x", [45, 320])
@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("is_drawn_apart", [False, True])
def test_line_numbers_are_counted_and_cut_no_sentence(notices, x, step, is_drawn_apart):
    texts = column(LINES * 3, y=200, width=225)
    numbers = [Text(str(at), x, text.y, 8) for at, text in enumerate(texts, 1) if at % step == 0]
    page = numbers + texts if is_drawn_apart else sorted(numbers + texts, key=lambda text: (text.y, text.x))
    assert read(page) == " ".join([STORY] * 3)
    assert f"{len(numbers)} line numbers" in notices.text
    assert "15" in read(page, everything=True)


def test_a_short_last_page_has_its_line_numbers_where_the_others_do():
    first = [*column(LINES, y=200, width=225), *(Text(str(at + 1), 45, 200 + 12 * at) for at in range(6))]
    assert read(first, [Text("7", 45, 200), Text("The end.", y=200)]) == f"{STORY}|The end."


@pytest.mark.parametrize("step", [1, 5])
def test_the_numbers_of_a_table_or_a_list_are_spoken(step):
    rows = [(str(step * at), "Ferries to the outer islands with mail and flour") for at in range(1, 7)]
    assert read(table(rows, 30)) == "|".join(map(" ".join, rows))


@pytest.mark.parametrize(("note", "said"), [("2 By the census.", "350 and"), ("", "350² and")])
def test_a_raised_number_on_a_figure_is_a_mark_if_the_page_has_its_note(note, said):
    page = [
        Text("They counted 350", raised="2"),
        Text("and more.", 151),
        *column(LINES, y=130),
        Text(note, y=600, size=7),
    ]
    assert said in read(page)


def sections(styles):
    page = [Text("A Crossing", y=60, size=20)]
    for at, (title, style) in enumerate(styles):
        page += [Text(title, y=100 + 110 * at, **style), *column(LINES, y=118 + 110 * at, width=225)]
    write_pdf("a.pdf", [page])
    return [piece.title for piece in from_file("a.pdf").pieces if isinstance(piece, Chapter)]


@pytest.mark.parametrize(
    ("titles", "style"),
    [
        (["Ebb", "Flow"], {"size": 13}),
        (["1 Ebb", "2 Flow"], {"font": "Times-Bold"}),
        (["I. EBB", "II. FLOW"], {}),
        (["Chapter 1", "Chapter 2"], {}),
    ],
)
def test_headings_within_a_page_start_chapters(titles, style):
    assert sections([(title, style) for title in titles]) == titles


def test_only_the_most_prominent_headings_do():
    large, bold = {"size": 14}, {"font": "Times-Bold"}
    assert sections([("Ebb", large), ("Mud", bold), ("Sand", bold), ("Flow", large)]) == ["Ebb", "Flow"]
    assert sections([("Figure 1: Ebb", bold), ("Figure 2: Flow", bold), ("Mud", {}), ("Sand", {})]) == []


def glyphs(shown, order):
    """`shown` is from left to right, and is drawn in that `order`."""
    placed = [TextRun(letter, 5 * at, 5 * at + 5, 0, 10) for at, letter in enumerate(shown)]
    return placed[::order]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ([".", "مث", " 2019 ", "ماع"], "عام 2019 ثم."),
        (["New York ", "ריעב", " 12.5% ", "התלע"], "עלתה 12.5% בעיר New York"),
        (["(", "בוט", ") ", "רקוב"], "בוקר (טוב)"),
        ([")", "בוט", "( ", "רקוב"], "בוקר (טוב)"),
        (["They said ", "בוט רקוב", " to all of us."], "They said בוקר טוב to all of us."),
        (["\ufee1\ufefc\ufeb3"], "سلام"),
    ],
)
def test_letters_are_put_in_reading_order_by_their_places(parts, text, order):
    [run] = direction.words(glyphs("".join(parts), order))
    assert run.text.strip() == text


def test_hebrew_columns_are_read_from_the_right():
    if not DEJAVU.exists():
        require("fonts-dejavu-core")
    pdfmetrics.registerFont(ttfonts.TTFont("DejaVu", DEJAVU))
    lines = [f"הילד הלך לבית הספר בבוקר וחזר הביתה {letter}" for letter in "אבגדהוזח"]
    right = column([line[::-1] for line in lines[:4]], x=315, width=225)
    left = column([line[::-1] for line in lines[4:]], width=225)
    page = [replace(text, font="DejaVu") for row in zip(left, right, strict=True) for text in row]
    assert read(page) == " ".join(lines)
