import os
import re

import pytest

from engines.registry import GROUP
from tests.support.outside import ROOT


@pytest.fixture(autouse=True)
def nothing_is_fetched(hub):
    yield
    assert not hub.heads


@pytest.mark.parametrize(
    "command", ["--help", "--version", "voices", "engines", "models", "synth Hi --dry-run"]
)
def test_light_commands_import_nothing_heavy(shell, command):
    done = shell(*command.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", done.err))
    assert done.status == 0 and done.out and "click" in imported
    assert not imported & {"torch", "onnxruntime", "numpy", "sounddevice"}


def test_voices_are_listed_with_nothing_downloaded(tts):
    rows = {(row["engine"], row["name"]): row for row in tts("voices", "--json").rows}
    assert rows["pocket", "cosette"]["licence"] == "non-commercial"
    assert [rows["pocket", "estelle"][key] for key in ("language", "model", "on_disk")] == [
        "fr",
        "french",
        False,
    ]
    assert rows["piper", "en_US-ljspeech-medium"]["language"] == "en-US"
    assert re.search(r"alba +pocket +en +CC-BY-4.0 +no", tts("voices").out)


def test_voices_are_filtered_and_natives_come_first(tts):
    german = tts("voices", "--lang", "German", "--json").rows
    assert {row["language"] for row in german} == {"de", "de-DE"} and german[0]["name"] == "juergen"
    assert {row["engine"] for row in tts("voices", "-e", "piper", "--json").rows} == {"piper"}
    assert {row["model"] for row in tts("voices", "-m", "dutch_24l", "--json").rows} == {"dutch_24l"}
    assert {row["language"] for row in tts("voices", "-e", "piper", "-l", "en-GB", "--json").rows} == {
        "en-GB"
    }


def test_an_engine_lists_its_settings_with_ranges_and_defaults(tts):
    assert re.search(r"steps +1 +a whole number from 1 to 64", tts("engines", "pocket").out)


def test_the_readme_has_the_table_of_engines(tts):
    readme = (ROOT / "README.md").read_text()
    rows = [re.split(r"  +", line) for line in tts("engines").out.splitlines()[1:]]
    ours = [row for row in rows if row[3] != "unknown"]
    for name, size, rtf, verified, summary in ours:
        assert f"| `{name}` | {summary} | {size} | {rtf} | {verified} |" in readme
    assert len(ours) == 13


def test_a_local_model_is_never_removed(tts, small_pocket):
    assert tts("models", "remove", small_pocket).fails(2, "not a download")


def test_a_broken_plug_in_is_reported_and_breaks_nothing_else(shell, tmp_path, monkeypatch):
    (info := tmp_path / "bad-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: bad\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{GROUP}]\nbad = no_such_module:Bad\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    done = shell("engines")
    assert done.status == 0 and "pocket" in done.out and "no_such_module" in done.err
