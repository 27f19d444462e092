"""A recipe is a hash of all that goes into a row's audio.

Recipes are stored, so what goes into one must not change for a row that has not.
"""

import codecs
import hashlib
import json

from tts_cli.batch.tasks import Task
from tts_cli.config.settings import Settings
from tts_cli.models.files import Hashes
from tts_cli.output.formats import Output
from tts_cli.pipeline.runner import Runner
from tts_cli.text.marks import VoiceChange
from tts_cli.text.sources import Source, blocks


def of_voice(runner: Runner, output: Output) -> Hashes:
    """The part that the rows of one voice share."""
    cast = runner.cast
    identities = zip(*(role.identity for role in (cast.primary, *cast.roles)), strict=True)
    return Hashes(*(_of_voice(runner, output, primary, roles) for primary, *roles in identities))


def _of_voice(runner: Runner, output: Output, primary: str, roles: list[str]) -> str:
    plan = runner.cast.main
    reading = sorted(plan.lexicon.items()), plan.request.sentence_pause, plan.request.paragraph_pause
    form = output.format, output.sample_rate, output.sample_format, output.kbps, output.loudness
    parts: list[object] = [primary, reading, form]
    if plan.request.volume != 1:
        parts.append({"volume": plan.request.volume})
    if runner.cast.enhancer:
        parts.append({"enhancer": str(runner.cast.enhancer)})
    if len(roles) > 1:
        parts.append(roles)
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def of_row(task: Task, voice: Hashes, settings: Settings, source: Source | None = None) -> Hashes:
    """`source` is needed for a row whose text changes voice."""
    row = task.row
    parts: list[object] = [task.speed, task.seed, row.cells.get("text"), row.document]
    if row.document and settings.get("encoding"):
        parts.append(codecs.lookup(settings.get("encoding")).name)
    if settings.get("everything"):
        parts.append("everything")
    if source and (settings.cast or settings.get("dialogue_voice")):
        parts.append([(each.label, each.name) for each in source.head if isinstance(each, VoiceChange)])
    digests = [hashlib.sha256(json.dumps([each, *parts]).encode()) for each in voice]
    for block in blocks(row.input) if row.document else ():
        for digest in digests:
            digest.update(block)
    return Hashes(*(digest.hexdigest() for digest in digests))
