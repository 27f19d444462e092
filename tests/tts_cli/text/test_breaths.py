"""Where a segment may be cut, so that its first clause is spoken alone."""

import pytest

from engines.contract import Phonemes, Segment
from tts_cli.text.breaths import breaths
from tts_cli.text.segments import Lengths, Segmenter


def openings(text, language="en", lexicon=None):
    """The last word before each breath, in the text's order."""
    lengths = Lengths(300, joined=300, is_whole=True)
    items = Segmenter(language, [language], lexicon or {}).split([text], lengths, 0.2, 0.4)
    (segment,) = (item for item in items if isinstance(item, Segment))
    found = sorted((breath.before.spoken for breath in breaths(segment, language)), key=len)
    return [before.split()[-1] for before in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rained. We stayed in; she read, he slept.", ["rained.", "in;", "read,"]),
        ("We left early because the road was bad and we were tired.", ["early,", "bad,"]),
        ("The black and white cat in which we trusted ran as if stung.", []),
        ('"Is it far?" she asked.', []),
        ("They met on January 5, 1990 at noon.", []),
        ("It cost 1,205,300 dollars, he said.", ["dollars,"]),
        ("They saw Beauty and the Beast in Paris, Texas with Martin King, Jr. at night.", []),
        ("We asked J. R. Smith of the U.S. Army about it.", []),
    ],
)
def test_a_reader_breathes_between_clauses_and_never_inside_a_name_or_a_number(text, expected):
    assert openings(text) == expected


def test_a_reading_stays_whole_in_any_of_the_sentences_that_were_joined():
    lexicon = {"RSG": "ready, steady, go"}
    assert openings("He said RSG then. She said ASAP, too.", lexicon=lexicon)[0] == "then."
    assert openings("It began. He said RSG then.", lexicon=lexicon) == ["began."]
    assert openings("It began. He said ready, steady, go then.") == ["began.", "ready,", "steady,"]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Es regnete, but wir gingen.", ["regnete,"]),
        ("fr", "Il a marqué un but hier.", []),
        ("ja", "雨でしたが、行きました。", ["雨でしたが、"]),
        ("zh", "下雨了，我们走吧。", ["下雨了，"]),
    ],
)
def test_other_languages_are_cut_at_their_punctuation(language, text, expected):
    assert openings(text, language) == expected


def test_words_that_have_phonemes_stay_together_and_keep_them():
    text = "First of all, say hey, ho to them."
    segment = Segment(text, text, phonemes=(Phonemes(18, 25, "heɪ hoʊ"),))
    ((before, after, _),) = breaths(segment, "en")
    assert (before.spoken, before.phonemes) == ("First of all,", ())
    assert [after.spoken[each.start : each.end] for each in after.phonemes] == ["hey, ho"]
