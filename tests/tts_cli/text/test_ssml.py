import random
import re
from pathlib import Path

import pytest

from engines.errors import RequestError
from tests.tts_cli.text.marked import cut, merged, places, read, shown
from tts_cli.text import readers
from tts_cli.text.marks import LanguageChange, Metadata, Prosody, VoiceChange
from tts_cli.text.sources import from_file, from_text
from tts_cli.text.spelling import rules_for, spell

PROLOG = '\ufeff<?xml version="1.0"?>\n<!-- a > b -->\n<!DOCTYPE speak PUBLIC "a" "b.dtd">\n'


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("<p><s>A</s><s>b\n\nc</s></p>d", "A|b c|d"),
        ('A<break time="250ms"/>b<break strength="strong">c<break time=2s/>', "A (0.25s) b (0.9s) c (2s)"),
        ('<voice name="x">A<voice name="y_Z">b</voice>c</voice>d', "<x> A <y_Z> b <x> c <> d"),
        ('<voice gender="female" xml:lang="fr">A</voice>', "{fr} A {}"),
        ('<p xml:lang="de">A<lang xml:lang="fr">b</lang>c</p>', "{de} A {fr} b {de} c {}"),
        ('<s xml:lang="en-US">A</s>', "A"),
        ('<voice name="x"><lang xml:lang="en-US">A</lang></voice>', "<x> {en-US} A {} <>"),
        ('The <sub alias="web">W<b>W</b>W</sub>.', "The web."),
        (
            '<prosody rate="slow">A<prosody volume="soft">b',
            "(0.75x 0dB) A (0.75x -6dB) b (0.75x 0dB) (1x 0dB)",
        ),
        ('<audio src="a.wav"><desc>No</desc>A</audio><meta name="b"><metadata><c>No</c></metadata>', "A"),
        ("<w>A</w><w>b</w> <w>你</w><w>好</w>", "A b 你好"),
        ("R&D &amp; a <b and c < d &copy=1", "R&D & a <b and c < d &copy=1"),
        ("<![CDATA[a <i> b]]><!-- No --></voice> <title>c <s>d", "a <i> b c|d"),
        ("<voice name=“x”>A [voice:y] b", "<x> A <y> b <>"),
    ],
)
def test_elements_become_marks(body, said):
    assert read(f'<speak xml:lang="en-US">{body}</speak>') == said


@pytest.mark.parametrize(
    ("outer", "inner", "in_force"),
    [
        ('rate="200%"', 'rate="-25%"', "1.5x 0dB"),
        ('rate="0.5"', 'rate="fast"', "1.25x 0dB"),
        ('rate="0.5"', 'rate="1%"', "0.25x 0dB"),
        ('volume="+6dB"', 'volume="-2.5dB"', "1x 3.5dB"),
        ('volume="50"', 'volume="+100%" rate="2"', "2x 0dB"),
        ('volume="+99dB"', 'volume="very"', "1x 12dB"),
        ('volume="silent"', 'volume="+6dB"', "1x -infdB"),
    ],
)
def test_nested_prosody_combines_within_bounds(outer, inner, in_force):
    assert f"({in_force}) A" in read(f"<speak><prosody {outer}><prosody {inner}>A")


@pytest.mark.parametrize(
    ("language", "kind", "format", "text", "said"),
    [
        ("en", "characters", "", "Ab1", "A, B, one"),
        ("en", "digits", "", "4071", "four zero seven one"),
        ("de", "digits", "", "4071", "vier null sieben eins"),
        ("ru", "digits", "", "40", "четыре ноль"),
        ("en", "cardinal", "", "1984", "one thousand nine hundred eighty-four"),
        ("en", "cardinal", "", "-1984", "minus one thousand nine hundred eighty-four"),
        ("de", "number", "", "1984", "eintausendneunhundertvierundachtzig"),
        ("en", "ordinal", "", "21", "twenty-first"),
        ("fr", "number", "ordinal", "3", "troisième"),
        ("es", "telephone", "", "+1 (55) 01", "más uno, cinco cinco, cero uno"),
        ("en", "date", "dmy", "3/9/24", "September third, twenty twenty-four"),
        ("en", "date", "yyyymmdd", "19990309", "March ninth, nineteen ninety-nine"),
        ("de", "date", "md", "3/9", "neunter März"),
        ("en", "date", "mdy", "soon", "soon"),
        ("en", "time", "hms24", "1430", "fourteen thirty"),
        ("en", "currency", "", "$5", "five dollars"),
    ],
)
def test_say_as_is_read_in_the_language_in_force(language, kind, format, text, said):
    element = f'<say-as interpret-as="{kind}" format="{format}">{text}</say-as>'
    written = shown(from_text(f'<speak xml:lang="{language}">{element}</speak>').pieces)
    assert "".join(span.spoken for span in spell(written, rules_for(language))) == said


