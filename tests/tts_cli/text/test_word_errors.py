import random

import pytest

from engines.contract import Segment
from tts_cli.text.clauses import halves
from tts_cli.text.segments import Segmenter
from tts_cli.text.spelling import Span
from tts_cli.text.word_errors import error_count, word_errors
from tts_cli.text.words import counterparts, owners, written_words


def complaints(text, heard, language="en"):
    say = Segmenter(language, [language], {}).say
    return [slip.complaint for slip in word_errors(Span(text, say(text)), Span(heard, say(heard)), language)]


@pytest.mark.parametrize(
    ("text", "heard", "language"),
    [
        ("It cost forty-eight dollars and seventy-five cents.", "It cost $48.75.", "en"),
        ("Two hundred and fifty men.", "250 men.", "en"),
        ("Room one twenty is free.", "Room 120 is free.", "en"),
        ("He saw 1,984 whales.", "He saw 1984 whales", "en"),
        ("In one thousand nine hundred and six it fell.", "In 1906 it fell.", "en"),
        ("Dial five five five one two three four now.", "Dial 5551234 now.", "en"),
        ("Dr. Jekyll's grey colour, you know.", "Doctor Jekylls gray color you no", "en"),
        ("Queequeg and Tashtego left Worcestershire.", "Quee Quag and Tash to go left Wooster.", "en"),
        ("I am sure that we cannot.", "I'm sure we can't.", "en"),
        ("Never, never, never, never again.", "Never, never again.", "en"),
        ("The café's naïve owner.", "The cafes naive owner", "en"),
        ("Es waren 21 Straßen.", "Es waren einundzwanzig Strassen.", "de"),
        ("Было 1984 года.", "Было тысяча девятьсот восемьдесят четвёртого года.", "ru"),
        ("今天我沿着河边走了一会儿。", "今天我沿著河邊走了一會", "zh"),
        ("今日は川沿いを散歩しました。", "きょうはかわぞいをさんぽしました", "ja"),
        ("오늘은 강가를 따라 산책했어요.", "오늘은 강 가를따라 산책 했어요", "ko"),
    ],
)
def test_another_way_to_write_the_same_speech_is_no_slip(text, heard, language):
    assert complaints(text, heard, language) == []


@pytest.mark.parametrize(
    ("text", "heard", "language", "complaint"),
    [
        ("He came, he looked, he left.", "He came, he left.", "en", "left out 'looked he'"),
        ("It is not safe.", "It is safe.", "en", "left out 'not'"),
        ("She sold the ancient house.", "She sold the house.", "en", "left out 'ancient'"),
        ("We paid $48.75 for it.", "We paid for it.", "en", "left out 'forty eight dollars and"),
        (
            "Ask Queequeg, who knows these waters, today.",
            "Ask Quick Egg today.",
            "en",
            "left out 'queequeg who",
        ),
        (
            "Go home, and rest well.",
            "Go home, and rest well, and rest well.",
            "en",
            "repeated 'and rest well'",
        ),
        ("Go home.", "Go home. Thanks for watching!", "en", "added 'thanks for watching'"),
        (
            "Please close every window before leaving.",
            "A small boat drifted past stone walls.",
            "en",
            "something else",
        ),
        ("Nothing was said.", "", "en", "left out 'nothing was said'"),
        ("早上好，今天下雨了，我们在家。", "早上好我们在家", "zh", "left out '今天下雨了'"),
        ("今日は雨です。家にいます。", "今日は雨です。今日は雨です。家にいます。", "ja", "repeated"),
        ("नमस्ते, आज मौसम बहुत अच्छा है, चलो।", "नमस्ते चलो", "hi", "left out 'आज मौसम"),
    ],
)
def test_missing_added_and_repeated_words_are_quoted(text, heard, language, complaint):
    (found,) = complaints(text, heard, language)
    assert complaint in found


def test_any_run_of_three_words_is_missed_and_respelling_never_is():
    rng = random.Random(1)
    for _ in range(300):
        words = [
            "".join(rng.choices("abcdefghiklmnoprstu", k=rng.randint(4, 9)))
            for _ in range(rng.randint(5, 30))
        ]
        respelt = [word[:-1] + "y" if at % 4 == 1 else word for at, word in enumerate(words)]
        at = rng.randrange(len(words) - 2)
        said = Span(*[" ".join(words)] * 2)
        for heard in (respelt[:at] + respelt[at + 3 :], respelt[: at + 3] + respelt[at:]):
            assert word_errors(said, Span(*[" ".join(heard)] * 2), "de")
        assert not word_errors(said, Span(*[" ".join(respelt)] * 2), "de")


def test_word_errors_ignore_case_and_punctuation():
    assert error_count("One, two-three. Four!", "one two tree") == (2, 4)


def test_written_words_hold_all_but_the_spaces_and_each_has_its_place_in_order():
    rng = random.Random(2)
    for _ in range(300):
        texts = ["".join(rng.choices("ab1$ ,.—「」你好か。\n", k=rng.randint(1, 30))) + "a" for _ in range(2)]
        left, right = map(written_words, texts)
        assert "".join(left) == "".join(texts[0].split())
        indices = counterparts(left, right)
        assert (
            len(indices) == len(right)
            and indices == sorted(indices)
            and set(indices) <= set(range(len(left)))
        )
    assert written_words("他说：「你好」，GPT 4。") == ["他", "说：", "「你", "好」，", "GPT", "4。"]


def test_a_spoken_word_belongs_to_the_written_one_that_it_reads():
    say = Segmenter("en", ["en"], {}).say
    text = "Pay $1.05 and 7 more — now."
    written = written_words(text)
    spoken = say(text).replace("—", "").split()
    assert [written[at] for at in owners(written, spoken, say)] == [
        "Pay",
        *["$1.05"] * 5,
        "and",
        "7",
        "more",
        "now.",
    ]


def test_a_text_is_halved_at_a_sentence_then_at_a_clause_and_a_word_never_is():
    cuts = halves(Segment("", "It was late. We went home, and then we slept."))
    assert [first.spoken for first, _ in cuts[:2]] == ["It was late.", "It was late. We went home,"]
    assert halves(Segment("", "Hello!")) == []
