"""Where a plan's files are, and what tells one version of them from another."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engines.contract import HubFile, Loaded, Runtime, Source
from engines.errors import ModelError
from engines.storage import hub
from tts_cli.models.cache import ModelCache
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.choice import Choice
from tts_cli.planning.choose import parse_settings
from tts_cli.planning.plan import Plan


def path_of(source: Source) -> Path:
    path = hub.locate(source)
    if not path:
        raise ModelError(f"{source.path if isinstance(source, HubFile) else source} is missing.")
    return path


@contextmanager
def with_remedy(choice: Choice | Auxiliary[object]) -> Iterator[None]:
    """Say how to mend a damaged model."""
    try:
        yield
    except ModelError as error:
        if all(isinstance(source, HubFile) for source in choice.sources):
            remedy = f"Run `tts models remove {choice.model.name}`, then try again."
        else:
            remedy = "Get a fresh copy of the model."
        raise ModelError(f"{error} {remedy}") from error


def stamp(path: Path) -> tuple[Path, int, int]:
    return path.resolve(), path.stat().st_mtime_ns, path.stat().st_size


def load_auxiliary(choice: Auxiliary[Loaded], runtime: Runtime, cache: ModelCache[Loaded]) -> Loaded:
    with with_remedy(choice):
        files = {role: path_of(source) for role, source in choice.model.files.items()}
        key = choice.model.name, runtime, tuple(map(stamp, files.values()))
        return cache.get(key, lambda: choice.engine.load(choice.model, files, runtime))


def voice_files(plan: Plan) -> list[Path]:
    choice = plan.choice
    if choice.saved:
        return [choice.saved.path]
    if plan.request.speaker_file:
        return [Path(plan.request.speaker_file).expanduser()]
    return [path_of(file) for file in choice.voice.files] if choice.voice else []


def voice_traits(plan: Plan) -> list[object]:
    """All that makes the voice, besides its files."""
    choice, request = plan.choice, plan.request
    traits: list[object] = [
        choice.voice_name,
        choice.language,
        request.speaker_text,
        request.instruct,
        request.verbatim,
    ]
    if choice.model_language != choice.language:
        traits.append(choice.model_language)
    if request.clip:
        traits.append(request.clip)
    if request.denoise and request.speaker_file:
        traits.append({"denoise": request.enhancer})
    return traits


def identity(plan: Plan) -> str:
    """A hash of all that decides how a segment sounds, but for its text and seed. It is stored."""
    choice, request = plan.choice, plan.request
    with with_remedy(choice):
        files = [hashlib.sha256(path.read_bytes()).hexdigest() for path in voice_files(plan)]
        weights = fingerprint(choice) if choice.model.files else choice.model.name
    sampling = request.temperature, parse_settings(request, choice.engine), request.precision
    parts = [(choice.engine.name, weights), files, voice_traits(plan), sampling]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def fingerprint(choice: Choice) -> str:
    """Tells one set of weights from another, on any machine, without reading them whole."""
    digest = hashlib.sha256()
    for path in map(path_of, choice.model.files.values()):
        with path.open("rb") as file:
            for part in range(32):
                file.seek(path.stat().st_size * part // 32)
                digest.update(file.read(4096))
    return digest.hexdigest()[:32]
