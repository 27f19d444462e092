"""Downloads, through the real hub client, from a hub on the loopback interface."""

import errno
import os
import subprocess

import pytest
from huggingface_hub import hf_hub_download, scan_cache_dir

from engines import download, registry
from engines.hub import locate
from engines.pocket.packs import GATED_REPO, OPEN_REPO

PACK = "english_2m_2026-10"
CONTENT = os.urandom(1_500_000)


def sources(name):
    model = registry.get("pocket").find_models(name, {})[0]
    return [*model.files.values(), *model.voices[0].files]


@pytest.fixture
def weights(hub):
    for name in (PACK, "english", "english_2026-10"):
        for file in sources(name):
            hub.add(file, CONTENT if file.path.endswith("model.safetensors") else b"small")
    return sources(PACK)[0]


def test_pull_fetches_only_the_needed_files_at_their_pins_into_the_standard_cache(tts, hub, weights):
    done = tts("models", "pull", PACK)
    assert done.status == 0 and f"Downloading pocket {PACK} (2 MB)" in done.err
    assert {path for path, _ in hub.gets} <= {
        f"/{f.repo}/resolve/{f.revision}/{f.path}" for f in sources(PACK)
    }
    theirs = hf_hub_download(weights.repo, weights.path, revision=weights.revision, local_files_only=True)
    assert locate(weights).samefile(theirs) and locate(weights).read_bytes() == CONTENT
    assert not scan_cache_dir(hub.cache).warnings
    assert [row["name"] for row in tts("models", "--on-disk", "-e", "pocket", "--json").rows] == [PACK]
    asked = hub.heads
    assert tts("models", "pull", PACK).status == 0 and hub.heads == asked


def test_remove_frees_a_model_but_not_the_content_that_another_shares(tts, hub, weights):
    assert tts("models", "pull", "english", "english_2026-10").status == 0
    assert tts("models", "remove", "english", "--json").rows[0]["on_disk"] is False
    assert locate(sources("english_2026-10")[0]).read_bytes() == CONTENT
    assert tts("models", "remove", "english_2026-10", "--json").rows[0]["freed_bytes"] >= len(CONTENT)
    assert not list(hub.cache.glob("*/blobs/*"))


@pytest.mark.parametrize(
    ("fault", "mentions"),
    [
        ("silent", ["did not answer", "TTS_HUB_TIMEOUT"]),
        ("refused", ["refused", "403"]),
        ("gated", ["gated", "hf auth login"]),
        ("busy", ["503", "later"]),
        ("portal", ["web page", "sign in"]),
        ("truncated", ["cut off at 750 kB", "resume"]),
        ("corrupt", ["checksum"]),
        ("huge", ["disk is too full", "HF_HOME"]),
    ],
)
def test_each_fault_has_its_own_message_and_leaves_no_model(tts, hub, weights, monkeypatch, fault, mentions):
    monkeypatch.setenv("TTS_HUB_TIMEOUT", "0.5" if fault == "silent" else "8")
    hub.faults[""] = fault
    assert tts("synth", "Hi.", "-m", PACK, "-o", "a.wav").fails(1, *mentions)
    assert not locate(weights) and not os.listdir()


def test_no_network_and_offline_are_told_apart(tts, hub):
    assert tts("synth", "Hi.", "-o", "a.wav", "--offline").fails(1, "--offline", "not on disk")
    assert not hub.heads
    hub.shutdown()
    hub.server_close()
    assert tts("synth", "Hi.", "-o", "a.wav").fails(1, "cannot be reached")


def test_a_disk_that_fills_up_midway_is_reported(tts, weights, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(download, "_request", full)
    assert tts("models", "pull", PACK).fails(1, "is full", "resume")


@pytest.mark.parametrize(("server", "start"), [(None, len(CONTENT) // 2), ("no ranges", 0)])
def test_a_cut_download_resumes_in_the_next_run(tts, hub, weights, server, start):
    hub.faults[""] = "truncated"
    assert tts("models", "pull", PACK).status == 1
    hub.faults[""], hub.gets = server, []
    assert tts("models", "pull", PACK).status == 0
    assert hub.gets[0][1] == start and locate(weights).read_bytes() == CONTENT


def test_runs_that_start_at_once_download_once(shell, hub, weights):
    hub.faults[""] = "slow"
    runs = [shell.start("models", "pull", PACK, stderr=subprocess.DEVNULL) for _ in range(3)]
    assert [run.wait(60) for run in runs] == [0, 0, 0]
    assert sum(path.endswith("model.safetensors") for path, _ in hub.gets) == 1
    assert locate(weights).read_bytes() == CONTENT


def test_a_damaged_download_names_the_command_that_mends_it(tts, weights):
    assert tts("synth", "Hi.", "-m", PACK, "-o", "a.wav").fails(1, "damaged", f"tts models remove {PACK}")


def test_cloning_asks_for_the_gated_repo(tts, hub, small_pocket):
    hub.faults[GATED_REPO] = "gated"
    done = tts("synth", "Hi.", "-e", "pocket", "--speaker-file", small_pocket / "clip.wav", "-o", "a.wav")
    assert done.fails(1, f"{GATED_REPO} is gated")


class TestFallBack:
    @pytest.fixture(autouse=True)
    def serve_piper(self, piper, hub):
        for file, path in piper.items():
            hub.add(file, path.read_bytes())
        hub.faults[OPEN_REPO] = "refused"

    def test_piper_speaks_and_says_so_until_pocket_is_pulled(self, tts, hub, weights):
        for _ in range(2):
            hub.heads = 0
            done = tts("synth", "Hello.", "-o", "a.wav", "--json", "-q")
            assert (done.rows[0]["engine"], done.rows[0]["fallback"]) == ("piper", True)
            (line,) = done.err.splitlines()
            assert "tts models pull english" in line
            hub.faults.clear()
        assert not hub.heads
        assert tts("models", "pull", "english").status == 0
        assert "engine: pocket (default)" in tts("synth", "Hello.", "--dry-run").err

    @pytest.mark.parametrize(
        "named", ["-e pocket", "-m english", "-v alba", "--set steps=2", "--precision int8"]
    )
    def test_what_was_named_or_what_piper_cannot_honour_is_not_swapped(self, tts, named):
        assert tts("synth", "Hello.", "-o", "a.wav", *named.split()).fails(1, "refused")
