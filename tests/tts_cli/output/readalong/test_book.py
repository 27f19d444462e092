"""-o book.epub, read back as a reading system would."""

import json
import signal
import zipfile
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import tts_cli
from tests.support.books import ReadAlong, epubcheck, png, seconds_of, write_epub
from tests.support.processes import until
from tests.support.tone import Tone, ToneSynthesizer, said
from tts_cli.warm import process

SAY = "synth", "-e", "tone", "--seed", 1
TWO = ["<h1>One</h1><p>It begins. It goes on.</p>", "<h1>Two</h1><p>It ends.</p>"]
MARKED = """\
<h1 id="top">A <small>hard</small> page</h1>
<p>She said <i>no. Then</i> she left.<a href="#n" epub:type="noteref">1</a> Fish &amp; chips&nbsp;cost 1 &lt; 2.</p>
<aside id="n" epub:type="footnote"><p>Or so they tell it in town.</p></aside>
<p>Read <a href="#top" id="link">the top. It is</a> short.<!-- so far --> <em>All of this leans.</em></p>
<p><ruby>Tokyo<rt>a city</rt></ruby> is lar&shy;ge<span epub:type="pagebreak" id="p2">2</span> and old.</p>
<p hidden="hidden">Nobody came.</p><p>Nobody came.</p>
<table><tbody><tr><td>Tea</td><td>two pounds</td></tr></tbody></table>
<p>Then <math xmlns="http://www.w3.org/1998/Math/MathML"><msup><mi>x</mi><mn>2</mn></msup></math> grows.</p>"""
OLD_PACKAGE = """\
<package xmlns="http://www.idpf.org/2007/opf" version="2.0" unique-identifier="id">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:opf="http://www.idpf.org/2007/opf">
<dc:identifier id="id" opf:scheme="URI">urn:x:old</dc:identifier><dc:title>Old</dc:title><dc:language>en</dc:language>
<dc:creator opf:role="aut" opf:file-as="Writer, A">A Writer</dc:creator><meta name="cover" content="art"/>
<dc:date opf:event="conversion">2020-01-01</dc:date><dc:date opf:event="publication">1851</dc:date></metadata>
<manifest><item id="one" href="one.html" media-type="application/xhtml+xml"/>
<item id="art" href="art.png" media-type="image/png"/>
<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/></manifest>
<spine toc="ncx"><itemref idref="one"/></spine></package>"""
OLD_CONTENTS = """\
<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" version="2005-1"><head><meta name="dtb:uid" content="urn:x:old"/>
</head><docTitle><text>Old</text></docTitle><navMap><navPoint id="a" playOrder="1"><navLabel><text>One &amp; all</text>
</navLabel><content src="one.html"/><navPoint id="b" playOrder="2"><navLabel><text>Prices</text></navLabel>
<content src="one.html#prices"/></navPoint></navPoint></navMap></ncx>"""
OLD_PAGE = """\
<?xml version="1.0" encoding="iso-8859-1"?>
<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "http://www.w3.org/TR/xhtml11/DTD/xhtml11.dtd">
<html xmlns="http://www.w3.org/1999/xhtml"><head><title></title>
<meta http-equiv="Content-Type" content="application/xhtml+xml; charset=iso-8859-1"/>
<meta http-equiv="Content-Style-Type" content="text/css"/></head><body>
<p><big>The</big> café&mdash;shut. <img src="art.png" alt="" width="50%"/></p>
<table id="prices" summary="" border="0" cellpadding="2"><tr><td align="right" valign="top">Tea.</td></tr></table>
<div><svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/></div></body></html>"""


def xhtml(body):
    return (
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        f"<head><title>x</title></head><body>{body}</body></html>"
    )


def write_old(path):
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/epub+zip")
        book.writestr(
            "META-INF/container.xml",
            '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container" version="1.0"><rootfiles>'
            '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
        )
        files = {"book.opf": OLD_PACKAGE, "toc.ncx": OLD_CONTENTS, "art.png": png()}
        for name, content in (files | {"one.html": OLD_PAGE.encode("latin-1")}).items():
            book.writestr(name, content)


