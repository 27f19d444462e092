"""Place, fetch and run a model of sound effects. It is loaded for one sound, so no store keeps it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

from engines import machine, notices
from engines.contract import Runtime, Samples
from engines.effects import Effect
from engines.errors import RequestError, TtsError
from engines.storage.hub import size_text
from tts_cli.models.files import paths_of, with_remedy
from tts_cli.models.gpu import driver
from tts_cli.models.gpu.thread import described
from tts_cli.planning import generators
from tts_cli.planning.generators import GeneratorChoice


class Sound(NamedTuple):
    samples: Samples
    sample_rate: int
    device: str
    precision: str
    load_seconds: float  # until the first step
    work_seconds: float  # from then on


def choose_generator(name: str | None, *, offline: bool) -> GeneratorChoice:
    if name and generators.is_repo(name) and not generators.find(name):
        from engines.storage.download import list_repo

        list_repo(name, offline=offline)
    return GeneratorChoice.choose(name)


def check_length(choice: GeneratorChoice, effect: Effect) -> None:
    longest = choice.engine.longest(choice.model)
    if effect.seconds > longest:
        raise RequestError(f"--seconds {effect.seconds:g} is too long: {choice} makes at most {longest:g}.")


def tries_gpu(runtime: Runtime) -> bool:
    """Whether --device auto would. No trial is held, as any card that holds the model beats a CPU."""
    return runtime.device == "auto" and runtime.precision != "int8" and bool(driver.nvidia())


def placed(choice: GeneratorChoice, runtime: Runtime) -> Runtime:
    """With a device on which the model fits."""
    if runtime.device not in ("auto", "cpu"):
        with _on_device(runtime.device):
            choice.engine.check_gpu(choice.model, runtime)
        return runtime
    if tries_gpu(runtime):
        on_gpu = replace(runtime, device="cuda")
        try:
            choice.engine.check_gpu(choice.model, on_gpu)
            return on_gpu
        except (TtsError, RuntimeError) as error:
            reason = str(error).partition(". Use ")[0].removeprefix("--device cuda: ").partition("\n")[0]
            notices.warn("fallback", f"Using the CPU, as the GPU cannot be used: {reason}.")
    _check_memory(choice, runtime.precision)
    return replace(runtime, device="cpu")


def _check_memory(choice: GeneratorChoice, precision: str) -> None:
    needed = choice.engine.memory(choice.model, precision)
    there = machine.memory()
    if needed > there:
        has_lighter = choice.engine.memory(choice.model, "auto") <= there
        raise TtsError(
            f"{choice} needs about {size_text(needed)} of memory, and this machine has {size_text(there)}. "
            + ("Leave out --precision." if has_lighter else "Use a larger machine, or a GPU.")
        )


@contextmanager
def _on_device(device: str) -> Iterator[None]:
    """A GPU that fails is not replaced by the CPU, which may take an hour."""
    try:
        yield
    except RuntimeError as error:
        if device == "cpu":
            raise
        raise TtsError(f"On {device}, {described(error)}. Try --device cpu, which is far slower.") from error


def generate(
    choice: GeneratorChoice, effect: Effect, runtime: Runtime, progress: Callable[[int], object]
) -> Sound:
    """`runtime` has been `placed`, and the files are on disk."""
    check_length(choice, effect)  # again, now that its configs are
    started = loaded = perf_counter()

    def on_step(done: int) -> None:
        nonlocal loaded
        if not done:
            loaded = perf_counter()
        progress(done)

    with _on_device(runtime.device), with_remedy(choice):
        generator = choice.engine.load(choice.model, paths_of(choice.model), runtime)
        samples = generator.generate(effect, on_step)
    times = loaded - started, perf_counter() - loaded
    return Sound(samples, generator.sample_rate, generator.device, generator.precision, *times)
