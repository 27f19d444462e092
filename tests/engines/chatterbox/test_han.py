import json

import pytest

from engines import notices
from engines.chatterbox import CANGJIE, Chatterbox
from engines.chatterbox.han import Cangjie, in_kana
from engines.chatterbox.text import MultilingualText
from engines.errors import ModelError
from tests.support import chatterbox
from tests.support.outside import GOLDEN, published, read_answer

SHORT = "--set", "frames=5", "--set", "steps=1", "-o", "a.wav"


@pytest.fixture
def cangjie(tmp_path):
    chatterbox.write_multilingual_text(tmp_path)
    return Cangjie(tmp_path / CANGJIE.path)


@pytest.mark.parametrize("vocabulary", ["tiny", "published"])
@pytest.mark.parametrize("language", ["ja", "zh"])
def test_the_tokens_are_the_makers(tmp_path, cangjie, language, vocabulary):
    path = tmp_path / f"{chatterbox.GRAPHEMES}.json"
    if vocabulary == "published":
        path = published(f"chatterbox/multilingual/{chatterbox.GRAPHEMES}.near.json")
    tokenize = MultilingualText({"tokenizer": path})
    theirs = read_answer(GOLDEN / "chatterbox-han.safetensors")["json"]
    for text in chatterbox.HAN_TEXTS[language]:
        ours = tokenize(text, language, cangjie if language == "zh" else None)[1:-1]
        assert ours == tokenize.tokenizer.encode(theirs[text]).ids and tokenize.unknown not in ours, text


def test_a_number_is_read_with_its_counter():
    assert in_kana("ペンを一本と3本") == "ペンをいっぽんとさんぼん"


@pytest.mark.parametrize(("language", "text"), [("ja", "彁だ"), ("zh", "彁好")])
def test_a_character_with_no_reading_is_named(tmp_path, cangjie, language, text):
    tokenize = MultilingualText({"tokenizer": tmp_path / f"{chatterbox.GRAPHEMES}.json"})
    with (said := notices.Notices()).collecting():
        tokenize(text, language, cangjie if language == "zh" else None)
    assert ["'彁'" in notice.message for notice in said.kept] == [True]


@pytest.mark.parametrize("content", ["", "[1]", '["no tab"]'])
def test_a_damaged_table_is_named(tmp_path, content):
    (tmp_path / "table.json").write_text(content)
    with pytest.raises(ModelError, match=r"table\.json is damaged"):
        Cangjie(tmp_path / "table.json")


def test_the_table_is_the_published_one():
    assert f'"{CANGJIE.path}": {{"size": {CANGJIE.size}' in json.dumps(
        json.loads(published("chatterbox/files.json").read_text())
    )


@pytest.mark.slow
def test_only_chinese_fetches_the_table(tts, hub, tiny_chatterbox):
    name = "chatterbox-multilingual"
    hub.add_model(Chatterbox().find_models(name, {})[0], tiny_chatterbox("multilingual"))
    assert tts("synth", "東京へ行く。", "-m", name, *SHORT).status == 0
    assert not list(hub.cache.rglob(CANGJIE.path))
    result = tts("synth", "我们很好。", "-m", name, "--json", *SHORT)
    assert list(hub.cache.rglob(CANGJIE.path)) and "cannot take" not in result.err
