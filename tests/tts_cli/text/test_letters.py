import random

import pytest

from engines.errors import RequestError
from tts_cli.text.letters import find_words, letters
from tts_cli.text.marks import Break

TEXT = "Chapter 10. The café’s door was ﬁrmly shut. Chapter 1. Stra-\nße frei! 他说今天下雨。 नमस्ते दुनिया, the end"


@pytest.mark.parametrize(
    ("words", "there"),
    [
        ("chapter 1", "Chapter 1."),
        ("CAFE'S DOOR", "café"),
        ("firmly  shut!", "ﬁrmly"),
        ("strasse", "Stra-"),
        ("今天", "今天"),
        ("दुनिया", "दुनिया"),
        ("the end", "the end"),
        ("chapter", "Chapter 10"),
    ],
)
def test_whole_words_are_found_in_any_case_however_the_text_is_cut(words, there):
    chance = random.Random(0)
    text = "Some other words. " * 30 + TEXT
    for _ in range(20):
        cuts = sorted(chance.sample(range(len(text)), chance.choice([0, 5, 200])))
        pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        assert find_words(words, pieces) == len(letters(text[: text.index(there)]))


@pytest.mark.parametrize("words", ["hapter", "door shut", "firm", "?!", "(.*)"])
def test_what_is_not_there_is_refused(words):
    with pytest.raises(RequestError, match="--from"):
        find_words(words, [TEXT, Break.PARAGRAPH])
