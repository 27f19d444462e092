import asyncio
import io
import json
import random
from contextlib import suppress

from wyoming.event import Event, write_event

from engines.errors import RequestError
from tts_cli.server.wyoming.events import EVENT_BYTES, options_of, read_event, text_of

VALUES = None, True, -1, 2, 1.5, 10**30, "", "ssml", "é\ud83d", [], [1], {}, {"name": [1]}, {"speaker": 2}


async def read(encoded):
    reader = asyncio.StreamReader(EVENT_BYTES)
    reader.feed_data(encoded)
    reader.feed_eof()
    return await read_event(reader)


def encode(event):
    file = io.BytesIO()
    write_event(event, file)
    return file.getvalue()


def test_what_the_package_writes_is_read_back():
    for event in (
        Event("describe"),
        Event("synthesize", {"text": "Grüße\n你好"}),
        Event("x", {"a": 1}, b"\n\0"),
    ):
        assert asyncio.run(read(encode(event))) == event


def test_the_longest_text_fits_with_every_character_escaped():
    text = "🙂" * 4096
    line = json.dumps({"type": "synthesize", "data": {"text": text}})
    assert text_of(asyncio.run(read(line.encode()))) == text


def test_a_damaged_event_is_read_or_refused_and_nothing_else():
    chance = random.Random(1)
    good = encode(Event("synthesize", {"text": "Hi.", "voice": {"name": "hum"}}, b"abc"))

    def damaged():
        at = chance.randrange(len(good))
        yield good[:at] + chance.randbytes(chance.randrange(3)) + good[at + chance.randrange(3) :]
        data = {name: chance.choice(VALUES) for name in ("text", "voice", "text_format")}
        name = chance.choice(["type", "data", "data_length", "payload_length", "version"])
        yield json.dumps({"type": "synthesize", "data": data, name: chance.choice(VALUES)}).encode()

    async def accepted():
        count = 0
        for encoded in (each for _ in range(1000) for each in damaged()):
            with suppress(RequestError):
                event = await read(encoded)
                options_of(event)
                count += isinstance(text_of(event), str)
        return count

    assert 0 < asyncio.run(accepted()) < 1000
