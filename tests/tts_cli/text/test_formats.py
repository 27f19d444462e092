"""What each reader makes of its format, before sentences are found or anything is spelled out."""

import re
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import tts_cli
from engines.errors import RequestError
from tests.support.books import write_epub
from tests.tts_cli.text.marked import cues
from tts_cli.config.settings import config_path
from tts_cli.text import readers
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import Chapter, Metadata, Pause
from tts_cli.text.sources import from_file, from_text


def text_of(pieces):
    """With | for any run of marks."""
    text = "".join(piece if isinstance(piece, str) else "|" for piece in pieces)
    return re.sub(r"\s*\|[\s|]*", "|", " ".join(text.split())).strip("| ")


def read(text, format, **options):
    """The same whether it comes whole or a character at a time."""
    whole = text_of(from_text(text, format, **options).pieces)
    assert text_of(from_text(iter(text), format, **options).pieces) == whole
    return whole


def chapters(source):
    return [piece.title for piece in source.pieces if isinstance(piece, Chapter)]


@pytest.mark.parametrize(
    ("html", "said"),
    [
        ('<section class="a pagebreak-before"><h2>Kept</h2>All.</section>', "Kept|All."),
        ("<p>In <ruby>Kyoto<rt>kyoh-toh</ruby> then.</p><p>More.", "In Kyoto then.|More."),
        ("<ruby>山<rp>(<rt>やま<rp>)</rp>道<rt>みち</ruby>を行く", "やまみちを行く"),
        ("<ruby>北京<rt>Běijīng</rt></ruby>很大", "北京很大"),
        ('<p>The ri<span class="pagenum">[Pg 12]</span>ver rose.', "The river rose."),
        ('<p>It <span class="pagenum">[Pg 12] rose.<p>It fell.', "It rose.|It fell."),
        ('<span class="pagenum"><a name="p">{iv}</a><p>Owls hunt.', "Owls hunt."),
        ('<h2 class="pagebreak">II</h2><div role="doc-pagebreak">12</div>Go.', "II|Go."),
        ("<p hidden>No.<p>Yes.<dialog>No.</dialog>", "Yes."),
        ("<html><head><title/></head><body><p>Yes.</p></body></html>", "Yes."),
        ("<p>In 1874.<sup>3</sup> Then 1875<sup>4, 5</sup> came.", "In 1874. Then 1875 came."),
        ('<p>A war<sup>a</sup> ended<a href="#n">[2]</a>.<sup><a href="#m">7</a></sup>', "A war ended."),
        ('<p>See part <a href="#two">2</a> now.', "See part 2 now."),
        ("<p>x<sup>2</sup>, 9 m<sup>2</sup>, 10<sup>-3</sup>, (a+b)<sup>2</sup>", "x², 9 m², 10⁻³, (a+b)²"),
        ("<p>2<sup>n</sup> and e<sup>x+1</sup>", "2^n and e^(x+1)"),
        ("<p>1<sup>st</sup>, XIX<sup>e</sup>, M<sup>me</sup>, 2.<sup>o</sup>", "1st, XIXe, Mme, 2.º"),
        ("<p>3<sup>1</sup>/<sub>2</sub> cups", "3 1/2 cups"),
        ('<p>He left<span class="footnote">Or fled.</span> at noon.', "He left at noon."),
        ('<p>He left<aside role="doc-footnote">Or fled.</aside> at noon.</p>', "He left at noon."),
        ('<p><img alt="T">he tide. <p><img alt="A"> boat.', "The tide.|A boat."),
        ('<div><img alt="Drop cap W"></div>\n<p>\nhen it rose.', "When it rose."),
        ('<p><img alt="T">The tide.', "The tide."),
        ('<p>Grade:<p><img alt="B">', "Grade:|B"),
        ("<table><tr><td>a<td><td>b<tr><td>c</table>", "a, b|c"),
    ],
)
def test_html_says_what_a_person_would_read_from_the_page(html, said):
    assert read(html, "html") == said


def test_a_note_that_is_kept_waits_for_the_end_of_its_paragraph():
    html = '<p>He left<span class="footnote">Or fled.</span> at noon.<p>Next.'
    assert read(html, "html", everything=True) == "He left at noon.|Or fled.|Next."


def test_a_comment_that_hides_the_rest_of_a_page_is_reported(tts):
    Path("a.html").write_text("<p>Seen.<!-- <p>Unseen.")
    assert "never closed" in tts("synth", "-f", "a.html", "--dry-run").err


def test_an_ncx_with_entities_of_html_keeps_its_chapters():
    points = "".join(
        f'<navPoint><navLabel><text>Part&nbsp;{at} & on</text></navLabel><content src="{link}"/></navPoint>'
        for at, link in enumerate(["c%200.xhtml", "c%200.xhtml#b"])
    )
    write_epub("a.epub", ['<p>One.</p><p><a id="b"/>Two.</p>'], ncx=f"<navMap>{points}</navMap>")
    assert chapters(from_file("a.epub", "epub")) == ["Part 0 & on", "Part 1 & on"]