def write_marked(path):
    """An EPUB 3, with one page that is as hard as pages come."""
    tts_cli.synthesize_to_file("Hi.", "plain.epub", engine="tone")
    with zipfile.ZipFile("plain.epub") as plain, zipfile.ZipFile(path, "w") as book:
        for name in plain.namelist():
            content = xhtml(MARKED) if name.endswith("001.xhtml") else plain.read(name)
            if name.endswith(".opf"):
                content = content.replace(b'id="chapter-001"', b'id="chapter-001" properties="mathml"')
            book.writestr(name, content)


@pytest.fixture
def made(tts):
    def make(*arguments, output="out.epub"):
        done = tts(*SAY, *arguments, "-o", output, "--json")
        assert done.status == 0, done.err
        book = ReadAlong(output)
        book.result = done.rows[0]
        return book

    return make


def sounds(book, clip):
    """How many seconds of the clip hum, and whether its ends are quiet."""
    samples, rate = book.audio(clip.file)
    own = np.abs(samples[round(clip.begin * rate) : round(clip.end * rate)])
    frames = own[: len(own) // 160 * 160].reshape(-1, 160).max(1) > 0.1
    return frames.sum() * 160 / rate, not frames[0] and not frames[-1]


def test_each_sentence_has_the_clip_in_which_it_is_said(made):
    write_epub("in.epub", TWO)
    book = made("-f", "in.epub")
    assert book.texts == ["One", "It begins.", "It goes on.", "Two", "It ends."]
    for clip in book.clips:
        assert sounds(book, clip) == (pytest.approx(0.05 * len(clip.text), abs=0.03), True)
    assert book.result["read_along"] == {"clips": 5, "pages": 2, "unplaced": 0}


def test_the_clips_leave_out_no_audio_and_the_package_adds_them_up(made):
    write_epub("in.epub", TWO)
    book = made("-f", "in.epub")
    for path, own in groupby(book.clips, lambda clip: clip.file):
        clips = list(own)
        samples, rate = book.audio(path)
        assert clips[0].begin == 0 and all(a.end == b.begin for a, b in pairwise(clips))
        assert len(samples) / rate == pytest.approx(clips[-1].end, abs=0.002)
    *parts, whole = map(seconds_of, book.meta("media:duration"))
    assert sum(parts) == pytest.approx(whole) == pytest.approx(book.result["audio_seconds"], abs=0.01)
    first = book.zip.infolist()[0]
    assert (first.filename, first.compress_type, first.extra) == ("mimetype", zipfile.ZIP_STORED, b"")


def test_joined_sentences_are_parted_at_their_pause_and_a_long_one_is_whole_again(made, monkeypatch):
    monkeypatch.setattr(Tone, "join_chars", 100)
    stream = ToneSynthesizer.stream

    def with_stops(self, segment, *rest):
        for char, chunk in zip(segment.spoken, stream(self, segment, *rest), strict=True):
            yield np.zeros({".": 4800, ",": 2400}[char], np.float32) if char in ".," else chunk
        return True

    monkeypatch.setattr(ToneSynthesizer, "stream", with_stops)
    long = "We sailed out of the harbour before the sun rose, and nobody on the quay knew where we meant to go then."
    book = made(f"Well, it is 1851. We left, at last. Good.\n\n{long}")
    assert book.result["heard"] == 3
    assert book.texts == ["Well, it is 1851.", "We left, at last.", "Good.", long]
    assert [sounds(book, clip) for clip in book.clips[1:3]] == [
        (pytest.approx(seconds, abs=0.03), True) for seconds in (0.05 * 16, 0.05 * 5)
    ]


def test_markup_is_kept_and_what_is_not_said_is_not_lit(made):
    write_marked("in.epub")
    book = made("-f", "in.epub")
    assert book.texts == [
        "A hard page",
        *("She said no.", "Then she left.", "Fish & chips cost 1 < 2."),
        *("Read", "the top.", "It is", "short.", "All of this leans."),  # a link is not cut in two
        *("Tokyoa city is lar\xadge2 and old.", "Nobody came.", "Teatwo pounds", "Then x2 grows."),
    ]
    page = book.xml(book.overlaid[0])
    source = ElementTree.fromstring(xhtml(MARKED).replace("&nbsp;", "\xa0").replace("&shy;", "\xad"))
    assert "".join(page[1].itertext()) == "".join(source[1].itertext())

    def elements(root):
        own = [
            each for each in root[1].iter() if each.get("class") != "tts-sentence" and each.tag[-2:] != "}i"
        ]
        return [(each.tag, {k: v for k, v in each.items() if not v.startswith("tts-")}) for each in own]

    assert elements(page) == elements(source)
    assert len(page.find(".//{*}p[@hidden]")) == 0


def test_a_note_that_is_said_after_its_paragraph_is_lit_where_it_stands(made):
    note = (
        '<span class="footnote">A long note, which says a great deal more than its own sentence does.</span>'
    )
    write_epub("in.epub", [f"<p>The whale{note} was very white. It swam.</p><p>So it ends.</p>"])
    book = made("-f", "in.epub", "--everything")
    assert [text[:14] for text in book.texts] == [
        *("The whale", "was very white", "It swam.", "A long note, w", "So it ends."),
    ]


def test_ruby_is_lit_whole_when_its_reading_is_said(made, monkeypatch):
    model = replace(Tone().models()[0], name="slow", languages=("ja",), voices=())
    monkeypatch.setattr(Tone, "models", lambda self: [model])
    monkeypatch.setattr(ToneSynthesizer, "sample_rate", 8000)  # slow enough for the guards
    body = "<p><ruby>山路<rt>やまみち</rt></ruby>を登る。「<ruby>智<rt>ち</rt></ruby>に働く。」</p>"
    write_epub("in.epub", [body], "ja")
    assert made("-f", "in.epub").texts == ["山路やまみちを登る。", "「智ちに働く。」"]


def test_only_the_chosen_chapters_get_audio_though_others_have_the_same_words(made):
    write_epub("in.epub", [xhtml("<h1>Again</h1><p>It is the same once more.</p>")] * 3)
    book = made("-f", "in.epub", "--chapters", 2)
    assert book.overlaid == ["text/c 1.xhtml"] and len(book.spine) == 3


def test_the_books_other_files_are_copied_as_they_are(made):
    write_epub("in.epub", TWO, cover=png(), sheets={"a.css": "p { color: red }"})
    before = Path("in.epub").read_bytes()
    book = made("-f", "in.epub")
    with zipfile.ZipFile("in.epub") as source:
        assert all(book.zip.read(name) == source.read(name) for name in ("text/a cover.png", "text/a.css"))
    links = [link.get("href") for link in book.xml("text/c 0.xhtml").iterfind(".//{*}link")]
    assert links == ["read-along/highlight.css", "a.css"] and Path("in.epub").read_bytes() == before


def test_old_overlays_and_their_audio_are_replaced(made):
    write_epub("in.epub", TWO)
    first = made("-f", "in.epub", output="first.epub")
    again = made("-f", "first.epub")
    assert again.clips == first.clips and sorted(again.zip.namelist()) == sorted(first.zip.namelist())
    assert again.zip.read("text/c 0.xhtml").count(b"<span") == 3
    part = made("-f", "first.epub", "--chapters", 2)
    assert part.overlaid == ["text/c 1.xhtml"] and len(part.meta("media:duration")) == 2
    assert sum(name.endswith((".mp3", ".smil")) for name in part.zip.namelist()) == 2


def test_epub_2_becomes_epub_3(made):
    write_old("in.epub")
    book = made("-f", "in.epub")
    assert book.texts == ["The café—shut.", "Tea."] and book.package.get("version") == "3.0"
    assert book.meta("file-as") == ["Writer, A"] and book.items["art"].get("properties") == "cover-image"
    nav = book.xml("contents.xhtml")
    assert [(a.text, a.get("href")) for a in nav.iterfind(".//{*}a")] == [
        ("One & all", "one.html"),
        ("Prices", "one.html#prices"),
    ]
    cell = book.xml("one.html").find(".//{*}td")
    assert cell.get("style") == "vertical-align: top; text-align: right; padding: 2px;"


def test_a_page_that_is_not_xml_is_mended_as_a_browser_would(made):
    write_epub(
        "in.epub", ['<p class=a>Salt & <b>pepper.</b><br>More<p><o:p>So &bogus; on.</o:p><a epub:type="x">']
    )
    assert made("-f", "in.epub").texts == ["Salt & pepper.", "More", "So &bogus; on."]


def test_any_other_text_gets_plain_pages_and_stays_text(made):
    Path("a.md").write_text(
        "# A \\<b> & c\n\nOne. Two ]]> \x1b[1mthree.\n\n- Eggs\n- Milk\n\n# Next\n\nHOST: Hi.\n"
    )
    Path("art.png").write_bytes(png())
    flags = (
        "--title",
        "</dc:title>\x01&",
        "--author",
        '"A" <w>',
        "--cover",
        "art.png",
        "--cast",
        "HOST=javert",
    )
    book = made("-f", "a.md", *flags)
    assert book.texts == ["A <b> & c", "One.", "Two ]]> three.", "Eggs", "Milk", "Next", "Hi."]
    assert [each.tag.split("}")[1] for each in book.xml(book.overlaid[0])[1]][:2] == ["h1", "p"]
    assert "".join(book.xml(book.overlaid[1])[1][1].itertext()) == "HOST: Hi."
    assert [a.text for a in book.xml("EPUB/contents.xhtml").iterfind(".//{*}a")] == ["A <b> & c", "Next"]
    assert [book.package.findtext(f".//{{*}}{name}") for name in ("title", "creator")] == [
        "</dc:title>&",
        flags[3],
    ]
    assert book.zip.read("EPUB/cover.png") == png()


def test_two_books_get_plain_pages(made):
    write_epub("a.epub", TWO[:1])
    write_epub("b.epub", TWO[1:])
    book = made("-f", "a.epub", "-f", "b.epub")
    assert book.texts[-2:] == ["Two", "It ends."] and book.path == "EPUB/package.opf"


@pytest.mark.slow
def test_a_pipe_may_bring_the_book_or_the_text(shell):
    write_epub("in.epub", TWO)
    assert shell(*SAY, "-o", "a.epub", stdin=Path("in.epub").read_bytes()).status == 0
    assert ReadAlong("a.epub").overlaid == ["text/c 0.xhtml", "text/c 1.xhtml"]
    text = "\n\n".join(f"Line {'x' * 70} {number}." for number in range(60))  # more than is read ahead
    assert shell(*SAY, "--speed", 4, "-o", "b.epub", stdin=text.encode()).status == 0
    assert ReadAlong("b.epub").texts == text.split("\n\n")


def test_a_sentence_that_cannot_be_placed_is_told_and_still_heard(made):
    hidden = "<p>Said before.</p><noembed><p>Never said.</p></noembed>"
    unseen = '<div hidden="hidden"><p/></div><p hidden="hidden"><b/><div>Only a browser shows this.</div></p>'
    write_epub("in.epub", ["<p>x</p>"])
    with zipfile.ZipFile("in.epub") as source, zipfile.ZipFile("odd.epub", "w") as odd:
        for name in source.namelist():
            odd.writestr(name, xhtml(hidden + unseen) if name.endswith("xhtml") else source.read(name))
    book = made("-f", "odd.epub")
    assert "'Only a browser shows this.' in chapter 1" in book.result["notices"][-1]["message"]
    assert book.texts == ["Said before."] and book.result["read_along"]["unplaced"] == 1
    assert book.clips[0].end == pytest.approx(book.result["audio_seconds"], abs=0.002)


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        (("-o", "in.epub"), "also an input"),
        (("-o", "a.epub", "--format", "wav"), "mp3 or m4a"),
        (("-o", "a.epub", "--subtitles", "a.srt"), "--subtitles"),
        (("-o", "a.epub", "--preset", "acx"), "MP3"),
    ],
)
def test_what_a_book_cannot_honour_is_refused_first(tts, tone_log, flags, mention):
    write_epub("in.epub", TWO)
    assert tts(*SAY, "-f", "in.epub", *flags).fails(2, mention) and not said(tone_log)


