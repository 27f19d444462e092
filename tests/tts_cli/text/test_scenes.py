"""Breaks between scenes, in every format."""

import pytest
from reportlab.pdfgen.canvas import Canvas

from tests.support.docx import write_docx
from tests.support.pdf import Text, column, write_pdf
from tests.tts_cli.text.marked import cues, read, shown
from tts_cli.text.sources import from_file


@pytest.mark.parametrize(
    "line", ["* * *", "***", "   *    *    *    *", "---", "_____", "#", "⁂", "~ ~ ~", "• • •"]
)
@pytest.mark.parametrize("format", ["text", "lines", "markdown", "html"])
def test_a_line_of_ornaments_ends_a_scene(format, line):
    template = "<p>One.<p>{}<p>Two." if format == "html" else "One.\n\n{}\n\nTwo."
    assert read(template.format(line), format) == "One.|§|Two."


@pytest.mark.parametrize(
    ("format", "text"),
    [("text", "One.\n* * *\nTwo."), ("html", "<p>One.<hr>Two."), ("markdown", "One.\n\n<hr>\n\nTwo.")],
)
def test_so_does_a_rule_and_stars_need_no_blank_lines(format, text):
    assert read(text, format) == "One.|§|Two."


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("text", "Title\n-----\n\nOne."),
        ("text", "One * * * two.\n\n* three\n\n--\nAnn"),
        ("markdown", "Title\n-----\n\nOne."),
        ("markdown", "---\ntitle: A\n---\nOne."),
        ("markdown", "| a | b |\n| --- | --- |\n| 1 | 2 |"),
        ("srt", cues("One.", "* * *", "Two.")),
    ],
)
def test_an_underline_or_a_sign_in_a_line_does_not(format, text):
    assert "§" not in read(text, format)


@pytest.mark.parametrize(
    "rule",
    [
        "<p>* * *</p>",
        "<p><pPr><pBdr><bottom val='single'/></pBdr></pPr></p>",
        "<p><r><pict><rect hr='t'/></pict></r></p>",
    ],
)
def test_a_scene_ends_in_docx(rule):
    write_docx("a.docx", f"<p>One.</p>{rule}<p>Two.</p><p></p><p>Three.</p>")
    assert shown(from_file("a.docx").pieces) == "One.|§|Two.|Three."


@pytest.mark.parametrize("stars", ["* * *", "*        *        *"])
@pytest.mark.parametrize("y", [124, 136])
def test_stars_end_a_scene_on_every_page_of_a_pdf(stars, y):
    def page(word):
        lines = [
            f"The {word} was a long way from the harbour, and nobody on board had seen land for",
            f"as long as the {word} had sailed, many weeks.¶",
        ]
        return [*column(lines), Text(stars, 280, y), *column(lines, y=2 * y - 112)]

    write_pdf("a.pdf", [page(word) for word in ("ship", "boat", "raft", "barge")])
    assert shown(from_file("a.pdf").pieces).count("weeks.|§|The") == 4


@pytest.mark.parametrize(("heights", "scenes"), [([680], 1), ([698], 0), ([600], 0), ([680, 500, 400], 0)])
def test_a_drawn_rule_ends_a_scene_unless_it_underlines_or_is_a_table_s(heights, scenes):
    canvas = Canvas("a.pdf")
    canvas.drawString(72, 700, "It ended.")
    canvas.drawString(72, 650, "It began.")
    for y in heights:
        canvas.line(250, y, 350, y)
    canvas.save()
    assert shown(from_file("a.pdf").pieces).count("§") == scenes
