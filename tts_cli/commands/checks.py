"""What this install has and lacks. Each finding that is not ok names its remedy."""

import importlib
import os
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from engines import extras, languages, machine, native, registry
from engines.contract import HubFile
from engines.errors import TtsError
from engines.storage import hub
from engines.storage.hub import size_text
from tts_cli.config.settings import Settings, config_path
from tts_cli.models.gpu import driver
from tts_cli.planning.plan import make_plan
from tts_cli.warm import process


@dataclass(frozen=True)
class Finding:
    check: str
    detail: str
    status: str = "ok"  # "warning" if only something optional is lacking, else "problem"
    remedy: str | None = None


def examine(read_settings: Callable[[], Settings], *, offline: bool) -> Iterator[Finding]:
    yield Finding("tts", f"{version('tts-cli')} on Python {platform.python_version()}, {platform.platform()}")
    try:
        settings = read_settings()
        plan = make_plan(settings)
        yield Finding("config", f"{config_path()}{'' if config_path().exists() else ' (none)'}")
        yield Finding("default", f"{plan.choice}, not downloaded yet" if plan.downloads else str(plan.choice))
    except TtsError as error:
        settings = Settings.of({})
        yield Finding("config", str(error), "problem", f"Mend {config_path()}, or the TTS_ variable.")
    yield from _packages()
    yield from _compute(settings)
    yield from _sound(settings)
    yield from _hub(offline or settings.get("offline", False))
    yield from _folders()
    with suppress(OSError):
        owner = process.owner()
        yield Finding("warm", f"process {owner}" if owner else "none is running")


def _packages() -> Iterator[Finding]:
    for name in ("numpy", "torch", "onnxruntime", "soundfile"):
        try:
            yield Finding(name, importlib.import_module(name).__version__)
        except Exception as error:
            yield Finding(
                name, f"does not import: {error}", "problem", f"pip install --force-reinstall {name}"
            )
    for name in registry.names():
        try:
            registry.get(name)
        except TtsError as error:
            yield Finding(
                f"engine {name}", str(error.__cause__), "problem", "Reinstall or remove its package."
            )
    yield Finding("engines", ", ".join(engine.name for engine in registry.installed()))
    for extra in extras.MODULES:
        if extras.is_installed(extra):
            yield Finding(f"extra {extra}", "installed")
        else:
            needing = " and ".join(engine.name for engine in registry.installed() if extra in engine.extras)
            remedy = f"For {languages.name_of(extra)} from {needing}, run `{extras.install_command(extra)}`."
            yield Finding(f"extra {extra}", "not installed", "warning", remedy)


def _kernel() -> Finding:
    try:
        kernel = native.start(1)
        native.library()
    except TtsError as error:
        return Finding("kernel", str(error), "problem", "Unset TTS_KERNEL.")
    except OSError as error:
        remedy = "Reinstall tts with `pip install -v`, which builds them or shows why it cannot."
        return Finding("kernel", f"torch, in place of our faster ones: {error}", "warning", remedy)
    return Finding("kernel", kernel)


def _compute(settings: Settings) -> Iterator[Finding]:
    yield _kernel()
    yield Finding(
        "threads", f"{settings.get('threads', machine.usable_cores())} of {os.cpu_count()} logical cores"
    )
    yield Finding("memory", size_text(machine.memory()))
    gpus = torch_gpus()
    if driver.nvidia() and "cuda" not in gpus:
        remedy = "To use the NVIDIA card, install a build of torch for CUDA: https://pytorch.org/get-started"
        yield Finding("devices", "cpu, as torch cannot use this machine's NVIDIA driver", "warning", remedy)
    else:
        yield Finding("devices", ", ".join(["cpu", *gpus]))


def torch_gpus() -> list[str]:
    with suppress(Exception):  # `_packages` reports it
        import torch

        return [name for name in ("cuda", "mps") if getattr(torch, name).is_available()]
    return []


def _sound(settings: Settings) -> Iterator[Finding]:
    from tts_cli.playback.devices import open_device

    try:
        device = open_device(settings.get("audio_device"))
        device.close(drain=False)
        yield Finding("sound", f"{device.name}, {device.rate} Hz")
    except TtsError as error:
        cause, _, remedy = str(error).partition(". ")
        yield Finding("sound", cause, "warning", remedy)
    path = shutil.which("ffmpeg")
    if path:
        yield Finding("ffmpeg", path)
    else:
        yield Finding("ffmpeg", "not found", "warning", "Install ffmpeg for m4a, m4b and aac, in and out.")


def _hub(offline: bool) -> Iterator[Finding]:
    if offline:
        yield Finding("hub", "not asked, as tts is offline")
        return
    from engines.storage import download

    for engine in registry.installed():
        files = (
            file for model in engine.models() for file in model.files.values() if isinstance(file, HubFile)
        )
        file = next(files, None)
        if file:
            try:
                download.probe(file, engine.name)
                yield Finding(f"hub {engine.name}", f"{file.repo} answers")
            except TtsError as error:
                cause, _, remedy = str(error).partition(". ")
                yield Finding(f"hub {engine.name}", cause, "warning", remedy)
                if getattr(error, "unreachable", True):
                    return


def _size(folder: Path) -> int:
    total = 0
    for root, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(root, name)).st_size
    return total


def _folders() -> Iterator[Finding]:
    folders = {
        "models": hub.cache(),
        "cache": machine.folder("cache"),
        "saved voices": machine.folder("data"),
    }
    for name, path in folders.items():
        variable = "HF_HOME" if name == "models" else "TTS_HOME"
        try:
            tempfile.TemporaryFile(dir=machine.nearest(path)).close()
        except OSError as error:
            yield Finding(
                name, f"{path}: {error.strerror}", "warning", f"Make it writable, or set {variable}."
            )
            continue
        size = _size(path)
        free = machine.free_space(path)
        detail = f"{path}: {size_text(size) if size else 'empty'}, {size_text(free)} free"
        if free < 1e9:
            yield Finding(name, detail, "warning", f"Make room, or set {variable}.")
        else:
            yield Finding(name, detail)
