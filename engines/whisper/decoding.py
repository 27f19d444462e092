"""Greedy decoding."""

from dataclasses import dataclass

import numpy as np

from engines.contract import Samples
from engines.whisper.config import Config
from engines.whisper.network import Decoder, EncodedClip

NO_SPEECH = 0.85
NO_SPEECH_IN_DOUBT = 0.5
DOUBTFUL = -0.8  # a token's mean log probability


@dataclass(frozen=True)
class Hearing:
    tokens: list[int]
    language: str
    ended: bool  # False if the cap on its length cut it off
    log_probability: float  # the mean for a token
    no_speech: float  # the model's own estimate, as a probability
    attention: Samples  # [tokens, positions], as each was predicted

    @property
    def is_speech(self) -> bool:
        """False where the tokens are the model's invention for noise."""
        is_doubtful = self.log_probability < DOUBTFUL
        return self.no_speech < (NO_SPEECH_IN_DOUBT if is_doubtful else NO_SPEECH)


def _log_softmax(logits: Samples) -> Samples:
    shifted = logits - logits.max()
    return shifted - np.log(np.exp(np.maximum(shifted, -50)).sum())


def _likeliest_language(logits: Samples, config: Config) -> str:
    return max(config.languages, key=lambda name: logits[config.languages[name]], default="en")


def decode(decoder: Decoder, config: Config, audio: EncodedClip, language: str | None, most: int) -> Hearing:
    """Up to `most` tokens. Nothing discourages a repeat, which the speaker may truly have made."""
    state = decoder.begin(audio)
    opening = decoder.logits(decoder([config.start], state))
    no_speech = float(np.exp(_log_softmax(opening)[config.no_speech]))
    language = language or _likeliest_language(opening, config)
    prompt = config.prompt(language)
    most = min(most, config.decoder.positions - len(prompt))
    banned = [token for token in config.suppressed if token < config.end]
    inputs = prompt[1:]
    tokens: list[int] = []
    rows = [np.zeros((0, audio.length), np.float32)]
    total = 0.0
    while len(tokens) < most:
        logits = decoder.logits(decoder(inputs, state))[: config.end + 1]
        logits[banned] = -np.inf
        token = int(logits.argmax())
        total += float(_log_softmax(logits)[token])
        if token == config.end:
            break
        tokens.append(token)
        rows.append(decoder.attention_to_audio(state)[-1:])
        inputs = [token]
    ended = len(tokens) < most
    return Hearing(tokens, language, ended, total / (len(tokens) + 1), no_speech, np.concatenate(rows))
