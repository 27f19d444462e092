"""Rows for `tts voices`, `tts models` and `tts engines`, from the engines' descriptions and the disk."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from engines import languages, machine
from engines.contract import Engine, HubFile, Model, Voice
from engines.errors import RequestError
from engines.registry import ENHANCERS, GENERATORS, RECOGNIZERS
from engines.storage import hub
from tts_cli.config.options import flag
from tts_cli.config.request import Request
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.candidates import candidates
from tts_cli.planning.choice import Choice
from tts_cli.planning.choose import choose
from tts_cli.planning.enhancers import EnhancerChoice
from tts_cli.planning.enhancers import listed as listed_enhancers
from tts_cli.planning.generators import GeneratorChoice
from tts_cli.planning.recognizers import RecognizerChoice
from tts_cli.planning.recognizers import listed as listed_recognizers
from tts_cli.voices import saved

Row = dict[str, Any]
KINDS = {
    Choice: "synthesizer",
    RecognizerChoice: "recognizer",
    EnhancerChoice: "enhancer",
    GeneratorChoice: "generator",
}


def _matching(filters: Mapping[str, Any]) -> tuple[list[Choice], str | None]:
    request = Request(filters.get("engine"), filters.get("model"), settings=filters.get("settings", {}))
    if "lang" not in filters:
        return candidates(request), None
    tag = languages.parse(filters["lang"])
    speakers = [choice for choice in candidates(request) if choice.speaks(tag)]
    exact = {choice.engine for choice in speakers if tag in choice.model.languages}
    return [c for c in speakers if tag in c.model.languages or c.engine not in exact], tag


def voices(filters: Mapping[str, Any]) -> Iterator[Row]:
    """Each voice once, with the model that would speak it and the language it would speak."""
    pool, tag = _matching(filters)
    best: dict[tuple[str, str], Choice] = {}
    for choice in pool:
        for voice in choice.model.voices:
            key, own = (choice.engine.name, voice.name), voice.language or "en"
            if voice.is_monolingual and tag and not _is_own(own, tag, choice):
                continue
            if key not in best or (not tag and choice.speaks(own) and not best[key].speaks(own)):
                best[key] = replace(choice, voice=voice)
    rows = [_voice(choice, tag) for choice in best.values()]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(row["engine"] for row in rows))}
    yield from _saved(filters)
    yield from sorted(rows, key=lambda row: (row["language"] != row["native_language"], ranks[row["engine"]]))


def _is_own(own: str, tag: str, choice: Choice) -> bool:
    return own == tag if tag in choice.model.languages else languages.family(own) == languages.family(tag)


def named_voices(names: Iterable[str], filters: Mapping[str, Any]) -> list[Row]:
    """The voices that `--voice` would choose, listed or not."""
    return [_named(name, filters) for name in dict.fromkeys(names)]


def _saved(filters: Mapping[str, Any]) -> Iterator[Row]:
    for voice in saved.everything():
        with suppress(RequestError):  # no model that was asked about can speak it
            yield _named(voice.name, filters)


def _named(name: str, filters: Mapping[str, Any]) -> Row:
    asked = {key: filters[key] for key in ("engine", "model", "lang", "settings") if key in filters}
    choice = choose(Request(voice=name, **asked))
    voice = choice.saved
    if voice:
        note = f"saved: {voice.instruct}" if voice.instruct else "saved"
        choice = replace(choice, voice=Voice(voice.name, voice.language, "your own", " ".join(note.split())))
    return _voice(choice, choice.language)


def _voice(choice: Choice, tag: str | None) -> Row:
    voice = choice.voice
    assert voice
    wanted = tag or voice.language or "en"
    spoken = (t for t in choice.languages if languages.family(t) == languages.family(wanted))
    language = next(spoken, choice.model.languages[0])
    foreign = f"native language: {voice.language}" if voice.language not in (None, language) else ""
    return {
        "name": voice.name,
        "engine": choice.engine.name,
        "model": choice.model.name,
        "language": language,
        "native_language": voice.language,
        "gender": voice.gender,
        "licence": voice.licence,
        "card": voice.card,
        "saved": choice.saved is not None,
        "on_disk": not hub.missing(choice.sources),
        "note": "; ".join(filter(None, (voice.note, voice.caveat, foreign))),
    }


def models(filters: Mapping[str, Any]) -> Iterator[Row]:
    return map(model, _matching(filters)[0])


def recognizers(filters: Mapping[str, Any]) -> list[Row]:
    engine = filters.get("engine", "").lower()
    tag = languages.parse(filters["lang"]) if "lang" in filters else None
    matching = (each for each in listed_recognizers() if engine in ("", each.engine.name))
    return [model(each) for each in matching if not tag or each.hears(tag)]


def enhancers(filters: Mapping[str, Any]) -> list[Row]:
    engine = filters.get("engine", "").lower()
    return [model(each) for each in listed_enhancers() if engine in ("", each.engine.name)]


def generators(filters: Mapping[str, Any]) -> list[Row]:
    engine = filters.get("engine", "").lower()
    return [model(each) for each in GeneratorChoice.listed() if engine in ("", each.engine.name)]


def all_models(filters: Mapping[str, Any]) -> list[Row]:
    """A language alone asks for those that speak it."""
    if filters.get("engine", "").lower() in RECOGNIZERS.names():
        return recognizers(filters)
    if filters.get("engine", "").lower() in ENHANCERS.names():
        return enhancers(filters)
    if filters.get("engine", "").lower() in GENERATORS.names():
        return generators(filters)
    others = (
        [] if filters.keys() & {"engine", "lang"} else [*recognizers({}), *enhancers({}), *generators({})]
    )
    return [*models(filters), *others]


def _download_size(model: Model) -> int:
    return sum(file.size for file in model.files.values() if isinstance(file, HubFile))


def model(choice: Choice | Auxiliary[object]) -> Row:
    files = choice.model.files.values()
    memory = choice.engine.memory(choice.model, "auto")
    to_clone = None
    if isinstance(choice, Choice) and "speaker_file" in choice.model.accepts:
        to_clone = round(memory + choice.engine.encoding_memory(choice.model))
    needed = to_clone if to_clone and choice.model.requires == "speaker_file" else memory
    return {
        "name": choice.model.name,
        "engine": choice.engine.name,
        "kind": KINDS[type(choice)],
        "languages": list(choice.model.languages),
        "licence": choice.model.licence,
        "flags": sorted(map(flag, choice.model.accepts)),
        "bytes": _download_size(choice.model),
        "on_disk": not hub.missing(files),
        "memory_bytes": round(memory),
        "clone_memory_bytes": to_clone,
        "fits_memory": needed <= machine.memory(),
        "fits_disk": sum(file.size for file in hub.missing(files)) <= machine.free_space(hub.cache()),
    }


def engine(each: Engine) -> Row:
    all_models = each.models()
    accepted = {name for m in all_models for name in m.accepts} | {"voice" for m in all_models if m.voices}
    return {
        "name": each.name,
        "summary": each.summary,
        "bytes": sum(_download_size(m) for m in all_models[:1]),
        "rtf": each.rtf,
        "verified": each.verified,
        "languages": sorted({languages.family(tag) for m in all_models for tag in m.languages}),
        "flags": sorted(map(flag, {*accepted, "lang"})),
        "devices": list(each.devices),
        "precisions": list(each.precisions),
        "settings": [
            {
                "name": s.name,
                "type": s.kind.__name__,
                "default": s.default,
                "allowed": s.allowed,
                "help": s.help,
            }
            for s in each.settings
        ],
    }
