"""Quotations, and who says them."""

import random
import re

import pytest

from tests.tts_cli.text.marked import cues, cut, merged, read
from tts_cli.text import readers
from tts_cli.text.marks import Metadata, VoiceChange
from tts_cli.text.passes.dialogue import prose, quotations
from tts_cli.text.passes.labels import Dialogue
from tts_cli.text.sources import from_text

CAST = {"Ann": "a", "Bob": "b", "Mrs. Lee": "l", "Harriet Smith": "h", "the Cat": "c", "小明": "m"}


def voiced(text, format=None, language=None, cast=CAST):
    """Speech stands in braces, after its voice unless that is the dialogue voice."""
    said = read(text, format, cast=cast, dialogue=Dialogue("d", language))
    said = re.sub(r"<(\w+)(?:=[^<>]*)?> ?", r"\1{", said)
    return re.sub(r" ?<>", "}", said).replace("d{", "{")


def check(expected, **options):
    text = re.sub(r"(?<!\w)[a-z]\{|[{}]", "", expected)
    assert voiced(text, **options).replace(" ", "") == re.sub(r"\s", "", expected)


@pytest.mark.parametrize(
    "expected",
    [
        '{"Stop!"} she said. {"Now."}',
        "{“Well,”} said he, {“and then?”}",
        "{‘I don’t know,’} she said. {‘It’s the boys’ dog.’}",
        "{'I was goin' home,'} he said.",
        "{'I was goin' 'ome,'} he said.",
        "{'Tis true,'} he said.",
        "{'The dogs' dinner is here',} she said.",
        "{„Komm her“,} sagte sie. {»Warum?«,} fragte er. {›Darum.‹}",
        "{«Привет»,} — сказал он.",
        "{”Hej”,} sa hon.",
        "{« Bonjour ! »} Il entra.",
        "{« Bonjour,} dit-il, {comment vas-tu ? »}",
        "{「行こう」}と彼は言った。",
        "他说：{“我们走吧。”}",
        "{“He said ‘go,’ and I went,”} she said.",
        '{"He said "go" and I went,"} she said.',
        "{‘He said “go!” and left.’} It rained.",
        '{"It is 6" long,"} he said.',
        "{“He is 5’ 10”,”} she said.",
        '{"It was in 1984"} he said.',
        '{"I--"} He stopped--{"never mind."}',
    ],
)
def test_a_quotation_is_known_by_its_marks(expected):
    check(expected)


@pytest.mark.parametrize(
    "text",
    [
        "'Tis the dogs' hour, five o'clock, and rock 'n' roll is from the '50s.",
        "’Twas late, and ‘twas the Joneses’ turn. Get 'em, he thought.",
        'A 12" record and a 6\' 2" man.',
        'The so-called "experts," who wrote "The Whale," called it "art."',
        "She read ‘Emma’ and the word ‘love’ stayed with her.",
        "'Emma' and 'love,' of course, were words.",
        '"Younger" may mean son.',
        'Words such as "red," "green," and "blue."',
        "Он читал газету «Правда» весь день.",
        "これは「猫」という動物だ。",
        "Home » Books » Moby-Dick",
        'He left - and then -- well, "" nothing.',
    ],
)
def test_apostrophes_inches_and_scare_quotes_stay_with_the_narrator(text):
    assert voiced(text) == text


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", "a{—Hola} —dijo Ann—. a{¿Qué tal?}\n\n{—Bien.}\n\nSe fue —sin más— a casa."),
        ("ru", "{— Москва — столица,} — сказал он. {— Поедем?}\n{— Да.}"),
        ("pl", "b{— Tak} — powiedział Bob. b{— Chodźmy.}"),
        ("fr", "a{— Bonjour,} dit Ann, a{comment vas-tu ?}\n\n- des œufs"),
        ("en", "The sea is wide.\n\n—Shakespeare"),
        ("de", "— Erstens dies."),
        (None, "The sea is wide and the ships that sail on it are very small indeed.\n\n—Shakespeare"),
        (None, "La casa estaba vacía y nadie sabía dónde estaban los niños aquella noche.\n\n{–Hola.}"),
    ],
)
def test_a_dash_opens_speech_in_the_languages_that_use_it(language, expected):
    check(expected, language=language)


