import random

import pytest

from tts_cli.batch import cells
from tts_cli.text.passes.omissions import Omissions


def words(cell, omissions=None):
    return cells.words(cell, "a.txt", omissions or Omissions(), is_html=True)


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("{{c1::bold::a {set} of}} type", "bold type"),
        ("{{c1::image-occlusion:rect:left=.1:top=.2}}<br>The heart", "The heart"),
        ("Go.[sound:take [2].mp3] [sic]", "Go. [sic]"),
        ("[$]x^2[/$] or [$$]y[/$$]", r"\(x^2\) or \(y\)"),
        ('<anki-mathjax block="true">x^2</anki-mathjax>', r"\(x^2\)"),
        ("[latex]Half is $1/2$[/latex]", "Half is $1/2$"),
        ("From Word<o:p></o:p> <label>here</label>", "From Word here"),
        ("If a<b and c>d, <b>stop</b>.", "If a<b and c>d, stop."),
        ('Fill <input name="x"> in <input>', "Fill in <input>"),
    ],
)
def test_a_card_s_markup_is_not_spoken(cell, said):
    assert words(cell) == said


def test_furigana_are_counted_or_kept():
    omissions = Omissions()
    assert words("日本[にほん]へ[x]", omissions) == "日本へ[x]"
    assert omissions.words == 3
    assert "にほん" in words("日本[にほん]へ", Omissions(everything=True))


def test_any_nesting_of_markup_gives_the_words_in_order():
    wrappers = "{}", "<b>{}</b>", "<div>{}</div>", "{{{{c1::{}}}}}", "{{{{c2::{}::hint}}}}", "{}[sound:a.mp3]"
    chance = random.Random(1)
    for _ in range(200):
        said = [f"w{number}" for number in range(chance.randint(1, 6))]
        parts = list(said)
        for _ in range(cells.DEEPEST_CLOZE):
            start = chance.randrange(len(parts))
            end = chance.randint(start + 1, len(parts))
            parts[start:end] = [chance.choice(wrappers).format("&nbsp;".join(parts[start:end]))]
        assert words(" ".join(parts)).split() == said, parts
