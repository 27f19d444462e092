"""Speak valid tasks into their files, a model at a time, and skip those that are already made."""

import errno
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from engines import notices
from engines.errors import TtsError
from engines.notices import Notices
from engines.storage.atomic import sweep
from tts_cli.batch import recipes
from tts_cli.batch.origins import origin_of, refusal
from tts_cli.batch.records import Record, stamp_of
from tts_cli.batch.tasks import Task, open_text
from tts_cli.batch.transcripts import RowText, transcript_of
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.files import Hashes
from tts_cli.models.store import ModelStore
from tts_cli.output.formats import Output
from tts_cli.output.writer import Writer
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.run import Run
from tts_cli.pipeline.runner import Runner, draw_seed
from tts_cli.planning.plan import Plan
from tts_cli.text.sources import Source


@dataclass(frozen=True)
class Outcome:
    task: Task
    status: str  # ok, skipped or error
    error: str | None = None
    result: dict[str, Any] = field(default_factory=dict)


class Batch:
    def __init__(
        self,
        settings: Settings,
        folder: Path,
        output: Output,
        store: ModelStore,
        fetcher: Fetcher,
        *,
        force: bool,
        with_transcripts: bool = False,
    ) -> None:
        self.settings = settings
        self.folder = folder
        self.output = output
        self.force = force
        self.store = store
        self.fetcher = fetcher
        self.with_transcripts = with_transcripts
        self.transcripts: dict[str | None, RowText] = {}  # by file name
        self.seed = draw_seed()  # for the rows that have none
        self.disk_full: str | None = None
        self.done: list[tuple[Task, Hashes]] = []
        # By sheet: unchanged rows less changed ones, where origins are not known.
        self.likeness = Counter[str]()

    def run(self, tasks: Sequence[Task]) -> Iterator[Outcome]:
        self._sweep(tasks)
        models: dict[str, dict[int, list[Task]]] = defaultdict(lambda: defaultdict(list))
        for task in tasks:
            assert task.plan
            if not task.has_changes:
                models[str(task.plan.choice)][id(task.plan)].append(task)
        for voices in models.values():
            for group in voices.values():
                yield from self._group(group)
        with self.store.keeping(math.inf):  # as many as fit
            yield from (self._mixed(task) for task in tasks if task.has_changes)

    def _record(self, task: Task) -> Record:
        return Record(self.folder, task.name or "")

    def _sweep(self, tasks: Sequence[Task]) -> None:
        names = defaultdict(list)
        for record in map(self._record, tasks):
            for path in (record.output, record.path):
                names[path.parent].append(path.name)
        for folder in names:
            sweep(folder, names[folder])

    def _skipped(self, task: Task, recipe: Hashes, runner: Runner) -> Outcome | None:
        """A row that was verified serves any run. One that was not is made again for --verify."""
        record = self._record(task)
        stamp = stamp_of(record.output)
        entry = {} if self.force else record.entry()
        is_same = entry.get("recipe") in recipe
        if task.may_be_anothers:
            self.likeness[task.row.input] += 1 if is_same else -1
        if not is_same:
            return None
        task.may_be_anothers = False
        verifier = runner.cast.verifier
        if verifier and entry["result"].get("verified_by") != str(verifier):
            return None
        if not entry["origin"]:
            with suppress(OSError):  # a folder that is only read
                record.write(record.output, entry | {"origin": origin_of(task.row, self.folder)})
        task.stamp = stamp
        self.done.append((task, recipe))
        return Outcome(task, "skipped", result=entry["result"])

    def _is_anothers(self, task: Task) -> bool:
        """Where records do not name their sheet, it is this one if half of its rows so far are unchanged."""
        return task.may_be_anothers and self.likeness[task.row.input] < 0

    def _check_file(self, task: Task, recipe: Hashes, *, is_needed: bool = False) -> None:
        """A batch beside this one may have put other audio there. A file that is not needed may be moved or edited."""
        record = self._record(task)
        if stamp_of(record.output) == task.stamp:
            return
        found = record.entry().get("recipe")
        if found not in recipe and (found or is_needed):
            raise TtsError(
                f"{record.output} was changed while this batch ran, perhaps by another. Give each batch its own -o."
            )

    def check_files(self, *, is_needed: bool) -> None:
        """Each row's must still be the one that was made or found for it."""
        for task, recipe in self.done:
            self._check_file(task, recipe, is_needed=is_needed)

    def _note_transcript(self, task: Task, runner: Runner) -> None:
        """Its notices are given when it is checked and when it is spoken."""
        if self.with_transcripts:
            job = self._job(task, runner.cast.main, Notices())
            self.transcripts[task.name] = transcript_of(runner.segments(job))

    def _job(self, task: Task, plan: Plan, notices: Notices | None = None) -> Job:
        request = replace(plan.request, speed=task.speed, seed=self.seed if task.seed is None else task.seed)
        with (notices or task.notices).collecting():
            return Job(
                self.settings, open_text(task.row, self.settings), replace(plan, request=request), live=False
            )

    def _group(self, tasks: list[Task]) -> Iterator[Outcome]:
        """Rows that are all in one voice."""
        left = {id(task): task for task in tasks}
        shared = Notices(notices.current().add)
        try:
            job = Job(self.settings, Source([]), tasks[0].plan, live=False, notices=shared)
            runner = Runner(job, self.store, self.fetcher)
            voice = recipes.of_voice(runner, self.output)
            for task in tasks:
                for notice in shared.kept:
                    task.notices.add(notice)
                self._note_transcript(task, runner)
                skipped = self._skipped(task, recipes.of_row(task, voice, self.settings), runner)
                if skipped:
                    del left[id(task)]
                    yield skipped
            for task in filter(self._is_anothers, list(left.values())):
                del left[id(task)]
                yield Outcome(task, "error", refusal(self._record(task).output))
            if left and not self.disk_full:
                for outcome in self._speak(runner, list(left.values()), voice):
                    del left[id(outcome.task)]
                    yield outcome
                    if self.disk_full:
                        break
            error = self.disk_full
        except TtsError as failure:
            error = str(failure)
        yield from (Outcome(task, "error", error) for task in left.values())

    def _speak(self, runner: Runner, tasks: list[Task], voice: Hashes) -> Iterator[Outcome]:
        """The short rows are started together, so that they can be decoded side by side."""
        plan = runner.cast.primary.plan
        designs = plan.choice.designs
        runs = None
        for at, task in enumerate(tasks):
            is_short = not (designs or task.row.document)
            if is_short and not runs:
                short = (each for each in islice(tasks, at, None) if not each.row.document)
                runs = runner.start_each(self._job(each, plan) for each in short)
            try:
                with self.store.keeping(2 if designs else 1):  # a designed voice goes on in a second model
                    if runs and is_short:
                        run = next(runs)
                    else:
                        run = Runner(self._job(task, plan), self.store, self.fetcher).start()
                    result = self._write(task, run, recipes.of_row(task, voice, self.settings))
                outcome = Outcome(task, "ok", result=result)
            except Exception as error:  # whatever an engine raises costs one row
                outcome = self._failure(task, error)
                runs = None
            yield outcome

    def _mixed(self, task: Task) -> Outcome:
        """A row whose text changes voice, language or prosody has a cast of its own."""
        assert task.plan
        try:
            job = self._job(task, task.plan)
            runner = Runner(job, self.store, self.fetcher)
            recipe = recipes.of_row(task, recipes.of_voice(runner, self.output), self.settings, job.source)
            outcome = self._skipped(task, recipe, runner)
            if not outcome:
                if self.disk_full:
                    return Outcome(task, "error", self.disk_full)
                if self._is_anothers(task):
                    return Outcome(task, "error", refusal(self._record(task).output))
                outcome = Outcome(task, "ok", result=self._write(task, runner.start(), recipe))
            self._note_transcript(task, runner)  # last, as reading ahead may add to the cast
            return outcome
        except Exception as error:
            return self._failure(task, error)

    def _write(self, task: Task, run: Run, recipe: Hashes) -> dict[str, Any]:
        record = self._record(task)
        result: dict[str, Any] = {}

        def vouch(draft: Path) -> None:
            run.check()
            result.update(run.result(), sample_rate=self.output.rate_for(run.sample_rate))
            self._check_file(task, recipe)
            lasting = [each for each in result["notices"] if each["kind"] not in notices.ABOUT_THE_MACHINE]
            entry = {"recipe": recipe.current, "result": result | {"notices": lasting}}
            record.write(draft, entry | {"origin": origin_of(task.row, self.folder)})
            task.stamp = stamp_of(draft)

        record.output.parent.mkdir(parents=True, exist_ok=True)
        writer = Writer(run, replace(self.output, path=record.output), run.job.source.metadata)
        with task.notices.collecting():
            writer.whole(run.chunks(), vouch)
        self.done.append((task, recipe))
        return result

    def _failure(self, task: Task, error: Exception) -> Outcome:
        message = str(error) if isinstance(error, TtsError) else f"{type(error).__name__}: {error}"
        if getattr(error.__cause__ or error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            self.disk_full = message = "The disk is full. Make room and run it again: finished rows are kept."
        return Outcome(task, "error", message)