def test_the_contents_are_the_nav_of_that_type_wherever_it_stands():
    nav = (
        '<nav epub:type="landmarks"><a href="c%200.xhtml">Start</a></nav>'
        '<nav epub:type="toc"><a href="c%200.xhtml"><b>Ebb</b></a><a href="c%201.xhtml">Flood</a></nav>'
    )
    write_epub("a.epub", ["<p>One.</p>", "<p>Two.</p>"], nav=nav)
    assert chapters(from_file("a.epub", "epub")) == ["Ebb", "Flood"]


@pytest.mark.parametrize(
    ("subtitles", "said"),
    [
        (cues(" \nhello<00:00:00.500><c> there</c>", "Next.", header="WEBVTT\n\n"), "hello there|Next."),
        (cues("The year\n1984", "Next.", header="1\n"), "The year 1984|Next."),
        (cues("Count to\n2", "Next.", header="1\n"), "Count to 2|Next."),
        ("1\n0:01 --> 0:02\nOne.\n2\n0:03 --> 0:04\nTwo.\n\n3\n\n0:05 --> 0:06\n\n3", "One.|Two.|3"),
        (
            cues(" \nwe<00:00.5> dig", "we dig\n ", "we dig\na hole", "a hole\n ", "a hole\n[Music]"),
            "we dig|a hole",
        ),
        ("0:05 --> 0:06\nLate.\n\n0:01 --> 0:02\nEarly.", "Early.|Late."),
        (cues("No.", "No.", "No. Never.", "Why?"), "No.|No.|No. Never.|Why?"),
        (cues("[bell rings]", "- MAN 2: Who?\n- (softly) Me."), "Who?|Me."),
        (cues("-Yes. -TOM: No."), "Yes.|No."),
        (cues("Ann: Hello.", "Bo (off): Hi."), "Hello.|Hi."),
        (
            cues("Listen: It is 10:30.", "We (my son and I) left."),
            "Listen: It is 10:30.|We (my son and I) left.",
        ),
    ],
)
def test_subtitles_say_each_spoken_word_once(subtitles, said):
    assert read(subtitles, "srt") == said


@pytest.mark.parametrize(
    ("markdown", "said"),
    [
        ("> [!WARNING]\n> Back up.", "Warning|Back up."),
        ("- [x] Done\n- [ ] Open\n1. [X] First", "Done|Open|1. First"),
        ("A claim.[^a-1] More.\n\n[^a-1]: A note.\n\nEnd.", "A claim. More.|End."),
        ("a*b and c*d, (a+b)*(c+d), x**2", "a*b and c*d, (a+b)*(c+d), x**2"),
        ("*un*likely, un*believ*able, 这是*重点*内容", "unlikely, unbelievable, 这是重点内容"),
        (r"So $x_1 = \frac{a*b}{2}$ and \(x^2 \, y_i\).", r"So $x_1 = \frac{a*b}{2}$ and \(x^2 \, y_i\)."),
        ("$$\na_1\n- b \\\\\n$$\n\n\\[\n\\{c\\}\n\\]", r"$$ a_1 - b \\ $$|\[ \{c\} \]"),
        ("# On $a_1 * b$\n```math\nx_2\n```", "On $a_1 * b$|$$x_2$$"),
        ("From $5 for **one** to $9 for _two_.", "From $5 for one to $9 for two."),
        ("9 m<sup>2</sup> by May 1<sup>st</sup>.<sup>4</sup>", "9 m² by May 1st."),
        ("Use `<think>` and `</think>`.\n```\n<think>\n```\nOn.", "Use <think> and </think>.|On."),
        ("<think>\nHm.\n</think># Answer\nGo.", "Answer|Go."),
        ("---\nNote: this never closes", "Note: this never closes"),
    ],
)
def test_markdown_says_its_words_and_keeps_its_formulas(markdown, said):
    assert read(markdown, "markdown") == said


@pytest.mark.parametrize("format", ["text", "lines", "markdown"])
def test_reasoning_is_left_out_and_a_mention_of_its_tag_is_not(format):
    assert read("<think>\nThe bus?\n</think>\n\nTake the train.", format) == "Take the train."
    assert read("The <think> tag opens it.", format) == "The <think> tag opens it."
    with pytest.raises(RequestError, match="no words"):
        from_text("<think>It was cut short", format)


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize("opening", ["<think>Hm.</think>\n", "It is $5. "])
def test_neither_reasoning_nor_a_price_holds_up_a_pipe(format, opening):
    def typing():
        yield from f"{opening}Go now. Then"
        raise AssertionError("read too far")

    text = ""
    for piece in readers.read_text(typing(), format, "pipe", Metadata()):
        text += piece if isinstance(piece, str) else ""
        if "Go now. " in text:
            return
    pytest.fail("The sentence never came.")


