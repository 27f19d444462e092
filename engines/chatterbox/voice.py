"""A voice: what the language model and the flow each know of a clip. The built-in one is stored as just that."""

from pathlib import Path

import numpy as np

from engines.chatterbox.t3 import START
from engines.contract import Encoding
from engines.errors import ModelError
from engines.nn.backends.dtypes import widen
from engines.nn.weights.checkpoint import Weights

SILENCE = 4299  # a token
STORED = {  # ours, and the makers' name with the shape that it has after a batch of one
    "speaker": ("t3.speaker_emb", (256,)),
    "tokens": ("t3.cond_prompt_speech_tokens", (-1,)),
    "flow_speaker": ("gen.embedding", (192,)),
    "flow_tokens": ("gen.prompt_token", (-1,)),
    "mel": ("gen.prompt_feat", (-1, 80)),
}


def silent_voice() -> Encoding:
    tokens = np.full(25, SILENCE, np.int64)
    return {
        "speaker": np.full(256, 1 / 16, np.float32),
        "tokens": tokens,
        "flow_speaker": np.ones(192, np.float32),
        "flow_tokens": tokens,
        "mel": np.full((2 * len(tokens), 80), -10, np.float32),
    }


def read_voice(path: Path) -> Encoding:
    tensors = Weights.open(path).tensors
    try:
        voice = {name: tensors[theirs].reshape(shape) for name, (theirs, shape) in STORED.items()}
    except (KeyError, ValueError) as error:
        raise ModelError(f"{path} is damaged or is not a Chatterbox voice ({error}).") from error
    voice = {name: x.astype(np.int64) if "tokens" in name else widen(x) for name, x in voice.items()}
    tokens = np.concatenate([voice["tokens"], voice["flow_tokens"]])
    if not len(voice["tokens"]) or not 0 <= tokens.min() <= tokens.max() < START:
        raise ModelError(f"{path} is damaged: its tokens are out of range.")
    return voice
