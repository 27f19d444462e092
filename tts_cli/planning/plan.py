"""A plan: a valid request and who is to speak it, decided from the descriptions and from what is on disk."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from engines import languages
from engines.contract import HubFile, Value
from engines.errors import RequestError
from engines.storage import hub
from tts_cli.config.options import flag
from tts_cli.config.request import Request
from tts_cli.config.settings import Settings
from tts_cli.planning.choice import Choice, Clues
from tts_cli.planning.choose import choose, parse_settings
from tts_cli.planning.enhancers import choose_enhancer
from tts_cli.planning.layers import merge
from tts_cli.planning.precedence import for_fallback
from tts_cli.planning.recognizers import check_hears, choose_recognizer
from tts_cli.text.detection import detect
from tts_cli.text.lexicon import read_lexicons

NOT_VERBATIM = ("input_format", "cast", "dialogue_voice", "lexicon", "sentence_pause", "paragraph_pause")


@dataclass(frozen=True)
class Plan:
    request: Request
    choice: Choice
    clues: Clues
    origins: dict[str, str]  # for each option that was given, how the user wrote it
    settings: Settings  # from which the plans of a text's other voices are made
    replaced: Choice | None = None  # the first choice, if this plan is the fall-back
    lexicon: Mapping[str, str] = field(default_factory=dict)
    clip_language: str | None = None  # if the clip to clone was listened to
    clip_gain: float = 0.0  # dB by which that clip was raised

    @property
    def engine_settings(self) -> dict[str, Value]:
        """Those that were given, over those that a voice of another language calls for."""
        choice = self.choice
        own = self.clip_language or (choice.voice.language if choice.voice else None)
        is_across = (
            own and languages.family(own) != languages.family(self.language) and not self.request.verbatim
        )
        return {
            **(choice.model.across_languages if is_across else {}),
            **parse_settings(self.request, choice.engine),
        }

    @property
    def downloads(self) -> list[HubFile]:
        return hub.missing(self.choice.sources)

    @property
    def language(self) -> str:
        """The tag by which the text is spelt out and listened to. It is empty if the model must find it."""
        if self.choice.language != "auto":
            return self.choice.language
        script = self.clues.script
        return self.clues.detected or (languages.guesses(script)[0] if script != "Latin" else "")

    def check_can_be_heard(self) -> None:
        request = self.request
        if request.verify or request.transcribe or request.recognizer:
            recognizer = choose_recognizer(request.recognizer)
            if request.verify:
                check_hears(recognizer, self.language, "--verify")

    @property
    def is_on_disk(self) -> bool:
        return not self.downloads and not hub.missing(self.choice.model.preflight)


def read_clues(settings: Settings, sample: str, declared: str | None = None) -> Clues:
    """`sample` is the start of the text, and `declared` the language that its document gives."""
    tag = None
    with suppress(RequestError):  # documents declare all sorts of things
        tag = languages.parse(declared) if declared else None
    is_open = not tag and not settings.get("verbatim") and settings.typed.get("lang", "auto") == "auto"
    return Clues(languages.script_of(sample), tag, detect(sample) if is_open else None)


def make_plan(settings: Settings, sample: str = "", declared: str | None = None) -> Plan:
    return plan_for(settings, read_clues(settings, sample, declared), sample)


def plan_for(settings: Settings, clues: Clues, sample: str) -> Plan:
    plan = first_choice(settings, clues, sample)
    if plan.request.verbatim:
        typed = [name for name in NOT_VERBATIM if name in settings.typed]
        if typed:
            raise RequestError(f"--verbatim speaks the text as it stands. Leave out {flag(typed[0])}.")
    elif plan.request.lexicon:
        plan = replace(plan, lexicon=read_lexicons(plan.request.lexicon))
    plan.check_can_be_heard()
    if plan.request.enhance or plan.request.denoise:
        choose_enhancer(plan.request.enhancer)
    return or_fallback_on_disk(plan)


def first_choice(settings: Settings, clues: Clues, sample: str) -> Plan:
    """The plan whatever is on disk, with no lexicon."""
    try:
        merged = merge(settings, clues)
    except RequestError:
        if clues.script == "Latin" or not languages.frames_a_quotation(sample):
            raise
        clues = Clues("Latin", clues.declared)
        merged = merge(settings, clues)
    return Plan(merged.request, merged.choice, clues, merged.origins, settings)


def or_fallback_on_disk(plan: Plan) -> Plan:
    instead = fallback(plan) if plan.downloads else None
    return instead if instead and not instead.downloads else plan


def fallback(plan: Plan) -> Plan | None:
    """What may speak in its place, if the user named no engine, model or voice."""
    request = plan.request
    engines = for_fallback()
    if request.engine or request.model or request.voice or plan.choice.engine in engines or not engines:
        return None
    try:
        choice = choose(request, plan.clues, engines)
    except RequestError:
        return None
    return replace(plan, choice=choice, replaced=plan.choice) if choice.speaks(plan.choice.language) else None
