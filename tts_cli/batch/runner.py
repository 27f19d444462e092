"""Speak valid jobs into their files, a model at a time, and skip those that are already made."""

import errno
import typing
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from engines.errors import TtsError
from engines.storage.atomic import sweep
from tts_cli.batch import recipes
from tts_cli.batch.jobs import Job, open_text
from tts_cli.batch.origins import origin_of, refusal
from tts_cli.batch.records import Record, stamp_of
from tts_cli.batch.transcripts import Transcript, transcript_of
from tts_cli.config.request import Request
from tts_cli.config.settings import Settings
from tts_cli.models import loader
from tts_cli.models.files import Hashes
from tts_cli.models.pool import Pool
from tts_cli.output.formats import Output
from tts_cli.output.writer import Writer
from tts_cli.pipeline.cast import Cast
from tts_cli.pipeline.run import begin, draw_seed, perform, speech_of
from tts_cli.pipeline.script import Item, script
from tts_cli.pipeline.speech import Speech
from tts_cli.pipeline.synthesis import Synthesis, Take
from tts_cli.planning.plan import Plan
from tts_cli.text.marks import Mark, Metadata
from tts_cli.text.sources import Source


@dataclass(frozen=True)
class Outcome:
    job: Job
    status: str  # ok, skipped or error
    error: str | None = None
    result: dict[str, Any] = field(default_factory=dict)


