"""Turn the requested device and precision into ones that this machine has."""

import logging
import os
from dataclasses import dataclass

import torch

from engines import native
from engines.contract import Runtime
from engines.errors import RequestError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Compute:
    """Where a model runs, and the `Weights.precision` of each of its parts."""

    device: str
    precision: str  # as the user knows it
    backbone: str
    codec: str  # and small heads, which only our own kernels make faster in int8
    threads: int

    @property
    def width(self) -> int:
        """How many segments to decode at once. Only our kernels give a row the same result among others."""
        return 8 if self.backbone == "native" else 1

    @property
    def variant(self) -> str:
        """What decides the form of prepared weights."""
        return f"{self.backbone} {self.codec} {self.is_all_native}"

    @property
    def is_all_native(self) -> bool:
        """Whether our kernels do all the heavy work of speaking."""
        return self.codec == "native" and native.can_convolve()

    @property
    def overlaps(self) -> bool:
        return self.is_all_native and self.threads > 1

    def share_cores(self, *, encoding: bool = False) -> None:
        """Where torch has no heavy work, its idle threads would only spin beside ours."""
        torch.set_num_threads(1 if self.is_all_native and not encoding else self.threads)


def _has_bf16(device: str) -> bool:
    if device == "cpu":
        return torch.cpu._is_avx512_bf16_supported()
    return device != "cuda" or torch.cuda.is_bf16_supported(including_emulation=False)


def settle(runtime: Runtime, *, prefer_cuda: bool = False) -> Compute:
    """Also sets the thread count."""
    device, precision = runtime.device, runtime.precision
    if device == "auto":
        device = "cuda" if prefer_cuda and precision != "int8" and torch.cuda.is_available() else "cpu"
    if device != "cpu" and not getattr(torch, device).is_available():
        raise RequestError(
            f"--device {device}: torch {torch.__version__} finds no such device. Use --device cpu."
        )
    if device != "cpu" and precision == "int8":
        raise RequestError(f"--precision int8 is for the CPU. On {device}, use bf16 or fp32.")
    if device == "cuda" and precision == "bf16" and not _has_bf16(device):
        raise RequestError("--precision bf16: this GPU has no bf16. Use --precision fp32.")
    if precision == "auto":
        precision = (
            "int8" if device == "cpu" else "bf16" if device == "cuda" and _has_bf16(device) else "fp32"
        )
    torch.set_num_threads(runtime.threads)
    codec = "bf16" if precision != "fp32" and _has_bf16(device) else "fp32"
    if precision == "int8" and native.start(runtime.threads) != "torch":
        return Compute(device, precision, "native", "native", runtime.threads)
    if precision == "int8" and not os.environ.get("TTS_KERNEL"):
        log.info(
            "Using torch's slower kernels, as ours were not built. Install a C compiler, then reinstall tts."
        )
    return Compute(device, precision, precision, codec, runtime.threads)
