"""The generation loop of MOSS-TTS and the voice generator, behind the engine contract."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from engines import languages
from engines.codecs.moss import Decoder, Encoder
from engines.contract import Encoding, Samples, Sampling, Segment, Speaker, Stream
from engines.layout import checking_config, read_json
from engines.moss.large import Variant, text
from engines.moss.large.model import LanguageModel, Row, unheard
from engines.moss.large.prompt import Prompter
from engines.moss.model import Rules
from engines.nn.backends.arrays import Array
from engines.nn.compute import Compute, inference
from engines.nn.generation.kept_prompt import prefilled
from engines.nn.generation.pending import Step
from engines.nn.generation.sampling import Sampler
from engines.nn.generation.stepped import FrameSynthesizer, RowInputs
from engines.nn.layers.kv_cache import KVCache

LEVEL, MOST_GAIN = -20, 3  # dB: a clip is brought towards the first, by no more than the second
LANGUAGE_NAMES = {"auto": None, "fa": "Persian (Farsi)"}  # where its makers' are not ours


def longest(said: str) -> int:
    """Frames: 10 s, and over twice the usual length. Its makers' 4,096 would let a runaway take half an hour."""
    return 125 + 2 * len(said.encode())


def levelled(clip: Samples) -> Samples:
    level = 10 * np.log10(np.mean(np.square(clip, dtype=np.float64)) + 1e-9)
    return clip * np.float32(10 ** (np.clip(LEVEL - level, -MOST_GAIN, MOST_GAIN) / 20))


@dataclass(frozen=True)
class Prefix:
    """What all prompts for some speakers share. A clip with a transcript is also the start of the answer."""

    cache: KVCache  # up to the text
    answer: np.ndarray  # positions
    seen: np.ndarray  # as in `Row`
    decoder: list[KVCache]  # after the frames that the answer has whole
    transcript: str = ""  # of a single speaker


class DelaySynthesizer(FrameSynthesizer[Row, Rules]):
    """A prepared voice is a `Prefix`."""

    chunks = (2, 4, 8)

    def __init__(self, files: Mapping[str, Path], compute: Compute, variant: Variant) -> None:
        super().__init__(compute)
        config = read_json(files["config"])
        self.variant = variant
        self.codec_config = read_json(files["codec_config"])
        self.weights_path = files["weights"]
        self.codec_path = files["codec"]
        with checking_config(files["codec_config"]):
            self.sample_rate = self.codec_config["sampling_rate"]
            self.decoder = compute.load_codec(files["codec"], lambda at: Decoder(at, self.codec_config))
        with checking_config(files["config"]):
            sizes = [len(book.entries) for book in self.decoder.books[: config["n_vq"]]]
            if sizes != [config["audio_vocab_size"]] * config["n_vq"] or len(sizes) < 2:
                raise ValueError("its codebooks are not this codec's")
            self.model = model = compute.load(files["weights"], lambda at: LanguageModel(at, config))
        has_scene = variant.task == "dialogue"
        self.prompter = Prompter(
            files["tokenizer"], model.markers, model.books, model.size, has_scene=has_scene
        )
        self.batch = model.batch

    def encoder(self) -> Encoder:
        return Encoder(self.compute.open_encoder(self.codec_path), self.codec_config)

    def codes(self, clip: Samples) -> np.ndarray:
        encoder = self.encoder()
        with checking_config(self.codec_path):
            return encoder.xp.inference(encoder)(levelled(clip))[:, : self.model.books].copy()

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        return {"codes": self.codes(clip)}

    @inference
    def prepare(self, speaker: Speaker) -> Any:
        clip = speaker.encoding["codes"] if speaker.encoding else None
        fields = {"Instruction": speaker.instruct and text.harmless(speaker.instruct)}
        if self.variant.task == "speech":
            tag = languages.family(speaker.language)
            fields["Language"] = LANGUAGE_NAMES.get(tag, languages.name_of(tag))
        prefix = self.prefix([clip], fields, clip if speaker.transcript else None, speaker.saved)
        return replace(prefix, transcript=speaker.transcript or "")

    def prefix(
        self,
        clips: Sequence[np.ndarray | None],
        fields: dict[str, str | None],
        begun: np.ndarray | None,
        saved: Path | None,
    ) -> Prefix:
        """`begun` is the frames that the answer opens with. `saved` is a voice with which the cache may be kept."""
        model = self.model
        frames = np.zeros((0, model.books), np.int64) if begun is None else begun
        opening = self.prompter.opening(clips, fields)
        answer = self.prompter.delayed(frames, model.markers.go_on)[: len(frames)]
        cache = prefilled(model.backbone, model.embed(opening), self.compute, self.weights_path, saved)
        decoder = self.decoder.state(frames[: unheard(len(frames), model.books).start])
        return Prefix(cache, answer, model.seen(np.concatenate([opening, answer])), decoder)

    def rules(self, sampling: Sampling) -> Rules:
        own = self.variant
        temperature = sampling.get("temperature", own.temperature)
        cuts = sampling.get("top_k", own.top_k), sampling.get("top_p", own.top_p)
        codes = Sampler(
            temperature, *cuts, penalty=sampling.get("repetition_penalty", own.repetition_penalty)
        )
        return Rules(Sampler(own.ending_temperature if temperature else 0, top_p=own.ending_top_p), codes)

    def start(self, segment: Segment, voice: Any, sampling: Sampling) -> Row:
        said = text.followed(voice.transcript, segment.spoken, verbatim=sampling.verbatim)
        if self.variant.task == "speech":  # its makers' code cannot be told not to
            said = text.for_speech(said)
        elif not sampling.verbatim:
            said = text.for_design(said)
        return self.row(voice, text.harmless(said), segment, sampling)

    def row(self, prefix: Prefix, said: str, segment: Segment, sampling: Sampling) -> Row:
        """`said` is the whole text of the request. `segment` has the new part of it, and the seed."""
        prompt = np.concatenate([self.prompter.request(said), prefix.answer])
        exactly = sampling.settings["frames"]
        limit = exactly or longest(segment.spoken)
        cache = prefix.cache.fork(len(prompt) + self.model.books + limit)
        hidden = self.model.backbone.step(self.model.embed(prompt), [cache])[0]
        random = np.random.default_rng(segment.seed)
        answer = list(prefix.answer)
        return Row(cache, hidden, random, limit, not exactly, answer, len(answer), prefix.seen.copy())

    def step(self, rows: list[Row], rules: Rules) -> None:
        self.model.step(rows, rules)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        return self.audio(inputs.voice, row, step)

    def audio(self, prefix: Prefix, row: Row, step: Step[Row]) -> Stream:
        while not row.frames and row.ended is None:
            step([row])
            yield np.zeros(0, np.float32)  # these steps take seconds, in which the job may be cancelled
        state = [cache.fork(0) for cache in prefix.decoder]

        def decode(chunk: list[Array]) -> Samples:
            return self.decoder(np.concatenate(chunk), state)[-len(chunk) * self.decoder.frame :]

        return (yield from self.in_chunks(row, step, decode))
