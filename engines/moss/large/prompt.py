"""The chat in which a model is asked to speak, as positions: a text token, and a code for each codebook."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from engines.errors import ModelError
from engines.moss.prompt import FIELDS
from engines.nn.tokenizers.bpe import Bpe
from engines.nn.tokenizers.qwen2 import tokenizer_of

MARKERS = {  # their names in a config, and their numbers if it has none
    "im_start": 151_644,
    "im_end": 151_645,
    "audio_start": 151_652,
    "audio_end": 151_653,
    "audio_user_slot": 151_654,
    "audio_assistant_gen_slot": 151_656,
    "audio_assistant_delay_slot": 151_662,
}


class Markers(NamedTuple):
    turn: int
    turn_end: int
    audio: int
    audio_end: int
    reference: int
    go_on: int
    drain: int

    @classmethod
    def of(cls, config: dict[str, Any]) -> Self:
        return cls(*(int(config.get(f"{name}_token_id", usual)) for name, usual in MARKERS.items()))


class Prompter:
    def __init__(self, path: Path, markers: Markers, books: int, pad: int, *, has_scene: bool) -> None:
        """TTSD's request has one more field, for a scene, and it speaks gibberish without it."""
        bpe = Bpe(path)
        if bpe.added("<|im_start|>") != markers.turn:
            raise ModelError(f"{path} is not this model's tokenizer.")
        self.tokenize = tokenizer_of(bpe)
        self.markers = markers
        self.books = books
        self.pad = pad
        self.fields = (*FIELDS, "Scene") if has_scene else FIELDS

    def opening(self, clips: Sequence[np.ndarray | None], values: dict[str, str | None]) -> np.ndarray:
        """Up to the text. `clips` has each speaker's frames, and `values` those of the fields that have any."""
        parts = [self._tokens(self.markers.turn)]
        text = "user\n<user_inst>\n- Reference(s):"
        if all(clip is None for clip in clips):
            text, clips = f"{text}\nNone", ()
        for number, clip in enumerate(clips, 1):
            text += f"\n[S{number}]:"
            if clip is None:
                text += " None"
                continue
            parts.append(self._tokens(*self.tokenize(f"{text}\n"), self.markers.audio))
            parts += [self.delayed(clip, self.markers.reference), self._tokens(self.markers.audio_end)]
            text = ""
        text += "".join(f"\n- {name}:\n{values.get(name)}" for name in self.fields)
        return np.concatenate([*parts, self._tokens(*self.tokenize(f"{text}\n- Text:\n"))])

    def request(self, text: str) -> np.ndarray:
        """The rest, with the start of the answer. A trained model's own first token is always audio_start."""
        markers = self.markers
        said = *self.tokenize(f"{text}\n</user_inst>"), markers.turn_end, *self.tokenize("\n")
        return self._tokens(*said, markers.turn, *self.tokenize("assistant\n"), markers.audio)

    def delayed(self, frames: np.ndarray, slot: int) -> np.ndarray:
        """[frames, books] to positions, of which there are books - 1 more."""
        positions = self._tokens(*[slot] * (len(frames) + self.books - 1))
        for book in range(self.books):
            positions[book : book + len(frames), 1 + book] = frames[:, book]
        return positions

    def _tokens(self, *tokens: int) -> np.ndarray:
        positions = np.full((len(tokens), 1 + self.books), self.pad, np.int64)
        positions[:, 0] = tokens
        return positions
