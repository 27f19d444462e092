"""Soprano's generation loop. Its tokens only feed back: the sound is decoded from the states that drew them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engines.codecs.vocos import Head, Vocos
from engines.contract import Samples, Sampling, Segment, Speaker, Stream
from engines.layout import checking_config, read_json
from engines.nn.backend import Array
from engines.nn.frames import Progress, decode_in_chunks
from engines.nn.layers import Linear, Norm
from engines.nn.native_transformer import transformer
from engines.nn.pending import Step
from engines.nn.prepared import construct
from engines.nn.runtime import Compute
from engines.nn.sampling import Sampler, finite, penalise
from engines.nn.stepped import FrameSynthesizer, Job, setting
from engines.nn.styles import QWEN3, shape_of
from engines.nn.transformer import Cache
from engines.nn.weights import Weights
from engines.soprano.text import STOP, Prompter

HEAD = Head(hop=512, is_centred=True, loudest=100, mutes_ends=True)
STRETCH = 4  # the decoder's frames to a state
TEMPERATURE = 0.3  # the makers' command is greedy, with which a segment that fails would always fail
LONGEST = 512  # states, of 64 ms
CHUNKS = (4, 4, 8, 16)  # the decoder looks three states ahead


@dataclass(eq=False)
class Row(Progress):
    cache: Cache
    hidden: Array  # [dim]: the state that draws the next token
    tokens: list[int]  # the prompt's too, as the penalty covers them
    random: np.random.Generator
    exactly: int | None  # frames


@dataclass(frozen=True)
class Rules:
    sampler: Sampler
    penalty: float


class LanguageModel:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        shape = shape_of(config)
        self.xp = weights.backend
        self.table = weights.mapped("model.embed_tokens.weight", config["vocab_size"], shape.dim)
        self.transformer = transformer(weights / "model", shape, QWEN3)
        self.norm = Norm(weights / "model.norm", shape.dim, shape.eps, rms=True)
        self.head = Linear.load(weights / "lm_head", shape.dim, len(self.table), bias=False)

    def read(self, tokens: list[int], caches: list[Cache]) -> Array:
        """As many tokens for each cache, one after another. Returns each one's last state."""
        return self.norm(self.transformer.step(self.xp.floats(self.table[tokens]), caches))


class SopranoSynthesizer(FrameSynthesizer[Row, Rules]):
    sample_rate = 32_000

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        config = read_json(files["config"])
        self.path = files["weights"]
        weights = Weights.open(self.path, self.xp).at(compute.backbone)
        decoder = Weights.open(files["decoder"], self.xp).at(compute.codec)
        with checking_config(files["config"]):
            self.model = construct(weights, compute.variant, lambda at: LanguageModel(at, config))
            self.vocos = construct(decoder, compute.variant, lambda at: Vocos(at, "decoder", HEAD))
            if self.vocos.inputs != config["hidden_size"]:
                raise ValueError(f"the decoder takes states of {self.vocos.inputs} values")
        weights.check_all_used()
        decoder.check_all_used()
        self.prompt = Prompter(files["tokenizer"], len(self.model.table))

    def rules(self, sampling: Sampling) -> Rules:
        settings = sampling.settings
        sampler = Sampler(setting(sampling, "temperature", TEMPERATURE), settings["top_k"], settings["top_p"])
        return Rules(sampler, settings["repetition_penalty"])

    def start(self, segment: Segment, voice: Speaker, sampling: Sampling) -> Row:
        tokens = self.prompt(segment.spoken)
        cache = self.model.transformer.cache(3 * len(tokens))
        hidden = self.model.read(tokens, [cache])[0]
        return Row(cache, hidden, tokens, np.random.default_rng(segment.seed), sampling.settings["frames"])

    def step(self, rows: list[Row], rules: Rules) -> None:
        begun = [row for row in rows if row.frames]
        if begun:
            states = self.model.read([row.tokens[-1] for row in begun], [row.cache for row in begun])
            for row, state in zip(begun, states, strict=True):
                row.hidden = state
        logits = self.xp.numpy(self.model.head(self.xp.stack([row.hidden for row in rows])))
        for row, each in zip(rows, finite(logits, self.path), strict=True):
            penalise(each, row.tokens, rules.penalty)
            if row.exactly:
                each[STOP] = -np.inf
            token = rules.sampler(each, row.random)
            if token == STOP:
                row.ended = True
                continue
            row.tokens.append(token)
            row.frames.append(row.hidden)
            if len(row.frames) == (row.exactly + 1 if row.exactly else LONGEST):
                row.ended = bool(row.exactly)

    def decode(self, job: Job, row: Row, step: Step[Row]) -> Stream:
        """The sound lies between the states, so N give N - 1 frames of it."""
        xp = self.xp
        state = self.vocos.state()
        shares = xp.arange(0, STRETCH)[:, None] / STRETCH
        last: list[Array] = []

        def decode(chunk: list[Array]) -> Samples:
            states = xp.stack([*last, *chunk])[:, None]
            last[:] = chunk[-1:]
            between = states[:-1] * (1 - shares) + states[1:] * shares
            return self.vocos(between.reshape(-1, self.vocos.inputs), state)

        has_ended = yield from decode_in_chunks(row, step, decode, CHUNKS, self.compute.overlaps)
        if len(row.frames) > 1:
            yield self.vocos(xp.stack(last), state, is_last=True)
        return has_ended
