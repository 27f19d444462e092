"""What to say would work, after a refusal. Each suggestion is tried first."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from engines.errors import RequestError, either
from tts_cli.config.request import Request
from tts_cli.planning.candidates import listed
from tts_cli.planning.choice import Choice
from tts_cli.planning.precedence import is_meant

MOST_OTHERS = 4


@dataclass(eq=False)
class Refusal(RequestError):
    """One that another engine or model may not give."""

    complaint: str
    pool: Sequence[Choice]  # that cannot
    may_serve: Callable[[Choice], object]  # a quick test, which spares trying most models
    option: Mapping[str, Any] = field(default_factory=dict)  # the one at fault, if it is worth having alone
    lang: str | None = None  # to be given too
    otherwise: str = " See `tts models`."


def advice(refusal: Refusal, request: Request, attempt: Callable[[Request], Choice | None]) -> str:
    """Name a model that honours the request, or else the option at fault, and the other engines that have one."""
    tried = {choice.engine for choice in refusal.pool}
    own = {engine for engine in tried if not engine.yields} or tried

    def distance(c: Choice) -> tuple[bool, ...]:
        designs = c.designs and "instruct" in c.model.accepts
        return c.engine not in own, not is_meant(request, c.engine), not designs

    choices = sorted(filter(refusal.may_serve, listed()), key=distance)
    lang = f" --lang {refusal.lang}" if refusal.lang else ""
    tries = [(replace(request, lang=refusal.lang or request.lang), "would work", "So would")]
    if refusal.option:
        tries.append((Request(**refusal.option), "does, without the other flags", "So does"))
    for wanted, ending, also in tries:
        flags: dict[str, str] = {}
        for choice in choices:
            engine = choice.engine.name
            found = (
                None if engine in flags else attempt(replace(wanted, engine=engine, model=choice.model.name))
            )
            if found:
                needs_model = not flags or wanted.model or not attempt(replace(wanted, engine=engine))
                flags[engine] = f"-e {engine}" + (f" -m {found.model.name}" if needs_model else "") + lang
                if wanted.speaker_file and found.model.shortest_clip:
                    flags[engine] += f" (given a clip of over {found.model.shortest_clip:g} s)"
        if flags:
            first, *others = flags.values()
            return f" {first} {ending}." + (f" {also} {either(others[:MOST_OTHERS])}." if others else "")
    return refusal.otherwise
