"""Whisper behind the recognizer's contract."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from engines.contract import Runtime, Samples
from engines.errors import RequestError
from engines.languages import family
from engines.nn.compute import choose_compute, inference
from engines.recognition import Recognizer, Transcript, Word
from engines.whisper import alignment, repeats
from engines.whisper.config import read_config
from engines.whisper.decoding import Hearing, decode
from engines.whisper.energy import sounding
from engines.whisper.features import HOP, RATE, log_mel
from engines.whisper.network import STRIDE, EncodedClip, Network
from engines.whisper.silence import encoded_silence, levelled
from engines.whisper.tokenizer import UNSPACED, Tokenizer

FRAME_RATE = RATE // HOP
PADDING = 50  # frames of silence that are encoded with a clip
TOKEN_RATE = 20  # a second; more are taken for a loop
SPARE_TOKENS = 10


class WhisperRecognizer(Recognizer):
    sample_rate = RATE

    def __init__(self, files: Mapping[str, Path], runtime: Runtime, needs: Callable[[str], float]) -> None:
        config = read_config(files["config"], files["generation"])
        compute = choose_compute(runtime, needs)
        self.config = config
        self.compute = compute
        self.device = compute.device
        self.precision = compute.format
        self.longest = 2 * config.encoder.positions / FRAME_RATE
        self.tokenizer = Tokenizer(files["tokenizer"], config)
        self.network = compute.load(files["weights"], lambda weights: Network(weights, config))
        self.silence = compute.backend.array(encoded_silence(self.network, files["weights"], compute))
        self._latest: tuple[tuple[bytes, bool], EncodedClip] | None = None

    @inference
    def transcribe(self, clip: Samples, language: str | None, *, thorough: bool = False) -> Transcript:
        clip = self._checked(clip)
        language = family(language) if language else None
        if not sounding(clip).any():
            return Transcript("", language or "en")
        hearing = self._decode(clip, self._encode_or_recall(clip, thorough), language)
        if not hearing.is_speech:
            return Transcript("", hearing.language)
        if not hearing.ended and not thorough:
            return self.transcribe(clip, language, thorough=True)
        text = self.tokenizer.decode(hearing.tokens)
        cut = repeats.suspect(clip, hearing)
        if cut:
            halves = clip[:cut], clip[cut:]
            hearings = [self._decode(half, self._encode(half, thorough), hearing.language) for half in halves]
            if repeats.is_revealed(hearing, hearings, self.tokenizer):
                separator = "" if hearing.language in UNSPACED else " "
                text = separator.join(self.tokenizer.decode(half.tokens) for half in hearings)
        return Transcript(text, hearing.language, math.exp(hearing.log_probability))

    @inference
    def align(self, clip: Samples, words: Sequence[str], language: str) -> list[Word]:
        clip = self._checked(clip)
        language = family(language)
        frames = np.flatnonzero(sounding(clip))
        if not len(frames):
            frames = np.arange(len(clip) // HOP)
        if not len(frames) or not words:
            return [Word(word, 0.0, 0.0) for word in words]
        tokens, places = self.tokenizer.encode(words, language)
        prompt = self.config.prompt(language)
        if 0 < len(tokens) <= self.config.decoder.positions - len(prompt) and len(words) <= len(frames):
            spans = alignment.by_attention(self._attention(clip, prompt, tokens), places, frames)
        else:
            spans = alignment.by_length(words, frames)
        return [
            Word(word, int(start) / FRAME_RATE, int(end) / FRAME_RATE)
            for word, (start, end) in zip(words, spans, strict=True)
        ]

    def _checked(self, clip: Samples) -> Samples:
        if len(clip) > self.longest * RATE:
            raise RequestError(
                f"Whisper hears {self.longest:g} seconds at a time, not {len(clip) / RATE:.2f}."
            )
        return np.nan_to_num(np.asarray(clip, np.float32)).clip(-1, 1)

    def _encode(self, clip: Samples, is_full: bool) -> EncodedClip:
        """With `is_full`, the padding is encoded along with the clip, as in training."""
        window = 2 * self.config.encoder.positions
        frames = math.ceil((len(clip) / HOP + PADDING) / (2 * STRIDE)) * 2 * STRIDE
        length = math.ceil(len(clip) / (2 * HOP))
        if is_full or frames >= window:
            return self.network.listen(log_mel(clip, window, self.config.mels), length)
        return self.network.listen(levelled(log_mel(clip, frames, self.config.mels)), length, self.silence)

    def _encode_or_recall(self, clip: Samples, is_full: bool) -> EncodedClip:
        """The latest result is kept, as a clip is often aligned after it is transcribed."""
        key = clip.tobytes(), is_full
        latest = self._latest
        if latest is None or latest[0] != key:
            latest = key, self._encode(clip, is_full)
            self._latest = latest
        return latest[1]

    def _decode(self, clip: Samples, audio: EncodedClip, language: str | None) -> Hearing:
        most = SPARE_TOKENS + TOKEN_RATE * len(clip) // RATE
        return decode(self.network.decoder, self.config, audio, language, most)

    def _attention(self, clip: Samples, prompt: list[int], tokens: list[int]) -> Samples:
        """[tokens, positions]: where in the clip the decoder attends as it predicts each token."""
        decoder = self.network.decoder
        state = decoder.begin(self._encode_or_recall(clip, is_full=False))
        decoder(prompt + tokens, state)
        return decoder.attention_to_audio(state)[len(prompt) - 1 : -1]
