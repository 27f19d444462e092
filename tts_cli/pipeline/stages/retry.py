"""Make a segment, check it, and try again."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

import numpy as np

from engines.contract import Samples, Stream
from tts_cli.models.turn import current_turn
from tts_cli.pipeline.stages.guards import Check, Fault, Misspoken

log = logging.getLogger(__name__)


def _size(fault: Fault) -> float:
    return fault.size if isinstance(fault, Misspoken) else math.inf


def retried(
    make: Callable[[], Stream], checks: Sequence[Check], tries: int, *, live: bool
) -> Iterator[Samples]:
    """The audio of the first attempt that passes, or else the Fault of the best one.

    Live audio is given as it is made, and so cannot be taken back. Otherwise it is given whole.
    """
    turn = current_turn()
    faults = []
    for attempt in range(tries):
        made = []
        with closing(make()) as stream:
            for check in checks:
                stream = check(stream)
            try:
                for samples in stream:
                    turn.check()
                    made.append(samples)
                    if live:
                        yield samples
            except Fault as fault:
                log.debug("Try %d %s.", attempt + 1, fault)
                faults.append(fault)
                if attempt == tries - 1 or (live and made):
                    raise min(reversed(faults), key=_size) from None
                continue
        if made and not live:
            yield np.concatenate(made)
        return