def test_a_damaged_picture_is_found_before_any_speech(tts, tone_log):
    write_epub("in.epub", TWO)
    with zipfile.ZipFile("in.epub", "a") as book:
        book.writestr("text/b.png", b"a picture")
    Path("in.epub").write_bytes(Path("in.epub").read_bytes().replace(b"a picture", b"a pixture"))
    assert tts(*SAY, "-f", "in.epub", "-o", "a.epub").fails(2, "b.png is damaged")
    assert not said(tone_log) and [path.name for path in Path().iterdir()] == ["in.epub"]


def test_a_book_that_lacks_a_segment_does_not_replace_the_old_one(tts, made):
    made("Hi.")
    assert tts(*SAY, "Hello. A mute one. Bye now.", "-o", "out.epub").status == 1
    assert ReadAlong("out.epub").texts == ["Hi."]
    assert ReadAlong("out.epub.partial/incomplete-out.epub").texts == ["Hello.", "Bye now."]


def test_a_preview_has_the_start_and_does_not_replace_a_long_book(tts, made):
    write_epub("in.epub", TWO)
    assert made("-f", "in.epub", "--preview", 1.3).texts == ["One", "It begins."]
    made("One. [pause:40] Two. [pause:40] Three.")
    assert tts(*SAY, "Hi.", "--preview", 1, "-o", "out.epub").fails(2, "would replace")


