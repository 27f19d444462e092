"""--redo: before anything is made, see that this run has each rejected take, and can make another."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

from engines.errors import RequestError
from tts_cli.pipeline.resume import Placement
from tts_cli.pipeline.resume.store import TakeStore
from tts_cli.pipeline.stages.design import Design
from tts_cli.pipeline.stages.script import Item, Line
from tts_cli.pipeline.stages.tries import ignores_seed, quoted
from tts_cli.text.clauses import halves


def checked(
    items: Iterable[Item], redo: Sequence[Placement], store: TakeStore, design: Design
) -> Iterator[Item]:
    """The same items. `design` is one that the run will not use."""
    items, ahead = tee(items)
    wanted = {each.key: each for each in redo}
    for line in (item for item in ahead if isinstance(item, Line)):
        role = design.stand_in(line.part.role)
        key = store.key(role.identity, line.segment)
        if wanted.pop(key, None):
            _check_can_differ(line, design)
        if not wanted:
            return items
        if design.awaits(role) and (opening := store.get(key)):
            design.keep_opening(line.segment.spoken, [opening.samples], opening.rate)
    raise RequestError(
        f"--redo means {quoted(next(iter(wanted.values())).written)}, but this run does not have that take. "
        "Give the text and flags that made the recording. If you changed it on purpose, leave out --redo."
    )


def _check_can_differ(line: Line, design: Design) -> None:
    role = design.stand_in(line.part.role)
    text = quoted(line.segment.written)
    if design.awaits(role):
        raise RequestError(
            f"The designed voice is cloned from {text}, so --redo would change all that it says. "
            "For another voice, give another --seed in its place."
        )
    if ignores_seed(role) and not halves(line.segment):
        raise RequestError(
            f"--redo cannot change {text}: {role} says it alike with any seed, and it is too short to cut. "
            "Reword it, change its punctuation, or give it a reading in a --lexicon."
        )
