"""The frame of an oracle script: a task's name and an output path as arguments, its job as JSON on stdin."""

import json
import sys

import numpy as np
import torch
from safetensors.numpy import save_file


def layout_of(module, dtype="F32"):
    return {
        name: {"dtype": dtype, "shape": list(tensor.shape)} for name, tensor in module.state_dict().items()
    }


def serve(*tasks):
    """A task returns arrays by name, and anything else under "json"."""
    task = next(task for task in tasks if task.__name__ == sys.argv[1])
    with torch.no_grad():
        answer = task(**json.load(sys.stdin))
    rest = json.dumps(answer.pop("json", None), separators=(",", ":"))
    save_file(
        {name: np.ascontiguousarray(value) for name, value in answer.items()}, sys.argv[2], {"json": rest}
    )
