"""Audio8's generation loop behind the engine contract."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from engines.audio8.model import Model, Rules
from engines.audio8.prompt import Prompter
from engines.codecs.audio8 import SAMPLE_RATE, Decoder, Encoder, unwrapped
from engines.contract import Encoding, Samples, Sampling, Segment, Speaker, Stream
from engines.errors import RequestError
from engines.layout import checking_config, read_json
from engines.nn.backend import Array
from engines.nn.frames import decode_in_chunks
from engines.nn.pending import Step
from engines.nn.prepared import construct
from engines.nn.runtime import Compute, inference
from engines.nn.sampling import CutFirstSampler
from engines.nn.stepped import FrameSynthesizer, Job, Row, setting
from engines.nn.transformer import Cache
from engines.nn.weights import Weights

CHUNKS = (1, 2, 4, 8)
TEMPERATURE = 0.8  # this, top-p and the cap are those of its makers' command, not of generation_config.json
LONGEST = 1024  # frames, of 46 ms
LEAST_ROOM = 512  # frames that a voice's prompt must leave


class Audio8Synthesizer(FrameSynthesizer[Row, Rules]):
    """A prepared voice is the slow model's cache, up to the text."""

    sample_rate = SAMPLE_RATE

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        config = read_json(files["config"])
        weights = Weights.open(files["weights"], self.xp).at(compute.backbone)
        self.codec = Weights.open(files["codec"], self.xp)
        self.prompter = Prompter(files["tokenizer"])
        with checking_config(files["config"]):
            self.model = construct(weights, compute.variant, lambda at: Model(at, config))
            fast = self.codec.at(compute.codec)
            self.decoder = construct(fast, compute.variant, lambda at: Decoder(unwrapped(at)))
            self.context = config["max_seq_len"]
            self.bolder = config["ras_temperature"], config["ras_top_p"]
            if len(self.decoder.books) != self.model.books or self.decoder.largest.max() >= self.model.size:
                raise ValueError("its codebooks are not this codec's")
        weights.check_all_used()
        unwrapped(self.codec).check_all_used()

    def encoder(self) -> Encoder:
        return Encoder(unwrapped(self.codec.afresh().on(self.compute.torch_backend())))

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        encoder = self.encoder()
        return {"codes": encoder.xp.inference(encoder)(clip)}

    @inference
    def prepare(self, speaker: Speaker) -> Cache:
        model = self.model
        parts = [model.embed(self.prompter.opening(speaker.transcript))]
        if speaker.encoding:
            parts.append(model.embed_frames(speaker.encoding["codes"]))
        prompt = self.xp.concat([*parts, model.embed(self.prompter.user)])
        if len(prompt) + LEAST_ROOM > self.context:
            raise RequestError("The clip and --speaker-text leave Audio8 no room to speak. Use shorter ones.")
        cache = model.slow.transformer.cache()
        model.slow(prompt, [cache])
        return cache

    def rules(self, sampling: Sampling) -> Rules:
        top_k = sampling.settings["top_k"]
        usual = CutFirstSampler(
            setting(sampling, "temperature", TEMPERATURE), top_k, sampling.settings["top_p"]
        )
        temperature, top_p = self.bolder
        return Rules(usual, CutFirstSampler(temperature, top_k, top_p) if usual.temperature else usual)

    def start(self, segment: Segment, voice: Cache, sampling: Sampling) -> Row:
        prompt = self.model.embed(self.prompter.request(segment.spoken))
        cache = voice.fork(len(prompt) + 2 * len(segment.spoken) + 20)
        hidden = self.model.slow(prompt, [cache])[0]
        exactly = sampling.settings["frames"]
        limit = exactly or max(1, min(LONGEST, self.context - cache.length))
        return Row(cache, hidden, np.random.default_rng(segment.seed), limit, may_end=not exactly)

    def step(self, rows: list[Row], rules: Rules) -> None:
        self.model.step(rows, rules)

    def decode(self, job: Job, row: Row, step: Step[Row]) -> Stream:
        """As its makers do, the codec starts afresh, without the clip's frames."""
        state = self.decoder.state()

        def decode(chunk: list[Array]) -> Samples:
            return self.decoder(np.stack(chunk), state)

        return decode_in_chunks(row, step, decode, CHUNKS, self.compute.overlaps)