def test_note_marks_in_plain_text_go_and_powers_stay():
    text = "In 1874.³ A claim¹² of 5 km² fell.[3][4] So x² = a[3]."
    assert read(text, "text") == "In 1874. A claim of 5 km² fell. So x² = a[3]."


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_the_silence_of_macos_is_a_pause(format):
    assert Pause(0.5) in list(from_text(iter("Hello [[slnc 500]] world."), format).pieces)
    assert read("Hello [[slnc 500]] world.", format) == "Hello|world."


def test_numerals_alone_on_a_line_start_chapters():
    text = "C\n\nI\n\nThe Storm\n\nI\nwent out.\n\nCHAPTER II.\n\nMIX\n\n  XLIX.\nRain.\n\nL\n"
    assert chapters(from_text(text)) == chapters(from_text(iter(text))) == ["I", "CHAPTER II.", "XLIX.", "L"]


def test_a_title_may_follow_the_chapter_number_with_no_stop():
    assert chapters(from_text("CHAPTER XIII THE HILL\n\nChapter 3 is long.")) == ["CHAPTER XIII THE HILL"]


@pytest.mark.parametrize("format", ["html", "srt", "ssml"])
def test_a_format_that_is_read_whole_has_its_limit_from_the_table(format, monkeypatch):
    monkeypatch.setitem(FORMATS, format, replace(FORMATS[format], limit=20))
    with pytest.raises(RequestError, match="over 20 characters"):
        from_text(iter(cues("One.")), format)


def test_a_locked_book_is_refused():
    write_epub("a.epub", ["<p>One.</p>"])
    with zipfile.ZipFile("a.epub", "a") as book:
        book.writestr("META-INF/encryption.xml", '<a><CipherReference URI="text/c%200.xhtml"/></a>')
    with pytest.raises(RequestError, match="DRM"):
        from_file("a.epub")


def test_an_epub_is_told_by_its_opening():
    write_epub("book", ["<p>One.</p>"])
    assert text_of(from_file("book").pieces) == "One."


DOCUMENT = "Run it.[^1]\n\n```\nmake all\n```\n\n```\nmake clean\n```\n\n[^1]: Twice.\n"
NOTICE = "tts: a.md: left out 2 blocks of code, 1 note, 1 note mark (6 words). --everything keeps them."


def test_one_line_counts_what_was_left_out(tts):
    Path("a.md").write_text(DOCUMENT)
    assert tts("synth", "-f", "a.md", "-e", "tone", "-o", "a.wav").err.splitlines().count(NOTICE) == 1
    assert tts("batch", "a.md", "-e", "tone", "-o", "out").err.count(NOTICE) == 1


@pytest.mark.parametrize("way", ["flag", "variable", "config"])
def test_everything_can_be_kept(tts, monkeypatch, way):
    Path("a.md").write_text(DOCUMENT)
    if way == "variable":
        monkeypatch.setenv("TTS_EVERYTHING", "1")
    if way == "config":
        config_path().parent.mkdir(parents=True, exist_ok=True)
        config_path().write_text("everything = true")
    flags = ["--everything"] if way == "flag" else []
    result = tts("synth", "-f", "a.md", "-e", "tone", "--dry-run", *flags)
    assert "make clean" in result.out and "Twice." in result.out and "left out" not in result.err
    assert "left out" not in tts("batch", "a.md", "-e", "tone", "-o", "out", "--dry-run", *flags).err


def test_a_program_can_keep_everything():
    options = {"engine": "tone", "input_format": "markdown"}
    usual = tts_cli.synthesize(DOCUMENT, **options)
    assert tts_cli.synthesize(DOCUMENT, everything=True, **options).seconds > usual.seconds


def cpu_seconds(text, format):
    start = time.process_time()
    for _ in readers.read_text([text], format, "test", Metadata(), cast={"A": "alba"}):
        pass
    return time.process_time() - start


@pytest.mark.slow
@pytest.mark.parametrize("format", ["text", "markdown", "html", "srt", "ssml"])
@pytest.mark.parametrize(
    "opener",
    [
        "[ ",
        "<!-- > ",
        "<script> ",
        "<think> ",
        "\\( ",
        "$$ a ",
        "`` ` ",
        "<b>a ",
        "( ",
        "a\n",
        "[voice: ",
        "A: a\n",
    ],
)
def test_ten_times_the_openers_cost_about_ten_times_the_work(format, opener):
    start = "<speak>" if format == "ssml" else "0:01 --> 0:02\nGo "
    format = format.replace("ssml", "text")  # so that broken markup is read on
    few = min(cpu_seconds(start + opener * 5_000, format) for _ in range(3))
    assert cpu_seconds(start + opener * 50_000, format) < 30 * max(few, 0.005)