@pytest.mark.parametrize(
    "expected",
    [
        'a{"One,"} said Ann. a{"Two.}\n\na{"Three.}\n\na{"Four."}\n\n{"Five."}',
        "a{‘One,’} said Ann. a{‘Two.}\n\na{‘Three.’}",
        'Ann wrote: a{"Dear Bob,\n\nI am well.\n\nGoodbye."}\n\nIt rained.',
        '{"It was never closed.}\n\nIt rained.\n\nIt stopped. b{"Look,"} said Bob.',
        '{"It was never closed.}\n\nb{"Look,"} said Bob.',
        '{"It was never closed.}\n\nIt rained.',
    ],
)
def test_a_quotation_runs_across_paragraphs_but_an_unclosed_one_ends_with_its_own(expected):
    check(expected)


def test_an_unclosed_quotation_does_not_swallow_a_text_without_paragraphs():
    said = voiced('"Wait.\n' + "It rained all day.\n" * 1200)
    assert said.startswith('{"Wait.} It rained')


@pytest.mark.parametrize(
    "expected",
    [
        'a{"Go,"} said Ann.',
        'b{"Go!"} Bob quickly replied. b{"Now."}',
        'l{"Go,"} said Mrs.\nLee, turning to Bob, l{"and soon."}',
        'Ann looked at Bob and said, a{"Go."}',
        'h{"Go,"} cried poor Harriet.',
        'c{"Go,"} said the Cat.',
        'b{"Go,"} hazarded Captain Bob.',
        'a{"Go,"} was Ann\'s reply.',
        'Bob shook his head. b{"No,"} he said.',
        'Then Ann said:\n\na{"Go."}',
        'Ann sighed. a{"Very well."}',
        'a{"Go,"} said Ann. b{"No,"} said Bob.',
        'a{"Go,"} said Ann.\n{"Why?"}\n{"Because."}',
        "小明说：m{“走吧。”}",
        # Nobody can be sure of these.
        '{"Go, Ann,"} he said to Bob.',
        '{"Go,"} said Ann\'s mother.',
        '{"Go,"} said Mrs. Bob.',
        '{"Go,"} said Mr. Lee.',
        '{"Go,"} said Ann and Bob.',
        '{"Go."} Ann said nothing.',
        '{"Go!"} Ann thought he was mad.',
        'Ann was told, {"Go."}',
        "小明的妈妈说：{“走吧。”}",
        'Ann turned to Bob. {"Go."}',
        'Ann turned to Bob, who said, {"Go."}',
        'Bob shook his head. {"No,"} she said.',
        'a{"Go,"} said Ann. Her brother laughed. {"No."}',
        'a{"Go,"} said Ann.\n\nb{"No,"} said Bob.\n\n{"Why?"}',
    ],
)
def test_a_quotation_goes_to_whom_its_paragraph_names_or_to_nobody(expected):
    check(expected)


def test_a_name_that_two_of_the_cast_share_is_neither_s():
    text = '"Go," said Smith.'
    assert voiced(text, cast={"Ann Smith": "a", "Bob Smith": "b"}) == '{"Go,"} said Smith.'
    assert voiced(text, cast={"Ann Smith": "a", "Annie Smith": "a"}) == 'a{"Go,"} said Smith.'


@pytest.mark.parametrize(
    ("format", "text", "said"),
    [
        ("markdown", '"*Go*," said **Ann**.\n\n> "No."', 'a{"Go,"} said Ann.|{"No."}'),
        (
            "html",
            "<p>“Go <i>now</i>,” said Ann.<p><q>No</q>, said Bob.",
            "a{“Go now,”} said Ann.|b{“No”,} said Bob.",
        ),
        ("lines", '"Go," said Ann\n"No"', 'a{"Go,"} said Ann|{"No"}'),
        ("ssml", '<speak>"Go <break time="1s"/> on," said Ann.</speak>', 'a{"Go (1s) on,"} said Ann.'),
        ("srt", cues('"Go on', 'now," said Ann.'), 'a{"Go on|now,"} said Ann.'),
    ],
)
def test_every_format_has_its_quotations_found(format, text, said):
    assert voiced(text, format) == said


