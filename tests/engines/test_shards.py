"""Checkpoints in several files, from a folder and from a hub. A tiny Parler stands for any model."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file

from engines.contract import size_of
from engines.nn.weights.tensors import mappings_of, read_tensors, release
from engines.parler import LARGE
from tests.support import parler, seeded

SAY = "synth", "The fox.", "--set", "frames=20", "--seed", 1, "-o", "-"
INDEX = "model.safetensors.index.json"
SECOND = "model-00002-of-00003.safetensors"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return parler.build(parler.TINY["mini"], tmp_path_factory.mktemp("shards"), shards=3)


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


@pytest.fixture
def served(hub, original):
    hub.add_model(LARGE, original)
    index = LARGE.files["weights"]
    for shard in original.glob("*.safetensors"):
        hub.add(type(index)(index.repo, shard.name, index.revision), shard.read_bytes())
    return hub


def test_shards_speak_as_one_file_does(tts, folder, tiny_parler):
    assert tts(*SAY, "-m", folder).stdout == tts(*SAY, "-m", tiny_parler / "mini").stdout != b""
    assert size_of(folder / INDEX) > (tiny_parler / "mini/model.safetensors").stat().st_size


def test_a_changed_shard_is_prepared_again(tts, folder, unload):
    before = tts(*SAY, "-m", folder).stdout
    name = "decoder.model.decoder.layers.0.fc2.weight"
    shard = folder / json.loads((folder / INDEX).read_text())["weight_map"][name]
    tensors = load_file(shard)
    seeded.save(tensors | {name: -tensors[name]}, shard)
    unload()
    assert b"" != tts(*SAY, "-m", folder).stdout != before


def test_a_missing_shard_is_named(tts, folder):
    (folder / SECOND).unlink()
    assert tts(*SAY, "-m", folder).fails(1, SECOND, "fresh copy")


@pytest.mark.parametrize(
    "index", ["", "[]", '{"weight_map": {"a": 1}}', '{"weight_map": {"a": "../x.safetensors"}}']
)
def test_a_damaged_index_is_named(tts, folder, index):
    (folder / INDEX).write_text(index)
    assert tts(*SAY, "-m", folder).fails(1, f"{INDEX} is damaged")


def is_on_disk(tts):
    return LARGE.name in [row["name"] for row in tts("models", "--on-disk", "--json").rows]


def test_pull_fetches_the_shards_and_remove_frees_them(tts, served, original):
    assert tts("models", "pull", LARGE.name).status == 0 and is_on_disk(tts)
    assert tts(*SAY, "-m", LARGE.name, "--offline").stdout == tts(*SAY, "-m", original).stdout
    (row,) = tts("models", "remove", LARGE.name, "--json").rows
    assert row["freed_bytes"] >= size_of(original / INDEX) and not list(served.cache.glob("*/blobs/*"))


def test_a_download_that_stopped_among_the_shards_goes_on_with_the_rest(tts, served):
    (path,) = [path for path in served.files if path.endswith(SECOND)]
    content = served.files.pop(path)
    assert tts("models", "pull", LARGE.name).fails(1, SECOND) and not is_on_disk(tts)
    served.files[path] = content
    served.gets.clear()
    assert tts("models", "pull", LARGE.name).status == 0 and is_on_disk(tts)
    assert not any(path.endswith(INDEX) for path, _ in served.gets)


def test_an_unlisted_repo_is_sized_by_its_shards(tts, hub, original):
    hub.add_repo("someone/my-parler", original)
    (row,) = tts("models", "pull", "someone/my-parler", "--json").rows
    assert row["on_disk"] and row["bytes"] >= size_of(original / INDEX)


def resident(path):
    """The kilobytes of that file that this process has in memory."""
    blocks = Path("/proc/self/smaps").read_text().split(f"{path}\n")[1:]
    return sum(int(block.split("Rss:")[1].split()[0]) for block in blocks)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_pages_that_were_read_are_let_go_and_can_be_read_again(folder):
    tensors = read_tensors(folder / INDEX)
    total = sum(np.sum(each) for each in tensors.values())
    assert resident(folder / SECOND)
    release(mappings_of(tensors.values()))
    assert not resident(folder / SECOND) and sum(np.sum(each) for each in tensors.values()) == total
