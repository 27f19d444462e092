"""The flow head: from noise and the backbone's output to one latent."""

from engines.nn.backends.arrays import Array, columns
from engines.nn.layers.linear import linear
from engines.nn.layers.norms import Norm
from engines.nn.weights.checkpoint import Weights
from engines.pocket.packs import Pack

LATENT = 32


class TimeEmbedding:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.xp = weights.backend
        self.frequencies = weights.take("freqs", 128)
        self.first = linear(weights / "mlp.0", 256, dim)
        self.second = linear(weights / "mlp.2", dim, dim)
        self.gain = weights.take("mlp.3.alpha", dim)

    def __call__(self, times: Array) -> Array:
        xp = self.xp
        angles = times[:, None] * self.frequencies
        x = self.second(xp.silu(self.first(xp.concat([xp.cos(angles), xp.sin(angles)], -1))))
        centred = x - x.mean(1)[:, None]
        variance = (centred * centred).sum(1)[:, None] / (x.shape[1] - 1)  # unbiased
        return x * self.gain * (variance + 1e-5) ** -0.5


class Block:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.xp = weights.backend
        self.modulation = linear(weights / "adaLN_modulation.1", dim, 3 * dim)
        self.norm = Norm(weights / "in_ln", dim, 1e-6)
        self.first = linear(weights / "mlp.0", dim, dim)
        self.second = linear(weights / "mlp.2", dim, dim)

    def __call__(self, x: Array, condition: Array) -> Array:
        shift, scale, gate = columns(self.modulation(condition), 3)
        modulated = self.xp.addcmul(shift, self.norm(x), scale + 1)
        return self.xp.addcmul(x, gate, self.second(self.xp.silu(self.first(modulated))))


class FlowHead:
    def __init__(self, weights: Weights, pack: Pack) -> None:
        dim = pack.flow_dim
        self.kind = pack.flow
        self.xp = weights.backend
        exact = weights.at("fp32")  # for the small matrices
        times = 2 if pack.flow == "lsd" else 0  # where a step starts and ends
        self.times = [TimeEmbedding(exact / "time_embed" / i, dim) for i in range(times)]
        self.condition = linear(weights / "cond_embed", pack.condition_dim or pack.dim, dim)
        self.input = linear(exact / "input_proj", LATENT, dim)
        self.blocks = [Block(weights / "res_blocks" / i, dim) for i in range(pack.flow_depth)]
        self.modulation = linear(weights / "final_layer.adaLN_modulation.1", dim, 2 * dim)
        self.output = linear(exact / "final_layer.linear", dim, LATENT)

    def schedule(self, steps: int) -> Array:
        """What each step adds to the condition, the same for every frame: [steps, dim or 1]."""
        if not self.times:
            return self.xp.zeros(1, 1)
        marks = self.xp.arange(0, steps + 1) / steps
        return (self.times[0](marks[:-1]) + self.times[1](marks[1:])) / 2

    def __call__(self, hidden: Array, noise: Array, schedule: Array) -> Array:
        condition = self.condition(hidden)
        x = noise
        for offset in schedule:
            output = self._network(x, self.xp.silu(condition + offset))
            x = output if self.kind == "drifting" else x + output / len(schedule)
        return x

    def _network(self, latent: Array, condition: Array) -> Array:
        x = self.input.singly(latent)
        for block in self.blocks:
            x = block(x, condition)
        shift, scale = columns(self.modulation(condition), 2)
        normalised = self.xp.layer_norm(x, None, None, 1e-6)
        return self.output.singly(self.xp.addcmul(shift, normalised, scale + 1))