def test_a_label_or_a_tag_keeps_the_quotations_under_it():
    assert voiced('BOB: "Go," said Ann.\n\n"No."') == 'b{"Go," said Ann.} {"No."}'
    assert voiced('[voice:Bob]"Go,"[voice:default] said Ann.') == 'b{"Go,"} {} said Ann.'


def test_a_tag_may_name_one_of_the_cast_with_no_dialogue_voice():
    assert read('[voice:ann] "A." [voice:x] B.', cast=CAST) == '<a=ann> "A." <x> B.'


def test_a_wrapped_line_of_a_story_is_no_label(notices):
    assert (
        voiced("He wrote to\nAnn: it was late.\n\nNOTE: none.") == "He wrote to Ann: it was late. NOTE: none."
    )
    assert not notices.messages


def test_arriving_text_is_held_only_from_a_quotation_to_the_end_of_its_line():
    def arriving():
        yield 'It was late. The door opened. "Go,"'
        assert "".join(heard).startswith("It was late. The door opened.")
        yield " said Ann.\n"
        assert "".join(heard).endswith("said Ann.") or "".join(heard).endswith("said Ann.\n")
        yield "It rained."

    heard = []
    for piece in from_text(arriving(), cast=CAST, dialogue=Dialogue("d")).pieces:
        heard.append(piece if isinstance(piece, str) else "")
    assert "".join(heard).strip().endswith("It rained.")


PARTS = (
    *'""""\'\'“”‘’„«»「」—–-,,..!?:()',
    *(" ",) * 12,
    *(
        "\n",
        "\n\n",
        "\n\n",
        "Ann",
        "Bob",
        " said ",
        " he ",
        "word",
        "Go",
        "'tis",
        '6"',
        "dit-il",
        "说",
        "* * *",
    ),
    *("[pause:1]", "[voice:x]", "[voice:default]", "[lang:es]", "\n\nChapter 2\n\n", "\nANN: "),
)


def pieces_of(parts, dialogue):
    return merged(readers.read_text(parts, "text", "a", Metadata(), None, CAST, dialogue))


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_lost_and_nothing_depends_on_how_the_text_is_cut(seed):
    draw = random.Random(seed)
    for _ in range(60):
        text = "So " + "".join(draw.choices(PARTS, k=80)).replace("Ann:", "Ann").replace("Bob:", "Bob")
        whole = pieces_of([text], Dialogue("d"))
        assert pieces_of(cut(text, seed), Dialogue("d")) == whole, text
        said, plain = (
            re.findall(
                r"\w",
                "".join(each for each in pieces if isinstance(each, str))
                .replace("Ann", "")
                .replace("Bob", ""),
            )
            for pieces in (whole, pieces_of([text], None))
        )
        assert said == plain, text
        assert [each for each in whole if isinstance(each, VoiceChange)][-1:] != [Dialogue("d").voice_change]


@pytest.mark.parametrize(
    "unit", ["'a ", "“a ", '"A.\n', "« ", '"A," ', "\n— A", "'A ", "„a\n\n", "a' ", "A' 'b ", "s' 'b "]
)
def test_the_work_grows_no_faster_than_the_text(unit, monkeypatch):
    def work(count):
        nonlocal looks
        looks = 0
        pieces_of(["So " + unit * count], Dialogue("d", "es"))
        return looks

    def at(self, place, at=prose.Prose.at):
        nonlocal looks
        looks += 1
        return at(self, place)

    looks = 0
    monkeypatch.setattr(prose.Prose, "at", at)
    assert len(unit) * 800 < quotations.LONGEST
    assert work(800) < 5.5 * work(200)
