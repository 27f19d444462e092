"""Keep one designed voice. Its model invents a new one at each call, so what it said first is cloned."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, tee

import numpy as np

from engines.contract import Samples
from tts_cli.models.fetch import Fetcher
from tts_cli.models.files import Hashes
from tts_cli.pipeline.stages.cast import Role
from tts_cli.pipeline.stages.script import Item, Line
from tts_cli.planning.plan import Plan


@dataclass(eq=False)
class _Clone(Role):
    designed: Role | None = None

    @cached_property
    def identity(self) -> Hashes:
        assert self.designed and self.clip
        opening = hashlib.sha256(self.clip.samples.tobytes()).hexdigest()
        return Hashes(*(each + opening for each in self.designed.identity))


class Design:
    def __init__(self, fetcher: Fetcher) -> None:
        self.fetcher = fetcher
        self.cloner: Plan | None = None
        self.opening: tuple[str, Samples, int] | None = None  # its text, samples and rate
        self.clones: dict[Role, Role] = {}

    def looking_ahead(self, plan: Plan, items: Iterable[Item]) -> Iterator[Item]:
        """If a second line comes, fetch the second model now, before the first is loaded."""
        items, ahead = tee(items)
        lines = (item for item in ahead if isinstance(item, Line))
        if any(islice(lines, 1, 2)):
            self.cloner = self.fetcher.cloner(plan)
        return items

    def awaits(self, role: Role) -> bool:
        """Whether what this role says next is to be the opening."""
        return not self.opening and role.plan.choice.designs

    def keep_opening(self, said: str, audio: list[Samples], rate: int) -> None:
        self.opening = said, np.concatenate(audio), rate

    def stand_in(self, role: Role) -> Role:
        """Who really speaks for this role."""
        if not self.opening or not role.plan.choice.designs:
            return role
        if role not in self.clones:
            from tts_cli.voices.recordings import Clip

            said, samples, rate = self.opening
            self.cloner = self.cloner or self.fetcher.cloner(role.plan)
            choice = replace(self.cloner.choice, language=role.plan.choice.language)
            plan = replace(
                self.cloner, request=replace(self.cloner.request, speaker_text=said), choice=choice
            )
            self.clones[role] = _Clone(plan, Clip(samples, rate), role)
        return self.clones[role]
