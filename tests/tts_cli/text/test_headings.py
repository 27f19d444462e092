"""Headings in many languages, their numbers, and the readings that a text gives for its words."""

import pytest

from tests.support.docx import write_docx
from tests.tts_cli.text.marked import cues, read
from tts_cli.text.marks import Chapter
from tts_cli.text.sources import from_file, from_text


def titles(text):
    whole, cut = (
        [piece.title for piece in from_text(given).pieces if isinstance(piece, Chapter)]
        for given in (text, iter(text))
    )
    assert whole == cut
    return whole


@pytest.mark.parametrize(
    "title",
    "Глава 12|ГЛАВА IV. Буря|Глава первая|Розділ 3|Rozdział drugi|3. fejezet|II. Bölüm|BİRİNCİ KISIM|Erstes Kapitel"
    "|Andra kapitlet|Chương 2: Dòng sông|Bab 4 Pulang|Κεφάλαιο 5|الفصل الأول|فصل ۳|פרק ב|अध्याय ३|บทที่ 2|제1장 출발"
    "|第十二章 过河|第3話|第一章天亮|プロローグ|Пролог".split("|"),
)
def test_a_chapter_is_found_in_many_languages(title):
    assert titles(f"Then.\n\n{title}\n\nNow.\n") == [title]


@pytest.mark.parametrize(
    "line",
    "Глава правительства — это премьер.|Глава 3 рассказывает о море|Часть людей ушла.|第一章讲述了他的童年。|第一回合"
    "|第三章では川を渡る|제1장은 짧다.|Bagian ini sangat penting bagi kami|Das letzte Kapitel".split("|"),
)
def test_a_sentence_about_a_chapter_starts_none(line):
    assert titles(f"Then.\n\n{line}\n\nNow.\n") == []


def test_a_chinese_heading_needs_no_blank_line():
    text = "第一章 出发\n　　天亮了。\n　　第二天到了。\n　　第二章 过河\n　　水很凉。\n"
    assert titles(text) == ["第一章 出发", "第二章 过河"]


def test_the_entries_of_a_russian_table_of_contents_start_no_chapters():
    chapters = "".join(f"Глава {number}\n\n{'Они шли весь день. ' * 20}\n\n" for number in (1, 2))
    assert titles(f"Содержание\n\nГлава 1\n\nГлава 2\n\n{chapters}") == ["Содержание", "Глава 1", "Глава 2"]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("html", "<h2><b>2.4.</b> Ergebnisse</h2>"),
        ("html", "<h5>2.4. Ergebnisse"),
        ("markdown", "### 2.4. Ergebnisse"),
    ],
)
def test_a_section_number_is_no_date(spoken, format, text):
    [said] = spoken(text, "--input-format", format, "-e", "pocket", "-l", "de")
    assert said.startswith("zwei")
    assert said.endswith("vier Ergebnisse")


def test_a_word_heading_has_its_number_read_plainly():
    write_docx("a.docx", "<p><pPr><pStyle val='Heading3'/></pPr>Chapter 02</p><p>Room 03</p>")
    assert [piece.strip() for piece in from_file("a.docx").pieces if isinstance(piece, str)] == [
        "Chapter 2",
        "Room 03",
    ]


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Chapter 02: Rain", "Chapter 2: Rain"),
        ("03. Rain", "3. Rain"),
        *(
            (same, same)
            for same in ("Agent 007", "07:30 Breakfast", "24.12. Heiligabend", "1.5 million", "01.02.2020")
        ),
    ],
)
def test_only_a_chapter_loses_its_leading_zero(heading, text):
    assert read(f"# {heading}\n", "markdown") == text


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_word_that_is_given_phonemes_is_said_alone(format):
    assert (
        read("Ask [Niamh](/niːv/) or [Mr X](/ˈmɪstə ɛks/), [sic] (/a/).", format)
        == "Ask Niamh or Mr X, [sic] (/a/)."
    )


def test_a_reading_after_a_japanese_word_is_counted_and_a_remark_is_spoken(notices):
    text = "薔薇（ばら）と蜻蛉《とんぼ》と犬（とてもかわいい）と猫（タマ）。"
    assert read(text) == "薔薇と蜻蛉と犬（とてもかわいい）と猫（タマ）。"
    assert "2 ruby annotations" in notices.text
    assert read(text, everything=True) == text


def test_a_hard_space_in_any_subtitle_is_a_space():
    assert read(cues(r"ten\hkilos"), "srt") == "ten kilos"
