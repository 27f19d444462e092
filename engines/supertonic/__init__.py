"""Supertonic 1, 2 and 3, on the makers' ONNX graphs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import filter as matching
from functools import cache
from pathlib import Path

from engines.contract import Engine, HubFile, Model, ModelFile, Runtime, Setting, Synthesizer, Voice
from engines.layout import Given, Held, LaidOut, Paths, picked, published, read_json
from engines.nn.family import NEVER_RUN, ONNX_ADVICE, onnx_devices
from engines.storage import hub

LICENCE = "OpenRAIL-M"
TERMS = (
    "Supertonic's licence, OpenRAIL-M, binds you and anyone you pass the model to. Among other uses, it forbids "
    "breaking the law, harming minors, harassment, defamation, discrimination, harmful falsehoods, impersonating "
    "someone without consent, giving medical advice, and publishing speech without saying that a machine made it. "
    "The whole list is at https://huggingface.co/{}/blob/main/LICENSE"
)
LANGUAGES = {
    1: ("en",),
    2: ("en", "ko", "es", "pt", "fr"),
    3: tuple(
        "en ko ja ar bg cs da de el es et fi fr hi hr hu id it lt lv nl pl pt ro ru sk sl sv tr uk vi".split()
    ),
}
REPOS = {  # by version: the revision that the makers' package pins, and the megabytes of the four graphs
    3: ("Supertone/supertonic-3", "724fb5abbf5502583fb520898d45929e62f02c0b", (3.7, 36.4, 256.5, 101.4)),
    2: ("Supertone/supertonic-2", "75e6727618a02f323c720cba9478152d4bc16ca4", (1.5, 27.4, 132.5, 101.4)),
    1: ("Supertone/supertonic", "b6856d033f622c63ea29441795be266a1133e227", (1.5, 27.3, 132.5, 101.4)),
}
GRAPHS = ("duration_predictor", "text_encoder", "vector_estimator", "vocoder")
TAGS = "<laugh> <breath> <sigh> <cough> <yawn> <throatclear> <surprise> <scream> <sad> <angry>".split()
STYLES = [f"{sex}{number}" for sex in "MF" for number in range(1, 6)]
GENDERS = {"M": "male", "F": "female"}
SPEED = 1.05  # the makers' usual one
MODEL_SPEEDS = 0.7, 2.0


def _paths(version: int) -> Paths:
    sizes = zip(GRAPHS, REPOS[version][2], strict=True)
    graphs = {graph: (f"onnx/{graph}.onnx", round(megabytes * 1e6)) for graph, megabytes in sizes}
    return {"config": ("onnx/tts.json", 8700), "indexer": ("onnx/unicode_indexer.json", 270_000), **graphs}


def version_of(config: Path) -> int:
    """The three are v1.5, v1.6 and v1.7 in their configs."""
    stated = read_json(config)
    if stated.get("split") == "opensource-en":
        return 1
    return 2 if str(stated.get("tts_version")).startswith("v1.6") else 3


def _model(name: str, version: int, files: Mapping[str, ModelFile], styles: Mapping[str, ModelFile]) -> Model:
    voices = tuple(
        Voice(
            style.lower(), None, LICENCE, files=(file,), gender=GENDERS[style[0]] if style in STYLES else None
        )
        for style, file in styles.items()
    )
    tags = tuple(TAGS) if version == 3 else ()
    return Model(name, LANGUAGES[version], LICENCE, files, voices, tags=tags)


@cache
def _catalogue() -> list[Model]:
    models = []
    for version, (repo, revision, _) in REPOS.items():
        styles = published(
            repo, revision, {style: (f"voice_styles/{style}.json", 420_000) for style in STYLES}
        )
        model = _model(f"supertonic-{version}", version, published(repo, revision, _paths(version)), styles)
        models.append(replace(model, aliases=("supertonic", repo), terms=TERMS.format(repo)))
    return models


class Supertonic(Engine, LaidOut[Synthesizer]):
    name = "supertonic"
    summary = "Ten voices in 31 languages, at 44.1 kHz."
    devices = onnx_devices()
    device_advice = ONNX_ADVICE
    verified = NEVER_RUN
    rank = 110
    yields = True
    marker = "onnx/vector_estimator.onnx"
    max_chars = 120  # its makers' code allows 300, but it is reported to lose words from about 100
    min_chars = 30  # it skips and repeats words most in short sentences
    speeds = (MODEL_SPEEDS[0] / SPEED, MODEL_SPEEDS[1] / SPEED)
    settings = (Setting("steps", int, "Steps of the flow; more is slower and finer.", 8, (1, 100)),)

    def models(self) -> Sequence[Model]:
        return _catalogue()

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        origin = REPOS[3][0]
        files = picked(name, held, _paths(3), origin)
        found = {Path(path).stem: held[path] for path in matching(held, "voice_styles/*.json")}
        styles = {style: found[style] for style in STYLES if style in found} | found
        styles = styles or picked(name, held, {"M1": ("voice_styles/M1.json", 0)}, origin)
        config = files["config"]
        path = hub.locate(config)
        model = _model(name, version_of(path) if path else 3, files, styles)
        if isinstance(config, HubFile):
            model = replace(model, preflight=() if path else (config,), terms=TERMS.format(origin))
        return [model]

    def reads(self, model: Model, speaker_file: Path) -> bool:
        """A voice from the makers' Voice Builder is a JSON object, as no recording is."""
        with speaker_file.open("rb") as file:
            opening = file.read(64)
        if speaker_file.suffix == ".json" and b"\0" not in opening:  # so that its faults are named
            return True
        return bool(re.match(rb'(\xef\xbb\xbf)?\s*{\s*"', opening))

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.supertonic.synthesizer import SupertonicSynthesizer

        return SupertonicSynthesizer(files, runtime)
