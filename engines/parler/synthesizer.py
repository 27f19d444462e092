"""Parler's generation loop behind the engine contract."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from engines.codecs import dac
from engines.codecs.factorised import codebooks, dequantize
from engines.contract import Samples, Sampling, Segment, Speaker, Stream
from engines.errors import ModelError, RequestError
from engines.layout import checking_config, read_json
from engines.nn.backends.arrays import Array
from engines.nn.compute import Compute, inference
from engines.nn.generation.pending import Step
from engines.nn.generation.sampling import Sampler
from engines.nn.generation.stepped import FrameSynthesizer, RowInputs
from engines.nn.layers.conv import History
from engines.nn.weights.checkpoint import Weights
from engines.parler.model import LanguageModel, Row
from engines.parler.text import Texts, description

TEMPERATURE = 1.0
LONGEST = 2571  # frames, of 12 ms


class Codec:
    """Descript's DAC, under its own names or those of `transformers`."""

    def __init__(self, weights: Weights) -> None:
        names = dac.TRANSFORMERS
        if (weights / "model").has_tensors:
            weights = weights / "model"
            names = dac.DESCRIPT
        self.xp = weights.backend
        self.dim = (weights / "decoder" / names.first).kernel_shape()[1]
        self.books = codebooks(weights / "quantizer.quantizers", self.dim)
        self.decoder = dac.Decoder(weights / "decoder", names, self.dim, dac.STRIDES, is_causal=False)
        weights.skip("encoder.")

    def __call__(self, frames: list[Array], history: History, is_last: bool) -> Samples:
        codes = np.array(frames, np.int64).reshape(-1, len(self.books))
        latents = self.xp.array(dequantize(self.books, codes)) if frames else self.xp.zeros(0, self.dim)
        return np.tanh(self.xp.numpy(self.decoder(latents, history, is_last)))


class ParlerSynthesizer(FrameSynthesizer[Row, Sampler]):
    """A prepared voice is every layer's keys and values of the description."""

    sample_rate = 44_100
    chunks = (dac.FIRST_FRAMES + 6, 16, 32)
    trial_frames = 80

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        config = read_json(files["config"])

        def parts(weights: Weights) -> tuple[LanguageModel, Codec]:
            codec = Codec(weights.for_codec() / "audio_encoder")
            return LanguageModel(weights, config, len(codec.books[0].entries)), codec

        self.texts = Texts(files["tokenizer"], files["pieces"])
        with checking_config(files["config"]):
            self.model, self.codec = compute.load(files["weights"], parts)
        self.batch = self.model.batch
        if self.texts.pieces.vocab_size() > len(self.model.describer.words):
            raise ModelError(f"{files['pieces']} is not this model's tokenizer.")

    @inference
    def prepare(self, speaker: Speaker) -> Array:
        return self.model.describe(self.texts.described(description(speaker.voice, speaker.instruct)))

    def rules(self, sampling: Sampling) -> Sampler:
        return Sampler.of(sampling, TEMPERATURE)

    def start(self, segment: Segment, voice: Array, sampling: Sampling) -> Row:
        tokens = self.texts.spoken(segment.spoken)
        if max(tokens, default=0) >= len(self.model.words):
            raise ModelError(f"{self.texts.path} is not this model's tokenizer.")
        room = len(self.model.positions) - len(tokens) - self.model.books
        if room < 1:
            raise RequestError("This is too much text for Parler to speak at once. Leave out --verbatim.")
        exactly = sampling.settings["frames"]
        limit = min(exactly or LONGEST, room)
        expected = min(limit, exactly or 7 * len(segment.spoken) + 50)
        cache = self.model.transformer.cache(len(tokens) + self.model.books + expected, voice)
        hidden = self.model.read(tokens, cache)
        return Row(cache, hidden, np.random.default_rng(segment.seed), limit, may_end=not exactly)

    def step(self, rows: list[Row], rules: Sampler) -> None:
        self.model.step(rows, rules)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        history: History = {}

        def decode(chunk: list[Array]) -> Samples:
            is_all = not history and len(chunk) < self.chunks[0]
            return self.codec(chunk, history, is_last=is_all)

        ended = yield from self.in_chunks(row, step, decode)
        if len(row.frames) >= self.chunks[0]:
            yield self.codec([], history, is_last=True)
        return ended