class Runner:
    def __init__(
        self,
        settings: Settings,
        folder: Path,
        output: Output,
        *,
        force: bool,
        bar: bool,
        with_transcripts: bool = False,
    ) -> None:
        self.settings = settings
        self.folder = folder
        self.output = output
        self.force = force
        self.bar = bar
        self.with_transcripts = with_transcripts
        self.transcripts: dict[str | None, Transcript] = {}  # by file name
        self.seed = draw_seed()  # for the rows that have none
        self.disk_full: str | None = None
        self.done: list[tuple[Job, Hashes]] = []
        # By sheet: unchanged rows less changed ones, where origins are not known.
        self.likeness = Counter[str]()

    def run(self, jobs: Sequence[Job]) -> Iterator[Outcome]:
        self._sweep(jobs)
        models: dict[str, dict[int, list[Job]]] = defaultdict(lambda: defaultdict(list))
        for job in jobs:
            assert job.plan
            if not job.has_changes:
                models[str(job.plan.choice)][id(job.plan)].append(job)
        for voices in models.values():
            for group in voices.values():
                yield from self._group(group)
        pool = Pool(bar=self.bar)
        for job in jobs:
            if job.has_changes:
                yield self._mixed(job, pool)

    def _record(self, job: Job) -> Record:
        return Record(self.folder, job.name or "")

    def _sweep(self, jobs: Sequence[Job]) -> None:
        names = defaultdict(list)
        for record in map(self._record, jobs):
            for path in (record.output, record.path):
                names[path.parent].append(path.name)
        for folder in names:
            sweep(folder, names[folder])

    def _skipped(self, job: Job, recipe: Hashes, cast: Cast) -> Outcome | None:
        """A row that was verified serves any run. One that was not is made again for --verify."""
        record = self._record(job)
        stamp = stamp_of(record.output)
        entry = {} if self.force else record.entry()
        is_same = entry.get("recipe") in recipe
        if job.may_be_anothers:
            self.likeness[job.row.input] += 1 if is_same else -1
        if not is_same:
            return None
        job.may_be_anothers = False
        if cast.verifier and entry["result"].get("verified_by") != str(cast.verifier):
            return None
        if not entry["origin"]:
            with suppress(OSError):  # a folder that is only read
                record.write(record.output, entry | {"origin": origin_of(job.row, self.folder)})
        job.stamp = stamp
        self.done.append((job, recipe))
        return Outcome(job, "skipped", result=entry["result"])

    def _is_anothers(self, job: Job) -> bool:
        """Where records do not name their sheet, it is this one if half of its rows so far are unchanged."""
        return job.may_be_anothers and self.likeness[job.row.input] < 0

    def _check_file(self, job: Job, recipe: Hashes, *, is_needed: bool = False) -> None:
        """A batch beside this one may have put other audio there. A file that is not needed may be moved or edited."""
        record = self._record(job)
        if stamp_of(record.output) == job.stamp:
            return
        found = record.entry().get("recipe")
        if found not in recipe and (found or is_needed):
            raise TtsError(
                f"{record.output} was changed while this batch ran, perhaps by another. Give each batch its own -o."
            )

    def check_files(self, *, is_needed: bool) -> None:
        """Each row's must still be the one that was made or found for it."""
        for job, recipe in self.done:
            self._check_file(job, recipe, is_needed=is_needed)

    def _note_transcript(self, job: Job, cast: Cast) -> None:
        if self.with_transcripts:
            self.transcripts[job.name] = transcript_of(job, cast, self.settings)

    def _request(self, plan: Plan, job: Job) -> Request:
        return replace(plan.request, speed=job.speed, seed=self.seed if job.seed is None else job.seed)

    def _group(self, jobs: list[Job]) -> Iterator[Outcome]:
        """Rows that are all in one voice."""
        assert jobs[0].plan
        left = {id(job): job for job in jobs}
        try:
            cast = Cast(jobs[0].plan, Source([]), Pool(bar=self.bar))
            voice = recipes.of_voice(cast, self.output)
            for job in jobs:
                self._note_transcript(job, cast)
                skipped = self._skipped(job, recipes.of_row(job, voice, self.settings), cast)
                if skipped:
                    del left[id(job)]
                    yield skipped
            for job in filter(self._is_anothers, list(left.values())):
                del left[id(job)]
                yield Outcome(job, "error", refusal(self._record(job).output))
            if left and not self.disk_full:
                for outcome in self._speak(cast, list(left.values()), voice):
                    del left[id(outcome.job)]
                    yield outcome
                    if self.disk_full:
                        break
            error = self.disk_full
        except TtsError as failure:
            error = str(failure)
        yield from (Outcome(job, "error", error) for job in left.values())

    def _speak(self, cast: Cast, jobs: list[Job], voice: Hashes) -> Iterator[Outcome]:
        """The short rows go through one synthesis, so that it can decode them side by side."""
        plan = cast.lead.plan
        loader.cache.capacity = 2 if plan.choice.designs else 1  # a designed voice goes on in a second model
        synthesis = None if plan.choice.designs else Synthesis(cast, live=False)
        takes = None
        for at, job in enumerate(jobs):
            request = self._request(plan, job)
            recipe = recipes.of_row(job, voice, self.settings)
            try:
                if synthesis and not job.row.document:
                    takes = takes or synthesis.takes(self._script(cast, jobs, at))
                    own = typing.cast(Iterator[Take | Mark], takewhile(lambda take: take is not None, takes))
                    speech = speech_of(synthesis, own, request, request.seed or 0)
                    metadata = Metadata()
                else:
                    source = open_text(job.row, self.settings)
                    speech = begin(replace(plan, request=request), source, live=False, pool=cast.pool)
                    metadata = source.metadata
                outcome = Outcome(job, "ok", result=self._write(job, speech, metadata, recipe))
            except Exception as error:  # whatever an engine raises costs one row
                outcome = self._failure(job, error)
                takes = None
            yield outcome

    def _script(self, cast: Cast, jobs: list[Job], start: int) -> Iterator[Item | None]:
        """Each short row's lines, and then None."""
        for job in (jobs[at] for at in range(start, len(jobs))):
            if not job.row.document:
                request = self._request(cast.main, job)
                yield from script(cast, open_text(job.row, self.settings), request, request.seed or 0)
                yield None

    def _mixed(self, job: Job, pool: Pool) -> Outcome:
        """A row whose text changes voice, language or prosody has a cast of its own."""
        assert job.plan
        try:
            source = open_text(job.row, self.settings)
            cast = Cast(replace(job.plan, request=self._request(job.plan, job)), source, pool)
            recipe = recipes.of_row(job, recipes.of_voice(cast, self.output), self.settings, source)
            outcome = self._skipped(job, recipe, cast)
            if not outcome:
                if self.disk_full:
                    return Outcome(job, "error", self.disk_full)
                if self._is_anothers(job):
                    return Outcome(job, "error", refusal(self._record(job).output))
                speech = perform(cast, source, live=False)
                outcome = Outcome(job, "ok", result=self._write(job, speech, source.metadata, recipe))
            self._note_transcript(job, cast)  # last, as reading ahead may add to the cast
            return outcome
        except Exception as error:
            return self._failure(job, error)

    def _write(self, job: Job, speech: Speech, metadata: Metadata, recipe: Hashes) -> dict[str, Any]:
        record = self._record(job)
        result: dict[str, Any] = {}

        def vouch(draft: Path) -> None:
            speech.check()
            result.update(speech.result(), sample_rate=self.output.rate_for(speech.sample_rate))
            self._check_file(job, recipe)
            origin = origin_of(job.row, self.folder)
            record.write(draft, {"recipe": recipe.current, "result": result, "origin": origin})
            job.stamp = stamp_of(draft)

        record.output.parent.mkdir(parents=True, exist_ok=True)
        Writer(speech, replace(self.output, path=record.output), metadata).whole(speech.chunks(), vouch)
        self.done.append((job, recipe))
        return result

    def _failure(self, job: Job, error: Exception) -> Outcome:
        message = str(error) if isinstance(error, TtsError) else f"{type(error).__name__}: {error}"
        if getattr(error.__cause__ or error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            self.disk_full = message = "The disk is full. Make room and run it again: finished rows are kept."
        return Outcome(job, "error", message)