def test_a_number_follows_the_language_of_the_request(spoken):
    text = '<speak>Am <say-as interpret-as="ordinal">3</say-as> Tag.</speak>'
    assert spoken(text, "-l", "de") == ["Am dritten Tag."]


def test_what_is_not_honoured_keeps_its_words_and_is_named_once(notices):
    body = (
        '<emphasis>A</emphasis> <amazon:effect name="x">b</amazon:effect> <prosody pitch="low">c</prosody> '
    )
    assert shown(from_text(f'<speak version="1.1" xmlns="x">{body * 2}</speak>').pieces) == "A b c A b c"
    [warning] = notices.messages
    assert re.findall("<.*?>", warning) == ["<emphasis>", "<amazon:effect>", "<prosody pitch>"]


@pytest.mark.parametrize("format", [None, "text", "markdown", "ssml"])
def test_the_root_element_tells_ssml(format):
    text = f'{PROLOG}<speak xml:lang="de">\n<voice name="x">*A*</voice></speak>'
    assert read(text, format) == "<x> *A* <>"
    Path("a").write_text(text, "utf-16")
    source = from_file("a", format)
    assert source.metadata.language == "de"
    assert places(source) == ["a, line 5"]


@pytest.mark.parametrize(
    ("format", "text"), [("lines", "<speak>A"), ("text", "<speaker>A"), ("text", "A <speak>")]
)
def test_other_text_is_not_ssml(format, text):
    assert read(text, format) == text


def test_text_that_opens_with_another_tag_is_not_held_up():
    def typing():
        yield from "<spy> Go. "
        raise AssertionError("read too far")

    assert next(filter(None, readers.read_text(typing(), "text", "pipe", Metadata())))


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ('<voice name="x>A', "not a whole tag"),
        ('<sub alias="x">A', "never closed"),
        ("<!-- A", "never closed"),
    ],
)
def test_broken_markup_is_refused_if_ssml_was_named_and_otherwise_spoken(broken, cause, notices):
    text = f"<speak>\n{broken}</speak>"
    with pytest.raises(RequestError, match=f"line 2: .*{cause}"):
        from_text(text, "ssml")
    assert "A" in shown(from_text(text).pieces)
    assert cause in notices.text


def test_declared_entities_are_not_expanded():
    text = '<!DOCTYPE speak [<!ENTITY a "b">]><speak>&a;</speak>'
    with pytest.raises(RequestError, match="entities"):
        from_text(text, "ssml")
    assert read(text).endswith("&a;")


TAGS = [
    '<voice name="a">',
    '<voice name="b">',
    '<lang xml:lang="fr">',
    '<prosody rate="90%">',
    "<p>",
    "<x:y>",
]
TAGS += ["</voice>", "</lang>", "</prosody>", "</p>", "</speak>", "<break/>", " & ", " < ", "\n"]


def test_any_jumble_of_tags_loses_no_word_and_ends_as_it_began():
    for seed in range(30):
        draw = random.Random(seed)
        text = "<speak>" + "".join(f"{draw.choice(TAGS)}w{at}" for at in range(40))
        whole = merged(from_text(text).pieces)
        assert merged(from_text(cut(text, seed)).pieces) == whole
        said = " ".join(piece for piece in whole if isinstance(piece, str))
        assert re.findall(r"\w+", said) == re.findall(r"w\d+", text)
        last = {type(piece): piece for piece in whole}
        for start in (VoiceChange(None), LanguageChange(None), Prosody()):
            assert last.get(type(start), start) == start


def test_how_a_number_is_read_does_not_show_in_its_written_form(tts):
    text = '<speak>Gate <say-as interpret-as="ordinal">4</say-as>.</speak>'
    (row,) = tts("synth", text, "--dry-run", "--json").rows
    assert (row["written"], row["spoken"]) == ("Gate 4.", "Gate fourth.")
