"""`speak` and `astream`."""

import asyncio
import subprocess
import sys
import threading
import time
from queue import Queue

import numpy as np
import pytest

import tts_cli
from tests.support.processes import until
from tests.support.sound import NEEDS, sounds
from tests.support.tone import said
from tts_cli.playback import queue
from tts_cli.playback.channel import ask

LONG = "This lasts a second. " + "And this one goes on and on, for three seconds, to its end. " * 20


def aloud(test):
    return pytest.mark.slow(pytest.mark.needs(*NEEDS)(test))


def run(code):
    """In a process of its own, as PortAudio reads its settings once."""
    program = f"import time, tts_cli\nLONG = {LONG!r}\n{code}"
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)


async def collected(text, **options):
    return [chunk async for chunk in tts_cli.astream(text, engine="tone", seed=1, **options)]


def test_astream_gives_what_stream_gives_also_for_several_at_once():
    async def pieces():
        for piece in ("One is fir", "st. Two is ", "next."):
            await asyncio.sleep(0)
            yield piece

    async def three():
        text = "One is first. Two is next."
        return await asyncio.gather(collected(text), collected(pieces()), collected(iter([text])))

    whole = tts_cli.synthesize("One is first. Two is next.", engine="tone", seed=1).samples
    for chunks in asyncio.run(three()):
        assert np.array_equal(np.concatenate([chunk.samples for chunk in chunks]), whole)


def test_astream_sounds_while_text_is_awaited_and_a_cancel_ends_the_wait_and_the_work(tone_log):
    ended = []

    async def pieces():
        try:
            yield "The first is whole. The second is"
            await asyncio.Event().wait()
        finally:
            ended.append(True)

    async def listen(heard):
        async for chunk in tts_cli.astream(pieces(), engine="tone"):
            heard.append(len(chunk.samples) / chunk.sample_rate)

    async def main():
        heard = []
        task = asyncio.create_task(listen(heard))
        while sum(heard) < 1:
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.sleep(0.05)
        assert ended

    threads = set(threading.enumerate())
    asyncio.run(main())
    until(lambda: set(threading.enumerate()) <= threads)
    assert said(tone_log) == ["The first is whole."]


def test_astream_raises_a_wrong_request_and_its_texts_error():
    async def broken():
        yield "One. "
        raise ZeroDivisionError

    with pytest.raises(tts_cli.RequestError, match="nobody"):
        asyncio.run(collected("Hi.", voice="nobody"))
    with pytest.raises(ZeroDivisionError):
        asyncio.run(collected(broken()))


def test_speak_refuses_a_wrong_request_at_once_and_can_be_stopped_before_any_text_comes():
    with pytest.raises(tts_cli.RequestError, match="nobody"):
        tts_cli.speak("Hi.", engine="tone", voice="nobody")
    pieces = Queue()
    speech = tts_cli.speak(iter(pieces.get, None), engine="tone")
    with pytest.raises(TimeoutError):
        speech.wait(0.05)
    assert speech.stop()["status"] == "interrupted" and speech.is_done and not queue.names()
    pieces.put(None)


@aloud
def test_speeches_take_turns_and_a_program_that_ends_is_heard_out(recording):
    done = run(
        "first = tts_cli.speak('This lasts a second.', engine='tone')\n"
        "tts_cli.speak('Short one.', engine='tone')\n"
        "result = first.wait()\n"
        "assert (result['status'], result['heard'], first.heard) == ('done', 1, ['This lasts a second.'])"
    )
    time.sleep(0.2)
    assert done.returncode == 0, done.stderr
    assert sounds(recording()) == pytest.approx([1, 0.5], abs=0.06)


@aloud
@pytest.mark.parametrize("ending", ["assert speech.stop()['heard'] == 1", "raise KeyboardInterrupt"])
def test_stop_and_ctrl_c_silence_it(recording, ending):
    done = run(
        f"speech = tts_cli.speak(LONG, engine='tone')\nwhile not speech.heard: time.sleep(0.01)\n{ending}"
    )
    assert "AssertionError" not in done.stderr and 0.9 < sum(sounds(recording())) < 4


@aloud
def test_the_player_steers_it_and_a_stop_leaves_the_program_running(recording):
    results = []
    code = "assert tts_cli.speak(LONG, engine='tone').wait()['status'] == 'interrupted'"
    program = threading.Thread(target=lambda: results.append(run(code)))
    program.start()
    until(lambda: sounds(recording()))
    assert ask("pause")["state"] == "paused" and ask("next")["index"] >= 1 and queue.stop_all() == 1
    program.join()
    assert results[0].returncode == 0, results[0].stderr


@aloud
def test_a_failure_that_nobody_waits_for_is_told(recording):
    assert "the engine broke" in run("tts_cli.speak('A crash.', engine='tone')").stderr
