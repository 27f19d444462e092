"""MOSS-TTS-Nano's generation loop behind the engine contract."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines.codecs.moss import Decoder, Encoder
from engines.contract import Encoding, Samples, Sampling, Segment, Speaker, Stream
from engines.layout import checking_config, read_json
from engines.moss.model import Model, Rules
from engines.moss.prompt import Prompter
from engines.moss.text import clean
from engines.nn.backend import Array
from engines.nn.frames import decode_in_chunks
from engines.nn.pending import Step
from engines.nn.prepared import construct
from engines.nn.runtime import Compute, inference
from engines.nn.sampling import Sampler
from engines.nn.stepped import FrameSynthesizer, Job, Row, setting
from engines.nn.transformer import Cache
from engines.nn.weights import Weights

CHUNKS = (1, 2, 4, 8)
TEMPERATURE = 0.8
ENDING_TEMPERATURE = 1.0
LONGEST = 375  # frames, of 80 ms
UNSPACED = "\u3000"  # scripts from here up put no space between sentences


@dataclass(frozen=True)
class PreparedVoice:
    """A clip alone is the user's reference. With a transcript, it is the start of the model's own answer."""

    cache: Cache  # up to the text
    transcript: str
    answer: Array  # [frames, dim]: what follows the prompt
    decoder: list[Cache]  # after that


class MossSynthesizer(FrameSynthesizer[Row, Rules]):
    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        config = read_json(files["config"])
        self.codec_config = read_json(files["codec_config"])
        weights = Weights.open(files["weights"], self.xp).at(compute.backbone)
        self.codec = Weights.open(files["codec"], self.xp)
        with checking_config(files["config"]):
            self.model = construct(weights, compute.variant, lambda at: Model(at, config))
            self.prompter = Prompter(files["tokenizer"], config)
        with checking_config(files["codec_config"]):
            self.sample_rate = self.codec_config["sampling_rate"]
            fast = self.codec.at(compute.codec)
            self.decoder = construct(fast, compute.variant, lambda at: Decoder(at, self.codec_config))
            if [len(book.entries) for book in self.decoder.books] != config["audio_codebook_sizes"]:
                raise ValueError("its codebooks are not this model's")
        weights.check_all_used()
        self.codec.check_all_used()

    def encoder(self) -> Encoder:
        return Encoder(self.codec.afresh().on(self.compute.torch_backend()), self.codec_config)

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        encoder = self.encoder()
        return {"codes": encoder.xp.inference(encoder)(clip)}

    @inference
    def prepare(self, speaker: Speaker) -> PreparedVoice:
        assert speaker.encoding, "it has no voice of its own"
        frames = speaker.encoding["codes"]
        model = self.model
        prompter = self.prompter
        if speaker.transcript:
            reference = [model.embed(prompter.no_reference)]
            answer = frames
        else:
            sound = model.embed_frames(frames, model.user_slot)
            reference = [model.embed([prompter.audio_start]), sound, model.embed([prompter.audio_end])]
            answer = frames[:0]
        cache = model.large.transformer.cache()
        model.large(
            self.xp.concat([model.embed(prompter.opening), *reference, model.embed(prompter.fields)]), [cache]
        )
        rows = model.embed_frames(answer, model.own_slot)
        return PreparedVoice(cache, speaker.transcript or "", rows, self.decoder.state(answer))

    def rules(self, sampling: Sampling) -> Rules:
        settings = sampling.settings
        ending = Sampler(setting(sampling, "temperature", ENDING_TEMPERATURE))
        codes = Sampler(setting(sampling, "temperature", TEMPERATURE), settings["top_k"], settings["top_p"])
        return Rules(ending, codes, settings["repetition_penalty"])

    def start(self, segment: Segment, voice: PreparedVoice, sampling: Sampling) -> Row:
        text = voice.transcript + segment.spoken
        if not sampling.verbatim:
            transcript = clean(voice.transcript)
            text = (" " if "" < transcript[-1:] < UNSPACED else "").join([transcript, clean(segment.spoken)])
        tokens = [*self.prompter.text(text), *self.prompter.closing]
        prompt = self.xp.concat([self.model.embed(tokens), voice.answer])
        cache = voice.cache.fork(len(prompt) + len(segment.spoken) + 20)
        hidden = self.model.large(prompt, [cache])[0]
        exactly = sampling.settings["frames"]
        return Row(
            cache, hidden, np.random.default_rng(segment.seed), exactly or LONGEST, may_end=not exactly
        )

    def step(self, rows: list[Row], rules: Rules) -> None:
        self.model.step(rows, rules)

    def decode(self, job: Job, row: Row, step: Step[Row]) -> Stream:
        state = [cache.fork(0) for cache in job.voice.decoder]

        def decode(chunk: list[Array]) -> Samples:
            return self.decoder(np.stack(chunk), state)

        return decode_in_chunks(row, step, decode, CHUNKS, self.compute.overlaps)
