"""A model's trial on each device that it can use here, for a person to read."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Any

from engines import machine
from engines.contract import Runtime, Sampling
from engines.errors import TtsError
from tts_cli.models.files import paths_of, with_remedy
from tts_cli.models.gpu.placement import Placement
from tts_cli.models.gpu.protocols import Layered
from tts_cli.models.gpu.thread import described, is_lack_of_memory, on_gpu_thread
from tts_cli.models.gpu.trial import Subject, Timing, Verdict, judge
from tts_cli.planning.choice import Choice


@dataclass(frozen=True)
class Result:
    device: str
    precision: str | None = None
    timing: Timing | None = None  # None if it failed
    load_seconds: float | None = None
    memory: int | None = None  # bytes, on that device
    agreement: float | None = None  # with the CPU
    note: str = ""


def _resident() -> int | None:
    """This process's bytes of memory, where the system tells."""
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return None


def _measured(placement: Placement, device: str, in_use: Callable[[], int | None]) -> tuple[Subject, Result]:
    before = in_use()
    started = perf_counter()
    subject = placement.subject(placement.on(device))
    seconds = perf_counter() - started
    timing = subject.timed()
    after = in_use()
    memory = None if before is None or after is None else max(0, after - before)
    return subject, Result(device, subject.model.precision, timing, seconds, memory)


def survey(choice: Choice, gpus: Sequence[str], threads: int | None) -> Iterator[Result]:
    """The CPU's result, and then each GPU's. What --device auto has kept is replaced."""
    sampling = Sampling(settings={setting.name: setting.default for setting in choice.engine.settings})
    runtime = Runtime(threads=threads or machine.usable_cores())
    try:
        with with_remedy(choice):
            placement = Placement(choice, sampling, paths_of(choice.model), runtime)
            reference, on_cpu = _measured(placement, "cpu", _resident)
    except Exception as error:  # whatever an engine raises belongs in the report
        yield Result("cpu", note=str(error) or type(error).__name__)
        return
    yield on_cpu
    engine = choice.engine
    for device in gpus:
        placement.device = device
        is_kept = device == "cuda" and isinstance(engine, Layered) and engine.is_large
        with placement.on_trial() if is_kept else nullcontext():
            result, verdict = _on_gpu(placement, reference, on_cpu)
        placement.free()
        if is_kept and verdict:
            placement.kept.write(verdict)
            result = replace(
                result, note=f"auto takes the {'GPU' if verdict.use_gpu else 'CPU'}: {verdict.reason}"
            )
        elif is_kept:
            placement.kept.forget()
        yield result


def _on_gpu(placement: Placement, reference: Subject, on_cpu: Result) -> tuple[Result, Verdict | None]:
    """There is no verdict if it lacked memory, which may be free next time."""
    device = placement.device
    engine: Any = placement.engine

    def in_use() -> int | None:
        return engine.gpu_memory(device) if isinstance(engine, Layered) else None

    try:
        subject, result = on_gpu_thread(_measured, placement, device, in_use)
        agreement = reference.agreement(*on_gpu_thread(subject.lead))
    except Exception as error:
        note = str(error) if isinstance(error, TtsError) else described(error)
        return Result(device, note=note), None if is_lack_of_memory(error) else Verdict(
            False, described(error)
        )
    assert result.timing and on_cpu.timing
    verdict = judge(agreement, result.timing, on_cpu.timing)
    return replace(result, agreement=agreement, note=verdict.reason), verdict
