"""What the flags choose and refuse, seen through --dry-run with nothing on disk."""

import itertools
import json
import os
import re
import shlex

import pytest
import soundfile

from engines import languages, registry
from tests.support.seeded import voiced


@pytest.fixture(autouse=True)
def nothing_is_fetched(hub):
    soundfile.write("me.wav", voiced(6), 24_000)
    yield
    assert not hub.heads and os.listdir() == ["me.wav"]


@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [
        ("Hi", "pocket english alba en"),
        ("Hi -l German", "pocket german juergen de"),
        ("Hi -l de_de -v ALBA", "pocket german alba de-DE"),
        ("Hi -v estelle", "pocket french estelle fr"),
        ("Hi -v pocket:javert", "pocket english javert en"),
        ("Hi -m Spanish_24L", "pocket spanish_24l lola es"),
        ("Hi -m kyutai/pocket-tts -l it", "pocket italian-clone giovanni it"),
        ("Hi -m english --speaker-file me.wav", "pocket english-clone me.wav en"),
        ("Hi -e Piper", "piper en_US-ljspeech-medium en_US-ljspeech-medium en"),
        ("Hi -e piper -l en-GB", "piper en_GB-cori-high en_GB-cori-high en-GB"),
        ("Hi -e piper -l de-AT", "piper de_DE-thorsten-medium de_DE-thorsten-medium de-AT"),
        ("Hi -l sv", "piper sv_SE-alma-medium sv_SE-alma-medium sv"),
        ("Hi -v en_us-john-medium", "piper en_US-john-medium en_US-john-medium en-US"),
        ("Hi -v Ryan -l fr", "qwen3 0.6b-customvoice ryan fr"),
        ("Hi -v ryan --instruct Slow", "qwen3 1.7b-customvoice ryan en"),
        ("Hi --instruct Sailor", "qwen3 1.7b-voicedesign Sailor en"),
        ("Hi -m 1.7B --instruct Sailor", "qwen3 1.7b-voicedesign Sailor en"),
        ("Hi --speaker-file me.wav --speaker-text Hi", "qwen3 0.6b-base me.wav en"),
        ("Hi -m 1.7b --speaker-file me.wav -l auto", "qwen3 1.7b-base me.wav auto"),
        ("Hi -m Qwen/Qwen3-TTS-12Hz-1.7B-CustomVoice", "qwen3 1.7b-customvoice ryan en"),
        ("Hi -m someone/fine-tune -v bob", "unknown someone/fine-tune bob en"),
        ("'请先打开 Python 文件'", "qwen3 0.6b-customvoice vivian zh"),
        ("你好 -v ryan", "qwen3 0.6b-customvoice ryan zh"),
        ("Hi -v eric", "qwen3 0.6b-customvoice eric en"),
        ("今日は晴れ", "qwen3 0.6b-customvoice ono_anna ja"),
        ("Привет", "qwen3 0.6b-customvoice ryan ru"),
        ("Καλημέρα", "piper el_GR-joy-medium el_GR-joy-medium el"),
        ("Hi --speaker-file me.wav -l de", "qwen3 0.6b-base me.wav de"),
        ("Hi --speaker-file me.wav -l pl", "moss moss-nano me.wav pl"),
        ("Καλημέρα --speaker-file me.wav", "moss moss-nano me.wav el"),
        ("Hi --speaker-file me.wav -l nl", "chatterbox chatterbox-multilingual-v3 me.wav nl"),
        ("Hi --speaker-file me.wav --speaker-text Hi -l nl", "audio8 audio8-air me.wav nl"),
        ("नमस्ते --instruct Calm", "parler parler-indic Calm hi"),
        ("ᱡᱚᱦᱟᱨ", "parler parler-indic rohit sat"),
        ("Hi -v laura", "parler parler-mini laura en"),
        ("Hi -v parler:eric", "parler parler-mini eric en"),
        ("Hi -e lfm3", "lfm3 lfm3-audio female en"),
        ("Hi -v male -l en-GB", "lfm3 lfm3-audio male en-GB"),
        ("Hi --speaker-file me.wav -l th", "moss-large moss-tts me.wav th"),
        ("Hi --speaker-file me.wav --speaker-text Hi -l th", "audio8 audio8-air me.wav th"),
        ("Hi -m moss --speaker-file me.wav", "moss moss-nano me.wav en"),
        ("Hi -e moss-large --instruct Calm", "moss-large moss-voice-generator Calm en"),
        ("Hi -v anna", "pocket english anna en"),
        ("Hi -v mary", "pocket english mary en"),
    ],
)
def test_the_flags_choose(tts, arguments, chosen):
    done = tts("synth", "--dry-run", "--json", *shlex.split(arguments))
    assert done.status == 0, done.err
    choices = json.loads(done.err.splitlines()[0])
    assert " ".join(choices[name] for name in ("engine", "model", "voice", "language")) == chosen


