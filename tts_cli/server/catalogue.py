"""What the server offers over TCP: its default voice, and the listed models and voices. Never a path."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Any, NoReturn

from engines import notices, registry
from engines.errors import suggest
from engines.notices import Notice, Notices
from tts_cli.config.request import OF_A_CLIP, Request
from tts_cli.config.settings import Layer, Settings
from tts_cli.models import listings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.search import search
from tts_cli.models.store import ModelStore
from tts_cli.models.worker import MODELS
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.run import Run
from tts_cli.pipeline.runner import Runner
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.choice import Choice
from tts_cli.planning.enhancers import EnhancerChoice
from tts_cli.planning.layers import moves_a_clone
from tts_cli.planning.others import check_cast
from tts_cli.planning.plan import Plan, make_plan
from tts_cli.server.fields import FieldError
from tts_cli.text.sources import Source
from tts_cli.voices import saved

OPENAI_MODELS = ("tts-1", "gpt-4o-mini-tts")  # and their variants, such as tts-1-hd
OPENAI_VOICES = "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split()
IDENTITY = ("engine", "model", "voice", "speaker_file", *OF_A_CLIP, "instruct")
CHOOSING = ("voice", "model", "speaker_file", "lang", "instruct")  # or else the text chose the voice
LOGGED = (*notices.ABOUT_THE_MACHINE, "ignored")  # the kinds of notice that quote no client's text
log = logging.getLogger(__name__)


def _refuse(request: Request, what: Choice | Auxiliary[object], option: str = "input") -> NoReturn:
    """`option` is the one that asked for a voice."""
    voice = f" -v {what.voice.name}" if isinstance(what, Choice) and what.voice and not what.saved else ""
    message = (
        f"{what} is not on the server's disk. There, run `tts models pull {what.model.name}{voice}`, "
        "or start the server with --allow-downloads."
    )
    if isinstance(what, Choice):
        raise FieldError(option, message)
    if isinstance(what, EnhancerChoice):
        raise FieldError("enhance" if request.enhance else "denoise", message)
    raise FieldError("verify" if request.verify else "word_timestamps", message)


class Catalogue:
    def __init__(self, settings: Settings, store: ModelStore, *, bar: bool) -> None:
        """Fetches the default voice."""
        assert store.worker
        self.settings = settings
        self.store = store
        self.worker = store.worker
        self.log = notices.current()
        self.downloads = bool(settings.get("allow_downloads"))
        self.own_fetcher = fetcher = Fetcher(bar)
        default = make_plan(settings)
        check_cast(default)
        self.default = default = fetcher.plan(default)
        if default.choice.designs:
            fetcher.cloner(default)
        request, choice = default.request, default.choice
        if request.enhance or request.denoise:
            fetcher.enhancer(request)
        self.identity = {name: getattr(request, name) for name in IDENTITY} | {"engine": choice.engine.name}
        if choice.voice:
            self.identity["voice"] = choice.voice.name

    def plan(self, options: dict[str, Any], source: Source) -> Plan:
        """`options` are a request's, under the flags' names. The server's own flags give way to them."""
        asked = {name: value for name, value in options.items() if value is not None}
        voice = asked.get("voice", "default").lower()
        if voice == "default" or (voice in OPENAI_VOICES and not saved.find(voice)):
            asked.pop("voice", None)
        asked |= self._model(asked.pop("model", "default"))
        named = {"model" if name == "engine" else name for name in asked}
        lower = self.settings.layers
        if not asked.keys() & {"engine", "model", "voice", "speaker_file", "speaker_text", "lang"}:
            asked = self.identity | asked  # so instructions restyle the default voice, or are refused
        elif self.default.replaced:  # what the server fell back to stays its preference
            lower = (*lower, Layer("the server", {"engine": self.default.choice.engine.name}))
        plan = make_plan(
            Settings((*Settings.of(asked).layers, *lower)), source.sample, source.metadata.language
        )
        if "instruct" in named and moves_a_clone(plan.request, plan.choice, plan.clues):
            message = f"A clone takes instructions only if the model is named: {plan.choice.engine.name}."
            raise FieldError("instruct", message)  # as some clients send them with every request
        if not self.downloads and not plan.is_on_disk:
            option = next((name for name in CHOOSING if name in named), "input")
            _refuse(plan.request, plan.choice, option)
        request = replace(plan.request, offline=plan.request.offline or not self.downloads, preview=None)
        return replace(plan, request=request, replaced=None)

    def load_default(self) -> None:
        Runner(Job(self.settings, Source([]), self.default), self.store, self.own_fetcher).start()

    def new_notices(self, show: Callable[[Notice], object] = lambda notice: None) -> Notices:
        """For one request. The log outlasts it, and others may read that, so it gets none that quote a text."""

        def add(notice: Notice) -> None:
            if notice.kind in LOGGED:
                self.log.add(notice)
            else:
                log.debug("%s", notice.message)
            show(notice)

        return Notices(add)

    def start(self, plan: Plan, source: Source, cancelled: Event) -> Run:
        return self.run(replace(self.job(plan, source), cancelled=cancelled))

    def job(self, plan: Plan, source: Source) -> Job:
        return Job(plan.settings, source, plan, max_models=self.settings.get("max_models", MODELS))

    def run(self, job: Job) -> Run:
        """The voices that a text names are held to the same rules as the request's."""
        assert job.plan
        refuse = None if self.downloads else partial(_refuse, job.plan.request)
        return Runner(job, self.store, Fetcher(refuse=refuse)).start()

    def _model(self, name: str) -> dict[str, str]:
        if name.lower() == "default" or name.lower().startswith(OPENAI_MODELS):
            return {}
        engines = registry.installed()
        if name.lower() in (engine.name for engine in engines):
            return {"engine": name}
        known = {
            n.casefold(): m for e in engines for m in e.models() for n in (m.name, *m.aliases) if "/" not in n
        }
        if name.casefold() not in known:
            raise FieldError(
                "model", f"Unknown model {name[:80]!r}.{suggest(name[:80], known)} See /v1/models."
            )
        return {"model": name}

    def models(self) -> list[dict[str, Any]]:
        rows = [row for row in listings.models({}) if row["on_disk"] or self.downloads]
        owners = {"default": self.default.choice.engine.name} | {row["name"]: row["engine"] for row in rows}
        return [{"id": name, "object": "model", "created": 0, "owned_by": by} for name, by in owners.items()]

    def voices(self, words: str = "") -> list[dict[str, Any]]:
        """Only those that a request would get. With `words`, those that `tts voices` finds by them."""
        choice, model = self.default.choice, self.default.request.model
        rows = [*listings.voices({"model": model} if model else {}), *(listings.voices({}) if model else ())]
        usable = {(row["engine"], row["name"]): row for row in rows if row["on_disk"] or self.downloads}
        names = [name for _, name in usable]
        known = [name for _, name in {(row["engine"], row["name"]) for row in rows}]

        def id_of(engine: str, name: str) -> str:
            """A namesake that is not on disk makes a name ambiguous too, unless the server's flags settle it."""
            rivals = names if engine == self.default.request.engine else known
            return f"{engine}:{name}" if rivals.count(name) > 1 else name

        default = {
            "id": "default",
            "name": "default",
            "engine": choice.engine.name,
            "language": choice.language,
            "gender": choice.voice.gender if choice.voice else None,
            "note": "",
            "on_disk": True,
        }
        return ([] if words.strip() else [default]) + [
            {
                "id": id_of(row["engine"], row["name"]),
                "name": row["name"],
                "engine": row["engine"],
                "language": row["language"],
                "gender": row["gender"],
                "note": row["note"],
                "on_disk": row["on_disk"],
            }
            for row in search(usable.values(), words)
        ]
