"""torch's own layers, filled from a checkpoint. They serve encoders, which run once for a voice."""

from typing import TypeVar

import torch

from engines.nn.weights.checkpoint import Weights

Module = TypeVar("Module", bound=torch.nn.Module)


def filled(weights: Weights, module: Module) -> Module:
    """The module, with each of its tensors taken from under this prefix by torch's name for it."""
    xp = weights.backend
    stored = {
        name: xp.array(weights.mapped(name, *value.shape)) for name, value in module.state_dict().items()
    }
    module.load_state_dict(stored)
    return module.to(xp.device).eval()
