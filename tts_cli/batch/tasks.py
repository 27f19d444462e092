"""Validate rows into tasks. Nothing here downloads, loads or writes."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from engines import languages
from engines.errors import RequestError, TtsError
from engines.notices import Notices, current
from tts_cli.batch import origins
from tts_cli.batch.names import Template, folded, inside
from tts_cli.batch.records import Entry, Record, Stamp, stamp_of
from tts_cli.batch.rows import Row
from tts_cli.config.options import OPTIONS
from tts_cli.config.reading import reader_options
from tts_cli.config.settings import FLAGS, Layer, Settings
from tts_cli.models.speakers import clip_of
from tts_cli.planning import others
from tts_cli.planning.choice import Clues
from tts_cli.planning.layers import YIELDING, moves_a_clone
from tts_cli.planning.plan import Plan, make_plan, plan_for, read_clues
from tts_cli.text.marks import Change
from tts_cli.text.passes.passages import has_passages
from tts_cli.text.sources import SAMPLE, Source, from_file, from_text


@dataclass(slots=True)
class Task:
    row: Row
    id: str
    name: str | None = None  # within the folder
    plan: Plan | None = None  # shared by the rows that have one voice
    speed: float = 1.0
    seed: int | None = None
    fault: str | None = None
    has_changes: bool = False  # of voice, language, script or prosody, in its text
    stamp: Stamp = None  # of its file when the row was checked, and then of the one that it was given
    may_be_anothers: bool = False  # its file is named by a number, and its record names no sheet
    notices: Notices = field(default_factory=lambda: Notices(current().add))  # shown by the command

    def in_shard(self, shard: int, shards: int) -> bool:
        digest = hashlib.sha256(self.id.encode(errors="replace")).digest()
        return int.from_bytes(digest[:8]) % shards == shard - 1


def open_text(row: Row, settings: Settings) -> Source:
    """A row is opened to check it, and again to speak it."""
    options = reader_options(settings)
    if row.document:
        encoding = settings.get("encoding")
        return from_file(row.input, row.document, encoding, **options)
    if not any(map(str.isalnum, row.cells.get("text", ""))):
        raise RequestError("It has no text to speak. Give it some, or delete the row.")
    return from_text(row.cells["text"], name=row.place, **options)


def _languages(rows: Iterable[Row], settings: Settings) -> dict[str, str | None]:
    """For each input. Judged one by one, a sheet's long rows would get one voice and its short rows another."""
    samples = defaultdict[str, str](str)
    for row in rows:
        if len(samples[row.input]) < SAMPLE and not row.cells.keys() & {"lang", "voice"}:
            samples[row.input] += row.cells.get("text", "")[:SAMPLE] + "\n"
    return {name: read_clues(settings, sample).detected for name, sample in samples.items()}


def _fault_clashes(tasks: list[Task]) -> None:
    claims = defaultdict(list)
    for task in tasks:
        if task.name:
            claims[folded(task.name)].append(task)
    for first, *later in claims.values():
        for task in [first, *later] if later else []:
            other = later[0] if task is first else first
            clash = f"{task.name} is also the file of {other.row.place}. Give each row its own id."
            task.fault = task.fault or clash


