"""Of a whole web page, the title and the article are read."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.books import write_epub
from tests.tts_cli.text.marked import shown
from tts_cli.text.marks import Chapter
from tts_cli.text.readers.article import sizes
from tts_cli.text.sources import from_file, from_text

PROSE = [
    f"In the {season} the miller opened the sluice at dawn, and the wheel turned until the light was gone. "
    f"Nobody in the valley could remember a {season} in which the stones had stood still for a whole day."
    for season in ("spring", "summer", "autumn", "winter")
]
TEXT = "".join(f"<p>{each}</p>" for each in PROSE)
LINKS = "".join(f'<li><a href="/{at}">Section {at}</a></li>' for at in range(12))
ARTICLE = "|".join(["The Mill", *PROSE])
STORY = '<meta property="article:published_time" content="2020-01-01">'


def page(content=f"<h1>The Mill</h1>{TEXT}", head="", tag="div"):
    return (
        f"<!doctype html><html><head><title>The Mill | Valley</title>{head}</head><body>"
        f'<div class="top"><ul>{LINKS}</ul></div><div class="cookie-bar">We use cookies.</div>'
        f'<{tag} class="post">{content}</{tag}>'
        '<div class="right"><h2>Most read</h2><a href="/x">A flood</a></div><footer>Our terms</footer></body></html>'
    )


def read(text, **options):
    return shown(from_text(text, "html", **options).pieces)


def titles(text):
    return [piece.title for piece in from_text(text, "html").pieces if isinstance(piece, Chapter)]


@pytest.mark.parametrize("tag", ["div", "main", "article"])
def test_the_title_and_the_article_are_read_and_the_rest_is_counted(notices, tag):
    assert read(page(tag=tag)) == ARTICLE
    assert "left out 2 blocks around the article (33 words)" in notices.text


def test_everything_reads_a_page_as_a_fragment_is_read():
    fragment = re.search("<body>(.*)</body>", page())[1]
    assert read(page(), everything=True) == read(fragment)
    assert "cookies" in read(fragment) and "Most read" in read(fragment)


def test_a_short_article_that_the_page_marks_is_read_without_edit_links_or_marks():
    text = (
        '<html><a href="#a">Jump</a><header>Log in</header><main><h2>Weirs<span class="mw-editsection">[edit]'
        '</span></h2><p>It held.<sup><a href="#n">[1]</a></sup></p></main><aside>Popular</aside></html>'
    )
    assert read(text) == "Weirs|It held."


def test_a_page_with_no_clear_article_is_read_whole():
    text = "<html><header>Valley Mill</header><p>Open daily.</p><footer>Ring first.</footer></html>"
    assert read(text) == "Valley Mill|Open daily.|Ring first."


def test_a_page_of_a_book_is_never_filtered():
    write_epub("a.epub", [f"<header>Part the first</header><main>{TEXT}</main><footer>A motto</footer>"])
    assert shown(from_file("a.epub").pieces) == "|".join(["Part the first", *PROSE, "A motto"])


@pytest.mark.parametrize("head", ["", STORY])
def test_headings_lists_tables_and_quotations_in_the_article_are_kept(head):
    more = "<h2>Comments</h2><ul><li>Oats</li></ul><table><tr><td>Rye</td></tr></table><blockquote>Hm.</blockquote>"
    assert (
        read(page(f"<h1>The Mill</h1>{TEXT}{more}<p>So.</p>", head)) == f"{ARTICLE}|Comments|Oats|Rye|Hm.|So."
    )


def test_what_a_site_puts_among_the_paragraphs_is_left_out():
    among = (
        '<div class="shareBar">Share this</div><figure><figcaption>A wheel</figcaption></figure>'
        '<p><a href="/y">Ten more mills to see</a></p><aside>A quotation again</aside>'
    )
    assert read(page("<h1>The Mill</h1>" + TEXT.replace("</p>", "</p>" + among, 1), STORY)) == ARTICLE


def test_the_label_of_an_advert_is_left_out_but_not_the_word():
    more = "<div><span>Advertisement</span></div><div><h2>Advertisement</h2></div><div>An <b>advert</b></div>"
    assert read(page(f"<h1>The Mill</h1>{TEXT}{more}", STORY)) == f"{ARTICLE}|Advertisement|An advert"


def test_a_wikis_list_of_references_is_counted_as_notes(notices):
    references = f'<div class="reflist"><ol class="references"><li>{PROSE[0]}</li></ol></div>'
    assert read(page(f"<h1>The Mill</h1>{TEXT}{references}")) == ARTICLE
    assert "1 section of notes" in notices.text


def test_a_section_whose_id_repeats_its_heading_is_kept():
    section = f'<div id="latest-floods"><h2>Latest floods</h2><p>{PROSE[0].upper()}</p></div>'
    assert f"|Latest floods|{PROSE[0].upper()}" in read(page(TEXT + section, STORY))


def test_an_article_is_read_though_only_its_appendix_is_marked_as_one():
    appendix = "".join(f"<p>{each.upper()}</p>" for each in PROSE[:3])
    said = read(
        page(f"<div><h1>The Mill</h1>{TEXT}</div><article>{appendix}</article>", STORY).replace("post", "x")
    )
    assert said.startswith(ARTICLE)


def test_a_headline_that_stands_apart_is_read_and_names_the_recording():
    text = page(TEXT, '<meta name="author" content="A. Writer">')
    text = text.replace('<div class="post">', '<header><h1>The Mill</h1></header><div class="post">')
    source = from_text(text, "html")
    assert shown(source.pieces) == ARTICLE
    assert (source.metadata.title, source.metadata.author) == ("The Mill", "A. Writer")
    assert titles(text) == ["The Mill"]


def test_a_page_past_the_limit_is_read_whole_and_says_so(notices, monkeypatch):
    monkeypatch.setattr(sizes, "MOST_ELEMENTS", 10)
    assert "cookies" in read(page())
    assert "is read whole" in notices.text


def test_parts_that_a_script_would_move_into_place_are_read_there():
    text = (
        '<p>One.</p><!--$?--><template id="B:0"></template><p>Loading</p><!--/$--><p>Four.</p>'
        '<div hidden id="S:0"><p>Two.</p><template id="P:1"></template></div>'
        '<div hidden id="S:1"><p>Three.</p></div><div hidden id="S:2">Never shown.</div>'
    )
    assert read(text) == "One.|Two.|Three.|Four."


def test_a_third_level_heading_starts_a_chapter_if_it_is_numbered():
    headings = ["by", "Letter 1", "The weir", "CHAPTER II.<br>Rain", "IX.&nbsp; THE STORM"]
    text = "".join(f"<h3>{each}</h3><p>Words.</p>" for each in headings)
    assert titles(text) == ["Letter 1", "CHAPTER II. Rain", "IX. THE STORM"]


def test_a_gutenberg_book_in_one_page_loses_only_the_notices():
    text = page(f'<h3>Chapter 1</h3>{TEXT}<p class="menu">Soup.</p>').replace(
        "<body>",
        "<body><pre>The Project Gutenberg eBook of Mills\n*** START OF THE PROJECT GUTENBERG EBOOK MILLS ***</pre>",
    )
    Path("a.htm").write_text(text)
    said = shown(from_file("a.htm").pieces)
    assert "Soup." in said and "Our terms" in said and "Gutenberg" not in said


def test_a_short_chapter_of_a_book_in_one_page_is_not_taken_for_its_surroundings():
    chapters = f"<div><h3>Chapter 1</h3>Rain.</div><div><h3>Chapter 2</h3>{TEXT * 3}</div>"
    said = read(page(f"{chapters}<div><h3>Chapter 3</h3>Sun.</div>"))
    assert said.startswith("Chapter 1|Rain.|") and said.endswith("|Chapter 3|Sun.")


@pytest.mark.parametrize("seed", range(25))
def test_each_word_of_any_page_is_read_in_order_or_counted(notices, seed):
    draw = random.Random(seed)
    words = (f"w{at}" for at in range(10**6))

    def element(depth):
        if not depth or draw.random() < 0.2:
            return f"<p>{' '.join(next(words) for _ in range(draw.choice([1, 5, 60])))}.</p>"
        tag = draw.choice(["div", "div", "section", "article", "main", "aside", "header", "footer", "a"])
        name = draw.choice(["", "post", "share", "caption", "related"])
        inside = "".join(element(depth - 1) for _ in range(draw.randint(1, 4)))
        return f'<{tag} class="{name}" href="/a">{inside}</{tag}>'

    text = f"<html>{draw.choice(['', STORY])}<body>{element(3)}{element(3)}</body></html>"
    given = re.findall(r"w\d+", text)
    said = re.findall(r"w\d+", read(text))
    counted = re.search(r"\(([\d,]+) words?\)", notices.text)
    assert said == [word for word in given if word in set(said)]
    assert len(said) + (int(counted[1].replace(",", "")) if counted else 0) == len(given)
    assert re.findall(r"w\d+", read(text, everything=True)) == given


def test_a_page_prints_no_warning_where_pysocks_is_not_installed():
    Path("a.html").write_text("<html><body><article>" + "<p>The tide turned at noon, as it does.</p>" * 30)
    code = (
        "import sys; sys.modules['socks'] = None; from tts_cli.text.sources import from_file;"
        "from_file('a.html'); assert 'trafilatura' in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
