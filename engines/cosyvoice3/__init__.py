"""Fun-CosyVoice3 0.5B: clones that take an instruction, in nine languages, on our own code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from engines.contract import Model, Runtime, Setting, Synthesizer
from engines.layout import Given, Held, LaidOut, picked, published
from engines.nn.family import Footprint, LayeredEngine
from engines.setting import sampling_settings

REPO = "FunAudioLLM/Fun-CosyVoice3-0.5B-2512"
PATHS = {
    "config": ("CosyVoice-BlankEN/config.json", 659),
    "vocab": ("CosyVoice-BlankEN/vocab.json", 2_776_833),
    "merges": ("CosyVoice-BlankEN/merges.txt", 1_402_109),
    "llm": ("llm.pt", 2_024_669_519),
    "flow": ("flow.pt", 1_329_116_148),
    "hift": ("hift.pt", 83_202_622),
    "speech_tokenizer": ("speech_tokenizer_v3.onnx", 969_451_503),
    "speaker_encoder": ("campplus.onnx", 28_303_423),
}
TAGS = (  # in the order of their tokens
    "[breath] <strong> </strong> [noise] [laughter] [cough] [clucking] [accent] [quick_breath] "
    "<laughter> </laughter> [hissing] [sigh] [vocalized-noise] [lipsmack] [mn]"
).split()
PUBLISHED = Model(
    "cosyvoice3-0.5b",
    tuple("en zh ja ko de es fr it ru".split()),
    "Apache-2.0",
    published(REPO, "29e01c4e8d000f4bcd70751be16fa94bf3d85a18", PATHS),
    accepts=frozenset({"speaker_file", "speaker_text", "instruct"}),
    requires="speaker_file",
    aliases=("cosyvoice3", REPO),
    tags=tuple(TAGS),
    instruct_excludes_transcript=True,
)


class CosyVoice3(LayeredEngine, LaidOut[Synthesizer]):
    name = "cosyvoice3"
    summary = "Clones that take an instruction, in 9 languages. Slow without a GPU."
    rtf = 2.6
    rank = 180
    yields = True
    extras = ("ja",)
    marker = PATHS["speech_tokenizer"][0]
    min_chars = 20
    join_chars = 300  # each segment pays for the flow over the clip
    max_tokens = 80  # as its makers cut it
    is_large = True
    footprint = Footprint(int8=(3e8, 0.25), bf16=(8e8, 0.6), fp32=(8e8, 1), encoding=1.1e9)
    weighed = ("llm", "flow", "hift")
    settings = (
        Setting("steps", int, "Steps of the flow, which takes most of the time.", 10, bounds=(1, 64)),
        *sampling_settings(top_k=25, top_p=0.8),
    )

    def models(self) -> Sequence[Model]:
        return [PUBLISHED]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        files = picked(name, held, PATHS, REPO)
        return [replace(PUBLISHED, name=name, licence="unconfirmed", files=files, aliases=())]

    def token_counter(self, model: Model, files: Mapping[str, Path]) -> Callable[[str], int]:
        from engines.cosyvoice3.tokenizer import Tokenizer

        tokenize = Tokenizer(files["vocab"], files["merges"])
        return lambda text: len(tokenize(text))

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.cosyvoice3.synthesizer import CosyVoice3Synthesizer

        return CosyVoice3Synthesizer(files, self.compute(model, runtime))
