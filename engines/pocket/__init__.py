"""Pocket-TTS: Kyutai's 100M-parameter streaming model, on our own code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fnmatch import filter as matching
from functools import cache
from pathlib import Path

from engines.contract import HubFile, Model, Runtime, Setting, Synthesizer, Voice
from engines.errors import RequestError, suggest
from engines.layout import Given, Held, LaidOut
from engines.nn.family import Footprint, LayeredEngine
from engines.pocket.packs import GATED_REPO, OPEN_REPO, PACKS, VOICES_REVISION, Pack
from engines.setting import sampling_settings

LICENCE = "CC-BY-4.0"
WEIGHTS = "model.safetensors"
TOKENIZERS = ("tokenizer.json", "tokenizer.model")
_VCTK = {  # Kyutai names each one's speaker, and the corpus's speaker-info.txt gives the gender
    "anna": "female",  # p228
    "vera": "female",  # p229
    "fantine": "female",  # p244
    "charles": "male",  # p254
    "paul": "male",  # p259
    "eponine": "female",  # p262
    "azelma": "female",  # p303
    "george": "male",  # p315
    "mary": "female",  # p333
    "jane": "female",  # p339
    "michael": "male",  # p360
    "eve": "female",  # p361
}
VOICES = (  # the first in each language is that language's default
    Voice("alba", "en", "CC-BY-4.0"),
    *(Voice(name, "en", "CC-BY-4.0", gender=gender) for name, gender in _VCTK.items()),
    *(Voice(name, "en", "CC0") for name in ("marius", "javert")),
    Voice("cosette", "en", "non-commercial"),
    Voice("jean", "en", "non-commercial", gender="male"),  # p010 in the EARS corpus's speaker_statistics.json
    *(Voice(name, "en") for name in ("bill_boerst", "peter_yearsley", "stuart_bell", "caro_davy")),
    Voice("estelle", "fr"),
    Voice("juergen", "de"),
    Voice("giovanni", "it"),
    Voice("rafael", "pt"),
    Voice("lola", "es"),
    Voice("daan", "nl"),
)


def _natives_first(voices: Sequence[Voice], pack: Pack) -> tuple[Voice, ...]:
    return tuple(sorted(voices, key=lambda voice: voice.language != pack.language))


def _published_voices(pack: Pack) -> tuple[Voice, ...]:
    folder = f"languages/{pack.name}/embeddings"
    size = pack.layers * pack.kv_heads * 64 * 2 * 4 * 126  # keys and values for ten seconds

    def file(voice: Voice) -> HubFile:
        return HubFile(OPEN_REPO, f"{folder}/{voice.name}.safetensors", VOICES_REVISION, size)

    return _natives_first([replace(voice, files=(file(voice),)) for voice in VOICES], pack)


def _published(pack: Pack, voices: tuple[Voice, ...], cloning: bool) -> Model:
    folder = f"languages/{pack.name}"
    repo, revision = (GATED_REPO, pack.revisions[0]) if cloning else (OPEN_REPO, pack.revisions[1])
    return Model(
        f"{pack.name}-clone" if cloning else pack.name,
        (pack.language,),
        f"{LICENCE}, gated" if cloning else LICENCE,
        {
            "weights": HubFile(repo, f"{folder}/model.safetensors", revision, pack.megabytes * 10**6),
            "tokenizer": HubFile(OPEN_REPO, *pack.tokenizer, 250_000),
        },
        voices,
        accepts=frozenset({"speaker_file"} if cloning else ()),
        aliases=(pack.name, repo),
        details=pack,
    )


@cache
def _catalogue() -> list[Model]:
    packs = [(pack, _published_voices(pack)) for pack in PACKS.values()]
    return [_published(pack, voices, cloning) for cloning in (False, True) for pack, voices in packs]


def _copy(name: str, pack: Pack, held: Held, folder: str) -> list[Model]:
    """The pack in this folder of `held`, if it is there. It may borrow its tokenizer from elsewhere in the repo."""
    places = folder + Path(pack.tokenizer[0]).name, pack.tokenizer[0], *(folder + each for each in TOKENIZERS)
    tokenizer = next((held[path] for path in places if path in held), None)
    if not tokenizer or folder + WEIGHTS not in held:
        return []
    states = {Path(path).stem: held[path] for path in matching(held, folder + "embeddings/*.safetensors")}
    published = {voice.name for voice in VOICES}
    voices = [replace(voice, files=(states[voice.name],)) for voice in VOICES if voice.name in states]
    voices += [Voice(each, pack.language, files=(states[each],)) for each in states if each not in published]
    model = Model(
        name,
        (pack.language,),
        LICENCE,
        {"weights": held[folder + WEIGHTS], "tokenizer": tokenizer},
        _natives_first(voices, pack),
        accepts=frozenset({"speaker_file"}),
        requires=None if voices else "speaker_file",
        details=pack,
    )
    return [model]


def _pack(name: str, holder: object) -> Pack:
    if name not in PACKS:
        raise RequestError(
            f"A Pocket folder is known by its name, and {name!r} is no pack.{suggest(name, PACKS)} "
            f"Say which one {holder} holds with --set pack=NAME; `tts models -e pocket` lists them."
        )
    return PACKS[name]


def _local(folder: Path, pack: Pack, held: Held) -> list[Model]:
    borrowed = folder.absolute().parent.parent / pack.tokenizer[0]
    found = _copy(
        str(folder), pack, {**held, pack.tokenizer[0]: borrowed} if borrowed.is_file() else held, ""
    )
    if not found:
        raise RequestError(f"{folder} has no tokenizer. Copy {pack.tokenizer[0]} from {OPEN_REPO} into it.")
    return found


class Pocket(LayeredEngine, LaidOut[Synthesizer]):
    name = "pocket"
    summary = "Natural, streaming voices in 7 languages. The default."
    rtf = 0.1
    rank = 10
    marker = f"*{WEIGHTS}"
    min_chars = 10
    max_chars = 150
    max_tokens = 50  # beyond this it drops clauses
    footprint = Footprint(int8=(3e8, 0.5), bf16=(3e8, 1), fp32=(3e8, 2), encoding=3e8)
    settings = (
        Setting("steps", int, "Steps of the flow head, in packs that have the lsd head.", 1, (1, 64)),
        Setting("noise_clamp", float, "Largest magnitude of the noise.", bounds=(0.1, 10)),
        Setting("eos_threshold", float, "End logit at which speech ends; higher is later.", bounds=(-20, 20)),
        Setting("frames_after_eos", int, "80 ms frames kept after the end.", bounds=(0, 50)),
        *sampling_settings(),
        Setting("pack", str, "Which pack a local folder holds, if its name does not say."),
    )

    def models(self) -> Sequence[Model]:
        return _catalogue()

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        """It is laid out as the makers' repo, or is one pack's folder, which has no config."""
        packs = [pack for pack in PACKS.values() if settings.get("pack", pack.name) == pack.name]
        found = [model for pack in packs for model in _copy(name, pack, held, f"languages/{pack.name}/")]
        if found or "config.json" in held or WEIGHTS not in held:
            return found
        if isinstance(held[WEIGHTS], Path):
            return _local(
                Path(name), _pack(str(settings.get("pack") or Path(name).resolve().name), name), held
            )
        if not held.keys() & TOKENIZERS:
            return []
        return _copy(name, _pack(str(settings.get("pack") or Path(name).name), name), held, "")

    def check(self, model: Model, settings: Mapping[str, object]) -> None:
        pack: Pack = model.details
        if settings.get("pack", pack.name) != pack.name:
            raise RequestError(
                f"--set pack describes a local folder. Use -m {settings['pack']} for a download."
            )
        if settings.get("steps", 1) != 1 and pack.flow != "lsd":
            raise RequestError(
                f"--set steps needs the lsd head, and {pack.name} has one step. Use -m english."
            )

    def reads(self, model: Model, speaker_file: Path) -> bool:
        with speaker_file.open("rb") as file:  # safetensors: a 64-bit length, then JSON
            return speaker_file.suffix == ".safetensors" or file.read(10)[4:] == b'\0\0\0\0{"'

    def token_counter(self, model: Model, files: Mapping[str, Path]) -> Callable[[str], int]:
        from engines.pocket.text import Prompter

        prompter = Prompter(files["tokenizer"], model.details)
        return lambda text: len(prompter.tokenize(prompter.prompt(text)))

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.pocket.synthesizer import PocketSynthesizer

        return PocketSynthesizer(
            model.details, files["weights"], files["tokenizer"], self.compute(model, runtime)
        )
