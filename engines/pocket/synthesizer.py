"""Pocket's generation loop behind the engine contract."""

import math
from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from statistics import NormalDist

import numpy as np
import torch
from torch import Tensor

from engines.contract import Encoding, Runtime, Samples, Sampling, Segment, Speaker, Stream, Synthesizer
from engines.errors import RequestError
from engines.nn.chunks import decode_in_chunks
from engines.nn.runtime import settle
from engines.nn.transformer import Cache
from engines.nn.weights import Weights
from engines.pocket import mimi, text, voice
from engines.pocket.backbone import Backbone
from engines.pocket.flow import LATENT
from engines.pocket.packs import GATED_REPO, Pack

TEMPERATURE = 0.3
EARLIEST_END = 6  # frames; before speech starts, the end logit of some voices is already high
FADE_IN = mimi.RATE // 200  # a fresh decoder starts with a click
CHUNKS = (1, 2, 4, 8, 12)


def draw_noise(random: np.random.Generator, frames: int, sampling: Sampling) -> Tensor:
    """[frames, LATENT], with the temperature as its variance."""
    deviation = math.sqrt(TEMPERATURE if sampling.temperature is None else sampling.temperature)
    if deviation and (clamp := sampling.settings["noise_clamp"]):
        edge = 2 * NormalDist(0, deviation).cdf(clamp) - 1
        uniform = torch.from_numpy(random.uniform(-edge, edge, (frames, LATENT)))
        return (uniform.erfinv() * math.sqrt(2) * deviation).float()
    return torch.from_numpy(random.standard_normal((frames, LATENT), np.float32)) * deviation


class PocketSynthesizer(Synthesizer):
    sample_rate = mimi.RATE

    @torch.inference_mode()
    def __init__(self, pack: Pack, weights: Path, tokenizer: Path, runtime: Runtime) -> None:
        self.pack = pack
        self.device, self.precision = settle(runtime)
        self.tokenize = text.load_tokenizer(tokenizer)
        self.weights = Weights.open(weights, self.device)
        self.backbone = Backbone((self.weights / "flow_lm").at(self.precision), pack)
        self.decoder = mimi.Decoder(self.weights / "mimi", pack)
        (self.weights / "mimi").skip(*mimi.ENCODER_PARTS)
        self.weights.check_all_used()

    @cached_property
    def encoder(self) -> mimi.Encoder:
        if not any(t.any() for name, t in self.weights.tensors.items() if name.startswith("mimi.encoder")):
            raise RequestError(
                f"These weights cannot clone --speaker-file: their encoder is zeroed. Accept the terms at "
                f"https://huggingface.co/{GATED_REPO}, run `hf auth login`, and use -m {self.pack.name}-clone."
            )
        return mimi.Encoder(self.weights / "mimi", self.pack)

    @torch.inference_mode()
    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        samples = torch.from_numpy(voice.end_on_pause(clip)).to(self.device)
        return {"latents": self.encoder(samples).cpu().numpy()}

    @torch.inference_mode()
    def prepare(self, speaker: Speaker) -> Cache:
        if speaker.encoding:
            return self.backbone.hear(torch.tensor(speaker.encoding["latents"], device=self.device))
        assert speaker.file, "without a voice the model makes silence"
        return voice.read_state(speaker.file, self.backbone.transformer)

    @torch.inference_mode()
    def stream(self, segment: Segment, voice: Cache, sampling: Sampling) -> Stream:
        parts = [segment.spoken]
        if not sampling.verbatim and not sampling.settings["frames"]:
            parts = list(text.within_limit(segment.spoken, lambda part: len(self.tokenize(part))))
        random, ended = np.random.default_rng(segment.seed), True
        for part in parts:
            if prompt := text.prepare(part, self.pack):
                ended &= yield from self._decode(self.latents(prompt, voice, sampling, random))
        return ended

    def latents(
        self, prompt: str, voice: Cache, sampling: Sampling, random: np.random.Generator
    ) -> Generator[Tensor, None, bool]:
        settings, tokens = sampling.settings, self.tokenize(prompt)
        fixed, threshold, tail = settings["frames"], settings["eos_threshold"], settings["frames_after_eos"]
        threshold = self.pack.end_threshold if threshold is None else threshold
        tail = (5 if len(prompt.split()) <= 4 else 3) if tail is None else tail
        limit = fixed or math.ceil((len(tokens) / 3 + 2) * 12.5)
        noise = draw_noise(random, limit, sampling).to(self.device)
        schedule = self.backbone.flow.schedule(settings["steps"])
        cache = voice.fork(len(tokens) + limit)
        hidden, frame, ended = self.backbone.start(tokens, cache), 0, bool(fixed)
        while True:
            if not ended and frame >= EARLIEST_END and self.backbone.end(hidden).item() > threshold:
                ended, limit = True, min(limit, frame + tail)
            if frame < limit:
                latent = self.backbone.flow(hidden, noise[frame, None], schedule)
                yield latent[0]
            if (frame := frame + 1) >= limit:
                return ended
            hidden = self.backbone.advance(latent, [cache])

    def _decode(self, latents: Generator[Tensor, None, bool]) -> Stream:
        state = self.decoder.state()

        def decode(chunk: Tensor) -> Tensor:
            fresh = not state.history
            samples = self.decoder(torch.addcmul(self.backbone.mean, chunk, self.backbone.std), state)
            if fresh:
                samples[:FADE_IN] *= torch.linspace(0, 1, FADE_IN, device=self.device)
            return samples

        return decode_in_chunks(latents, decode, CHUNKS)