class Validator:
    def __init__(
        self, settings: Settings, folder: Path, format: str, template: Template, *, force: bool
    ) -> None:
        self.settings = settings
        self.folder = folder
        self.format = format
        self.template = template
        self.force = force
        self.plans: dict[object, Plan | str] = {}
        self.detected: dict[str, str | None] = {}

    def tasks(self, rows: Iterable[Row], shard: tuple[int, int]) -> list[Task]:
        """This shard's. Clashes are looked for among all rows."""
        rows = list(rows)
        self.detected = _languages(rows, self.settings)
        self._check_cast()
        tasks = [self._task(row, number) for number, row in enumerate(rows, 1)]
        if not tasks:
            raise RequestError("The input has no rows. Give at least one text to speak.")
        if all(task.fault for task in tasks):
            self._blame_flags(tasks)
        _fault_clashes(tasks)
        clips = (plan.request.speaker_file for plan in self.plans.values() if isinstance(plan, Plan))
        inputs = {
            os.path.realpath(path) for path in {*filter(None, clips), *(task.row.input for task in tasks)}
        }
        tasks = [task for task in tasks if task.in_shard(*shard)]
        numbered = {}
        for task in tasks:
            try:
                entry = self._check_target(task, inputs) if task.name and not task.fault else {}
            except RequestError as error:
                task.fault = str(error)
                continue
            if entry and ("id" not in task.row.cells or "id" not in self.template.fields):
                task.may_be_anothers = not entry["origin"]
                if entry["origin"]:
                    numbered[str(task.name)] = entry["origin"]
        strangers = origins.strangers(
            numbered, (origins.origin_of(row, self.folder) for row in rows if numbered)
        )
        for task in tasks:
            if task.name in strangers and not task.fault:
                task.fault = origins.refusal(self.folder / task.name)
        return tasks

    def _check_cast(self) -> None:
        """The flags alone may make no plan, as when each row brings the clip for their model."""
        if not self.settings.typed.keys() & {"cast", "dialogue_voice"}:
            return
        try:
            plan = make_plan(self.settings)
        except RequestError:
            return
        others.check_cast(plan)

    def _blame_flags(self, tasks: list[Task]) -> None:
        """A wrong flag is said once, not for every row."""
        try:
            clip_of(make_plan(self.settings))
        except RequestError as error:
            if any(task.fault == str(error) for task in tasks):
                raise

    def _task(self, row: Row, number: int) -> Task:
        task = Task(row, row.cells.get("id", f"{number:04}"), fault=row.fault)
        faults = [row.fault] if row.fault else []
        for check in () if row.fault else (self._set_numbers, self._set_plan):
            try:
                with task.notices.collecting():
                    check(task)
            except TtsError as error:
                faults.append(str(error))
        values = {"id": task.id, "n": number, "format": self.format}
        if task.plan:
            voice = task.plan.choice.voice_name or "custom"
            values |= {"voice": voice.replace("/", "-"), "lang": task.plan.choice.language}
        try:
            task.name = self.template.name(values) if self.template.fields <= values.keys() else None
        except RequestError as error:
            faults.append(str(error))
        task.fault = " ".join(faults) or None
        return task

    def _set_numbers(self, task: Task) -> None:
        own = {
            name: OPTIONS[name].parse(task.row.cells[name], name)
            for name in ("speed", "seed")
            if name in task.row.cells
        }
        task.speed = own.get("speed", self.settings.get("speed", 1.0))
        task.seed = own.get("seed", self.settings.get("seed"))

    def _set_plan(self, task: Task) -> None:
        source = open_text(task.row, self.settings)
        changes = [piece for piece in source.pieces if isinstance(piece, Change)]  # also finds a late fault
        own = {name: task.row.cells[name] for name in (*YIELDING, "speaker_text") if name in task.row.cells}
        if task.row.document:
            clues = read_clues(self.settings, source.sample, source.metadata.language)
        else:
            detected = None if own.keys() & {"lang", "voice"} else self.detected[task.row.input]
            clues = Clues(languages.script_of(source.sample), None, detected)
        key = *own.items(), clues, languages.frames_a_quotation(source.sample)
        if key not in self.plans:
            try:
                plan = self._plan(own, clues, source.sample)
                clip_of(plan)
                self.plans[key] = plan
            except TtsError as error:
                self.plans[key] = str(error)
        known = self.plans[key]
        if isinstance(known, str):
            raise RequestError(known)
        if changes and not known.choice.model.preflight:
            others.named_in(known, changes, source.samples)
        task.plan = known
        task.has_changes = bool(changes) or has_passages(source.head, known.language)

    def _plan(self, own: dict[str, str], clues: Clues, sample: str) -> Plan:
        """The row with the flags, as if typed together. If they conflict, the flags give way."""

        def plan(*layers: Layer) -> Plan:
            made = plan_for(Settings(layers), clues, sample)
            return replace(made, request=replace(made.request, preview=None))

        flags, *lower = self.settings.layers
        replaced = {"speaker_text", "clip"} if "speaker_file" in own else set()
        if "speaker_text" in own:
            replaced.add("transcribe")
        inherited = {name: value for name, value in flags.values.items() if name not in replaced}
        try:
            together = plan(Layer(FLAGS, inherited | own), *lower)
        except RequestError:
            with suppress(RequestError):
                if own:
                    return plan(Layer(FLAGS, own), flags, *lower)
            raise
        is_apart = ("instruct" in own) != bool(own.keys() & {"voice", "speaker_file"})
        if is_apart and moves_a_clone(together.request, together.choice, clues):
            return plan(Layer(FLAGS, own), flags, *lower)
        return together

    def _check_target(self, task: Task, inputs: set[str]) -> Entry:
        """The record of a file that is there and is not to be replaced by force."""
        name = task.name or ""
        path = inside(self.folder, name)
        task.stamp = stamp_of(path)
        if not task.stamp:
            return {}
        if not path.is_file() or os.path.realpath(path) in inputs:
            raise RequestError(
                f"{path} is {'an input' if path.is_file() else 'not a file'}. Change the id or -o."
            )
        if self.force:
            return {}
        entry = Record(self.folder, name).entry()
        if not entry:
            raise RequestError(
                f"{path} exists, and is not as tts made it. Move it, or pass --force to replace it."
            )
        return entry
