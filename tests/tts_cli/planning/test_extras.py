"""The languages that an engine speaks only with an extra."""

import subprocess
import sys
import tomllib
from dataclasses import replace
from types import SimpleNamespace

import pytest

from engines import extras
from tests.support.outside import ROOT
from tts_cli.planning.candidates import listed
from tts_cli.planning.precedence import for_language


@pytest.fixture
def no_extras(monkeypatch):
    for extra in extras.MODULES:
        monkeypatch.setitem(extras.MODULES, extra, ("a_module_that_is_absent",))


def chosen(tts, *arguments):
    result = tts("synth", "--dry-run", *arguments)
    assert result.status == 0, result.err
    return result.err


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        ("こんにちは -e kokoro", "ja"),
        ("Hi -v zf_xiaoxiao", "zh"),
        ("你好 -e chatterbox", "zh"),
        ("Hi -e chatterbox -l ja", "ja"),
    ],
)
def test_without_the_extra_the_refusal_has_the_command_and_nothing_is_fetched(
    tts, hub, no_extras, arguments, extra
):
    assert tts("synth", *arguments.split(), "-o", "a.wav").fails(2, f'pip install "tts-cli[{extra}]"')
    assert not hub.requests


def test_the_doctor_and_the_samples_say_what_is_lacking(tts, hub, no_extras):
    (finding,) = (row for row in tts("doctor", "--offline", "--json").rows if row["check"] == "extra zh")
    assert finding["status"] == "warning" and "tts-cli[zh]" in finding["remedy"]
    result = tts("voices", "try", "kokoro", "--dry-run")
    assert result.status == 0 and "tts-cli[ja]" in result.err and "af_heart" in result.out
    assert tts("voices", "try", "jf_alpha", "--dry-run").fails(2, "tts-cli[ja]")


@pytest.mark.parametrize(
    ("arguments", "voice"),
    [
        ("こんにちは", "ono_anna"),
        ("你好", "vivian"),
        ("Hi -v alpha", "hf_alpha"),
        ("Hi -v alpha -l ja", "jf_alpha"),
        ("こんにちは -e kokoro", "jf_alpha"),
        ("你好 -e kokoro", "zf_xiaoxiao"),
    ],
)
def test_an_extra_takes_no_request_from_another_voice(tts, hub, arguments, voice):
    assert voice in chosen(tts, *arguments.split())


@pytest.mark.parametrize(("saved_in", "engine"), [("en", "qwen3"), (None, "qwen3"), ("ja", "chatterbox")])
def test_a_saved_voice_needs_an_extra_only_if_it_was_saved_in_that_language(saved_in, engine):
    models = {choice.engine.name: choice for choice in listed() if choice.speaks("ja")}
    pool = [
        replace(models[name], saved=SimpleNamespace(language=saved_in)) for name in ("chatterbox", "qwen3")
    ]
    assert for_language("ja", pool)[0].engine.name == engine


def test_an_extra_does_not_make_kana_readable_in_another_language(tts, hub):
    assert tts("synth", "すし", "-e", "chatterbox", "-l", "fr", "--dry-run").fails(2, "Kana script")


def test_listing_and_planning_import_no_dictionary():
    code = """import sys; from tts_cli.main import run
for line in ("--help", "voices -e kokoro", "synth 你好 -e kokoro --dry-run", "synth はい -e chatterbox --dry-run"):
    assert run(line.split()) == 0
print(*sys.modules)"""
    command = [sys.executable, "-X", "utf8", "-c", code]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert not set(done.stdout.split()) & {module for each in extras.MODULES.values() for module in each}


def test_each_extra_is_declared_with_a_package_for_each_module():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    for extra, modules in extras.MODULES.items():
        assert all(
            package.startswith(module) for package, module in zip(declared[extra], modules, strict=True)
        )
