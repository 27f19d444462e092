"""What the server offers over TCP: its default voice, and the listed models and voices. Never a path."""

from dataclasses import replace
from typing import Any

from engines import registry
from engines.errors import RequestError, suggest
from engines.storage import hub
from tts_cli.config.request import OF_A_CLIP, Request
from tts_cli.config.settings import Layer, Settings
from tts_cli.models import listings
from tts_cli.models.fetch import fetch, fetch_cloner
from tts_cli.models.pool import Pool
from tts_cli.models.worker import MODELS, Worker, WorkerPool
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.others import check_cast
from tts_cli.planning.plan import Plan, make_plan
from tts_cli.server.fields import FieldError
from tts_cli.text.sources import Source
from tts_cli.voices import saved

OPENAI_MODELS = ("tts-1", "gpt-4o-mini-tts")  # and their variants, such as tts-1-hd
OPENAI_VOICES = "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split()
IDENTITY = ("engine", "model", "voice", "speaker_file", *OF_A_CLIP, "instruct")


def _check_on_disk(plan: Plan) -> None:
    if not plan.is_on_disk:
        voice = f" -v {plan.choice.voice.name}" if plan.choice.voice and not plan.choice.saved else ""
        raise RequestError(
            f"{plan.choice} is not on the server's disk. There, run `tts models pull "
            f"{plan.choice.model.name}{voice}`, or start the server with --allow-downloads."
        )


class _ClosedPool(WorkerPool):
    """The voices that a text names are held to the same rule as the request's."""

    def fetch(self, plan: Plan) -> Plan:
        _check_on_disk(plan)
        return super().fetch(replace(plan, replaced=None))

    def fetch_auxiliary(self, choice: Auxiliary[object], request: Request, option: str) -> None:
        if hub.missing(choice.sources):
            raise FieldError(
                option,
                f"{choice} is not on the server's disk. There, run `tts models pull {choice}`, "
                "or start the server with --allow-downloads.",
            )


class Catalogue:
    def __init__(self, settings: Settings, *, bar: bool) -> None:
        """Fetches the default voice."""
        self.settings = settings
        self.downloads = bool(settings.get("allow_downloads"))
        default = make_plan(settings)
        check_cast(default)
        self.default = default = fetch(default, bar=bar)
        if default.choice.designs:
            fetch_cloner(default, bar=bar)
        request, choice = default.request, default.choice
        if request.enhance or request.denoise:
            Pool(bar=bar).fetch_enhancer(request)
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
        lower = self.settings.layers
        if not asked.keys() & {"engine", "model", "voice", "speaker_file", "speaker_text", "lang"}:
            asked = self.identity | asked  # so instructions restyle the default voice, or are refused
        elif self.default.replaced:  # what the server fell back to stays its preference
            lower = (*lower, Layer("the server", {"engine": self.default.choice.engine.name}))
        plan = make_plan(
            Settings((*Settings.of(asked).layers, *lower)), source.sample, source.metadata.language
        )
        if not self.downloads:
            _check_on_disk(plan)
        request = replace(plan.request, offline=plan.request.offline or not self.downloads, preview=None)
        return replace(plan, request=request, replaced=None)

    def pool(self, worker: Worker) -> WorkerPool:
        """For one request, which may hold no more models than the server keeps."""
        kind = WorkerPool if self.downloads else _ClosedPool
        return kind(worker, self.settings.get("max_models", MODELS))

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

    def voices(self) -> list[dict[str, Any]]:
        """Only those that a request would get."""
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
        return [default] + [
            {
                "id": id_of(engine, name),
                "name": name,
                "engine": engine,
                "language": row["language"],
                "gender": row["gender"],
                "note": row["note"],
                "on_disk": row["on_disk"],
            }
            for (engine, name), row in usable.items()
        ]
