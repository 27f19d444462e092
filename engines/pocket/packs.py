"""Every published pack. The repos hold no config, so this table is the config."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

OPEN_REPO = "kyutai/pocket-tts-without-voice-cloning"
GATED_REPO = "kyutai/pocket-tts"  # the same, with a working encoder

# Revisions are pinned because a pack's folder has had its weights replaced by others of the same size.
OCTOBER = "db04f0e653473e5c7333c69686ac92b7460b0c1d", "a7056f505a4a8ca72d8b5fb1440071d6f1a35739"
SEPTEMBER = "983151f13aaeab1b13c1e5e3c2c383d49a9edf3f", "e7205b6ee50e654a5ea19f0e9df2b0813b05e921"
EUROPE = "3e82814a68665eec246ff649b14c71331f955c06", "1e08e6a23401048648a9fdcfde2f89348215c2a7"
EUROPE_24L = "2dd944b099d06bb9edbd221fef138685711d9bf0", "4e1e0a3e611c51c0b4ed8174fc10f32a54644303"
VOICES_REVISION = OCTOBER[1]
ENGLISH_TOKENS = "00eac05ed3d16bdc3f6b5d598874019c34a89214"
FRENCH_TOKENS = "8843db76457a91db32077edf8dfcd1c0e3e755fd"
SMALL_TOKENS = "08ffc58775e62aad9409511b9591c9af626270f3"

APOSTROPHES = {"’": "'", "‘": "'"}
NO_QUOTES = {**dict.fromkeys('"“”„«»()[]', ""), **APOSTROPHES, "–": ","}


@dataclass(frozen=True)
class CodecShape:
    """One side of Mimi: its transformer, then its SEANet."""

    dim: int = 512
    layers: int = 2
    heads: int = 8
    hidden: int = 2048
    window: int = 250
    filters: int = 64
    kernel: int = 7


@dataclass(frozen=True)
class Pack:
    name: str
    revisions: tuple[str, str]  # of the weights: in the gated repo, in the open one
    tokenizer: tuple[str, str]  # path and revision, in the open repo
    language: str = "en"
    megabytes: int = 219
    # The backbone; heads are 64 wide.
    dim: int = 1024
    layers: int = 6
    heads: int = 16
    kv_heads: int = 16
    hidden: int = 4096
    text_rank: int | None = None
    condition_dim: int | None = None
    voice_bos: bool = True
    # The flow head.
    flow: Literal["lsd", "drifting", "pointwise"] = "lsd"
    flow_dim: int = 512
    flow_depth: int = 6
    end_threshold: float = -4.0
    # Mimi.
    encoded_dim: int = 32
    decoder: CodecShape = field(default_factory=CodecShape)
    # Text: characters that training never saw, and their stand-ins.
    swaps: Mapping[str, str] = field(default_factory=APOSTROPHES.copy)
    no_semicolons: bool = False
    pad_short_text: bool = False


def _english(suffix: str, revisions: tuple[str, str], tokens_from: str | None = None, **rest: Any) -> Pack:
    tokenizer = f"languages/english{tokens_from or suffix}/tokenizer.json", ENGLISH_TOKENS
    return Pack(f"english{suffix}", revisions, tokenizer, **rest)


def _european(name: str, language: str, swaps: Mapping[str, str], **rest: Any) -> list[Pack]:
    tokens = FRENCH_TOKENS if language == "fr" else EUROPE_24L[1]

    def pack(name: str, revisions: tuple[str, str]) -> Pack:
        tokenizer = f"languages/{name}/tokenizer.json", tokens
        return Pack(name, revisions, tokenizer, language, swaps={**NO_QUOTES, **swaps}, **rest)

    deep = pack(f"{name}_24l", EUROPE if language in ("fr", "it") else EUROPE_24L)
    return [pack(name, EUROPE), replace(deep, layers=24, megabytes=672)]


def _small(size: str, **shape: Any) -> list[Pack]:
    common: dict[str, Any] = {
        "layers": 8,
        "condition_dim": 64,
        "flow": "drifting",
        "flow_dim": 192,
        "flow_depth": 4,
        "end_threshold": -1.0,
        "decoder": CodecShape(dim=128, layers=12, heads=4, hidden=384, window=50, filters=32, kernel=3),
        "swaps": {**APOSTROPHES, "–": ",", "—": ","},
    }
    names = f"english_{size}_2026-10", f"english_{size}_refl_2026-10"
    return [
        Pack(n, OCTOBER, (f"languages/{n}/tokenizer.model", SMALL_TOKENS), **common | shape) for n in names
    ]


_APRIL_OPEN = "d29db7978e464fb90cb3359ee0c69a273b9142cc"
_ALL = [
    _english("", OCTOBER),
    *_european("french", "fr", {":": ","}, no_semicolons=True),
    *_european("german", "de", {"—": ","}, no_semicolons=True),
    *_european("italian", "it", {}),
    *_european("portuguese", "pt", {}),
    *_european("spanish", "es", {"¡": "", "¿": ""}),
    *_european("dutch", "nl", {}),
    *_small("18m", megabytes=112, dim=512, heads=8, kv_heads=8, hidden=512),
    *_small("7m", megabytes=66, dim=224, heads=8, kv_heads=2, hidden=224, text_rank=64),
    *_small(
        "2m",
        megabytes=47,
        dim=112,
        heads=3,
        kv_heads=1,
        hidden=96,
        text_rank=32,
        flow="pointwise",
        flow_dim=64,
        decoder=CodecShape(dim=128, layers=4, heads=4, hidden=384, window=50, filters=24, kernel=3),
    ),
    _english("_2026-10", OCTOBER, "_2026-09"),
    _english("_2026-09", SEPTEMBER),
    _english("_2026-09_24l", SEPTEMBER, layers=24, megabytes=1304),
    _english(
        "_2026-09_2",
        ("7f364c05d1be3faf2b234cdbe4cbb68a026d4218", "575d14372df89a4534bcb989870a34e77544b09f"),
        "_2026-09",
    ),
    _english(
        "_drifting_26-09",
        ("75cfe24e3142233bb81887fed3482e9652bb4a6e", "a5ce31f3eba7a3b0cb9c24ba2015b098f278eaae"),
        "_2026-09",
        flow="drifting",
        megabytes=217,
    ),
    _english("_2026-04", ("19f95fe2df36e79fbd9f10008595cc4c977a0fcc", _APRIL_OPEN)),
    _english(
        "_2026-04_24l",
        ("492522650173a0653b7575cdc25ae09810e5d741", "e81d79e8194ad4c7ce879c87a4258ef20cbf2487"),
        layers=24,
        megabytes=1304,
    ),
    Pack(
        "english_2026-01",
        ("39592ff23c9ef80098bb74895d104c26275fe2c9", _APRIL_OPEN),
        ("tokenizer.json", ENGLISH_TOKENS),
        megabytes=236,
        voice_bos=False,
        encoded_dim=512,
        pad_short_text=True,
    ),
]
PACKS = {pack.name: pack for pack in _ALL}
