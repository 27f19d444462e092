"""Downloads, through the real hub client, from a hub on the loopback interface."""

import errno
import os
import subprocess
import time
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download, hf_hub_download, scan_cache_dir
from huggingface_hub.utils import _http, _shared_blobs
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from engines import registry
from engines.pocket.packs import GATED_REPO, OPEN_REPO
from engines.storage import derived, transfer
from engines.storage.hub import locate
from tests.support.processes import until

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
        ("truncated", ["cut off", "again"]),
        ("stalled", ["cut off", "again"]),
        ("corrupt", ["checksum"]),
        ("huge", ["disk is too full", "HF_HOME"]),
    ],
)
def test_each_fault_has_its_own_message_and_leaves_no_model(tts, hub, weights, monkeypatch, fault, mentions):
    monkeypatch.setenv("TTS_HUB_TIMEOUT", "0.2" if fault in ("silent", "stalled") else "8")
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 300)
    for module in (file_download, _http):  # the library's waits between tries
        monkeypatch.setattr(module, "time", SimpleNamespace(sleep=lambda seconds: None))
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
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(file_download, "http_get", full)
    assert tts("models", "pull", PACK).fails(1, "is full", "Make room")


def stored(hub):
    return sum(
        path.lstat().st_size for path in hub.cache.rglob("*") if path.is_file() and not path.is_symlink()
    )


@pytest.mark.slow
def test_a_hub_that_is_busy_and_then_drops_the_transfer_is_waited_out(tts, hub, weights):
    hub.busy_until, hub.script = time.monotonic() + 1, ["limited", "truncated"]
    done = tts("models", "pull", PACK)
    assert done.status == 0 and "busy" in done.err and locate(weights).read_bytes() == CONTENT
    starts = [start for path, start in hub.gets if path.endswith("model.safetensors")]
    assert len(starts) == 2 and starts[1] > 0
    assert tts("models", "remove", PACK, "--json").rows[0]["freed_bytes"] >= len(CONTENT) > 1000 > stored(hub)


@pytest.mark.posix("links")
def test_remove_frees_the_store_that_repos_share_and_what_was_derived(tts, hub, weights):
    assert tts("models", "pull", PACK).status == 0
    blob, size = str(locate(weights).resolve()), len(CONTENT)
    assert _shared_blobs.publish_blob_to_shared_store(
        blob_path=blob, xet_hash="ab" * 32, cache_dir=hub.cache, expected_size=size
    )
    made = derived.cached(locate(weights), "copy", "1", lambda path: path.write_text("x"), lambda path: path)
    assert tts("models", "remove", PACK, "--json").rows[0]["freed_bytes"] >= size
    assert stored(hub) < 1000 and not made.exists()


def test_what_a_killed_download_left_is_removed_but_not_while_it_runs(tts, shell, hub, weights):
    hub.script = ["stalled"]
    with shell.start("models", "pull", PACK, stderr=subprocess.DEVNULL) as run:
        until(lambda: hub.gets)
        (partial,) = hub.cache.glob("*/blobs/*.incomplete")
        assert tts("models", "remove", PACK).status == 0 and partial.exists()
        run.kill()
    assert tts("models", "remove", PACK).status == 0 and not partial.exists()


def starts(hub):
    return [start for path, start in hub.gets if path.endswith("model.safetensors")]


@pytest.fixture
def half_fetched(shell, hub, weights):
    hub.script = ["stalled halfway"]
    with shell.start("models", "pull", PACK, stderr=subprocess.DEVNULL) as run:
        until(lambda: any(path.stat().st_size > 500_000 for path in hub.cache.glob("*/blobs/*.incomplete")))
        run.kill()
    (partial,) = hub.cache.glob("*/blobs/*.incomplete")
    return partial


def test_a_killed_download_goes_on_where_it_stopped(tts, hub, weights, half_fetched):
    held = half_fetched.stat().st_size
    assert tts("models", "pull", PACK).status == 0 and starts(hub) == [0, held]
    assert locate(weights).read_bytes() == CONTENT and not half_fetched.exists()
    assert not scan_cache_dir(hub.cache).warnings


def test_it_starts_over_if_the_server_takes_no_ranges(tts, hub, weights, half_fetched):
    hub.script = ["no ranges"]
    assert tts("models", "pull", PACK).status == 0 and locate(weights).read_bytes() == CONTENT


def test_a_partial_file_that_was_damaged_is_not_kept(tts, weights, half_fetched):
    half_fetched.write_bytes(b"x" * 1000)
    assert tts("models", "pull", PACK).fails(1, "checksum")
    assert tts("models", "pull", PACK).status == 0 and locate(weights).read_bytes() == CONTENT


@pytest.mark.parametrize("fault", ["broken", "no token"])
def test_a_failed_xet_transfer_is_tried_again_without_xet(shell, hub, weights, home, monkeypatch, fault):
    monkeypatch.delenv("HF_HUB_DISABLE_XET", raising=False)
    monkeypatch.setenv("HF_XET_CACHE", str(home / "xet"))
    hub.xet = fault
    done = shell("models", "pull", PACK)
    assert done.status == 0 and "by Xet failed" in done.err and locate(weights).read_bytes() == CONTENT
    assert any("/reconstructions/" in path for path, _ in hub.requests) == (fault == "broken")


def test_a_large_file_is_not_risked_on_xet(tts, hub, weights, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(transfer, "LARGEST_BY_XET", 1000)
    hub.xet = "no token"
    assert tts("models", "pull", PACK).status == 0 and "/xet-token" not in dict(hub.requests)


@pytest.mark.posix("links")
def test_a_cache_that_cannot_be_scanned_is_reported(tts, weights):
    assert tts("models", "pull", PACK).status == 0
    locate(weights).with_name("broken").symlink_to("nowhere")
    assert tts("models", "remove", PACK).fails(1, "cache is damaged", "Delete")


def test_a_xet_transfer_moves_our_bar_once_for_each_byte():
    moves = []
    bar = transfer.share_of(SimpleNamespace(update=moves.append))
    with XetDownloadProgressReporter(
        reconstruction_desc="", total=9, log_level=0, tqdm_class=bar
    ) as reporter:
        counts = {"total_bytes": 9, "total_bytes_completed": 9, "total_transfer_bytes_completed": 7}
        rates = {"total_bytes_completion_rate": 1.0, "total_transfer_bytes_completion_rate": 1.0}
        reporter.update_progress(SimpleNamespace(**counts, **rates))
    assert moves == [9]


@pytest.mark.slow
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
