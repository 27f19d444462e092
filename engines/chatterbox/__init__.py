"""Chatterbox Nano, Turbo and Multilingual: a language model of speech tokens, a flow and a vocoder, on our own code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from engines.contract import HubFile, Model, ModelFile, Runtime, Setting, Slicing, Synthesizer, Voice
from engines.errors import RequestError
from engines.layout import Given, Held, LaidOut, Paths, picked, published
from engines.nn.family import Footprint, LayeredEngine
from engines.setting import sampling_settings
from engines.storage import hub

LICENCE = "MIT"
NANO = "ResembleAI/chatterbox-nano", "71ccd1d0081b430592cea481f4307e764e07bc64"
TURBO = "ResembleAI/chatterbox-turbo", "749d1c1a46eb10492095d68fbcf55691ccf137cd"
MULTILINGUAL = "ResembleAI/chatterbox", "5bb1f6ee58e50c3b8d408bc82a6d3740c2db6e18"
CHECKPOINTS = {  # in order of preference: the repo, and its language model with that file's size
    "nano": (NANO, "t3_nano_v1.safetensors", 869_899_204),
    "turbo": (TURBO, "t3_turbo_v1.safetensors", 1_915_480_052),
    "multilingual-v3": (MULTILINGUAL, "t3_mtl23ls_v3.safetensors", 2_143_989_928),
    "multilingual": (MULTILINGUAL, "t3_mtl23ls_v2.safetensors", 2_143_989_752),
}
ENGLISH_PATHS: Paths = {  # the same bytes in Nano's repo and Turbo's, so they are fetched from the first
    "s3gen": ("s3gen_meanflow.safetensors", 1_064_875_036),
    "voice_encoder": ("ve.safetensors", 5_695_784),
    "vocab": ("vocab.json", 999_186),
    "merges": ("merges.txt", 456_318),
    "tags": ("added_tokens.json", 418),
}
MULTILINGUAL_PATHS: Paths = {
    "s3gen": ("s3gen.pt", 1_057_165_844),
    "voice_encoder": ("ve.pt", 5_698_626),
    "tokenizer": ("grapheme_mtl_merged_expanded_v1.json", 69_989),
}
BUILT_IN = "conds.pt"
CANGJIE = HubFile(MULTILINGUAL[0], "Cangjie5_TC.json", MULTILINGUAL[1], 1_920_163)
LANGUAGES = tuple("en ar da de el es fi fr he hi it ja ko ms nl no pl pt ru sv sw tr zh".split())
TAGS = (
    "laugh,chuckle,sigh,gasp,groan,cough,sniff,shush,clear throat,"
    "angry,fear,surprised,whispering,advertisement,dramatic,narration,crying,happy,sarcastic"
).split(",")
GUIDED_ONLY = ("exaggeration", "guidance", "min_p")


def _model(
    name: str, files: Mapping[str, ModelFile], built_in: ModelFile | None, cangjie: ModelFile = CANGJIE
) -> Model:
    is_english = "merges" in files
    return Model(
        name,
        ("en",) if is_english else LANGUAGES,
        LICENCE,
        files,
        (Voice("chatterbox", "en", LICENCE, files=(built_in,)),) if built_in else (),
        accepts=frozenset({"speaker_file"}),
        requires=None if built_in else "speaker_file",
        tags=tuple(f"[{tag}]" for tag in TAGS) if is_english else (),
        shortest_clip=5 if is_english else 0,
        across_languages={} if is_english else {"guidance": 0.0},  # or the speech takes the clip's accent
        language_files={} if is_english else {"zh": cangjie},
    )


def _shared_paths(repo: tuple[str, str]) -> Paths:
    return MULTILINGUAL_PATHS if repo == MULTILINGUAL else ENGLISH_PATHS


@cache
def _catalogue() -> list[Model]:
    models = []
    for name, (repo, path, size) in CHECKPOINTS.items():
        home = MULTILINGUAL if repo == MULTILINGUAL else NANO
        files = published(*repo, {"t3": (path, size)}) | published(*home, _shared_paths(repo))
        (built_in,) = published(*home, {"voice": (BUILT_IN, 170_000)}).values()
        models.append(replace(_model(f"chatterbox-{name}", files, built_in), aliases=("chatterbox", repo[0])))
    return models


class Chatterbox(LayeredEngine, LaidOut[Synthesizer]):
    name = "chatterbox"
    summary = "Clones in 23 languages, and English with laughs and sighs. Watermarked."
    rtf = 0.7
    rank = 140
    yields = True
    extras = ("ja", "zh")
    marker = "t3_*.safetensors"
    min_chars = 20
    join_chars = 200  # each segment pays for the flow over the clip
    is_large = True
    footprint = Footprint(int8=(5e8, 0.3), bf16=(1.2e9, 1), fp32=(1.2e9, 1), encoding=8e8)
    weighed = ("t3",)
    settings = (
        Setting(
            "exaggeration", float, "Multilingual: how intense the delivery is; 0.5 is usual.", bounds=(0, 2)
        ),
        Setting(
            "guidance",
            float,
            "Multilingual: how hard it keeps to the text; 0.5, or 0 across languages.",
            bounds=(0, 2),
        ),
        Setting("steps", int, "Steps of the flow: 2, or 10 for Multilingual.", bounds=(1, 64)),
        *sampling_settings(top_k=None, top_p=None, min_p=None, repetition_penalty=1.2),
    )

    def models(self) -> Sequence[Model]:
        """Version 3 is its makers' choice, but whoever has only version 2 keeps the voice that they have."""
        *english, third, second = _catalogue()
        has_only_second = hub.locate(second.files["t3"]) and not hub.locate(third.files["t3"])
        return [*english, second, third] if has_only_second else _catalogue()

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        found = []
        for repo, path, _ in CHECKPOINTS.values():
            if path in held:
                files = {"t3": held[path]} | picked(name, held, _shared_paths(repo), repo[0])
                model = _model(name, files, held.get(BUILT_IN), held.get(CANGJIE.path, CANGJIE))
                found.append(replace(model, licence="unconfirmed"))
        return found

    def check(self, model: Model, settings: Mapping[str, object]) -> None:
        unhonoured = [name for name in GUIDED_ONLY if name in settings]
        if unhonoured and "merges" in model.files:
            raise RequestError(
                f"{model.name} has no --set {unhonoured[0]}. Use -m chatterbox-multilingual-v3."
            )

    def slicing(self, model: Model) -> Slicing | None:
        """Each slice pays for the flow over the clip. The larger models would never make up for that."""
        t3 = model.files["t3"]
        is_nano = (t3.path if isinstance(t3, HubFile) else t3.name) == CHECKPOINTS["nano"][1]
        return Slicing(rtf=0.5, overhead=1.0) if is_nano else None

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.chatterbox.synthesizer import ChatterboxSynthesizer

        return ChatterboxSynthesizer(files, self.compute(model, runtime))
