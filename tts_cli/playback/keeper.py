"""Keep a document's bookmark at the sentence that is being heard, so that even a kill loses nothing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from time import monotonic

from engines import notices
from tts_cli.playback.bookmarks import Bookmark, Bookmarks, mark
from tts_cli.playback.player import Player
from tts_cli.text.replay import Replay

GRACE = (
    30.0  # seconds for which a run from the top leaves a later place alone, in case --resume was forgotten
)
INTERVAL = 0.2  # seconds between writes, at least
THE_END = -1


class Keeper:
    def __init__(self, bookmarks: Bookmarks, text: Replay, *, spares: int | None, is_all: bool) -> None:
        """It `spares` an earlier run's place. The text `is_all` of the document, unless chapters were chosen."""
        self.bookmarks = bookmarks
        self.text = text
        self.spares = spares
        self.is_all = is_all
        self.offset: int | None = None  # the place to keep
        self.has_ended = threading.Event()

    @contextmanager
    def following(self, player: Player) -> Iterator[None]:
        """If the block ends well, the text was heard to its end."""
        deadline = monotonic() + GRACE

        def note() -> None:
            caption = player.caption
            if not caption or caption.offset == self.offset:
                return
            if self.spares is None or caption.offset >= self.spares or player.moves or monotonic() > deadline:
                self.offset = caption.offset

        writer = threading.Thread(target=copy_context().run, args=(self._write,), daemon=True)
        writer.start()
        player.watchers.append(note)
        try:
            yield
            if self.is_all:
                self.offset = THE_END
        except BaseException:
            note()
            raise
        finally:
            self.has_ended.set()
            writer.join()

    def _write(self) -> None:
        """Off the playing thread, as a disk can be slow. Of the places that a held key passes, it keeps few."""
        kept = None
        is_last = False
        while not is_last:
            is_last = self.has_ended.wait(INTERVAL)
            offset = self.offset
            if offset is not None and offset != kept:
                self._keep(offset)
                kept = offset

    def _keep(self, offset: int) -> None:
        try:
            self.bookmarks.keep(Bookmark(0, []) if offset == THE_END else mark(self.text.letters(), offset))
        except OSError as error:
            notices.warn("resume", f"Cannot keep your place in {self.bookmarks.folder}: {error.strerror}.")
