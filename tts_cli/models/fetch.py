"""Download what a plan lacks, or fall back."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

from engines import languages, machine, notices
from engines.contract import ModelFile
from engines.errors import DownloadError, RequestError, TtsError
from engines.storage import hub
from tts_cli.config.request import Request
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.candidates import candidates
from tts_cli.planning.choice import Choice
from tts_cli.planning.choose import choose
from tts_cli.planning.enhancers import EnhancerChoice, choose_enhancer
from tts_cli.planning.plan import Plan, fallback
from tts_cli.planning.recognizers import RecognizerChoice, choose_recognizer
from tts_cli.planning.unlisted import Unlisted

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fetcher:
    """How a caller gets the files that its job lacks."""

    bar: bool = False  # it shows a download's progress
    refuse: Callable[[Choice | Auxiliary[object]], NoReturn] | None = None  # in place of any download
    is_dry: bool = False  # nothing is fetched, and so nothing may be loaded

    def plan(self, plan: Plan) -> Plan:
        """The plan that can now run."""
        if self.is_dry:
            _warn_of_doubts(plan)
            return plan
        if plan.replaced:
            _announce(plan, f"{plan.replaced} is not on disk.")
        try:
            return self._fetched(plan)
        except DownloadError as error:
            instead = None if error.unreachable else fallback(plan)
            if not instead:
                raise
            log.debug("%s", error)
            instead = self._fetched(instead)
            _announce(instead, str(error))
            return instead

    def cloner(self, plan: Plan) -> Plan:
        """For a designed voice: the plan of the model that carries it on from a clip."""
        engine = plan.choice.engine
        name = engine.cloner(plan.choice.model, plan.request.settings)
        assert name
        wanted = Request(engine.name if engine.find_models(name, {}) else None, name)
        choice = self.described(
            candidates(wanted)[0], lambda: candidates(wanted)[0], offline=plan.request.offline
        )
        choice = replace(choice, language=plan.choice.language, is_cloning=True)
        if "speaker_text" not in choice.model.accepts:
            raise RequestError(
                f"{choice} cannot clone, so it cannot carry on a designed voice. See `tts models`."
            )
        if choice.model.name != plan.choice.model.name:
            message = f"Keeping one designed voice takes a second model, {choice}, loaded after the first."
            notices.inform("voice", message)
        known = {setting.name for setting in choice.engine.settings}
        settings = {key: value for key, value in plan.request.settings.items() if key in known}
        request = replace(plan.request, instruct=None, settings=settings)
        return self._fetched(replace(plan, request=request, choice=choice))

    def recognizer(self, request: Request) -> RecognizerChoice:
        choice = choose_recognizer(request.recognizer)
        self.download(choice.sources, choice, offline=request.offline)
        return choice

    def enhancer(self, request: Request) -> EnhancerChoice:
        choice = choose_enhancer(request.enhancer)
        self.download(choice.sources, choice, offline=request.offline)
        return choice

    def download(
        self, sources: Iterable[ModelFile], what: Choice | Auxiliary[object], *, offline: bool
    ) -> None:
        """Those that are missing."""
        files = hub.missing(sources)
        if not files or self.is_dry:
            return
        if self.refuse:
            self.refuse(what)
        from engines.storage import download

        model = what.model
        if model.terms and not offline and hub.missing(model.files.values()):
            notices.warn("licence", model.terms)
        download.fetch(files, str(what), offline=offline, bar=self.bar)

    def described(self, choice: Choice, choose_again: Callable[[], Choice], *, offline: bool) -> Choice:
        """Fetch the listing and the small files that say what a model is, and choose again in their light."""
        if isinstance(choice.engine, Unlisted):
            if self.refuse:
                self.refuse(choice)
            from engines.storage.download import list_repo

            list_repo(choice.model.name, offline=offline)
            choice = choose_again()
        while not isinstance(choice.engine, Unlisted):
            if not hub.missing(choice.model.preflight):
                return choice
            self.download(choice.model.preflight, choice, offline=offline)
            choice = choose_again()
        raise choice.engine.refusal()

    def _fetched(self, plan: Plan) -> Plan:
        request = plan.request
        again = partial(choose, request, plan.clues, () if request.model else [plan.choice.engine])
        plan = replace(plan, choice=self.described(plan.choice, again, offline=request.offline))
        _check_fit(plan)
        _warn_of_doubts(plan)
        self.download(plan.choice.sources, plan.choice, offline=request.offline)
        return plan


def _warn_of_doubts(plan: Plan) -> None:
    choice = plan.choice
    detected = plan.clues.detected
    if choice.voice and choice.voice.caveat:
        notices.warn("voice", f"{choice.voice.name} {choice.voice.caveat}.", topic=choice.voice.name)
    if detected and languages.family(choice.language) not in (detected, "auto"):
        message = (
            f"The text seems to be in {detected}, and is read as {choice.language}. "
            f"`tts voices --lang {detected}` lists voices for it."
        )
        notices.inform("voice", message)


def _check_fit(plan: Plan) -> None:
    choice = plan.choice
    is_encoding = plan.request.speaker_file or (choice.is_cloning and not choice.saved)
    more = choice.engine.encoding_memory(choice.model) if is_encoding else 0
    needed = choice.engine.memory(choice.model, plan.request.precision) + more
    least = choice.engine.memory(choice.model, "auto")
    there = machine.memory()
    if needed <= there or plan.request.device not in ("auto", "cpu"):
        return
    remedy = "Choose one that fits, from `tts models`."
    if least + more <= there:
        remedy = "Leave out --precision."
    elif least <= there:
        remedy = f"That is to encode a clip, which a voice saved on another machine does not need. {remedy}"
    raise TtsError(
        f"{choice} needs about {hub.size_text(needed)} of memory, and this machine has {hub.size_text(there)}. "
        + remedy
    )


def _announce(plan: Plan, reason: str) -> None:
    assert plan.replaced
    pull = f"tts models pull {plan.replaced.model.name}"
    message = f"Speaking with {plan.choice} instead. {reason} To get the default, run `{pull}`."
    notices.warn("fallback", message, topic=f"{plan.choice} for {plan.replaced}")
