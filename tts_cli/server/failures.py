"""What a server's log may say of a failure. Its message is for the client, as it may quote that client's text."""

import logging
import traceback

from engines.errors import DownloadError, ModelError, RequestError, TtsError

log = logging.getLogger(__name__)


class VoiceError(RequestError):
    """About the voice or the language that was asked for, and so fit for the log."""


def log_failure(what: str, error: Exception) -> None:
    log.warning("%s: %s", what, _without_text(error))
    log.debug("%s", error)


def unexpected(error: Exception) -> str:
    """All that a client is told of a failure that is not one of ours."""
    return f"The server failed with {type(error).__name__}. Its log says more."


def _without_text(error: Exception) -> str:
    if isinstance(error, DownloadError | ModelError | VoiceError):
        return str(error)
    if isinstance(error, TtsError):
        return "the reason may quote its text, so only --debug shows it."
    place = "".join(
        f" at {frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[-1:]
    )
    return f"{type(error).__name__}{place}. --debug shows its message."
