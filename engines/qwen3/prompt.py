"""The talker's prompt. Each of its rows is a text embedding plus a codec embedding."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engines import languages
from engines.contract import Speaker
from engines.nn.backends.arrays import Array
from engines.nn.layers.linear import linear
from engines.nn.weights.checkpoint import Weights
from engines.qwen3.talker import Talker


@dataclass(frozen=True)
class Reference:
    """What a clone continues from. Without a transcript it is empty."""

    text: Array  # [tokens, dim]
    sound: Array  # [1 + frames, dim]: the opening code, then the clip's frames


class Prompter:
    def __init__(
        self, weights: Weights, config: dict[str, Any], talker: Talker, tokenize: Callable[[str], list[int]]
    ) -> None:
        self.xp = weights.backend
        self.config = config
        self.ids = config["talker_config"]
        self.talker = talker
        self.tokenize = tokenize
        width = self.ids["text_hidden_size"]
        dim = self.ids["hidden_size"]
        self.table = weights.mapped("model.text_embedding.weight", self.ids["text_vocab_size"], width)
        self.first = linear(weights / "text_projection.linear_fc1", width, width)
        self.second = linear(weights / "text_projection.linear_fc2", width, dim)
        controls = [self.ids["codec_bos_id"], self.ids["codec_pad_id"]]
        self.sound_start, self.sound_pad = talker.embed(controls)[:, None]
        marks = [config[f"tts_{name}_token_id"] for name in ("bos", "eos", "pad")]
        self.text_start, self.text_end, self.text_pad = self.embed(marks)[:, None]

    def embed(self, tokens: list[int]) -> Array:
        rows = self.xp.floats(self.table[tokens])
        return self.second(self.xp.silu(self.first(rows)))

    def opening(self, speaker: Speaker, xvector: Array | None) -> Array:
        """The rows before any text: the instruction, the role, the language and the speaker."""
        start = self.config["im_start_token_id"]
        end = self.config["im_end_token_id"]
        tokens = [start, *self.tokenize("assistant\n")]
        if speaker.instruct:
            tokens = [start, *self.tokenize(f"user\n{speaker.instruct}"), end, *self.tokenize("\n"), *tokens]
        tags = self.talker.embed(self._tags(speaker))
        if xvector is not None:
            tags = self.xp.concat([tags, xvector[None]])
        return self.xp.concat([self.embed(tokens), tags + self.text_pad, self.sound_pad + self.text_start])

    def _tags(self, speaker: Speaker) -> list[int]:
        def of_speaker(table: str) -> Any:
            by_name = {name.lower(): value for name, value in (self.ids.get(table) or {}).items()}
            return by_name.get(speaker.voice)

        ids = self.ids
        family = languages.family(speaker.language)
        by_family = {languages.code_of(name): code for name, code in ids["codec_language_id"].items()}
        language = by_family.get(family)
        dialect = of_speaker("spk_is_dialect") if family in ("zh", "auto") else None
        if dialect:
            language = ids["codec_language_id"][dialect]
        if language is None:
            tags = [ids["codec_nothink_id"], ids["codec_think_bos_id"], ids["codec_think_eos_id"]]
        else:
            tags = [ids["codec_think_id"], ids["codec_think_bos_id"], language, ids["codec_think_eos_id"]]
        return [*tags, of_speaker("spk_id")] if speaker.voice else tags

    def reference(self, transcript: str | None, frames: np.ndarray | None) -> Reference:
        if transcript and frames is not None:
            sound = self.xp.concat([self.sound_start, self.talker.embed_frames(frames)])
            return Reference(self.embed(self.tokenize(transcript)), sound)
        return Reference(self.text_pad[:0], self.sound_start)

    def body(self, reference: Reference, tokens: list[int], whole: bool) -> tuple[Array, Array]:
        """The rows after the opening, and the text rows left to go in with the frames.

        The text comes `whole` before the sound, or else lies on top of it, a token to a frame.
        """
        text = self.xp.concat([reference.text, self.embed(tokens), self.text_end])
        sound = reference.sound
        if whole:
            return self.xp.concat([text + self.sound_pad, sound + self.text_pad]), self.text_pad
        text = self.xp.concat([text, self.xp.repeat(self.text_pad, max(0, len(sound) - len(text)) + 1)])
        return text[: len(sound)] + sound, text[len(sound) :]
