"""The checkpoints that the benchmarks build from stated sizes are the published ones but for their values."""

import json

import pytest

from engines.nn.tokenizers.bpe import Bpe
from engines.nn.tokenizers.qwen2 import tokenizer_of
from engines.pocket.packs import PACKS
from tests.support import layouts, pocket, qwen3
from tests.support import qwen3_configs as configs
from tests.support.outside import GOLDEN, published, read_answer


def read(*path):
    return json.loads(published(*path).read_text())


def shapes(layout):
    return {name: spec["shape"] for name, spec in layout.items()}


@pytest.mark.parametrize("name", pocket.PUBLISHED_LAYOUTS)
def test_a_pocket_layout_is_the_published_one(name):
    assert layouts.pocket(PACKS[name]) == read("pocket/tensors", f"{name}.json")


@pytest.mark.parametrize("name", qwen3.TINY)
def test_a_qwen3_layout_is_the_published_one(name):
    assert layouts.qwen3_model(configs.model_config(name, configs.FULL)) == read(
        "qwen3", name, "tensors.json"
    )


def test_the_qwen3_codec_has_the_published_layout_and_config():
    ours = configs.codec_config(configs.FULL)
    theirs = read("qwen3/common/speech_tokenizer/config.json")
    assert layouts.qwen3_codec(ours) == read("qwen3/common/speech_tokenizer/tensors.json")
    for side in ("encoder_config", "decoder_config"):
        assert ours[side] == {key: theirs[side][key] for key in ours[side]}


@pytest.mark.parametrize("name", pocket.TINY)
def test_a_tiny_pocket_layout_is_what_the_makers_code_builds(name):
    theirs = read_answer(GOLDEN / f"pocket-{name}-layout.safetensors")["json"]
    assert shapes(layouts.pocket(pocket.TINY[name][0])) == shapes(theirs)


@pytest.mark.parametrize("name", qwen3.TINY)
def test_a_tiny_qwen3_layout_is_what_the_makers_code_builds(name):
    theirs = read_answer(GOLDEN / f"qwen3-{name}-layout.safetensors")["json"]
    assert layouts.qwen3_model(configs.model_config(name, configs.TINY)) == theirs["model"]
    assert layouts.qwen3_codec(configs.codec_config(configs.TINY)) == theirs["codec"]


@pytest.mark.slow
def test_the_full_qwen3_tokenizer_has_the_published_size_and_a_token_a_word(tmp_path):
    configs.write("0.6B-Base", configs.FULL, configs.full_merges([qwen3.TEXT]), tmp_path)
    tokenize = tokenizer_of(Bpe(tmp_path / "vocab.json", tmp_path / "merges.txt"))
    assert len(json.loads((tmp_path / "vocab.json").read_text())) == configs.PUBLISHED_TOKENS
    assert len(tokenize(qwen3.TEXT)) == len(qwen3.TEXT.split()) + 1
