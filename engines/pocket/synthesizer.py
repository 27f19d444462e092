"""Pocket's generation loop behind the engine contract."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engines.codecs import mimi
from engines.contract import Encoding, Samples, Sampling, Segment, Speaker, Stream
from engines.errors import RequestError
from engines.nn.backends.arrays import Array, split
from engines.nn.backends.dtypes import widen
from engines.nn.compute import Compute, inference
from engines.nn.generation import stepped
from engines.nn.generation.pending import Step
from engines.nn.generation.stepped import FrameSynthesizer, RowInputs
from engines.nn.layers.kv_cache import KVCache
from engines.nn.weights.checkpoint import Weights
from engines.pocket import codec, text, voice
from engines.pocket.backbone import Backbone
from engines.pocket.flow import LATENT
from engines.pocket.packs import GATED_REPO, Pack

TEMPERATURE = 0.3
EARLIEST_END = 6  # frames; before speech starts, the end logit of some voices is already high
FADE_IN = codec.RATE // 200  # a fresh decoder starts with a click


def draw_noise(random: np.random.Generator, frames: int, sampling: Sampling) -> np.ndarray:
    """[frames, LATENT], with the temperature as its variance."""
    deviation = math.sqrt(sampling.get("temperature", TEMPERATURE))
    clamp = sampling.settings["noise_clamp"]
    if deviation and clamp:
        from statistics import NormalDist

        normal = NormalDist(0, deviation)
        edge = 2 * normal.cdf(clamp) - 1
        shares = (1 + random.uniform(-edge, edge, (frames, LATENT))) / 2
        return np.vectorize(normal.inv_cdf, [np.float32])(shares)
    return random.standard_normal((frames, LATENT), np.float32) * deviation


@dataclass(eq=False)
class Row(stepped.Row):
    """`hidden` is [1, dim]. Once the model signals the end, it has exactly `tail` frames more."""

    noise: np.ndarray  # [frames, LATENT]
    tail: int


class Rules(NamedTuple):
    end_threshold: float
    steps: int  # of the flow head


class PocketSynthesizer(FrameSynthesizer[Row, Rules]):
    sample_rate = codec.RATE
    chunks = (1, 2, 4, 8, 12)

    def __init__(self, pack: Pack, weights: Path, tokenizer: Path, compute: Compute) -> None:
        super().__init__(compute)
        self.pack = pack
        self.prompter = text.Prompter(tokenizer, pack)
        self.path = weights

        def models(weights: Weights) -> tuple[Backbone, mimi.Decoder]:
            (weights / "mimi").skip(*codec.ENCODER_PARTS)
            decoder = codec.decoder(weights.for_codec() / "mimi", pack)
            return Backbone(weights / "flow_lm", pack), decoder

        self.backbone, self.decoder = compute.load(weights, models)
        self.batch = self.backbone.batch
        self.schedule = cache(self.backbone.flow.schedule)

    @cached_property
    def encoder(self) -> mimi.Encoder:
        weights = self.compute.open_encoder(self.path)
        tensors = (tensor for name, tensor in weights.tensors.items() if name.startswith("mimi.encoder"))
        if not any(widen(tensor).any() for tensor in tensors):
            raise RequestError(
                f"These weights cannot clone --speaker-file: their encoder is zeroed. Accept the terms at "
                f"https://huggingface.co/{GATED_REPO}, run `hf auth login`, and use -m {self.pack.name}-clone."
            )
        return codec.encoder(weights / "mimi", self.pack)

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        encoder = self.encoder
        xp = self.compute.torch_backend()
        latents = xp.inference(encoder)(xp.floats(voice.end_on_pause(clip)))
        return {"latents": xp.numpy(latents)}

    def stand_in(self) -> Speaker:
        return Speaker("en", encoding={"latents": np.zeros((12, self.pack.encoded_dim), np.float32)})

    @inference
    def prepare(self, speaker: Speaker) -> KVCache:
        if speaker.encoding:
            return self.backbone.prefill_voice(self.xp.floats(speaker.encoding["latents"].copy()))
        assert speaker.files, "without a voice the model makes silence"
        return voice.read_state(speaker.files[0], self.backbone.transformer)

    def rules(self, sampling: Sampling) -> Rules:
        return Rules(sampling.get("eos_threshold", self.pack.end_threshold), sampling.settings["steps"])

    def start(self, segment: Segment, voice: KVCache, sampling: Sampling) -> Row:
        prompt = self.prompter.prompt(segment.spoken, verbatim=sampling.verbatim)
        if not prompt:
            raise RequestError(
                f"Pocket's {self.pack.name} pack finds nothing to say in this text. Give it words."
            )
        tokens = self.prompter.tokenize(prompt)
        fixed = sampling.settings["frames"]
        tail = sampling.get("frames_after_eos", 5 if len(prompt.split()) <= 4 else 3)
        limit = fixed or math.ceil((len(tokens) / 3 + 2) * 12.5)
        random = np.random.default_rng(segment.seed)
        noise = draw_noise(random, limit, sampling)
        fork = voice.fork(len(tokens) + limit)
        return Row(fork, self.backbone.start(tokens, fork), random, limit, not fixed, noise, tail)

    def step(self, rows: list[Row], rules: Rules) -> None:
        xp = self.xp
        backbone = self.backbone
        begun = [row for row in rows if row.frames]
        if begun:
            last = xp.array(stepped.last_frames(begun))
            caches = [row.cache for row in begun]
            for row, hidden in zip(begun, split(backbone.advance(last, caches), 1), strict=True):
                row.hidden = hidden
        noise = np.stack([row.noise[len(row.frames)] for row in rows])
        drawn = self.batch.draw(self._draw, rules.steps, xp.concat([row.hidden for row in rows]), noise)
        for row, latent, end in zip(rows, drawn[:, :-1], drawn[:, -1].tolist(), strict=True):
            made = len(row.frames)
            may_end = row.may_end and made >= EARLIEST_END
            if may_end and end > rules.end_threshold:
                row.may_end = False
                row.limit = min(row.limit, made + row.tail)
            if made < row.limit:
                row.frames.append(latent)
            if made + 1 >= row.limit:
                row.ended = not row.may_end

    def _draw(self, steps: int, hidden: Array, noise: Array) -> Array:
        """For each row, its latent and then its end logit."""
        latents = self.backbone.flow(hidden, noise, self.schedule(steps))
        return self.xp.concat([latents, self.backbone.end.singly(hidden)], 1)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        xp = self.xp
        state = self.decoder.state()

        def decode(chunk: list[Array]) -> Samples:
            fresh = not state.history
            latents = xp.addcmul(self.backbone.mean, xp.array(np.stack(chunk)), self.backbone.std)
            samples = xp.numpy(self.decoder(latents, state))
            if fresh:
                samples[:FADE_IN] *= np.linspace(0, 1, FADE_IN, dtype=np.float32)
            return samples

        return self.in_chunks(row, step, decode)
