"""Chatterbox behind the engine contract. A segment's tokens are all drawn first, as the flow needs them all."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engines import languages
from engines.chatterbox import watermark
from engines.chatterbox.han import Cangjie
from engines.chatterbox.t3 import EnglishT3, MultilingualT3, Row, Rules
from engines.chatterbox.text import EnglishText, MultilingualText
from engines.chatterbox.voice import SILENCE, read_voice, silent_voice
from engines.codecs import hift
from engines.codecs.flow import Flow, Prompt
from engines.contract import Encoding, Samples, Sampling, Segment, Speaker, Stream
from engines.errors import RequestError
from engines.layout import checking_config
from engines.nn.compute import Compute, inference
from engines.nn.generation.frames import decode_in_chunks
from engines.nn.generation.pending import Step
from engines.nn.generation.sampling import PenaltyLastSampler, Sampler
from engines.nn.generation.stepped import FrameSynthesizer, RowInputs
from engines.nn.layers.kv_cache import KVCache
from engines.nn.weights.checkpoint import Weights

TEMPERATURE = 0.8
ENGLISH = {"top_k": 1000, "top_p": 0.95, "min_p": 0.0, "guidance": 0.0}
MULTILINGUAL = {"top_k": 0, "top_p": 1.0, "min_p": 0.05, "guidance": 0.5}
EXAGGERATION = 0.5
LONGEST = 1000  # tokens, of 40 ms
LONGEST_TEXT = 2048  # tokens
SPARE_TOKENS, TOKENS_A_CHARACTER = 75, 6  # the cap; ordinary speech takes under two
HAN_LENGTH = 3  # a character of Chinese or Japanese takes as long to say as about this many letters
WIDTH = 4  # a row's keys and values take up to 200 MB
TURN = 25  # tokens between the chances that other requests get
TOKEN = 2 * hift.FRAME  # samples
# The clip's last sound may spill over, so the first 20 ms are muted and the next 20 fade in.
OPENING = np.pad((1 - np.cos(np.linspace(0, np.pi, hift.FRAME, dtype=np.float32))) / 2, (hift.FRAME, 0))
NOTHING = np.zeros(0, np.float32)


@dataclass(frozen=True)
class PreparedVoice:
    language: str
    cache: KVCache
    prompt: Prompt
    cangjie: Cangjie | None


class ChatterboxSynthesizer(FrameSynthesizer[Row, Rules]):
    sample_rate = hift.RATE
    trial_frames = 32

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        compute = replace(compute, width=min(compute.width, WIDTH))
        super().__init__(compute)
        self.is_english = "merges" in files
        self.files = files
        self.tokenize = EnglishText(files) if self.is_english else MultilingualText(files)

        def decoders(weights: Weights) -> tuple[Flow, hift.Hift]:
            weights.skip("tokenizer.", "speaker_encoder.")
            return Flow(weights / "flow"), hift.Hift(weights / "mel2wav")

        with checking_config(files["t3"]):
            self.t3 = compute.load(files["t3"], EnglishT3 if self.is_english else MultilingualT3)
            self.flow, self.vocoder = compute.load_codec(files["s3gen"], decoders)
        self.batch = self.t3.batch
        self.mark = compute.load_codec(watermark.weights_path(), watermark.Watermark)

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        from engines.chatterbox.cloning import clone, levelled

        s3gen, voice_encoder = (
            self.compute.open_encoder(self.files[role]) for role in ("s3gen", "voice_encoder")
        )
        clip = levelled(clip) if self.is_english else clip
        return s3gen.backend.inference(clone)(s3gen, voice_encoder, clip, self.t3.prompt_seconds)

    def stand_in(self) -> Speaker:
        return Speaker("en", encoding=silent_voice())

    @inference
    def prepare(self, speaker: Speaker) -> PreparedVoice:
        voice = speaker.encoding or read_voice(speaker.files[0])
        cache = self.t3.prefill_voice(voice["speaker"].copy(), voice["tokens"])
        prompt = Prompt(voice["flow_tokens"], voice["mel"], voice["flow_speaker"])
        cangjie = Cangjie(speaker.language_file) if speaker.language_file else None
        return PreparedVoice(languages.family(speaker.language), cache, prompt, cangjie)

    def rules(self, sampling: Sampling) -> Rules:
        usual = ENGLISH if self.is_english else MULTILINGUAL
        top_k, top_p, min_p, guidance = (sampling.get(name, value) for name, value in usual.items())
        penalty = sampling.settings["repetition_penalty"]
        kind = PenaltyLastSampler if self.is_english else Sampler
        return Rules(kind(sampling.get("temperature", TEMPERATURE), top_k, top_p, min_p, penalty), guidance)

    def start(self, segment: Segment, voice: PreparedVoice, sampling: Sampling) -> Row:
        text = self.tokenize(segment.spoken, voice.language, voice.cangjie)
        if len(text) > LONGEST_TEXT:
            raise RequestError(f"Chatterbox takes {LONGEST_TEXT} tokens at a time. Leave out --verbatim.")
        exaggeration = sampling.get("exaggeration", EXAGGERATION)
        prompts = self.t3.prompts(text, voice.cache.length, exaggeration, self.rules(sampling).guidance > 0)
        length = len(segment.spoken) * (HAN_LENGTH if voice.language in ("ja", "zh") else 1)
        caches = [voice.cache.fork(len(prompt) + 2 * length + TURN) for prompt in prompts]
        hidden = self.t3.transformer.step(self.xp.concat(prompts), caches)
        exactly = sampling.settings["frames"]
        cap = LONGEST if sampling.verbatim else SPARE_TOKENS + TOKENS_A_CHARACTER * length
        limit = min(exactly or cap, LONGEST)
        return Row(caches, hidden, np.random.default_rng(segment.seed), limit, may_end=not exactly)

    def step(self, rows: list[Row], rules: Rules) -> None:
        self.t3.step(rows, rules)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        has_ended = yield from decode_in_chunks(row, step, lambda tokens: NOTHING, [TURN], overlap=False)
        if row.frames:
            yield self.sound(row.frames, inputs)
        return has_ended

    def sound(self, tokens: list[int], inputs: RowInputs) -> Samples:
        """The English models end on three tokens of silence. Multilingual's last token is cut, as it is noise."""
        random = np.random.default_rng([inputs.segment.seed, 1])
        whole = [*tokens, *[SILENCE] * 3] if self.is_english else tokens
        mel = self.flow(inputs.voice.prompt, np.array(whole), inputs.sampling.settings["steps"], random)
        samples = self.vocoder(mel, random)
        samples[: len(OPENING)] *= OPENING[: len(samples)]
        if not self.is_english:
            samples = samples[: max(1, len(tokens) - 1) * TOKEN]
        return self.mark(samples, self.sample_rate)
