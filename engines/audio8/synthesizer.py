"""Audio8's generation loop behind the engine contract."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from engines.audio8.model import LanguageModel, Rules
from engines.audio8.prompt import Prompter
from engines.codecs.audio8 import SAMPLE_RATE, Decoder, Encoder, unwrapped
from engines.contract import Encoding, Samples, Sampling, Segment, Speaker, Stream
from engines.errors import RequestError
from engines.layout import checking_config, read_json
from engines.nn.compute import Compute, inference
from engines.nn.generation.kept_prompt import prefilled
from engines.nn.generation.pending import Step
from engines.nn.generation.sampling import CutFirstSampler
from engines.nn.generation.stepped import FrameSynthesizer, Row, RowInputs
from engines.nn.layers.kv_cache import KVCache

TEMPERATURE = 0.8  # this, top-p and the cap are those of its makers' command, not of generation_config.json
LONGEST = 1024  # frames, of 46 ms
LEAST_ROOM = 512  # frames that a voice's prompt must leave


class Audio8Synthesizer(FrameSynthesizer[Row, Rules]):
    """A prepared voice is the slow model's cache, up to the text."""

    sample_rate = SAMPLE_RATE
    trial_frames = 24

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        config = read_json(files["config"])
        self.weights_path = files["weights"]
        self.codec_path = files["codec"]
        self.prompter = Prompter(files["tokenizer"])
        with checking_config(files["config"]):
            self.model = compute.load(files["weights"], lambda at: LanguageModel(at, config))
            self.decoder = compute.load_codec(files["codec"], lambda at: Decoder(unwrapped(at)))
            self.context = config["max_seq_len"]
            self.bolder = config["ras_temperature"], config["ras_top_p"]
            if len(self.decoder.books) != self.model.books or self.decoder.largest.max() >= self.model.size:
                raise ValueError("its codebooks are not this codec's")
        self.batch = self.model.batch

    def encoder(self) -> Encoder:
        return Encoder(unwrapped(self.compute.open_encoder(self.codec_path)))

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        encoder = self.encoder()
        return {"codes": encoder.xp.inference(encoder)(clip)}

    @inference
    def prepare(self, speaker: Speaker) -> KVCache:
        model = self.model
        parts = [model.embed(self.prompter.opening(speaker.transcript))]
        if speaker.encoding:
            parts.append(model.embed_frames(speaker.encoding["codes"]))
        prompt = self.xp.concat([*parts, model.embed(self.prompter.user)])
        if len(prompt) + LEAST_ROOM > self.context:
            raise RequestError("The clip and --speaker-text leave Audio8 no room to speak. Use shorter ones.")
        return prefilled(model.slow, prompt, self.compute, self.weights_path, speaker.saved)

    def rules(self, sampling: Sampling) -> Rules:
        usual = CutFirstSampler.of(sampling, TEMPERATURE)
        temperature, top_p = self.bolder
        return Rules(usual, CutFirstSampler(temperature, usual.top_k, top_p) if usual.temperature else usual)

    def start(self, segment: Segment, voice: KVCache, sampling: Sampling) -> Row:
        prompt = self.model.embed(self.prompter.request(segment.spoken))
        cache = voice.fork(len(prompt) + 2 * len(segment.spoken) + 20)
        hidden = self.model.slow.step(prompt, [cache])[0]
        exactly = sampling.settings["frames"]
        limit = exactly or max(1, min(LONGEST, self.context - cache.length))
        return Row(cache, hidden, np.random.default_rng(segment.seed), limit, may_end=not exactly)

    def step(self, rows: list[Row], rules: Rules) -> None:
        self.model.step(rows, rules)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        """As its makers do, the codec starts afresh, without the clip's frames."""
        state = self.decoder.state()
        return self.in_chunks(row, step, lambda chunk: self.decoder(np.stack(chunk), state))
