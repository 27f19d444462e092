import random

import pytest

from tts_cli.text.clauses import fit
from tts_cli.text.sentences import WINDOW, sentences
from tts_cli.text.spelling import Span

WORDS = [
    *'the cat Dr. Green 2.5 end. Why? "Stop!" etc. U.S. 好。 对，» 3. … e.g. a.b/c?d Yes.'.split(),
    "x" * 400,
]
GAPS = [" ", " ", " ", "", "  ", "\n", "\r\n", "\n\n", "\r\n \r\n"]


def only_text(items):
    return [item for item in items if isinstance(item, str)]


def parts_of(text, limit):
    return [part.spoken for part in fit([Span(text, text)], limit)]


def jumble(seed):
    draw = random.Random(seed)
    words = WORDS if seed % 3 else ["the", "cat", "x" * 400]
    return "".join(draw.choice(words) + draw.choice(GAPS[: 9 if seed % 3 else 6]) for _ in range(120))


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Green poured 2.5 gallons.| Mr. Brown kept watch.",
        '"Really?" she asked.| "Yes!"| He left...| Then it rained.',
        "J. R. Smith bought pens, ink, etc. and paper.| So did I.| See example.com/a.b?c now.",
        "all lower case.| it still splits.",
        "1. Open the door.| 2. Leave.",
        "He joined the U.S. Navy.| He left the U.S.| Then he wrote.",
        "She thanked me.| Tom did not.| I said no.| Ann agreed.",
        "We met Ada I. Byron.| It was on Elm St.| We ate near St. Giles.",
        "It fell in 1902.⁴| Few saw it.[12]| None cared.",
        "Then $4! = 24$ holds.| It costs $5.| So \\(a. B\\) is odd.| Pay $6 or $7.",
        "The mill is 9 mi. up the road.| It is 2 yd.| Go.",
        "3.1.4. Method",
        "1) Flour| 2) Two eggs",
        "Well . . . perhaps not.| Go.",
        "你好。|他说：“走吧！”|好",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    assert only_text(sentences([marked.replace("|", "")])) == [s.strip() for s in marked.split("|")]


@pytest.mark.parametrize(
    ("lang", "marked"),
    [
        (
            "de",
            "Nimm z. B. Mehl, d. h. Sie brauchen Eier usw.| Dann kam ihr 40. Geburtstag.| Er ist 40.| Das reicht.",
        ),
        ("de", "Sie wohnt in der Lindenstr. 8 bei Otto II. und Frau Dr. Roth."),
        ("fr", "M. Roux arrive le lun. 3 févr. à midi.| J.-P. Blanc reste."),
        ("es", "La Dra. Vega vive en EE. UU. desde mayo.| Le gusta el mar.| Ana no."),
        ("fr", "Il meurt en 44 av. J.-C. à Rome.| Elle mesure 3 m.| Paul la voit."),
        ("de", "Er starb 44 v. Chr. in Rom.| Zum 200. Mal."),
        ("it", "Chiama l'Ing. Galli.| Lui è andato via.| Marco no."),
        ("pt", "O Eng. Matos leu a pág. 4 hoje.| Assim é.| Rui saiu."),
        ("nl", "Vraag het aan mevr. De Wit of drs. Bos.| Zij weet dat.| Piet niet."),
        ("pl", "Mieszka przy ul. Lipowej obok św. Jana.| Był 3. w biegu.| Ma lat 9.| Kot śpi."),
        ("hu", "2031. június 9. után jön IV. Béla.| Ez jó."),
        ("tr", "Prof. Kaya 2. Ordu ile geldi.| Sayı 7.| Bu doğru."),
        ("cs", "Přijel 9. června, tj. včera.| Pak odjel."),
        ("lt", "Jis gyvena Kauno aps. ribose.| Ten gera."),
        ("hi", "डॉ. ए. के. राव आए।| वे बैठे।"),
        ("ko", "시험은 2031. 6. 9. 오후에 있습니다.| 네.| 좋아요."),
        ("ja", "「もう帰るの？」と姉が聞いた。|「うん。」|雨が降った。"),
        ("ru", "Л. Н. Толстой жил на ул. Садовой в 1880 г.| Это знаю я.| Маша тоже."),
    ],
)
def test_each_language_has_its_abbreviations_and_initials(lang, marked):
    text, expected = marked.replace("|", ""), [part.strip() for part in marked.split("|")]
    assert only_text(sentences([text], lang)) == only_text(sentences(text, lang)) == expected


def test_a_spaced_french_quote_stays_with_its_sentence():
    assert next(sentences(["Il a dit « non. » Puis il est parti."], "fr")) == "Il a dit « non. »"


def test_a_german_ordinal_does_not_end_a_sentence():
    assert next(sentences(["Am 3. Mai geht es los."], "de")) == "Am 3. Mai geht es los."


@pytest.mark.parametrize("text", ["Hello there.\n", "Hello there. ", "It costs $5. ", "Bring pens etc.\n"])
def test_a_finished_sentence_is_yielded_before_more_is_read(text):
    def typing():
        yield text
        raise AssertionError("read too far")

    assert next(sentences(typing())) == text.strip()


@pytest.mark.parametrize("lang", ["en", "de", "fr", "ru", "ja", "ko", "hu"])
def test_letter_by_letter_gives_the_same_sentences_and_breaks(lang):
    scraps = [
        *r"The Die no St I J 3 25 . . . ! ? … » ) 1) 2) $ $$ \( \) x^2 ³ • U.S etc".split(),
        *"2031 mi 。 」 と 하 II".split(),
        *" " * 12,
        "\n",
    ]
    draw = random.Random(lang)
    for _ in range(300):
        text = "".join(draw.choices(scraps, k=25))
        assert list(sentences(text, lang)) == list(sentences([text], lang)), text


def test_short_lines_are_not_judged_again_as_more_come(monkeypatch):
    judged = []
    monkeypatch.setattr(
        "tts_cli.text.sentences._ends_line", lambda before, after: judged.append(before) or False
    )
    assert "".join(only_text(sentences(["a\n"] * 2000))).count("a") == 2000
    assert len(judged) < 4000


@pytest.mark.parametrize("seed", range(30))
def test_nothing_is_lost_or_repeated_however_the_text_is_cut(seed):
    text, draw = jumble(seed), random.Random(seed)
    whole = only_text(sentences([text]))
    assert "".join("".join(whole).split()) == "".join(text.split()) and max(map(len, whole)) <= WINDOW
    cuts = sorted(draw.sample(range(len(text)), len(text) // 3))
    assert only_text(sentences(text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True))) == whole
    parts = [part for sentence in whole for part in parts_of(sentence, 60)]
    assert "".join("".join(parts).split()) == "".join(text.split()) and max(map(len, parts)) <= 60


def test_a_long_sentence_is_cut_at_a_clause():
    text = "We packed a box for the kitchen, we packed a box for Dr. Green and his friends"
    assert parts_of(text, 60) == [text[:32], text[33:]]


def test_a_short_line_that_ends_in_an_emoji_is_a_sentence():
    found = [
        each
        for each in sentences(["Lights are on ✅\nDoor is shut ❤️\nAll is well."])
        if isinstance(each, str)
    ]
    assert len(found) == 3
