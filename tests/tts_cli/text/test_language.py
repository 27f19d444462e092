"""Finding the language."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tts_cli.config.settings import Settings
from tts_cli.planning.plan import make_plan
from tts_cli.text.detection import detect

GERMAN = "Wir treffen uns morgen um 9 Uhr vor dem alten Rathaus."
ENGLISH = "We shall meet tomorrow at 9 in front of the old town hall."


def language(result):
    choices = json.loads(next(line for line in result.err.splitlines() if line.startswith("{")))
    return choices["language"], choices["origins"]["language"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (GERMAN, "de"),
        ("Nous avons acheté 3 billets pour le concert de samedi soir.", "fr"),
        ("Mañana vamos a visitar a mis abuelos en el pueblo.", "es"),
        ("Сьогодні ввечері ми підемо гуляти до старого парку біля річки.", "uk"),
        ("今日はとても良い天気ですね。公園に散歩に行きましょう。", "ja"),
        ("我们今天在公园里写了很多很长的程序，然后一起回家吃饭。", "zh"),
        ("東京駅", None),
        ("Guten Morgen.", None),
        ("12 34 56 78 90 12 34 56 78 https://example.org/der/die/das/und/oder/aber/nicht", None),
        (f"{GERMAN} " * 9 + f"{ENGLISH} " * 9, None),
        (
            f"{ENGLISH} " * 2
            + f"{GERMAN} Danach gehen wir zusammen in die Stadt und kaufen frisches Brot. " * 9,
            "de",
        ),
    ],
)
def test_a_language_is_told_only_when_it_is_sure(text, code):
    assert detect(text) == code


def test_the_detected_language_chooses_the_voice_and_the_numbers(tts, hub):
    done = tts("synth", GERMAN, "--dry-run", "--json")
    assert language(done) == ("de", "detected in the text") and "neun Uhr" in done.rows[0]["spoken"]


def test_a_flag_a_voice_or_the_document_comes_first(tts):
    Path("a.html").write_text(f'<html lang="nl"><p>{GERMAN}</p>')
    assert language(tts("synth", GERMAN, "-l", "en", "--dry-run", "--json")) == ("en", "from --lang")
    assert language(tts("synth", "-f", "a.html", "--dry-run", "--json")) == ("nl", "from the document")
    assert language(tts("synth", ENGLISH, "-v", "alba", "--dry-run", "--json")) == ("en", "from --voice")
    done = tts("synth", GERMAN, "-v", "alba", "--dry-run", "--json")
    assert language(done) == ("en", "from --voice") and "seems to be in de" in done.err


def test_a_voice_of_many_languages_spells_in_the_detected_one(spoken):
    assert "neun Uhr" in spoken(GERMAN, "-v", "ryan")[0]
    assert "neun Uhr" in spoken(GERMAN, "-v", "ryan", "-l", "auto")[0]


def test_a_pipe_is_judged_by_all_that_has_come(shell):
    done = shell("synth", "--dry-run", "--json", stdin=f"Titel\n\nHallo.\n{GERMAN}\n".encode())
    assert language(done) == ("de", "detected in the text")


def test_a_sheet_has_one_language_for_its_short_rows_too(tts):
    Path("a.csv").write_text(f"text,lang\n{GERMAN},\nJa.,\nYes.,en\n")
    done = tts(
        "batch", "a.csv", "-o", "out", "-e", "tone", "--name-template", "{n}-{lang}", "--dry-run", "--json"
    )
    assert [Path(row["path"]).stem for row in done.rows] == ["1-de", "2-de", "3-en"]


def test_a_short_text_does_not_load_the_detector():
    code = "import sys; from tts_cli.main import run; run(['synth', sys.argv[1], '--dry-run']); print(*sys.modules)"
    loaded = (
        subprocess.check_output([sys.executable, "-c", code, text]) for text in ("Dinner is ready.", ENGLISH)
    )
    assert [b"gcld3" in modules for modules in loaded] == [False, True]


def test_a_text_that_is_nearly_all_in_another_script_is_still_refused(tts):
    text = "我们今天在公园里用 Python 写了很多很长的程序，然后一起回家吃饭。"
    assert tts("synth", text, "-l", "en", "--dry-run").fails(2, "Han", "--lang zh")


@pytest.mark.parametrize(
    ("text", "told"), [("こんにちは。", "ja"), ("안녕.", "ko"), ("東京駅", "auto"), ("Hi.", "auto")]
)
def test_a_script_of_one_language_tells_the_model_which(text, told):
    assert make_plan(Settings.of({"voice": "ryan"}), text).choice.model_language == told
