"""Qwen3-TTS's generation loop behind the engine contract."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engines.codecs.mimi import CodeEncoder
from engines.codecs.qwen3 import Decoder
from engines.codecs.state import DecoderState
from engines.contract import Encoding, Samples, Sampling, Segment, Setting, Speaker, Stream
from engines.errors import RequestError
from engines.layout import checking_config, read_json
from engines.nn.compute import Compute, inference
from engines.nn.generation.pending import Step
from engines.nn.generation.sampling import Sampler
from engines.nn.generation.stepped import FrameSynthesizer, RowInputs
from engines.nn.layers.kv_cache import KVCache
from engines.nn.tokenizers.bpe import Bpe
from engines.nn.tokenizers.qwen2 import tokenizer_of
from engines.nn.weights.checkpoint import Weights
from engines.qwen3 import Qwen3
from engines.qwen3.prompt import Prompter, Reference
from engines.qwen3.talker import Row, Rules, Talker

if TYPE_CHECKING:
    from engines.qwen3.speaker_encoder import SpeakerEncoder

TRAILING_SILENCE = 0.5  # seconds; a clip that ends on speech leaks its last word into the output
FRAMES_PER_TOKEN = 10  # the cap; ordinary speech takes about four
SPARE_FRAMES = 50
SAMPLING: dict[str, Any] = {  # for what a checkpoint's generation_config.json leaves out
    "do_sample": True,
    "temperature": 0.9,
    "top_k": 50,
    "top_p": 1.0,
    "repetition_penalty": 1.05,
    "subtalker_dosample": True,
    "subtalker_temperature": 0.9,
    "subtalker_top_k": 50,
    "subtalker_top_p": 1.0,
    "max_new_tokens": 2048,
}


def _sampling_defaults(path: Path) -> dict[str, Any]:
    config = read_json(path)
    settings = (*Qwen3.settings, Setting("temperature", float, "", bounds=(0, 5)))
    stated = {setting.name: setting.stated(config, path) for setting in settings if setting.name in SAMPLING}
    return SAMPLING | {name: value for name, value in stated.items() if value is not None}


@dataclass(frozen=True)
class PreparedVoice:
    cache: KVCache  # after the opening, and the rows that lie under the reference text
    opening: int  # its length
    reference: Reference
    decoder: DecoderState  # after the reference's sound


class Qwen3Synthesizer(FrameSynthesizer[Row, Rules]):
    chunks = (1, 2, 3, 4, 6, 8)

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        super().__init__(compute)
        self.config = read_json(files["config"])
        self.codec_config = read_json(files["codec_config"])
        self.defaults = _sampling_defaults(files["generation"])
        self.files = files
        self.tokenize = tokenizer_of(Bpe(files["vocab"], files["merges"]))

        def models(weights: Weights) -> tuple[Talker, Prompter]:
            weights.skip("speaker_encoder.")
            talker = Talker(weights / "talker", self.config["talker_config"])
            return talker, Prompter(weights / "talker", self.config, talker, self.tokenize)

        def decoder(weights: Weights) -> Decoder:
            weights.skip("encoder.")
            return Decoder(weights / "decoder", self.codec_config["decoder_config"])

        with checking_config(files["config"]):
            self.sample_rate = self.codec_config["output_sample_rate"]
            self.talker, self.prompter = compute.load(files["weights"], models)
            self.decoder = compute.load_codec(files["codec"], decoder)
        self.batch = self.talker.batch

    def speaker_encoder(self) -> "SpeakerEncoder":
        from engines.qwen3.speaker_encoder import SpeakerEncoder

        weights = self.compute.open_encoder(self.files["weights"])
        return SpeakerEncoder(weights / "speaker_encoder", self.config.get("speaker_encoder_config", {}))

    def codec_encoder(self) -> CodeEncoder:
        weights = self.compute.open_encoder(self.files["codec"])
        groups = self.codec_config["encoder_valid_num_quantizers"]
        return CodeEncoder(weights / "encoder", self.codec_config["encoder_config"], groups)

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        xp = self.compute.torch_backend()
        samples = xp.floats(clip.copy())
        encoding = {"xvector": xp.numpy(xp.inference(self.speaker_encoder())(samples))}
        if transcript:
            silence = xp.zeros(0 if verbatim else round(TRAILING_SILENCE * self.sample_rate))
            encoding["codes"] = xp.inference(self.codec_encoder())(xp.concat([samples, silence]))
        return encoding

    @inference
    def prepare(self, speaker: Speaker) -> PreparedVoice:
        file = next(iter(speaker.files), None)
        encoding = {"xvector": np.fromfile(file, "<f4")} if file else speaker.encoding or {}
        xvector = self.xp.floats(encoding["xvector"].copy()) if "xvector" in encoding else None
        if xvector is not None and not 0 < abs(xvector).max() < 1e4:  # NaN fails this too
            raise RequestError(f"{file or 'The voice'} is neither audio nor a usable float32 x-vector.")
        frames = encoding["codes"].copy() if speaker.transcript and "codes" in encoding else None
        opening = self.prompter.opening(speaker, xvector)
        reference = self.prompter.reference(speaker.transcript, frames)
        shared = min(len(reference.text), len(reference.sound) - 1)
        cache = self.talker.transformer.cache()
        prompt = self.xp.concat([opening, reference.text[:shared] + reference.sound[:shared]])
        self.talker.transformer.step(prompt, [cache])
        return PreparedVoice(cache, len(opening), reference, self.decoder.state(frames))

    def step(self, rows: list[Row], rules: Rules) -> None:
        self.talker.step(rows, rules)

    def rules(self, sampling: Sampling) -> Rules:
        values = dict(self.defaults)
        if sampling.temperature is not None:
            values["temperature"] = sampling.temperature
            values["subtalker_temperature"] = sampling.temperature
        values |= {name: value for name, value in sampling.settings.items() if value is not None}
        if not values["do_sample"]:
            values["temperature"] = 0.0
        if not values["subtalker_dosample"]:
            values["subtalker_temperature"] = 0.0
        penalty = values["repetition_penalty"]
        first = Sampler(values["temperature"], values["top_k"], values["top_p"], penalty=penalty)
        rest = Sampler(values["subtalker_temperature"], values["subtalker_top_k"], values["subtalker_top_p"])
        return Rules(first, rest)

    def start(self, segment: Segment, voice: PreparedVoice, sampling: Sampling) -> Row:
        settings = sampling.settings
        tokens = self.tokenize(segment.spoken)
        limit = (settings["max_new_tokens"] or self.defaults["max_new_tokens"]) - 1
        if not sampling.verbatim and not settings["max_new_tokens"]:
            limit = min(limit, SPARE_FRAMES + FRAMES_PER_TOKEN * len(tokens))
        whole = settings["non_streaming_mode"]
        if whole is None:
            whole = self.config["tts_model_type"] != "base"
        body, text = self.prompter.body(voice.reference, tokens, whole)
        known = voice.opening if whole else voice.cache.length
        cache = replace(voice.cache, length=known).fork(len(body) + 4 * len(tokens) + SPARE_FRAMES)
        hidden = self.talker.transformer.step(body[known - voice.opening :], [cache])[0]
        random = np.random.default_rng(segment.seed)
        return Row(cache, hidden, random, settings["frames"] or limit, not settings["frames"], text)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        state = inputs.voice.decoder.fork()
        return self.in_chunks(row, step, lambda chunk: self.xp.numpy(self.decoder(np.stack(chunk), state)))
