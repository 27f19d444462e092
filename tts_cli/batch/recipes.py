"""A recipe is a hash of all that goes into a row's audio.

Recipes are stored, so what goes into one must not change for a row that has not.
"""

import codecs
import hashlib
import json

from tts_cli.batch.jobs import Job
from tts_cli.config.settings import Settings
from tts_cli.output.formats import Output
from tts_cli.pipeline.cast import Cast
from tts_cli.text.marks import VoiceChange
from tts_cli.text.sources import Source, blocks


def of_voice(cast: Cast, output: Output) -> str:
    """The part that the rows of one voice share."""
    plan = cast.main
    reading = sorted(plan.lexicon.items()), plan.request.sentence_pause, plan.request.paragraph_pause
    form = output.format, output.sample_rate, output.sample_format, output.kbps, output.loudness
    parts: list[object] = [cast.lead.identity, reading, form]
    if plan.request.volume != 1:
        parts.append({"volume": plan.request.volume})
    if cast.enhancer:
        parts.append({"enhancer": str(cast.enhancer)})
    if len(cast.roles) > 1:
        parts.append([role.identity for role in cast.roles])
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def of_row(job: Job, voice: str, settings: Settings, source: Source | None = None) -> str:
    """`source` is needed for a row whose text changes voice."""
    row = job.row
    parts: list[object] = [voice, job.speed, job.seed, row.cells.get("text"), row.document]
    if row.document and settings.get("encoding"):
        parts.append(codecs.lookup(settings.get("encoding")).name)
    if settings.get("everything"):
        parts.append("everything")
    if source and settings.cast:
        parts.append([(each.label, each.name) for each in source.head if isinstance(each, VoiceChange)])
    digest = hashlib.sha256(json.dumps(parts).encode())
    for block in blocks(row.input) if row.document else ():
        digest.update(block)
    return digest.hexdigest()
