"""Kokoro-82M: small, natural voices, each of one language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import MappingProxyType

from engines.contract import HubFile, Model, Phonemizer, Runtime, Setting, Slicing, Synthesizer, Voice
from engines.errors import RequestError, suggest
from engines.layout import Given, Held, LaidOut
from engines.nn.family import GraphEngine
from engines.storage import hub

REPO = "onnx-community/Kokoro-82M-v1.0-ONNX"
REVISION = "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
LICENCE = "Apache-2.0"
PATHS = {"graph": ("onnx/model.onnx", 325_532_232), "tokenizer": ("tokenizer.json", 3497)}
LANGUAGES = {  # by the first letter of a voice's name
    "a": "en-US",
    "b": "en-GB",
    "e": "es",
    "f": "fr",
    "h": "hi",
    "i": "it",
    "p": "pt-BR",
    "j": "ja",
    "z": "zh",
}
EXTRAS = ("ja", "zh")
GENDERS = {"f": "female", "m": "male"}  # by the second letter, as in the makers' list of their voices
VOICES = """
af_heart af_alloy af_aoede af_bella af_jessica af_kore af_nicole af_nova af_river af_sarah af_sky
am_adam am_echo am_eric am_fenrir am_liam am_michael am_onyx am_puck am_santa
bf_emma bf_alice bf_isabella bf_lily bm_daniel bm_fable bm_george bm_lewis
ef_dora em_alex em_santa ff_siwis hf_alpha hf_beta hm_omega hm_psi if_sara im_nicola pf_dora pm_alex pm_santa
jf_alpha jf_gongitsune jf_nezumi jf_tebukuro jm_kumo
zf_xiaoxiao zf_xiaobei zf_xiaoni zf_xiaoyi zm_yunjian zm_yunxi zm_yunxia zm_yunyang
""".split()


def blend(name: str) -> list[tuple[str, float]]:
    """The voices in af_heart(2)+af_bella, each with its weight."""
    matches = [
        re.fullmatch(r"\s*(.*?)(?:\((\d{1,6}(?:\.\d+)?)\))?\s*", part, re.S) for part in name.split("+")
    ]
    return [(match[1].lower(), float(match[2] or 1)) for match in matches if match]


def _model(name: str, held: Held) -> Model:
    """With the voices in a language that we can speak, the published ones first."""
    matches = (re.fullmatch(rf"voices/([{''.join(LANGUAGES)}]._[^/]*)\.bin", path) for path in held)
    found = {match[1] for match in matches if match}
    names = [each for each in VOICES if each in found] + sorted(found - set(VOICES))
    voices = tuple(
        Voice(
            each,
            LANGUAGES[each[0]],
            LICENCE,
            f"needs the extra {LANGUAGES[each[0]]}" if LANGUAGES[each[0]] in EXTRAS else "",
            files=(held[f"voices/{each}.bin"],),
            is_monolingual=True,
            gender=GENDERS[each[1]] if each in VOICES else None,
        )
        for each in names
    )
    files = {role: held[path] for role, (path, _) in PATHS.items()}
    return Model(name, tuple(dict.fromkeys(LANGUAGES[each[0]] for each in names)), LICENCE, files, voices)


@cache
def _published() -> Model:
    sizes = dict(PATHS.values()) | {f"voices/{each}.bin": 522_240 for each in VOICES}
    held = {path: HubFile(REPO, path, REVISION, size) for path, size in sizes.items()}
    return replace(_model("kokoro-82m", held), aliases=("kokoro", REPO))


class Kokoro(GraphEngine, LaidOut[Synthesizer]):
    name = "kokoro"
    summary = "Natural voices in 8 languages, and blends such as af_heart+af_bella."
    rtf = 0.12
    recommended = MappingProxyType({"a book": "kokoro-82m"})
    rank = 40
    marker = PATHS["graph"][0]
    is_random = False
    extras = EXTRAS
    settings = (
        Setting("pace", float, "The model's own speed; it rephrases rather than stretches.", 1.0, (0.5, 1.5)),
    )

    def models(self) -> Sequence[Model]:
        return [_published()]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        if PATHS["tokenizer"][0] not in held:
            return []
        model = _model(name, held)
        if isinstance(model.files["graph"], HubFile):
            return [replace(model, licence="unconfirmed")] if model.voices else []
        if not model.voices:
            raise RequestError(f"{name} has no voices. Copy voices/af_heart.bin from {REPO} into it.")
        return [model]

    def find_voice(self, model: Model, name: str) -> Voice | None:
        known = {voice.name.lower(): voice for voice in model.voices}
        parts = blend(name)
        if len(parts) == 1 or not any(part in known for part, _ in parts):
            return known.get(name.lower())
        for part, weight in parts:
            if part not in known or not weight:
                raise RequestError(
                    f"Cannot blend {part!r} in --voice {name}.{suggest(part, known) if weight else ''} "
                    "A blend is like af_heart(2)+af_bella, with weights above 0."
                )
        files = tuple(known[part].files[0] for part, _ in parts)
        return replace(known[parts[0][0]], name="".join(name.lower().split()), files=files, gender=None)

    def phonemizer(self, model: Model, language: str) -> Phonemizer:
        from engines.kokoro.phonemizer import KokoroPhonemizer

        return KokoroPhonemizer(hub.locate(model.files["tokenizer"]), language)

    def slicing(self, model: Model) -> Slicing:
        return Slicing(rtf=0.12, overhead=0.03, prosody_rtf=0.03, takes_cuts=True)

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.kokoro.synthesizer import KokoroSynthesizer

        return KokoroSynthesizer(files["graph"], files["tokenizer"], runtime)
