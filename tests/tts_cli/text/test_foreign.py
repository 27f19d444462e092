"""Words in a script that the voice cannot read."""

import random
import sys
from pathlib import Path

import pytest

from engines import languages
from tests.support.plugins import install, refresh
from tts_cli.text.passes.foreign import romanised
from tts_cli.text.passes.passages import Passage, with_passages

SIGN = "The old sign said Добро пожаловать, and we went in at the door."


@pytest.fixture
def russian(home):
    """A voice of that language is on disk."""
    install(home, "russian", ["russian = tests.support.tone:Russian"])
    sys.path.append(str(home))
    refresh()
    yield
    sys.path.remove(str(home))
    refresh()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("My friend Иван lives in 東京.", "My friend Ivan lives in dong jing."),
        ("He wrote добрый вечер on the old door.", "He wrote dobryy vecher on the old door."),
        (
            "We met Ευάγγελος Παπαδόπουλος on the island with Σπύρος.",
            "We met Evangelos Papadopoulos on the island with Spyros.",
        ),
        ("They said नमस्ते and がっこう to us.", "They said namaste and gakkou to us."),
        ("The town of 三島 is near 서울, he said.", "The town of san dao is near seoul, he said."),
        ("The old poster said СССР and ЖУРНАЛ.", "The old poster said SSSR and Zhurnal."),
        ("The letter Ъ is mute.", "The letter cyrillic capital letter hard sign is mute."),
        (r"Then the formula says $\text{Иван} + 1$.", "Then the formula says Ivan plus one."),
    ],
)
def test_they_are_romanised_with_a_notice(tts, text, said):
    done = tts("synth", text, "-e", "tone", "--dry-run", "--json")
    assert [(row["written"], row["spoken"]) for row in done.rows] == [(text, said)]
    assert "cannot read" in done.err and "--lexicon" in done.err


@pytest.mark.parametrize(
    ("text", "language", "said"),
    [
        ("The α-helix moved by Δx.", "en", "The alpha-helix moved by delta x."),
        (
            "Take the angles α, β, γ and ϕ in ΦΒΚ.",
            "en",
            "Take the angles alpha, beta, gamma and phi in phi beta kappa.",
        ),
        ("It is 2πr.", "en", "It is two pi r."),
        ("Der Wert von μ ist klein.", "de", "Der Wert von Mü ist klein."),
        ("Then ο Σωκράτης came along.", "en", "Then o Sokratis came along."),
    ],
)
def test_greek_letters_are_said_by_name(spoken, text, language, said):
    assert spoken(text, "-e", "tone", "-l", language) == [said]


def test_a_greek_voice_reads_its_own_letters(spoken):
    assert spoken("Το α και το ω.", "-l", "el") == ["Το α και το ω."]


def test_they_are_kept_where_the_model_or_the_lexicon_can_say_them(tts, hub, russian):
    Path("words").write_text("добро пожаловать = welcome")
    done = tts("synth", SIGN, "--lexicon", "words", "--dry-run")
    assert done.out == "The old sign said welcome, and we went in at the door.\n"
    done = tts("synth", "Say 早上好.", "-v", "ryan", "-l", "en", "--dry-run")
    assert done.out == "Say 早上好.\n" and "cannot read" not in done.err


def test_a_passage_goes_to_a_voice_of_its_language_that_is_on_disk(tts, hub, russian):
    done = tts("synth", f"{SIGN} Иван was there.", "--dry-run", "--json")
    assert [(row["spoken"], row["lang"]) for row in done.rows] == [
        ("The old sign said", "en"),
        ("Добро пожаловать,", "ru"),
        ("and we went in at the door.", "en"),
        ("Ivan was there.", "en"),
    ]
    assert "russian gudok speaks the text in ru" in done.err


def test_a_batch_row_is_divided_in_the_same_way(tts, hub, russian, monkeypatch):
    Path("rows.txt").write_text(SIGN)
    monkeypatch.setenv("TTS_ENGINE", "tone")
    (row,) = tts("batch", "rows.txt", "-o", "out", "--json").rows
    assert [voice["voice"] for voice in row["voices"]] == ["hum", "gudok"]


@pytest.mark.parametrize("named", [("-v", "hum"), ("-m", "hum"), ("-e", "tone")])
def test_what_was_named_is_never_swapped(spoken, hub, russian, named):
    assert spoken(SIGN, *named) == ["The old sign said Dobro pozhalovat, and we went in at the door."]


def test_nothing_is_downloaded_for_a_passage(tts, hub, monkeypatch):
    monkeypatch.setenv("TTS_ENGINE", "tone")
    done = tts("synth", SIGN, "-o", "a.wav", "--json")
    assert done.rows[0]["voice"] == "hum" and "voices" not in done.rows[0] and not hub.requests


def test_verify_finds_a_romanised_word_missing(tts, beeps, monkeypatch):
    from tests.support.beeps import BeepSynthesizer

    arguments = "synth", "We met Александра there today.", "-e", "beeps", "--verify", "-o", "a.wav"
    stream = BeepSynthesizer.stream

    def without_the_name(self, segment, voice, sampling):
        return stream(self, type(segment)("", segment.spoken.replace("Aleksandra", "")), voice, sampling)

    assert tts(*arguments).status == 0
    monkeypatch.setattr(BeepSynthesizer, "stream", without_the_name)
    assert tts(*arguments).fails(1, "left out 'aleksandra'")


def passages(pieces):
    return [
        (each.language, each.text)
        for each in with_passages(pieces, "en")
        if isinstance(each, Passage) and each.text
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("By Пётр Ильич Чайковский, in 東京, with α, β.", []),
        ("He said 你好世界 to 25 people.", [("zh", "你好世界")]),
        ("Quote: Это было в 2019. Да. End.", [("ru", "Это было в 2019. "), ("ru", "Да. ")]),
        (
            "Сьогодні ввечері ми підемо гуляти до старого парку. And потім додому.",
            [("uk", "Сьогодні ввечері ми підемо гуляти до старого парку. "), ("uk", "потім додому")],
        ),
    ],
)
def test_a_passage_is_more_than_a_name(text, found):
    assert passages([text]) == found


@pytest.mark.parametrize("seed", range(30))
def test_passages_lose_nothing_however_the_text_is_cut(seed):
    draw = random.Random(seed)
    text = "".join(
        draw.choices(["one ", "два ", "Три", "四五", "です", "λόγος ", ". ", "。", "7", "\n", ", "], k=80)
    )
    cuts = sorted(draw.sample(range(len(text)), 30))
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    assert "".join(each for each in with_passages(pieces, "en") if isinstance(each, str)) == text
    assert passages(pieces) == passages([text])


def test_every_letter_of_every_script_gets_latin_ones():
    letters = [char for char in map(chr, range(0x370, 0x20000, 37)) if languages.script_of_letter(char)]
    for letter in (char for char in letters if languages.script_of_letter(char) != "Latin"):
        said = romanised(letter)
        assert said.isascii() and any(map(str.isalnum, said)), f"U+{ord(letter):04X}"


@pytest.mark.slow
def test_whisper_hears_russian_and_greek_names(piper):
    import tts_cli
    from tests.support.hearing import hear, words

    text = "My friend Иван met Наташа in the park. Then Ανδρέας and Μαρία came to dinner with Борис."
    audio = tts_cli.synthesize(text, engine="piper", seed=1)
    heard = " ".join(words(hear([audio.samples], audio.sample_rate)[0]))
    assert heard == "my friend ivan met natasha in the park then andreas and maria came to dinner with boris"