@pytest.mark.slow
def test_a_killed_run_leaves_no_book_and_resumes_to_the_same_one(shell, made, tone_log):
    write_epub("in.epub", [f"<h1>Part {n}</h1><p>{'Long ' * 16}{n}.</p>" for n in range(16)])
    arguments = *SAY, "-f", "in.epub", "--set", "rtf=0.05", "-o", "out.epub"
    run = shell.start(*arguments)
    until(lambda: any(Path("out.epub.partial").glob("*.take")))
    run.send_signal(signal.SIGKILL)
    run.wait()
    assert not Path("out.epub").exists()
    tone_log.unlink()
    assert shell(*arguments, "--resume").status == 0
    assert "Part zero" not in said(tone_log) and not list(Path().glob(".*"))
    assert ReadAlong("out.epub").clips == made("-f", "in.epub", output="fresh.epub").clips


@pytest.mark.slow
def test_a_warm_process_makes_the_same_book(shell, made):
    write_epub("in.epub", TWO)
    try:
        for source, text in (("-f", "in.epub"), ("-f", "-")):
            done = shell(*SAY, source, text, "--keep-warm", "1m", "-o", "a.epub", "--json", stdin=b"Hi. Bye.")
            assert json.loads(done.out)["read_along"]["unplaced"] == 0 and process.owner()
            cold = made("Hi. Bye.") if text == "-" else made(source, text)
            assert ReadAlong("a.epub").clips == cold.clips
    finally:
        process.stop()


