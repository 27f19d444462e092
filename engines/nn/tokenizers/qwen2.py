"""Qwen2's byte-level BPE, with no special tokens: a user's "<|im_end|>" is only text."""

from collections.abc import Callable

from tokenizers import Regex, normalizers, pre_tokenizers

from engines.nn.tokenizers.bpe import Bpe

SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def tokenizer_of(bpe: Bpe) -> Callable[[str], list[int]]:
    normalizer = normalizers.NFC()
    splitter = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(SPLIT), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    )

    def tokenize(text: str) -> list[int]:
        pieces = splitter.pre_tokenize_str(normalizer.normalize_str(text))
        return bpe(word for word, _ in pieces)

    return tokenize
