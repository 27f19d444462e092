"""LFM3-Audio's generation loop behind the engine contract."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from engines.codecs.liquid import Decoder
from engines.contract import GENDERS, Sampling, Segment, Speaker, Stream
from engines.layout import checking_config, read_json
from engines.lfm3.model import LanguageModel
from engines.lfm3.prompt import Prompter
from engines.nn.compute import Compute, inference
from engines.nn.generation.pending import Step
from engines.nn.generation.sampling import Sampler
from engines.nn.generation.stepped import FrameSynthesizer, Row, RowInputs
from engines.nn.layers.kv_cache import KVCache

TEMPERATURE = 1.0  # `audio_temperature` in its generation_config.json, whose plain keys are for text
LONGEST = 1024  # frames, of 80 ms. Its makers state no cap, and greedy speech often never ends


class Lfm3Synthesizer(FrameSynthesizer[Row, Sampler]):
    """A prepared voice is the backbone's cache of the system turn."""

    chunks = (1, 2, 4)  # its codec is cheap, and it is barely faster than speech, so a long chunk is a gap

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        config, codec = read_json(files["config"]), read_json(files["codec_config"])
        with checking_config(files["config"]):
            self.model = compute.load(files["weights"], lambda at: LanguageModel(at, config))
            self.decoder = compute.load_codec(files["codec"], lambda at: Decoder(at, codec))
            self.sample_rate = int(codec["sampling_rate"])
            if (self.decoder.books, len(self.decoder.digits)) != (self.model.books, self.model.end):
                raise ValueError("its codebooks are not this codec's")
        self.prompter = Prompter(files["tokenizer"], len(self.model.words))
        self.batch = self.model.batch

    @inference
    def prepare(self, speaker: Speaker) -> KVCache:
        tokens = self.prompter.opening(speaker.language, speaker.voice or GENDERS[0])
        cache = self.model.backbone.cache()
        self.model.backbone.step(self.model.embed(tokens), [cache])
        return cache

    def rules(self, sampling: Sampling) -> Sampler:
        return Sampler.of(sampling, TEMPERATURE)

    def start(self, segment: Segment, voice: KVCache, sampling: Sampling) -> Row:
        prompt = self.model.embed(self.prompter.request(segment.spoken))
        cache = voice.fork(len(prompt) + len(segment.spoken) + 20)
        hidden = self.model.backbone.step(prompt, [cache])[0]
        exactly = sampling.settings["frames"]
        return Row(
            cache, hidden, np.random.default_rng(segment.seed), exactly or LONGEST, may_end=not exactly
        )

    def step(self, rows: list[Row], rules: Sampler) -> None:
        self.model.step(rows, rules)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        state = self.decoder.state()
        has_ended = yield from self.in_chunks(row, step, lambda chunk: self.decoder(np.stack(chunk), state))
        if row.frames:
            yield self.decoder.flush(state)
        return has_ended
