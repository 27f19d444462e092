"""What a book hides, or gives in several forms."""

import pytest

from tests.support.books import write_epub
from tests.tts_cli.text.marked import shown
from tts_cli.text.marks import Chapter
from tts_cli.text.readers.html import sheets
from tts_cli.text.sources import from_file

BODY = "<p>One.</p><div class='key' id='k' epub:type='answer'><p>Two.</p></div>"


def read(body, css="", **options):
    files = {"css/a.css": css, "css/b.css": "@import 'a.css'; .key {display: none}"}
    write_epub("a.epub", [body], sheets=files, **options)
    return shown(from_file("a.epub").pieces)


@pytest.mark.parametrize(
    "css",
    [
        "p::before, .key { DISPLAY: NONE }",
        "/* } */ body > div p { visibility: hidden }",
        "@namespace epub 'http://www.idpf.org/2007/ops'; [epub|type~='answer'] {display: none}",
        "@import url(b.css);",
        "@media screen, print { .key {display: none} }",
        "#k {display: none} div.key {display: block}",
        "div {display: none !important} #k {display: block}",
        ".key {display: none} @media print { .key {display: block} }",
    ],
)
def test_what_a_style_sheet_hides_is_not_spoken(css):
    assert read(BODY, css) == "One."


@pytest.mark.parametrize(
    "css",
    [
        "/* .key {display: none} */ .key::after {display: none}",
        ".key {display: none} .key {display: block}",
        "@media print { .key {display: none} } @media amzn-mobi { .key {display: none} }",
        "@media (max-width: 300px) { .key {display: none} }",
        ".key {display: none} @media amzn-kf8 { .key {display: block} }",
        ".key {visibility: hidden} .key p {visibility: visible}",
        "body {display: none}",
        ".key {position: absolute; left: -999em}",
        "@import '../../../../etc/b.css'; @import 'missing.css'; }{ .key {",
    ],
)
def test_what_may_be_shown_is_spoken(css):
    assert read(BODY, css) == "One.|Two."


def test_a_style_element_hides_too_unless_the_element_itself_says_otherwise():
    assert (
        read("<style>i {display:none}</style><p>One <i>two</i> <i style='display:inline'>three</i>")
        == "One three"
    )


def test_a_hidden_note_is_still_counted(notices):
    assert read("<p>One.</p><aside epub:type='footnote'>Two.</aside>", "aside {display: none}") == "One."
    assert "1 note" in notices.text


def test_a_hidden_heading_still_starts_its_chapter():
    nav = "<nav epub:type='toc'><a href='c%200.xhtml#a'>Ebb</a></nav>"
    assert read("<h1 class='key'><a id='a'></a>Hidden</h1><p>One.</p>", "@import 'b.css';", nav=nav) == "One."
    assert Chapter("Ebb") in from_file("a.epub").pieces


def test_too_many_rules_are_not_applied_and_that_is_said(monkeypatch, notices):
    monkeypatch.setattr(sheets, "MOST_RULES", 1)
    assert read(BODY, "a, .key {display: none}") == "One.|Two."
    assert "over 1 rules" in notices.text


@pytest.mark.parametrize(
    ("namespace", "said"),
    [("http://www.xml-cml.org/schema", "Salt."), ("http://www.w3.org/1998/Math/MathML", "Case.")],
)
def test_a_switch_gives_the_first_form_that_can_be_read(namespace, said):
    case = f"<epub:case required-namespace='{namespace}'>Case.</epub:case>"
    assert read(f"<epub:switch>{case}<epub:default><p>Salt.</p></epub:default></epub:switch>") == said


@pytest.mark.parametrize(
    ("more", "is_spoken"), [("", False), ("The story starts on this very page, and goes on.", True)]
)
def test_contents_that_the_guide_points_into_are_set_aside_if_they_are_all_links(more, is_spoken):
    contents = f"<p id='t'>Menu</p><a href='c%200.xhtml'>Ebb</a>{more}"
    write_epub("a.epub", ["One. " * 100, contents], guide="<reference type='toc' href='c%201.xhtml#t'/>")
    assert ("Ebb" in shown(from_file("a.epub").pieces)) == is_spoken
