"""OpenAI's Whisper, from the safetensors that they publish."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from engines.contract import Model, Runtime, size_of
from engines.errors import ModelError
from engines.layout import Given, Held, LaidOut, published
from engines.recognition import Recognizer, RecognizerFamily
from engines.whisper.error_rates import checkable

LICENCE = "Apache-2.0"
FILES = {
    "config": "config.json",
    "generation": "generation_config.json",
    "tokenizer": "tokenizer.json",
    "weights": "model.safetensors",
}
PUBLISHED = {  # the revision, and the bytes in each of FILES
    "base": ("e37978b90ca9030d5170a5c07aadb050351a65bb", (1983, 3807, 2_480_466, 290_403_936)),
    "small": ("973afd24965f72e36ca33b3055d56a652f456b4d", (1967, 3868, 2_480_466, 966_995_080)),
    "tiny": ("169d4a4341b33bc18d8881c4b69c2e104e1cc0af", (1983, 3747, 2_480_466, 151_061_672)),
}


@cache
def _published(size: str) -> Model:
    repo = f"openai/whisper-{size}"
    revision, lengths = PUBLISHED[size]
    paths = {role: (FILES[role], length) for role, length in zip(FILES, lengths, strict=True)}
    files = published(repo, revision, paths)
    return Model(f"whisper-{size}", checkable(size), LICENCE, files, aliases=(repo,))


def _languages_in(folder: Path) -> tuple[str, ...] | None:
    """Those of the largest published size that is no wider. None if the folder holds another kind of model."""
    try:
        config = json.loads((folder / FILES["config"]).read_bytes())
        if config.get("model_type") != "whisper":
            return None
        if not json.loads((folder / FILES["generation"]).read_bytes()).get("is_multilingual"):
            return ("en",)
        if config["d_model"] >= 768:
            return checkable("small")
        return checkable("base" if config["d_model"] >= 512 else "tiny")
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(f"A config in {folder} is damaged ({error}).") from error


class Whisper(RecognizerFamily, LaidOut[Recognizer]):
    name = "whisper"
    summary = "Hears what was said, and when each word was."
    rank = 10
    marker = FILES["generation"]
    precisions = ("int8", "fp32")

    def models(self) -> Sequence[Model]:
        return [_published(size) for size in PUBLISHED]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        files = {role: held[path] for role, path in FILES.items() if path in held}
        languages = _languages_in(Path(name)) if len(files) == len(FILES) else None
        return [Model(name, languages, "unconfirmed", files)] if languages else []

    def memory(self, model: Model, precision: str) -> float:
        stored = size_of(model.files["weights"])
        return 4e8 + 1.3 * stored if precision == "fp32" else 2e8 + 0.7 * stored

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Recognizer:
        from engines.whisper.recognizer import WhisperRecognizer

        return WhisperRecognizer(files, runtime, lambda precision: self.memory(model, precision))
