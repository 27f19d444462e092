"""Choose the model that --enhance and --denoise use."""

from engines.enhancement import Enhancer
from engines.errors import RequestError, suggest
from engines.registry import ENHANCERS
from tts_cli.planning.auxiliary import Auxiliary


class EnhancerChoice(Auxiliary[Enhancer]):
    pass


def listed() -> list[EnhancerChoice]:
    return [EnhancerChoice(each, model) for each in ENHANCERS.installed() for model in each.models()]


def find(name: str) -> EnhancerChoice | None:
    found = (
        EnhancerChoice(each, model) for each in ENHANCERS.installed() for model in each.find_models(name, {})
    )
    return next(found, None)


def choose_enhancer(name: str | None) -> EnhancerChoice:
    """The one that --enhancer names, or else the first."""
    choice = find(name) if name else next(iter(listed()), None)
    if choice:
        return choice
    if not name:
        raise RequestError("No enhancer is installed. Reinstall tts.")
    known = [each.model.name for each in listed()]
    raise RequestError(
        f"Unknown --enhancer {name!r}.{suggest(name, known)} Give {', '.join(known)}, or a folder laid out as its repo."
    )
