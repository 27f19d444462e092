"""A client's text in, and encoded audio out, whatever the protocol."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import BinaryIO, cast

import numpy as np

from engines.errors import NoWordsError
from tts_cli.config.reading import reader_options
from tts_cli.config.settings import Settings
from tts_cli.output.formats import Output
from tts_cli.output.sinks import Spout, open_sink
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.run import Run
from tts_cli.server.relay import Body
from tts_cli.text.sources import Source, from_text

SILENCE = 0.25  # seconds, for an input with no words
Watch = Callable[[Chunk], object]


def open_input(text: str | Iterable[str], settings: Settings, name: str, format: str | None = None) -> Source:
    """`name` is what the client calls the text. Its `format` overrides the server's."""
    try:
        return from_text(text, format or settings.get("input_format"), name, **reader_options(settings))
    except NoWordsError:  # a chat client sends every piece of an answer, a lone emoji too
        return Source([], size=0)


def audio_of(run: Run, source: Source, output: Output, watch: Watch = lambda chunk: None) -> Body:
    """`watch` sees each chunk before its bytes are given."""
    return _silence(run, output) if source.size == 0 else _encoded(run, output, watch)


def _encoded(run: Run, output: Output, watch: Watch) -> Body:
    """The first bytes wait for the first speech, and for its verdict if it is verified."""
    pipe = Spout()
    has_begun = False
    with (
        open_sink(output, run.sample_rate, cast(BinaryIO, pipe)) as write,
        closing(run.chunks()) as chunks,
    ):
        for chunk in chunks:
            watch(chunk)
            write(chunk.samples)
            if not run.header.recognizer:
                has_begun = run.first_audio_seconds is not None
            elif chunk.finishes and not has_begun:
                run.check()
                has_begun = True
            yield pipe.drain() if has_begun else b""
    if not has_begun:
        run.check()
    yield pipe.drain()
    run.check()


def _silence(run: Run, output: Output) -> Body:
    pipe = Spout()
    with open_sink(output, run.sample_rate, cast(BinaryIO, pipe)) as write:
        write(np.zeros(round(SILENCE * run.sample_rate), np.float32))
    yield pipe.drain()