@pytest.mark.slow
@pytest.mark.needs("epubcheck", "ffmpeg")
@pytest.mark.parametrize("kind", ["plain", "old", "marked"])
def test_epubcheck_passes_it(made, kind):
    Path("art.png").write_bytes(png(3))
    if kind == "plain":
        made("# One\n\nHi <there>.\n\n# Two\n\nBye.", "--input-format", "markdown", "--cover", "art.png")
    else:
        {"old": write_old, "marked": write_marked}[kind]("in.epub")
        made("-f", "in.epub", *(("--format", "m4a", "--title", "New") if kind == "old" else ()))
    # A page keeps its name, which links and bookmarks hold. Before version 5, epubcheck warns of ".html".
    assert [line for line in epubcheck("out.epub") if "HTM-014a" not in line] == []


@pytest.mark.full
def test_whisper_hears_each_clips_own_sentence(made, piper, monkeypatch):
    from engines.piper import Piper
    from tests.support.hearing import SENTENCES, hear, word_errors

    monkeypatch.setattr(Piper, "join_chars", 100)
    book = made(" ".join(SENTENCES[:4]), "-e", "piper")
    samples, rate = book.audio(book.clips[0].file)
    heard = hear([samples[round(clip.begin * rate) : round(clip.end * rate)] for clip in book.clips], rate)
    assert book.texts == SENTENCES[:4] and book.result["heard"] == 2
    assert all(word_errors([text], [own]) < 0.2 for text, own in zip(book.texts, heard, strict=True)), heard