@pytest.mark.parametrize(
    ("arguments", "mentions"),
    [
        ("Hi -e piper --speaker-file me.wav", ["piper", "--speaker-file", "would work"]),
        ("Hi -e piper --instruct Slow", ["piper", "--instruct"]),
        ("Hi -e pocket --instruct Slow", ["pocket", "--instruct"]),
        ("Hi -v alba --instruct Slow", ["alba", "--instruct"]),
        (
            "Hi -m kyutai/pocket-tts-without-voice-cloning --speaker-file me.wav",
            ["--speaker-file", "would work"],
        ),
        ("Hi -e pocket --speaker-file me.wav --speaker-text Hi", ["--speaker-text"]),
        ("Hi -m 0.6b -v ryan --instruct Slow", ["--instruct", "-m 1.7b-customvoice would work"]),
        ("Hi -m 0.6b --instruct Sailor", ["--instruct", "-m 1.7b-voicedesign would work"]),
        ("Hi -m 1.7b-preset --speaker-file me.wav", ["--speaker-file", "-m 0.6b-base would work"]),
        ("Hi -m 1.7b-design --speaker-file me.wav", ["--speaker-file", "-m 0.6b-base would work"]),
        ("Hi -m 1.7b-design -v ryan --instruct Slow", ["--voice ryan", "-m 1.7b-customvoice would work"]),
        ("Hi -m 1.7b-design", ["Add --instruct", "-m 0.6b-customvoice would work"]),
        ("Hi -m 0.6b-base", ["Add --speaker-file", "-m 0.6b-customvoice would work"]),
        ("Hi -m 0.6b-base -v ryan", ["--voice ryan", "-m 0.6b-customvoice would work"]),
        ("Hi -m 1.7b-base --instruct Sailor", ["--instruct", "-m 1.7b-voicedesign would work"]),
        ("Hi -e qwen3 --speaker-file me.wav --instruct Slow", ["--instruct", "-e cosyvoice3"]),
        (
            "Hi -e qwen3 --speaker-file me.wav -l nl",
            ["-m dutch-clone would work. So would -e chatterbox or -e moss-large."],
        ),
        ("Hi -e piper --speaker-file me.wav", ["-e chatterbox (given a clip of over 5 s)"]),
        ("Hi -e soprano -l pl", ["-e piper", "So would -e supertonic, -e chatterbox, -e audio8 or -e lfm3."]),
        ("Hi --speaker-file me.wav -l id", ["--speaker-text or --transcribe"]),
        ("Hi --instruct Calm -l pl", ["qwen3 does not speak --lang pl. -e piper"]),
        ("Hi -v ryan -l nl", ["--lang nl"]),
        ("Hi -e pocket -l sv", ["--lang sv", "-e piper"]),
        ("Hi -e pocket -l auto", ["--lang auto"]),
        ("Hi -m german -l fr", ["--lang fr", "-m french"]),
        ("Hi -v en_US-john-medium -l de", ["--lang de"]),
        ("Hi -v en_US-john-medium -l en-GB", ["--lang en-GB"]),
        ("Hi -l tlh", ["--lang tlh"]),
        ("Hi -l Germn", ["Unknown language", "german"]),
        ("Привет -v alba", ["Cyrillic", "--lang ru"]),
        ("שלום -e pocket", ["Hebrew", "--lang he", "-e chatterbox"]),
        ("你好世界 -e supertonic", ["Han", "--lang zh"]),
        ("ሰላም", ["Ethiopic"]),
        ("Hi -v alab", ["Unknown voice", "alba"]),
        ("Hi -v javert", ["pocket:javert or tone:javert"]),
        ("Hi -v alba -e piper", ["--voice alba", "-e pocket"]),
        ("Hi -v pocket:alba -e piper", ["different engines"]),
        ("Hi -v alba --speaker-file me.wav", ["--voice", "--speaker-file"]),
        ("Hi --speaker-text Hi", ["Add --speaker-file"]),
        ("Hi --speaker-file gone.wav", ["gone.wav", "no such file"]),
        ("Hi -e pipr", ["Unknown engine", "piper"]),
        ("Hi -m englsh", ["Unknown model", "english"]),
        ("Hi -m english -e piper", ["is for pocket"]),
        ("Hi -m .", ["publisher's layout"]),
        ("Hi --set stpes=2", ["stpes", "steps"]),
        ("Hi --set noise_w=1", ["-e piper"]),
        ("Hi --set steps=0", ["--set steps", "1 to 64"]),
        ("Hi --set steps", ["NAME=VALUE"]),
        ("Hi --set steps=2 -m english_2m_2026-10", ["--set steps"]),
        ("Hi --set pack=german", ["local folder"]),
        ("Hi -e piper --precision int8", ["--precision int8", "fp32"]),
        ("Hi -e piper --device cuda", ["--device cuda"]),
        ("Hi --speed 9", ["--speed", "0.25 to 4"]),
        ("Hi --temperature nan", ["--temperature"]),
        ("Hi --voice ''", ["--voice"]),
        ("''", ["no words"]),
        ("' ... '", ["no words"]),
    ],
)
def test_a_wrong_request_is_refused_before_any_download(tts, arguments, mentions):
    assert tts("synth", "-o", "a.wav", *shlex.split(arguments)).fails(2, *mentions)


