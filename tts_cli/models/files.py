"""Where a plan's files are, and what tells one version of them from another."""

import errno
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from engines.contract import HubFile, Model, ModelFile, Runtime
from engines.errors import ModelError, TtsError
from engines.shards import shards_of
from engines.storage import hub
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.choice import Choice
from tts_cli.planning.choose import parse_settings
from tts_cli.planning.plan import Plan

NO_MEMORY = "bad_alloc|allocate memory"  # as ONNX Runtime and torch say it


class Hashes(NamedTuple):
    """What stored audio is known by."""

    current: str
    as_typed: str  # in records that have "auto" for a precision or language that was left open


def path_of(source: ModelFile) -> Path:
    path = hub.locate(source)
    if not path:
        raise ModelError(f"{source.path if isinstance(source, HubFile) else source} is missing.")
    return path


def paths_of(model: Model) -> dict[str, Path]:
    return {role: path_of(source) for role, source in model.files.items()}


@contextmanager
def with_remedy(choice: Choice | Auxiliary[object]) -> Iterator[None]:
    """Say how to mend a damaged model, unless the fault is this machine's."""
    try:
        yield
    except (ModelError, ImportError) as error:
        fault = _machine_fault(error if isinstance(error, ImportError) else error.__cause__)
        if fault:
            raise TtsError(f"{choice} could not be loaded: {fault}") from error
        if all(isinstance(source, HubFile) for source in choice.sources):
            remedy = f"Run `tts models remove {choice.model.name}`, then try again."
        else:
            remedy = "Get a fresh copy of the model."
        raise ModelError(f"{error} {remedy}") from error


def _machine_fault(cause: BaseException | None) -> str | None:
    """A reader cannot tell these from damage, as libraries raise all sorts of things for that."""
    if isinstance(cause, ImportError):
        return f"a library does not import ({cause}). Install tts again; the model is not at fault."
    number = cause.errno if isinstance(cause, OSError) else None
    if isinstance(cause, MemoryError) or number == errno.ENOMEM or re.search(NO_MEMORY, str(cause)):
        return (
            "there is too little memory to map or hold it. Close other programs, raise any `ulimit -v`, "
            "or choose a smaller model from `tts models`."
        )
    if number in (errno.EACCES, errno.EPERM, errno.EMFILE, errno.ENFILE, errno.ENODEV):
        return f"the system refused one of its files ({cause}). Check their permissions and their disk."
    return _machine_fault(cause.__cause__) if cause else None


def stamp(path: Path) -> tuple[Path, int, int]:
    return path.resolve(), path.stat().st_mtime_ns, path.stat().st_size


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
    if plan.clip_gain:
        traits.append({"gain": round(plan.clip_gain)})
    return traits


def identity(plan: Plan) -> Hashes:
    """Of all that decides how a segment sounds, but for its text and seed."""
    choice, request = plan.choice, plan.request
    with with_remedy(choice):
        files = [hashlib.sha256(path.read_bytes()).hexdigest() for path in voice_files(plan)]
        weights = fingerprint(choice) if choice.model.files else choice.model.name

    def hashed(traits: list[object], settings: object, precision: str) -> str:
        parts = [(choice.engine.name, weights), files, traits, (request.temperature, settings, precision)]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    precision = request.precision
    if precision == "auto":
        precision = choice.engine.precision_for(choice.model, Runtime(request.device))
    left_open = replace(choice, language_basis="assumed") if choice.language_basis == "found" else choice
    typed = parse_settings(request, choice.engine)
    return Hashes(
        hashed(voice_traits(plan), plan.engine_settings, precision),
        hashed(voice_traits(replace(plan, choice=left_open)), typed, request.precision),
    )


def fingerprint(choice: Choice) -> str:
    """Tells one set of weights from another, on any machine, without reading them whole."""
    digest = hashlib.sha256()
    for main in map(path_of, choice.model.files.values()):
        for path in map(path_of, (main, *shards_of(main))):
            with path.open("rb") as file:
                for part in range(32):
                    file.seek(path.stat().st_size * part // 32)
                    digest.update(file.read(4096))
    return digest.hexdigest()[:32]
