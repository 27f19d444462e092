import json
import logging
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from engines.errors import RequestError, TtsError
from tts_cli.batch.manifest import ManifestRow, file_name, write_manifest
from tts_cli.batch.names import Template
from tts_cli.batch.outputs import check_beside, check_manifest_name, encodings
from tts_cli.batch.rows import LAYOUTS, read_rows
from tts_cli.batch.tasks import Task, Validator
from tts_cli.commands.completion_hooks import completer
from tts_cli.commands.console import model_store, print_json, private_stdout, shows_bars
from tts_cli.commands.flags import (
    AUDIO,
    ENHANCING,
    LISTENING,
    MODEL,
    READING,
    VOICE,
    check_auxiliaries,
    only_once,
    options,
    read_settings,
)
from tts_cli.commands.usage import Command
from tts_cli.config.settings import Settings
from tts_cli.output.formats import Output, check_folder

if TYPE_CHECKING:
    from tts_cli.batch.making import Batch, Outcome
    from tts_cli.batch.transcripts import RowText

WHOLE = ("join", "manifest")  # the flags that name a file made from every row
log = logging.getLogger(__name__)


@click.command(cls=Command)
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...", shell_complete=completer("files"))
@only_once("-o", "--output", metavar="DIR", required=True, help="The folder for the files.")
@click.option(
    "--name-template", default="{id}", metavar="TEXT", help="From {id}, {n}, {voice}, {lang} and {format}."
)
@only_once("--text-column", metavar="NAME", help="The column that holds the text, by name or number.")
@click.option(
    "--input-format",
    "layout",
    type=click.Choice(LAYOUTS, False),
    metavar="|".join(LAYOUTS),
    help="If the extension does not tell.",
)
@only_once("--join", metavar="FILE", help="Also write the rows, in order, as one recording.")
@only_once(
    "--manifest",
    metavar="FILE",
    help="Also list each row's id, file, seconds and text: .csv, .tsv or .jsonl.",
)
@click.option("--shard", default="1/1", metavar="K/N", help="Do only the Kth of N parts, from 1/N to N/N.")
@click.option(
    "--force", is_flag=True, help="Redo finished rows, and replace files that this sheet did not make."
)
@click.option("--dry-run", is_flag=True, help="Check the rows and list their files; load nothing.")
@options("encoding", "everything", *VOICE, *READING, *MODEL, *AUDIO, *LISTENING, *ENHANCING)
def batch(inputs: tuple[str, ...], **flags: Any) -> None:
    """Speak many rows into a folder, one file each.

    \b
      tts batch prompts.csv -o sounds/
      tts batch lines.txt -o clips/ --format mp3 --join all.mp3

    INPUT is a text file with a row a line, CSV, TSV, JSON Lines, an Anki export, LJ Speech's metadata,
    several documents, or - for stdin.
    A row has text, and may have id, voice, lang, instruct, speaker_file, speaker_text, speed and seed;
    the flags give the defaults. Running it again skips what is already made.
    """
    settings = read_settings(flags)
    check_auxiliaries(settings)
    template = Template(flags["name_template"])
    shard = _shard(flags["shard"])
    _check_flags(inputs, flags, settings, template, shard)
    output, joined = encodings(template.format or settings.get("format", "wav"), flags["join"], settings)
    folder = check_folder(flags["output"])
    rows = read_rows(
        inputs,
        flags["layout"],
        settings.get("encoding"),
        flags["text_column"],
        everything=settings.get("everything", False),
    )
    tasks = Validator(settings, folder, output.format, template, force=flags["force"]).tasks(rows, shard)
    for name in WHOLE:
        if flags[name] is not None:
            check_beside(f"--{name}", flags[name], folder, tasks, settings)
    with private_stdout() as stdout:
        report = RowReport(folder, stdout, as_json=settings.get("json", False))
        for task in tasks:
            if task.fault:
                report.add(task, "error", task.fault, {})
            elif flags["dry_run"]:
                report.add(task, "valid", None, _chosen(task))
        valid = [task for task in tasks if not task.fault]
        making = None
        if valid and not flags["dry_run"]:
            making = _speak(valid, settings, output, report, flags["manifest"], force=flags["force"])
    _summarise(report, flags["join"], flags["manifest"], dry_run=flags["dry_run"])
    if joined and making:
        _join(tasks, making, report, joined)


def _check_flags(
    inputs: Sequence[str],
    flags: dict[str, Any],
    settings: Settings,
    template: Template,
    shard: tuple[int, int],
) -> None:
    if template.format and settings.typed.get("format", template.format) != template.format:
        raise RequestError("--format contradicts the extension in --name-template. Change one of them.")
    if "-" in inputs and (sys.stdin is None or sys.stdin.isatty()):
        raise RequestError("- reads rows from a pipe, and there is none. Pipe them in, or name a file.")
    for name in WHOLE:
        if flags[name] is not None and shard != (1, 1):
            raise RequestError(
                f"--{name} needs every row, and --shard {flags['shard']} is only a part. "
                f"When all shards are done, run it with --{name} and no --shard."
            )
    if flags["manifest"] is not None:
        check_manifest_name(flags["manifest"])


