"""Soprano's generation loop. Its tokens only feed back: the sound is decoded from the states that drew them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engines.codecs.vocos import Head, Vocos
from engines.contract import Samples, Sampling, Segment, Speaker, Stream
from engines.layout import checking_config, read_json
from engines.nn.backends.arrays import Array
from engines.nn.compute import Compute
from engines.nn.generation import stepped
from engines.nn.generation.pending import Step
from engines.nn.generation.sampling import Sampler, marked
from engines.nn.generation.stepped import FrameSynthesizer, RowInputs
from engines.nn.layers.architectures import QWEN3, shape_of
from engines.nn.layers.linear import linear
from engines.nn.layers.native_transformer import transformer
from engines.nn.weights.checkpoint import Weights
from engines.soprano.text import STOP, Prompter

HEAD = Head(hop=512, is_centred=True, loudest=100, mutes_ends=True)
UPSAMPLING = 4  # the decoder's frames to a state
TEMPERATURE = 0.3  # the makers' command is greedy, with which a segment that fails would always fail
LONGEST = 512  # states, of 64 ms


@dataclass(eq=False)
class Row(stepped.Row):
    tokens: list[int]  # the prompt's too, as the penalty covers them


class LanguageModel:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        shape = shape_of(config)
        self.xp = weights.backend
        self.table = weights.mapped("model.embed_tokens.weight", config["vocab_size"], shape.dim)
        self.transformer = transformer(weights / "model", shape, QWEN3)
        self.batch = stepped.batch_for(weights, self.transformer)
        self.head = linear(weights / "lm_head", shape.dim, len(self.table), bias=False)

    def embed(self, tokens: list[int]) -> Array:
        return self.xp.floats(self.table[tokens])

    def draw(self, sampler: Sampler, hidden: Array, uniforms: Array, seen: Array, barred: Array) -> Array:
        return self.batch.sample(sampler, self.head(hidden), uniforms, seen, barred)


class SopranoSynthesizer(FrameSynthesizer[Row, Sampler]):
    sample_rate = 32_000
    chunks = (4, 4, 8, 16)  # the decoder looks three states ahead

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        config = read_json(files["config"])
        with checking_config(files["config"]):
            self.model = compute.load(files["weights"], lambda at: LanguageModel(at, config))
            self.vocos = compute.load_codec(files["decoder"], lambda at: Vocos(at, "decoder", HEAD))
            if self.vocos.inputs != config["hidden_size"]:
                raise ValueError(f"the decoder takes states of {self.vocos.inputs} values")
        self.batch = self.model.batch
        self.prompt = Prompter(files["tokenizer"], len(self.model.table))

    def rules(self, sampling: Sampling) -> Sampler:
        return Sampler.of(sampling, TEMPERATURE)

    def start(self, segment: Segment, voice: Speaker, sampling: Sampling) -> Row:
        tokens = self.prompt(segment.spoken)
        cache = self.model.transformer.cache(3 * len(tokens))
        hidden = self.model.transformer.step(self.model.embed(tokens), [cache])[0]
        exactly = sampling.settings["frames"]
        limit = exactly + 1 if exactly else LONGEST
        return Row(cache, hidden, np.random.default_rng(segment.seed), limit, not exactly, tokens)

    def step(self, rows: list[Row], rules: Sampler) -> None:
        model = self.model
        hidden = stepped.advance(
            self.batch, rows, lambda begun: model.embed([row.tokens[-1] for row in begun])
        )
        uniforms = rules.uniforms([row.random for row in rows])
        seen = marked([row.tokens for row in rows], len(model.table))
        barred = marked([[] if row.may_end else [STOP] for row in rows], len(model.table))
        tokens = self.batch.draw(model.draw, rules, hidden, uniforms, seen, barred)
        for row, (token,) in zip(rows, tokens.tolist(), strict=True):
            if token == STOP:
                row.ended = True
            else:
                row.tokens.append(token)
                row.add(row.hidden)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        """The sound lies between the states, so N give N - 1 frames of it."""
        xp = self.xp
        state = self.vocos.state()
        shares = xp.arange(0, UPSAMPLING)[:, None] / UPSAMPLING
        last: list[Array] = []

        def decode(chunk: list[Array]) -> Samples:
            states = xp.stack([*last, *chunk])[:, None]
            last[:] = chunk[-1:]
            between = states[:-1] * (1 - shares) + states[1:] * shares
            return self.vocos(between.reshape(-1, self.vocos.inputs), state)

        has_ended = yield from self.in_chunks(row, step, decode)
        if len(row.frames) > 1:
            yield self.vocos(xp.stack(last), state, is_last=True)
        return has_ended
