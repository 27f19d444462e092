"""The devices and precisions that torch has on this machine."""

import platform
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

import torch

from engines import machine
from engines.contract import Runtime
from engines.errors import RequestError, TtsError
from engines.storage.hub import size_text

Needs: TypeAlias = Callable[[str], float]  # a model's bytes of memory at a precision
ARM = ("aarch64", "arm64")
USABLE = 0.8  # of a card's memory
ROW_BYTES = 5e8  # the largest models' keys and values, for the longest usual segment


def _has_bf16(device: str) -> bool:
    return device != "cuda" or torch.cuda.is_bf16_supported(including_emulation=False)


def _has_fast_int8() -> bool:
    """torch's int8 product loses to fp32 where it is scalar: before AVX2, and in Microsoft's builds."""
    is_vectorised = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512") or platform.machine() in ARM
    return is_vectorised and sys.platform != "win32" and hasattr(torch, "_weight_int8pack_mm")


def _free_memory(device: str) -> float:
    if device == "cuda":
        return torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
    if device == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    return machine.memory()


def _best_precision(device: str, needs: Needs) -> str:
    if device != "cpu":
        return "bf16" if device == "cuda" and _has_bf16(device) else "fp32"
    return "int8" if _has_fast_int8() or needs("fp32") > machine.memory() else "fp32"


def width(device: str, needed: float) -> int:
    """How many rows each step has. On CUDA more cost little but memory; elsewhere the padding would cost time.

    It goes by the card's whole memory and not by what is free, as another width gives other audio.
    """
    if device != "cuda":
        return 1
    room = USABLE * torch.cuda.mem_get_info()[1] - needed
    return next((count for count in (8, 4, 2) if count * ROW_BYTES <= room), 1)


def cuda_obstacle(precision: str, needs: Needs) -> str | None:
    """Why the model can never run on this machine's card, as a clause."""
    if not torch.cuda.is_available():
        return f"torch {torch.__version__} cannot use this machine's NVIDIA driver"
    try:
        total = torch.cuda.mem_get_info()[1]
    except RuntimeError as error:
        return f"CUDA does not start ({str(error).strip().splitlines()[0]})"
    if precision == "bf16" and not _has_bf16("cuda"):
        return "the GPU has no bf16"
    needed = needs(_best_precision("cuda", needs) if precision == "auto" else precision)
    if needed > USABLE * total:
        return f"the GPU's {size_text(total)} are too few for this model"
    return None


def held_memory(device: str) -> int:
    """Bytes that torch has taken there."""
    return torch.cuda.memory_reserved() if device == "cuda" else torch.mps.driver_allocated_memory()


def release(device: str) -> None:
    """Give back what torch has taken and no longer uses."""
    with suppress(RuntimeError):  # a device that has failed
        getattr(torch, device).empty_cache()


def check_gpu(device: str, precision: str, needed: float) -> None:
    if precision == "int8":
        raise RequestError(f"--precision int8 is for the CPU. On {device}, use bf16 or fp32.")
    if precision == "bf16" and not _has_bf16(device):
        raise RequestError("--precision bf16: this GPU has no bf16. Use --precision fp32.")
    free = _free_memory(device)
    if needed > free:
        raise TtsError(
            f"In {precision} this model needs about {size_text(needed)} on the GPU, which has "
            f"{size_text(free)} free. Use --device cpu, or close what else is using it."
        ) from MemoryError()


def choose(runtime: Runtime, needs: Needs) -> tuple[str, str]:
    """The device and the precision."""
    device = "cpu" if runtime.device == "auto" else runtime.device
    precision = runtime.precision
    if device != "cpu" and not getattr(torch, device).is_available():
        raise RequestError(
            f"--device {device}: torch {torch.__version__} finds no such device. Use --device cpu."
        )
    if precision == "auto":
        precision = _best_precision(device, needs)
    return device, precision
