"""Open a tokenizer with the library that made it. Each library is imported only for its own files."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from engines.errors import ModelError

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor
    from tokenizers import Tokenizer


def _damaged(path: Path, error: Exception) -> ModelError:
    return ModelError(f"{path} is damaged or is not a tokenizer ({error}).")


def read_tokenizer(path: Path, **replaced: object) -> "Tokenizer":
    """From a tokenizer.json, with any of its top-level fields `replaced`."""
    from tokenizers import Tokenizer

    try:
        text = path.read_text("utf-8-sig")
        return Tokenizer.from_str(json.dumps(json.loads(text) | replaced) if replaced else text)
    except Exception as error:  # tokenizers raises nothing narrower
        raise _damaged(path, error) from error


def read_sentencepiece(path: Path) -> "SentencePieceProcessor":
    from sentencepiece import SentencePieceProcessor

    try:
        pieces = SentencePieceProcessor(model_proto=path.read_bytes())
        pieces.encode("a")  # an empty file loads, and fails only here
    except (OSError, RuntimeError) as error:
        raise _damaged(path, error) from error
    return pieces
