"""How `tts player` reaches a `tts speak`: an action's name goes one way, and its state comes back."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from typing import Any

from engines.errors import TtsError
from tts_cli.config import channel
from tts_cli.config.runtime_dir import meeting_place
from tts_cli.playback import queue

Answer = dict[str, Any]
REQUEST_WAIT = 1.0  # seconds
ANSWER_WAIT = 10.0  # seconds; a move through a long book takes a few


def ask(action: str) -> Answer | None:
    """Of the player that is sounding, or else the one that was paused last. None if there is neither."""
    for name in queue.names():
        try:
            with closing(channel.call(f"player-{name}", ANSWER_WAIT)) as link:
                link.send(action)
                return link.receive().content
        except TimeoutError as error:
            raise TtsError(
                "The player does not answer. If it is suspended, bring it back with `fg`."
            ) from error
        except OSError:  # it may be starting or ending
            continue
    return None


def answering(name: str, answer: Callable[[str], Answer]) -> AbstractContextManager[None]:
    """`name` is that of the call's ticket. Raises OSError if the channel cannot be opened."""

    def serve(link: channel.Link) -> None:
        link.set_timeout(REQUEST_WAIT)
        link.send("answer", answer(link.receive().kind))

    _sweep()
    return channel.answering(f"player-{name}", serve)


def _sweep() -> None:
    """Delete what killed players left. A ticket is older than its address, so the addresses are listed first."""
    addresses = list(meeting_place().glob("player-*"))
    living = queue.names()
    for path in addresses:
        if path.name.removeprefix("player-") not in living:
            with suppress(OSError):
                path.unlink()
