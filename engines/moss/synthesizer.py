"""MOSS-TTS-Nano's generation loop behind the engine contract."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines.codecs.moss import Decoder, Encoder
from engines.contract import Encoding, Samples, Sampling, Segment, Speaker, Stream
from engines.layout import checking_config, read_json
from engines.moss.model import LanguageModel, Rules
from engines.moss.prompt import Prompter
from engines.moss.text import clean
from engines.nn.backends.arrays import Array
from engines.nn.compute import Compute, inference
from engines.nn.generation.pending import Step
from engines.nn.generation.sampling import Sampler
from engines.nn.generation.stepped import FrameSynthesizer, Row, RowInputs
from engines.nn.layers.kv_cache import KVCache

TEMPERATURE = 0.8
ENDING_TEMPERATURE = 1.0
LONGEST = 375  # frames, of 80 ms
UNSPACED = "\u3000"  # scripts from here up put no space between sentences


@dataclass(frozen=True)
class PreparedVoice:
    """A clip alone is the user's reference. With a transcript, it is the start of the model's own answer."""

    cache: KVCache  # up to the text
    transcript: str
    answer: Array  # [frames, dim]: what follows the prompt
    decoder: list[KVCache]  # after that


class MossSynthesizer(FrameSynthesizer[Row, Rules]):
    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        config = read_json(files["config"])
        self.codec_config = read_json(files["codec_config"])
        self.codec_path = files["codec"]
        with checking_config(files["codec_config"]):
            self.sample_rate = self.codec_config["sampling_rate"]
            self.decoder = compute.load_codec(files["codec"], lambda at: Decoder(at, self.codec_config))
            if [len(book.entries) for book in self.decoder.books] != config["audio_codebook_sizes"]:
                raise ValueError("its codebooks are not this model's")
        with checking_config(files["config"]):
            self.model = compute.load(files["weights"], lambda at: LanguageModel(at, config))
            self.prompter = Prompter(files["tokenizer"], config)
        self.batch = self.model.batch

    def encoder(self) -> Encoder:
        return Encoder(self.compute.open_encoder(self.codec_path), self.codec_config)

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        encoder = self.encoder()
        return {"codes": encoder.xp.inference(encoder)(clip)}

    def stand_in(self) -> Speaker:
        return Speaker("en", encoding={"codes": np.zeros((12, len(self.model.tables)), np.int64)})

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
        cache = model.large.cache()
        prompt = [model.embed(prompter.opening), *reference, model.embed(prompter.fields)]
        model.large.step(self.xp.concat(prompt), [cache])
        rows = model.embed_frames(answer, model.own_slot)
        return PreparedVoice(cache, speaker.transcript or "", rows, self.decoder.state(answer))

    def rules(self, sampling: Sampling) -> Rules:
        ending = Sampler(sampling.get("temperature", ENDING_TEMPERATURE))
        return Rules(ending, Sampler.of(sampling, TEMPERATURE))

    def start(self, segment: Segment, voice: PreparedVoice, sampling: Sampling) -> Row:
        text = voice.transcript + segment.spoken
        if not sampling.verbatim:
            transcript = clean(voice.transcript)
            text = (" " if "" < transcript[-1:] < UNSPACED else "").join([transcript, clean(segment.spoken)])
        tokens = [*self.prompter.text(text), *self.prompter.closing]
        prompt = self.xp.concat([self.model.embed(tokens), voice.answer])
        cache = voice.cache.fork(len(prompt) + len(segment.spoken) + 20)
        hidden = self.model.large.step(prompt, [cache])[0]
        exactly = sampling.settings["frames"]
        random = np.random.default_rng(segment.seed)
        return Row(cache, hidden, random, exactly or LONGEST, may_end=not exactly)

    def step(self, rows: list[Row], rules: Rules) -> None:
        self.model.step(rows, rules)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        state = [cache.fork(0) for cache in inputs.voice.decoder]
        return self.in_chunks(row, step, lambda chunk: self.decoder(np.stack(chunk), state))
