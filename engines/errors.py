"""The failures that a user can act on. Each message names the cause and the remedy."""

from collections.abc import Iterable


class TtsError(Exception):
    """The work failed."""


class RequestError(TtsError):
    """The request is wrong, and would fail the same way again."""


class NoWordsError(RequestError):
    """The text holds nothing to speak."""


class MissingExtraError(RequestError):
    """The request needs one of tts's extras, which is not installed."""


class ModelError(TtsError):
    """A model's file is missing, damaged or not what its config describes."""


class DownloadError(TtsError):
    """A file could not be fetched. `unreachable` means that no other file could be either."""

    def __init__(self, message: str, *, unreachable: bool = False) -> None:
        super().__init__(message)
        self.unreachable = unreachable


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence offering the known names nearest to `name`, or nothing."""
    from difflib import get_close_matches

    by_fold = {each.casefold(): each for each in known}
    name = name.casefold()
    near = [each for each in by_fold if len(name) > 2 and name in each] + get_close_matches(name, by_fold)
    names = [by_fold[each] for each in dict.fromkeys(near)][:3]
    return f" Did you mean {' or '.join(names)}?" if names else ""


def either(names: Iterable[str]) -> str:
    """As "a, b or c"."""
    *rest, last = names
    return f"{', '.join(rest)} or {last}" if rest else last
