"""A text, whole or arriving, as audio events."""

import threading
from collections.abc import Generator, Iterable
from contextlib import closing

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import Event

from engines.errors import RequestError
from tts_cli.output.formats import Output
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.failures import VoiceError
from tts_cli.server.reply import audio_of, open_input
from tts_cli.server.wyoming.events import SpeechOptions

WIDTH, CHANNELS = 2, 1  # s16le, mono
CHUNK_BYTES = 8192


def audio_events(
    options: SpeechOptions, text: str | Iterable[str], catalogue: Catalogue, cancelled: threading.Event
) -> Generator[Event, None, None]:
    """A failure is raised before audio-stop, which tells a client that it has everything."""
    source = open_input(text, catalogue.settings, "The text", "ssml" if options.is_ssml else None)
    try:
        plan = catalogue.plan({"voice": _voice(options, catalogue), "lang": options.language}, source)
    except RequestError as error:  # Home Assistant does not show it
        raise VoiceError(str(error)) from error
    run = catalogue.start(plan, source, cancelled)
    rate = run.sample_rate
    has_begun = False
    with closing(audio_of(run, source, Output(None, "pcm"))) as parts:
        for part in parts:
            if part and not has_begun:
                has_begun = True
                yield AudioStart(rate, WIDTH, CHANNELS).event()
            for start in range(0, len(part), CHUNK_BYTES):
                yield AudioChunk(rate, WIDTH, CHANNELS, part[start : start + CHUNK_BYTES]).event()
    yield AudioStop().event()


def _voice(options: SpeechOptions, catalogue: Catalogue) -> str | None:
    if not options.speaker:
        return options.voice
    name = options.voice or "default"
    if name == "default":
        name = catalogue.default.choice.voice_name or name
    return f"{name.partition('/')[0]}/{options.speaker}"
