"""--dry-run: what was chosen and why on stderr, and the segments on stdout."""

from dataclasses import asdict, replace

import click

from engines import notices
from engines.notices import Notices
from engines.storage import hub
from engines.storage.hub import size_text
from tts_cli.commands.console import model_store, print_json
from tts_cli.models.fetch import Fetcher
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.runner import Runner
from tts_cli.planning.enhancers import choose_enhancer
from tts_cli.planning.plan import Plan
from tts_cli.planning.recognizers import choose_recognizer

DECIDERS = ("model", "voice", "speaker_file", "instruct", "lang")


def dry_run(job: Job) -> None:
    as_json = job.settings.get("json", False)
    held = Notices()  # as scripts read the choices from the first line of stderr
    runner = Runner(replace(job, notices=held), model_store(), Fetcher(is_dry=True))
    _show_choices(runner, as_json)
    for notice in held.kept:
        job.notices.add(notice)
    plans = {role.who: role.plan for role in runner.cast.roles}
    designed = 0  # segments
    for caption in runner.segments(job):
        cloner = _second_model(plans.get(caption.who))
        designed += bool(cloner)
        if cloner and designed == 2:
            message = f"From here a second model, {cloner}, keeps the designed voice. It may need a download."
            notices.inform("voice", message)
        if as_json:
            print_json(caption.as_json())
        else:
            click.echo(" ".join((caption.with_phonemes or caption.spoken).splitlines()))


def _second_model(plan: Plan | None) -> str | None:
    if not plan or not plan.choice.designs:
        return None
    cloner = plan.choice.engine.cloner(plan.choice.model, plan.request.settings)
    return None if cloner == plan.choice.model.name else cloner


def _show_choices(runner: Runner, as_json: bool) -> None:
    cast = runner.cast
    choices = _choices(cast.main)
    downloads = list(dict.fromkeys(file for role in cast.roles for file in role.plan.downloads))
    if cast.recognizer or cast.main.request.transcribe:
        downloads += hub.missing(choose_recognizer(cast.main.request.recognizer).sources)
    if cast.enhancer or cast.main.request.denoise:
        downloads += hub.missing(choose_enhancer(cast.main.request.enhancer).sources)
    size = sum(file.size for file in downloads)
    has_others = [role.plan for role in cast.roles] != [cast.main]
    if as_json:
        about: dict[str, object] = {
            **{name: value for name, (value, _) in choices.items()},
            "fallback": bool(cast.main.replaced),
            "origins": {name: why for name, (_, why) in choices.items()},
            "download_bytes": size,
        }
        if has_others:
            about["voices"] = [asdict(role.who) for role in cast.roles]
        print_json(about, err=True)
        return
    for name, (value, why) in choices.items():
        click.echo(f"{name}: {value} ({why})", err=True)
    if has_others:
        speaking = ", ".join(f"{role} in {role.who.lang}" for role in cast.roles)
        click.echo(f"speaking: {speaking} (from the text)", err=True)
    repos = ", ".join(dict.fromkeys(file.repo for file in downloads))
    amount = f"about {size_text(size)}" if size else "an unknown amount"
    click.echo(f"download: {amount} from {repos}" if repos else "download: none", err=True)


def _choices(plan: Plan) -> dict[str, tuple[str | None, str]]:
    """Each thing that was chosen, and why."""

    def origin(*names: str, otherwise: str = "default") -> str:
        return next((f"from {plan.origins[name]}" for name in names if name in plan.origins), otherwise)

    choice = plan.choice
    engine_origin = origin("engine", *DECIDERS)
    if plan.replaced:
        engine_origin = f"fall-back, as {plan.replaced} is not on disk"
    if choice.voice:
        voice = choice.voice_name, origin("voice")
    else:
        voice = (
            plan.request.speaker_file or plan.request.instruct,
            origin("voice", "speaker_file", "instruct"),
        )
    guessed = "from the text's script"
    is_in_text = choice.language in (plan.clues.declared, plan.clues.detected)
    if is_in_text:
        guessed = "from the document" if plan.clues.declared else "detected in the text"
    if is_in_text and "auto" in choice.languages:  # the voice speaks any
        language_origin = origin("lang", otherwise=guessed)
    else:
        language_origin = origin("lang", "voice", "model", otherwise=guessed)
    return {
        "engine": (choice.engine.name, engine_origin),
        "model": (choice.model.name, origin(*DECIDERS)),
        "voice": voice,
        "language": (choice.language, language_origin),
    }
