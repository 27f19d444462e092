"""The values that a tab offers. Nothing here loads a model or touches the network."""

from collections.abc import Iterable
from typing import Any

import click
from click.shell_completion import CompletionItem

from engines import languages as language_tags
from engines import registry
from tts_cli.config.options import OPTIONS
from tts_cli.config.request import Request
from tts_cli.models import listings, search
from tts_cli.planning.candidates import candidates
from tts_cli.planning.choice import Choice
from tts_cli.voices import saved


def files(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    return [CompletionItem(word, type="file")]


def choices(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    return _matching(word, ((choice, "") for choice in OPTIONS[param.name or ""].choices))


def engines(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    return _matching(word, ((engine.name, engine.summary) for engine in registry.installed()))


def models(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    if word.startswith((".", "/", "~")):
        return files(context, param, word)
    rows = listings.models(_typed(context, "engine", "lang"))
    return _matching(word, ((row["name"], row["engine"]) for row in rows))


def recognizers(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    return _matching(word, ((row["name"], row["engine"]) for row in listings.recognizers({})))


def enhancers(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    if word.startswith((".", "/", "~")):
        return files(context, param, word)
    return _matching(word, ((row["name"], row["engine"]) for row in listings.enhancers({})))


def generators(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    if word.startswith((".", "/", "~")):
        return files(context, param, word)
    return _matching(word, ((row["name"], row["engine"]) for row in listings.generators({})))


def downloads(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    rows = listings.all_models(_typed(context, "engine", "lang"))
    return _matching(word, ((row["name"], row["engine"]) for row in rows))


def voices(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    return _matching(word, _voices(word, _typed(context, "engine", "model", "lang")))


def search_words(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    rows = listings.voices(_typed(context, "engine", "model", "lang"))
    return _matching(word, ((each, "") for each in search.vocabulary(rows)))


def genders(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    return _matching(word, ((gender, "") for gender in search.GENDER.choices))


def saved_voices(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    return _matching(word, ((name, "saved") for name in saved.names()))


def cast(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    """The voice in LABEL=VOICE. The other flags do not narrow it, as a cast may mix engines."""
    label, equals, voice = word.partition("=")
    if not equals:
        return []
    return _matching(word, ((f"{label}={name}", about) for name, about in _voices(voice, {})))


def languages(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    offers = []
    for choice in _candidates(context):
        for tag in choice.model.languages:
            offers += [(language_tags.family(tag), ""), (tag, "")]
    return _matching(word, offers)


def settings(context: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    known = (setting for choice in _candidates(context) for setting in choice.engine.settings)
    return _matching(word, ((f"{setting.name}=", setting.help) for setting in known))


def _voices(word: str, filters: dict[str, Any]) -> Iterable[tuple[str, str]]:
    engine, colon, _ = word.rpartition(":")
    if engine:
        filters = filters | {"engine": engine}
    for row in listings.voices(filters):
        yield engine + colon + row["name"], f"{row['engine']}, {row['language']}"


def _candidates(context: click.Context) -> list[Choice]:
    return candidates(Request(**_typed(context, "engine", "model")))


def _typed(context: click.Context, *names: str) -> dict[str, Any]:
    """Those of these options that are on the line, before or after the subcommand."""
    typed = _typed(context.parent, *names) if context.parent else {}
    return typed | {name: context.params[name] for name in names if context.params.get(name)}


def _matching(word: str, offers: Iterable[tuple[str, str]]) -> list[CompletionItem]:
    """`offers` are values with their descriptions, and may repeat."""
    return [
        CompletionItem(value, help=about)
        for value, about in dict(offers).items()
        if value.lower().startswith(word.lower())
    ]
