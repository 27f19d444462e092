"""Plans for the other voices and languages that a text asks for.

A name from a text only ever becomes the `voice` or `lang` of a request, so it cannot reach a file or a repo.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from engines import languages
from engines.errors import RequestError
from engines.storage import hub
from tts_cli.config.request import OF_A_CLIP
from tts_cli.config.settings import FLAGS, Layer, Settings
from tts_cli.planning import precedence
from tts_cli.planning.candidates import listed
from tts_cli.planning.choice import NO_CLUES, Clues
from tts_cli.planning.choose import choose
from tts_cli.planning.layers import VOICE_BOUND
from tts_cli.planning.plan import Plan, first_choice, or_fallback_on_disk, read_clues
from tts_cli.text.marks import LanguageChange, Piece, VoiceChange

PATHLIKE = re.compile(r"[/\\.]")
PERSONAL = ("voice", "speaker_file", *OF_A_CLIP, "instruct")  # of the request's voice, and no other's


def check_cast(main: Plan) -> None:
    """Each voice that was typed after --cast or --dialogue-voice, whether or not it speaks."""
    if (name := main.settings.typed.get("dialogue_voice", "default")).lower() != "default":
        for_voice(main, VoiceChange(name, place="--dialogue-voice"))
    for label, name in main.settings.typed.get("cast", {}).items():
        if name.lower() != "default":
            for_voice(main, VoiceChange(name, label, f"--cast {label}"))


def named_in(main: Plan, pieces: Iterable[Piece], samples: Mapping[str | None, str]) -> dict[str, Plan]:
    """Check each voice and language among the pieces, and return the voices' plans by name."""
    plans: dict[str, Plan] = {}
    for piece in pieces:
        if isinstance(piece, VoiceChange) and piece.name and piece.name not in plans:
            plans[piece.name] = for_voice(main, piece, samples.get(piece.name, ""))
        elif isinstance(piece, LanguageChange):
            language_of(piece)
    return plans


def for_voice(main: Plan, change: VoiceChange, sample: str = "") -> Plan:
    """A listed or saved voice, or one of the request's own model. `sample` is the start of what it says."""
    name = change.name or ""
    clues = read_clues(main.settings, sample, main.clues.declared)
    clues = replace(clues, detected=clues.detected or main.clues.detected)
    try:
        return _derived(main, {"voice": name}, clues, sample)
    except RequestError as error:
        rule = " A text can name only a listed or saved voice." if PATHLIKE.search(name) else ""
        raise RequestError(f"{change.place}: {error}{rule}") from error


def language_of(change: LanguageChange) -> str | None:
    """A wrong tag is refused. A wrong attribute is nothing, as documents declare all sorts of things."""
    try:
        return languages.parse(change.tag) if change.tag else None
    except RequestError as error:
        if change.is_attribute:
            return None
        raise RequestError(f"{change.place}: {str(error).replace(' for --lang', '')}") from error


def in_language(plan: Plan, tag: str) -> Plan | None:
    """The same voice in this language, if it can speak it."""
    choice = plan.choice
    family = languages.family(tag)
    if family == languages.family(choice.model_language):
        return plan
    request = replace(plan.request, engine=choice.engine.name, voice=choice.voice_name, lang=family)
    try:
        return replace(plan, request=request, choice=choose(request), clues=NO_CLUES, replaced=None)
    except RequestError:
        return None


def for_language(main: Plan, tag: str, *, keeps_engine: bool) -> Plan:
    """That language's default voice."""
    asked = {"lang": tag}
    if keeps_engine and "engine" in main.settings.typed:
        asked["engine"] = main.choice.engine.name
    return or_fallback_on_disk(_derived(main, asked, NO_CLUES, ""))


def on_disk_for(main: Plan, tag: str) -> Plan | None:
    """A voice of that language that needs no download: its default, or else the first that is listed."""
    engine = main.choice.engine.name if "engine" in main.settings.typed else None
    for asked in chain([{"engine": engine} if engine else {}], _speakers_on_disk(tag, engine)):
        with suppress(RequestError):
            plan = _derived(main, asked | {"lang": tag}, NO_CLUES, "")
            if plan.is_on_disk and not plan.choice.designs:
                return plan
    return None


def _speakers_on_disk(tag: str, engine: str | None) -> Iterator[dict[str, str]]:
    for choice in precedence.for_language(tag, listed()):
        model = choice.model
        if engine in (None, choice.engine.name) and choice.speaks(tag) and not hub.missing(choice.sources):
            asked = {"engine": choice.engine.name, "model": model.name}
            yield asked
            yield from (asked | {"voice": each.name} for each in model.voices if not hub.missing(each.files))


def _derived(main: Plan, asked: dict[str, str], clues: Clues, sample: str) -> Plan:
    """As if only `asked` had been typed, with what was typed as defaults that may yield."""
    typed, *lower = main.settings.layers
    shared = replace(typed, values={key: value for key, value in typed.values.items() if key not in PERSONAL})
    plan = first_choice(Settings((Layer(FLAGS, asked), shared, *lower)), clues, sample)
    own = {name: getattr(plan.request, name) for name in VOICE_BOUND}
    return replace(plan, request=replace(main.request, **own), lexicon=main.lexicon)
