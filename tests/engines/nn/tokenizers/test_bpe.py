import json

import numpy as np
import pytest
from tokenizers import Tokenizer, models, trainers

from engines.errors import ModelError
from engines.nn.tokenizers.bpe import Bpe


def random_words(seed, letters):
    """Of few letters, so that merges overlap and repeat."""
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list(letters), random.integers(1, 40))) for _ in range(500)]


@pytest.fixture
def theirs(tmp_path, monkeypatch):
    monkeypatch.setenv("TTS_HOME", str(tmp_path / "home"))
    tokenizer = Tokenizer(models.BPE())
    trainer = trainers.BpeTrainer(vocab_size=300, show_progress=False)
    tokenizer.train_from_iterator(random_words(0, "aabĠ"), trainer)
    tokenizer.model.save(str(tmp_path))
    return tokenizer


@pytest.fixture
def files(theirs, tmp_path):
    return tmp_path / "vocab.json", tmp_path / "merges.txt"


def test_it_merges_as_tokenizers_does(theirs, files):
    words = [*random_words(1, "aabĠ?"), "a" * 99, ""]
    ours = Bpe(*files)
    assert [ours([word]) for word in words] == [theirs.encode(word).ids for word in words]
    assert len(ours(words)) < len("".join(words)) / 2


def test_a_damaged_table_is_mended(files, tmp_path):
    words = random_words(1, "aabĠ")
    tokens = Bpe(*files)(words)
    (table,) = tmp_path.glob("home/cache/derived/*/bpe.*")
    whole = table.read_bytes()
    table.write_bytes(whole[:-999] + bytes(999))
    assert Bpe(*files)(words) == tokens
    assert table.read_bytes() == whole


def test_a_changed_vocabulary_is_noticed(files):
    (before,) = Bpe(*files)(["b"])
    vocab = json.loads(files[0].read_bytes())
    files[0].write_text(json.dumps({text: token + 1000 for text, token in vocab.items()}))
    assert Bpe(*files)(["b"]) == [before + 1000]


def test_it_does_without_a_cache_that_cannot_be_written(theirs, files, monkeypatch):
    monkeypatch.setenv("TTS_HOME", str(files[0]))
    assert Bpe(*files)(["abaab"]) == theirs.encode("abaab").ids


@pytest.mark.parametrize(("which", "text"), [(0, "{"), (0, "[]"), (0, '{"a": -1}'), (1, "a"), (1, "a z")])
def test_a_damaged_file_is_named(files, which, text):
    files[which].write_text(text)
    with pytest.raises(ModelError, match=r"vocab\.json or merges\.txt is damaged"):
        Bpe(*files)
