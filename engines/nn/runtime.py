"""Turn the requested device and precision into ones that this machine has."""

import torch

from engines.contract import Runtime
from engines.errors import RequestError


def settle(runtime: Runtime, *, prefer_cuda: bool = False) -> tuple[str, str]:
    """Return the device and precision to use, and set the thread count."""
    device = runtime.device
    if device == "auto":
        device = (
            "cuda" if prefer_cuda and runtime.precision != "int8" and torch.cuda.is_available() else "cpu"
        )
    if device != "cpu" and not getattr(torch, device).is_available():
        raise RequestError(
            f"--device {device}: torch {torch.__version__} finds no such device. Use --device cpu."
        )
    if device != "cpu" and runtime.precision == "int8":
        raise RequestError(f"--precision int8 is for the CPU. On {device}, use bf16 or fp32.")
    has_bf16 = device != "cuda" or torch.cuda.is_bf16_supported(including_emulation=False)
    if runtime.precision == "bf16" and not has_bf16:
        raise RequestError("--precision bf16: this GPU has no bf16. Use --precision fp32.")
    torch.set_num_threads(runtime.threads)
    best = "int8" if device == "cpu" else "bf16" if device == "cuda" and has_bf16 else "fp32"
    return device, best if runtime.precision == "auto" else runtime.precision
