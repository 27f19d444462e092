"""Byte-pair encoding from a sorted table in the cache.

`tokenizers` hashes every token and merge at each start, which for 150,000 takes longer than loading a model.
"""

import json
import zlib
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np

from engines.errors import ModelError
from engines.nn.weights import mapped

VERSION = 1
IDS = 2**31  # a pair's key is left * IDS + right, and its value is rank * IDS + the token that it makes
NO_MERGE = IDS * IDS


def _character_key(character: str) -> int:
    return -1 - ord(character)


def _added_key(text: str) -> int:
    return -IDS - zlib.crc32(text.encode())


def _entries(ids: dict[str, int], lines: list[str]) -> dict[int, int]:
    if not all(type(token) is int and 0 <= token < IDS for token in ids.values()):
        raise ValueError("a token's number is out of range")
    entries = {_character_key(text): token for text, token in ids.items() if len(text) == 1}
    for rank, line in enumerate(line for line in lines if line and not line.startswith("#version")):
        left, right = line.split(" ")
        entries[ids[left] * IDS + ids[right]] = rank * IDS + ids[left + right]
    return entries


def _from_two_files(vocab: Path, merges: Path) -> dict[int, int]:
    with merges.open(encoding="utf-8") as file:
        lines = [line.removesuffix("\n") for line in file]
    return _entries(json.loads(vocab.read_bytes()), lines)


def _from_one_file(path: Path) -> dict[int, int]:
    whole = json.loads(path.read_bytes())
    lines = [merge if isinstance(merge, str) else " ".join(merge) for merge in whole["model"]["merges"]]
    added = {_added_key(token["content"]): int(token["id"]) for token in whole["added_tokens"]}
    return _entries(whole["model"]["vocab"], lines) | added


def _tabulate(vocab: Path, merges: Path | None) -> np.ndarray:
    """[2, entries]: the sorted keys, above their values."""
    try:
        entries = _from_two_files(vocab, merges) if merges else _from_one_file(vocab)
    except (OSError, ValueError, LookupError, AttributeError, TypeError) as error:
        named = f"{vocab} or {merges.name}" if merges else vocab
        raise ModelError(f"{named} is damaged ({error}).") from error
    keys = sorted(entries)
    return np.array([keys, [entries[key] for key in keys]], np.int64)


def _cached_table(vocab: Path, merges: Path | None) -> np.ndarray:
    try:
        stat = vocab.stat()
        version = f"{VERSION} {stat.st_size} {stat.st_mtime_ns}"
        return mapped.cached(merges or vocab, "bpe", version, lambda _: _tabulate(vocab, merges))
    except OSError:
        return _tabulate(vocab, merges)


class Bpe:
    def __init__(self, vocab: Path, merges: Path | None = None) -> None:
        """From the vocab.json and merges.txt of GPT-2 and its descendants, or from a tokenizer.json alone."""
        self.path = vocab
        table = _cached_table(vocab, merges)
        self.keys = table[0].data
        self.values = table[1].data

    def __call__(self, words: Iterable[str]) -> list[int]:
        """No token spans two words. A character that has no token is left out, as `tokenizers` leaves it."""
        return [token for word in words for token in self._encode(word)]

    def added(self, text: str) -> int:
        """A special token of a tokenizer.json. No text is ever encoded as one."""
        token = self._find(_added_key(text))
        if token == NO_MERGE:
            raise ModelError(f"{self.path} lacks the token {text}, so it is not this model's tokenizer.")
        return token

    def _find(self, key: int) -> int:
        at = bisect_left(self.keys, key)
        return self.values[at] if at < len(self.keys) and self.keys[at] == key else NO_MERGE

    def _merges(self, tokens: list[int]) -> list[int]:
        return [self._find(left * IDS + right) for left, right in pairwise(tokens)]

    def _encode(self, word: str) -> list[int]:
        found = (self._find(_character_key(character)) for character in word)
        tokens = [token for token in found if token != NO_MERGE]
        merges = self._merges(tokens)
        while True:
            best = min(merges, default=NO_MERGE)
            if best == NO_MERGE:
                return tokens
            at = merges.index(best)
            tokens[at : at + 2] = [best % IDS]
            before = max(at - 1, 0)
            merges[before : at + 2] = self._merges(tokens[before : at + 2])