def _speak(
    tasks: list[Task],
    settings: Settings,
    output: Output,
    report: "RowReport",
    manifest: str | None,
    *,
    force: bool,
) -> "Batch":
    from tts_cli.batch.making import Batch
    from tts_cli.models.fetch import Fetcher

    making = Batch(
        settings,
        report.folder,
        output,
        model_store(),
        Fetcher(shows_bars()),
        force=force,
        with_transcripts=bool(manifest),
    )
    for outcome in _with_bar(making.run(tasks), len(tasks)):
        report.add(outcome.task, outcome.status, outcome.error, outcome.result)
    making.check_files(is_needed=False)
    if manifest and report.results:
        _list(tasks, making.transcripts, report, Path(manifest).expanduser())
    return making


def _list(
    tasks: list[Task], transcripts: "Mapping[str | None, RowText]", report: "RowReport", manifest: Path
) -> None:
    entries = []
    for task in tasks:
        if task.name in report.results:
            file = file_name(report.folder / str(task.name), manifest)
            seconds = report.results[task.name]["audio_seconds"]
            entries.append(ManifestRow(task.id, file, seconds, *transcripts[task.name]))
    write_manifest(manifest, entries)


def _join(tasks: list[Task], making: "Batch", report: "RowReport", joined: Output) -> None:
    from tts_cli.batch.join import MadeRow, join

    settings = making.settings
    parts = [
        MadeRow(task, report.folder / str(task.name), making.output, report.results[task.name])
        for task in tasks
    ]
    made = join(parts, joined, settings.get("paragraph_pause"), partial(making.check_files, is_needed=True))
    if settings.get("json"):
        print_json(made, err=True)  # stdout keeps to one object a row
    else:
        log.info("Joined them into %s: %.1f s.", joined.path, made["audio_seconds"])


def _summarise(report: "RowReport", join: str | None, manifest: str | None, *, dry_run: bool) -> None:
    """Raises if any row failed."""
    counts = report.counts
    done = (
        f"{counts['valid']} valid" if dry_run else f"{counts['ok']} made, {counts['skipped']} already there"
    )
    if counts["error"]:
        failure = f"{counts['error']} of {counts.total()} rows failed ({done})"
        if join and not dry_run:
            failure += f", so {join} was not written"
        if manifest and not dry_run:
            failure += f"; {manifest} lists the others" if report.results else f"; {manifest} was not written"
        raise TtsError(f"{failure}. Mend them and run it again.")
    log.info("%s: %s.", report.folder, done)


def _shard(given: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", given)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise RequestError(f"--shard must be K/N with K from 1 to N, such as 1/4; not {given!r}.")
    return int(match[1]), int(match[2])


def _chosen(task: Task) -> dict[str, Any]:
    assert task.plan
    choice = task.plan.choice
    who = {
        "engine": choice.engine.name,
        "model": choice.model.name,
        "voice": choice.voice and choice.voice.name,
    }
    return who | {"speed": task.speed, "seed": task.seed, "text": task.row.cells.get("text")}


def _with_bar(outcomes: "Iterable[Outcome]", total: int) -> "Iterable[Outcome]":
    if not shows_bars():
        return outcomes
    from tqdm import tqdm

    return tqdm(outcomes, total=total, unit="row", leave=False, delay=0.5, smoothing=0.05)


class RowReport:
    def __init__(self, folder: Path, stdout: BinaryIO, *, as_json: bool) -> None:
        self.folder = folder
        self.stdout = stdout
        self.as_json = as_json
        self.counts = Counter[str]()
        self.results: dict[str | None, dict[str, Any]] = {}  # of the rows that have a file, by its name
        self.last_failure: str | None = None

    def add(self, task: Task, status: str, error: str | None, result: dict[str, Any]) -> None:
        self.counts[status] += 1
        if status in ("ok", "skipped"):
            self.results[task.name] = result
        path = str(self.folder / task.name) if task.name else None
        if error and (
            task.fault or error != self.last_failure
        ):  # a missing model or a full disk is said once
            log.error("%s: %s", task.row.place, error)
            self.last_failure = error
        if self.as_json:
            row: dict[str, Any] = {"id": task.id, "status": status, "error": error, "path": path}
            row |= {"input": task.row.input, "line": task.row.line, **result}
            line = json.dumps({**row, "notices": result.get("notices", task.notices.as_json())})
        elif status == "valid":
            line = f"{path}\t{' '.join((result['text'] or task.row.input).split())}"
        else:
            return
        click.echo(line.encode(errors="replace"), self.stdout)
