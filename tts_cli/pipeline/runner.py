"""The one way to run a job: source -> lines -> takes -> levels -> timeline -> chunks."""

import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from tts_cli.config.request import Request
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.speakers import clip_of
from tts_cli.models.store import ModelStore
from tts_cli.models.turn import HEAD_START, Turn
from tts_cli.pipeline.chunks import Caption, Paragraph
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.run import Run, carried
from tts_cli.pipeline.stages.cast import Cast
from tts_cli.pipeline.stages.script import Item, Line, script
from tts_cli.planning.plan import make_plan


def draw_seed() -> int:
    return secrets.randbelow(2**32)


def preload(settings: Settings, store: ModelStore) -> None:
    """Load what these settings would most likely need, if it is on disk."""
    plan = make_plan(settings)
    if plan.is_on_disk:
        store.model(plan).voice(plan, clip_of(plan))


class Runner:
    def __init__(self, job: Job, store: ModelStore, fetcher: Fetcher) -> None:
        """Checks the job and fetches its voices. No model that speaks is loaded until it starts."""
        self.job = job
        self.turn = Turn(job.cancelled, time.monotonic() - HEAD_START * job.live, is_opening=job.live)
        with self._working_for(job):
            source = job.source
            plan = job.plan or make_plan(job.settings, source.sample, source.metadata.language)
            self.cast = Cast(plan, source, store, fetcher, is_timed=job.is_timed, live=job.live)

    def segments(self, job: Job | None = None) -> Iterator[Caption]:
        """What would be said, of this job's text or of another in the same voices."""
        job = job or self.job
        lines = self._script(job, seed=0)
        if job.seek:
            from tts_cli.pipeline.stages.seeking import Seeker

            lines = Seeker(job.seek).lines(lines)
        return (line.caption for line in lines if isinstance(line, Line))

    def start(self) -> Run:
        """Loads the models. The speech is made as the run's chunks are asked for."""
        from tts_cli.pipeline.resume.store import TakeStore
        from tts_cli.pipeline.stages import retakes
        from tts_cli.pipeline.stages.chain import run_of, silent_before
        from tts_cli.pipeline.stages.design import Design
        from tts_cli.pipeline.stages.seeking import Seeker
        from tts_cli.pipeline.stages.synthesis import Synthesis

        job, cast, request = self.job, self.cast, self.cast.main.request
        with self._working_for(job):
            store = TakeStore(job, request.seed, draw_seed()) if job.file else None
            seed = store.seed if store else _seed(request)
            items = self._script(job, seed)
            if store and job.redo:
                items = retakes.checked(items, job.redo, store, Design(cast.fetcher))
            if cast.converses:
                from tts_cli.pipeline.stages.conversation import with_conversations

                items = with_conversations(items)
            design = Design(cast.fetcher)
            designed = [role.plan for role in cast.roles if role.plan.choice.designs]
            if designed:
                items = design.looking_ahead(designed[0], items)
            synthesis = Synthesis(cast, design, store, live=job.live, max_models=job.max_models)
            seeker = Seeker(job.seek, design.awaits) if job.seek else None
            if seeker:
                items = seeker.lines(items)
            choices = (role.plan.choice for role in cast.roles)
            if job.live and not designed and any(each.engine.slicing(each.model) for each in choices):
                from tts_cli.pipeline.stages.opening import with_quick_opening

                items = with_quick_opening(items, cast)
            wanted = silent_before(0 if designed or request.preview else job.start, items)
            can_read_on = job.live and not job.source.is_arriving
            takes = synthesis.takes_ahead(wanted) if can_read_on else synthesis.takes(wanted)
            if seeker:
                takes = seeker.takes(takes)
            return run_of(job, synthesis, takes, request, seed)

    def start_each(self, jobs: Iterable[Job]) -> Iterator[Run]:
        """Loads this job's one voice for other texts, which may then be decoded side by side.

        Each run must be used up before the next is asked for. After one fails, start again with the rest.
        """
        from tts_cli.pipeline.stages.chain import run_of
        from tts_cli.pipeline.stages.design import Design
        from tts_cli.pipeline.stages.synthesis import Synthesis

        def items() -> Iterator[Any]:
            for job in jobs:
                seed = _seed(self._request(job))
                yield job, seed
                yield from self._script(job, seed)
                yield None

        def runs(takes: Iterator[Any]) -> Iterator[Run]:
            for job, seed in takes:
                own = takewhile(lambda take: take is not None, takes)
                with self._working_for(job):
                    run = run_of(job, synthesis, own, self._request(job), seed)
                yield run

        with self._working_for(self.job):
            synthesis = Synthesis(self.cast, Design(self.cast.fetcher), None, live=False)
        return runs(synthesis.takes(items()))

    @contextmanager
    def _working_for(self, job: Job) -> Iterator[None]:
        with job.notices.collecting(), self.turn.taken():
            yield

    def _request(self, job: Job) -> Request:
        return job.plan.request if job.plan else self.cast.main.request

    def _script(self, job: Job, seed: int) -> Iterator[Item]:
        designs = any(role.plan.choice.designs for role in self.cast.roles)  # from the text's opening
        first = job.seek.paragraph if job.seek and not designs else Paragraph()
        with self._working_for(job):
            return carried(script(self.cast, job.source, self._request(job), seed, first))


def _seed(request: Request) -> int:
    return draw_seed() if request.seed is None else request.seed
