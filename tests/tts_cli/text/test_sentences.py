import random

import pytest

from tts_cli.text.segments import fit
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
        "你好。|他说：“走吧！”|好",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    assert only_text(sentences([marked.replace("|", "")])) == [s.strip() for s in marked.split("|")]


def test_a_spaced_french_quote_stays_with_its_sentence():
    assert next(sentences(["Il a dit « non. » Puis il est parti."], "fr")) == "Il a dit « non. »"


def test_a_german_ordinal_does_not_end_a_sentence():
    assert next(sentences(["Am 3. Mai geht es los."], "de")) == "Am 3. Mai geht es los."


def test_a_finished_line_is_yielded_before_more_is_read():
    def typing():
        yield "Hello there.\n"
        raise AssertionError("read too far")

    assert next(sentences(typing())) == "Hello there."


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
