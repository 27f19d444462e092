"""MOSS-TTS-Nano: a 100M-parameter model that clones a clip in 19 languages, on our own code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from engines.contract import Model, ModelFile, Runtime, Synthesizer
from engines.layout import Given, Held, LaidOut, picked, published
from engines.nn.family import Footprint, LayeredEngine
from engines.setting import sampling_settings

REPO = "OpenMOSS-Team/MOSS-TTS-Nano-100M"
CODEC = "MOSS-Audio-Tokenizer-Nano"
PATHS = {
    "config": ("config.json", 5210),
    "tokenizer": ("tokenizer.model", 470_897),
    "weights": ("pytorch_model.bin", 234_693_095),
}
CODEC_PATHS = {
    "codec_config": ("config.json", 7385),
    "codec": ("model-00001-of-00001.safetensors", 87_922_568),
}
CODEC_FILES = published(f"OpenMOSS-Team/{CODEC}", "6aa02b01e445cc585582cf0ba480bc3ea6c8dd68", CODEC_PATHS)
PUBLISHED = Model(
    "moss-nano",
    tuple("en zh de es fr ja it hu ko ru fa ar pl pt cs da sv el tr".split()),
    "Apache-2.0",
    published(REPO, "44502f80dbf9743528fa921cc544d662c685ebec", PATHS) | CODEC_FILES,
    accepts=frozenset({"speaker_file", "speaker_text"}),
    requires="speaker_file",
    aliases=("moss", REPO, "OpenMOSS-Team/MOSS-TTS-Nano"),
)


def _codec_near(weights: ModelFile) -> Mapping[str, ModelFile]:
    """The codec is a repo of its own. A copy in or beside a local model's folder is used in its place."""
    for parent in weights.absolute().parents[:2] if isinstance(weights, Path) else ():
        files = {role: parent / CODEC / path for role, (path, _) in CODEC_PATHS.items()}
        if all(path.is_file() for path in files.values()):
            return files
    return CODEC_FILES


class Moss(LayeredEngine, LaidOut[Synthesizer]):
    name = "moss"
    summary = "Quick, streaming clones in 19 languages, at 48 kHz."
    rtf = 0.2
    rank = 130
    yields = True
    marker = "pytorch_model.bin"
    min_chars = 20  # it repeats very short text
    max_chars = 200
    max_tokens = 75  # as its makers cut it
    footprint = Footprint(int8=(1.5e8, 0.6), bf16=(4e8, 2), fp32=(4e8, 2), encoding=3e8)
    settings = sampling_settings(top_k=25, top_p=0.95, repetition_penalty=1.2)

    def models(self) -> Sequence[Model]:
        return [PUBLISHED]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        if PATHS["tokenizer"][0] not in held:  # many models have weights of this name
            return []
        files = picked(name, held, PATHS, REPO)
        files |= _codec_near(files["weights"])
        return [replace(PUBLISHED, name=name, licence="unconfirmed", files=files, aliases=())]

    def token_counter(self, model: Model, files: Mapping[str, Path]) -> Callable[[str], int]:
        from engines.moss.text import clean
        from engines.nn.tokenizers.files import read_sentencepiece

        pieces = read_sentencepiece(files["tokenizer"])
        return lambda text: len(pieces.encode(clean(text)))

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.moss.synthesizer import MossSynthesizer

        return MossSynthesizer(files, self.compute(model, runtime))
