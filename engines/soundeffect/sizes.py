"""A model's sizes, from its configs."""

from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

from engines.contract import Model
from engines.errors import ModelError
from engines.layout import checking_config, read_json
from engines.storage import hub

TEXT_ROWS = 512  # a description is padded to so many tokens
LARGEST = 2**20
MOST_SECONDS = 300  # the makers' table of positions ends soon after


@dataclass(frozen=True)
class Sizes:
    """The defaults are the published model's."""

    layers: int = 30
    dim: int = 1536
    hidden: int = 8960
    heads: int = 12
    latent_dim: int = 128
    text_dim: int = 2048
    time_dim: int = 256
    sample_rate: int = 48_000
    seconds: int = 30  # it always makes so many, whatever is kept of them
    eps: float = 1e-6

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is int and not (type(value) is int and 0 < value <= LARGEST):
                raise ValueError(f"the DiT's {field.name} cannot be {value!r}")
        if self.dim % (2 * self.heads) or self.time_dim % 2:
            raise ValueError(f"{self.heads} heads of {self.dim} channels, or {self.time_dim}, make no pairs")
        if not (0 < self.eps < 1 and self.seconds <= MOST_SECONDS and 1000 <= self.sample_rate <= 384_000):
            raise ValueError(f"{self.seconds} s at {self.sample_rate} Hz, with an epsilon of {self.eps}")

    @property
    def head_dim(self) -> int:
        return self.dim // self.heads

    @property
    def values(self) -> int:
        """In the matrices of the DiT's blocks."""
        return self.layers * self.dim * (8 * self.dim + 2 * self.hidden)


def read_sizes(index_path: Path, config_path: Path) -> Sizes:
    index = read_json(index_path)
    config = read_json(config_path)
    with checking_config(config_path):
        variant = config["patch_size"], config["has_image_input"], config.get("vae_type", "dac")
        if variant != ([1], False, "dac"):
            raise ValueError("tts runs a patch_size of [1], with no image, and a vae_type of dac")
        return Sizes(
            layers=config["num_layers"],
            dim=config["dim"],
            hidden=config["ffn_dim"],
            heads=config["num_heads"],
            latent_dim=config["in_dim"],
            text_dim=config["text_dim"],
            time_dim=config["freq_dim"],
            sample_rate=int(index.get("sample_rate", Sizes.sample_rate)),
            seconds=int(index.get("max_inference_seconds", Sizes.seconds)),
            eps=config["eps"],
        )


def expected_sizes(model: Model) -> Sizes:
    """The published ones, until its configs are on disk. A damaged config is reported when it is loaded."""
    index, config = (hub.locate(model.files[role]) for role in ("index", "config"))
    if index and config:
        with suppress(ModelError):
            return read_sizes(index, config)
    return Sizes()