@pytest.mark.parametrize(
    "text", ["你好世界", *(pytest.param(text, marks=pytest.mark.slow) for text in ("Hi", "Привет", "שלום"))]
)
def test_following_any_advice_works(tts, text):
    whos = [
        *(f"-e {engine.name}" for engine in registry.installed()),
        "-v alba",
        "-m german",
        "-m 0.6b-base",
        "",
    ]
    extras = "", "-l pl", "--instruct Calm", "--speaker-file me.wav", "--set exaggeration=1 --precision int8"
    followed = 0
    for who, extra in itertools.product(whos, extras):
        flags = f"{who} {extra}".split()
        message = tts("synth", text, "--dry-run", *flags).err
        for advice in re.findall(r"-e [\w-]+(?: -m [\w.-]*\w)?(?: --lang \w+)?", message):
            if "without the other flags" not in message:
                tried = flags
            else:
                at_fault = re.search(r"(?:not take|not speak|has no|for) (--[\w-]+)", message)
                flag = {"--lang": "-l", "--voice": "-v"}.get(at_fault[1], at_fault[1]) if at_fault else None
                tried = flags[flags.index(flag) :][:2] if flag else []
            assert tts("synth", text, "--dry-run", *tried, *advice.split()).status == 0, (flags, message)
            followed += 1
    assert followed > 50


def test_no_engine_of_ours_claims_every_script(tts):
    """It would if it listed a language whose script we do not know."""
    rows = [row for row in tts("engines", "--json").rows if row["verified"] != "unknown"]
    assert rows and not [row["name"] for row in rows if languages.can_read(row["languages"], "Ethiopic")]


def test_a_dry_run_prints_segments_and_the_reason_for_each_choice(tts, monkeypatch):
    monkeypatch.setenv("TTS_VOICE", "alba")
    done = tts("synth", "Erst kommt das Eine. Dann kommt das Andere.", "-l", "de", "--dry-run")
    assert done.out == "Erst kommt das Eine.\nDann kommt das Andere.\n"
    for line in ("voice: alba (from TTS_VOICE)", "language: de (from --lang)", "download: about 225 MB"):
        assert line in done.err
