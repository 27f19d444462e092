"""CosyVoice3 behind the engine contract. A segment's tokens are all drawn first, as the flow needs them all."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from engines import languages
from engines.codecs import hift
from engines.codecs.dit_flow import MOST_FRAMES, DitFlow
from engines.codecs.flow import MELS, Prompt
from engines.contract import Encoding, Samples, Sampling, Segment, Speaker, Stream
from engines.cosyvoice3.model import START, TASK, LanguageModel, Row
from engines.cosyvoice3.text import clean, clean_transcript
from engines.cosyvoice3.tokenizer import END_OF_PROMPT, Tokenizer
from engines.layout import checking_config, read_json
from engines.nn.compute import Compute, inference
from engines.nn.generation.frames import decode_in_chunks
from engines.nn.generation.pending import Step
from engines.nn.generation.sampling import RepetitionAwareSampler, Sampler
from engines.nn.generation.stepped import FrameSynthesizer, RowInputs
from engines.nn.layers.kv_cache import KVCache
from engines.nn.weights.checkpoint import Weights

SYSTEM = "You are a helpful assistant."
TEMPERATURE = 1.0
FEWEST, MOST = 2, 20  # tokens of speech for each of text
SILENT = frozenset({1, 2, 28, 29, 55, 248, 494, 2241, 2242, 2322, 2323})
LONGEST_SILENCE = 5  # tokens
TURN = 25  # tokens between the chances that other requests get
NOTHING = np.zeros(0, np.float32)


@dataclass(frozen=True)
class PreparedVoice:
    """With a transcript, the language model continues the clip. Otherwise the voice comes from the flow alone."""

    language: str
    cache: KVCache  # up to the end of the system prompt
    transcript: str
    counted: int  # tokens of that prompt that count as text towards the cap, as in its makers' plain mode
    prompt: Prompt


def shortened_silences(tokens: Sequence[int]) -> Iterator[int]:
    for is_silent, run in groupby(tokens, SILENT.__contains__):
        yield from islice(run, LONGEST_SILENCE if is_silent else None)


def _vocoder(weights: Weights) -> hift.Hift:
    trained = weights / "generator"  # as a fine-tune may have it
    return hift.Hift(trained if trained.has_tensors else weights, is_causal=True)


class CosyVoice3Synthesizer(FrameSynthesizer[Row, Sampler]):
    sample_rate = hift.RATE
    trial_frames = 32

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        config = read_json(files["config"])
        self.files = files
        self.tokenize = Tokenizer(files["vocab"], files["merges"])
        with checking_config(files["config"]):
            self.model = compute.load(files["llm"], lambda at: LanguageModel(at, config))
            self.flow = compute.load_codec(files["flow"], DitFlow)
            self.vocoder = compute.load_codec(files["hift"], _vocoder)
        self.batch = self.model.batch

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        from engines.cosyvoice3.cloning import clone

        return clone(self.files, clip, self.compute.threads)

    def stand_in(self) -> Speaker:
        tokens = np.full(25, min(SILENT), np.int64)
        mel = np.full((2 * len(tokens), MELS), -10, np.float32)
        return Speaker("en", encoding={"tokens": tokens, "mel": mel, "speaker": np.ones(192, np.float32)})

    @inference
    def prepare(self, speaker: Speaker) -> PreparedVoice:
        """An instruction takes the place of a saved voice's transcript."""
        assert speaker.encoding, "it has no voice of its own"
        model = self.model
        system = f"{SYSTEM} {speaker.instruct}" if speaker.instruct else SYSTEM
        tokens = [*self.tokenize(system), END_OF_PROMPT]
        cache = model.transformer.cache()
        model.transformer.step(
            self.xp.concat([model.embed_speech([START]), model.embed_text(tokens)]), [cache]
        )
        return PreparedVoice(
            languages.family(speaker.language),
            cache,
            "" if speaker.instruct else speaker.transcript or "",
            0 if speaker.instruct or speaker.transcript else len(tokens),
            Prompt(*(speaker.encoding[name] for name in Prompt._fields)),
        )

    def rules(self, sampling: Sampling) -> Sampler:
        return RepetitionAwareSampler.of(sampling, TEMPERATURE)

    def start(self, segment: Segment, voice: PreparedVoice, sampling: Sampling) -> Row:
        texts = voice.transcript, segment.spoken
        if not sampling.verbatim:
            texts = clean_transcript(voice.transcript), clean(segment.spoken, voice.language)
        transcript, text = (self.tokenize(each, verbatim=sampling.verbatim) for each in texts)
        speech = [TASK, *(voice.prompt.tokens if transcript else ())]
        prompt = self.xp.concat([self.model.embed_text(transcript + text), self.model.embed_speech(speech)])
        cache = voice.cache.fork(len(prompt) + 2 * len(segment.spoken) + TURN)
        hidden = self.model.transformer.step(prompt, [cache])[0]
        exactly = sampling.settings["frames"]
        length = max(1, voice.counted + len(text))
        limit = min(exactly or MOST * length, MOST_FRAMES // 2 - len(voice.prompt.tokens))
        return Row(cache, hidden, np.random.default_rng(segment.seed), limit, not exactly, FEWEST * length)

    def step(self, rows: list[Row], rules: Sampler) -> None:
        self.model.step(rows, rules)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        has_ended = yield from decode_in_chunks(row, step, lambda tokens: NOTHING, [TURN], overlap=False)
        if row.frames:
            tokens = np.array(list(shortened_silences(row.frames)))
            for mel in self.flow(inputs.voice.prompt, tokens, inputs.sampling.settings["steps"]):  # noqa: B007
                yield NOTHING  # a step takes seconds, so the job may be cancelled, or another have a turn
            yield self.vocoder(mel, np.random.default_rng([inputs.segment.seed, 1]))
        return has_ended
