"""The one thread that touches a GPU. Apple's dies of a second, and a second can break a CUDA graph's capture."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")
_thread = ThreadPoolExecutor(1, "gpu")  # it starts with its first call


def on_gpu_thread(function: Callable[..., T], *arguments: Any) -> T:
    """In the caller's context, so that its notices find their job."""
    return _thread.submit(copy_context().run, function, *arguments).result()


def described(error: BaseException) -> str:
    """A clause, for a GPU's failure. torch adds several lines of advice that are for its own users."""
    if is_lack_of_memory(error):
        return "the GPU ran out of memory"
    first_line = str(error).strip().partition("\n")[0][:160].rstrip(".")
    return f"the GPU failed ({first_line or type(error).__name__})"


def is_lack_of_memory(error: BaseException) -> bool:
    """torch raises several types for it."""
    is_refused = isinstance(error.__cause__ or error, MemoryError)
    return is_refused or "out of memory" in str(error) or "ALLOC_FAILED" in str(error)
