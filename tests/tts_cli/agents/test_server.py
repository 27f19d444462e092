"""`tts mcp`, called by the SDK's own client."""

import asyncio
import json
import os
import signal
import subprocess
import time
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import pytest
import soundfile
from mcp import Client, StdioServerParameters

from engines.errors import RequestError
from tests.support.hearing import SENTENCES, hear, word_errors
from tests.support.processes import PROGRAM, until
from tests.support.sound import NEEDS, RATE, sounds
from tts_cli.agents.folder import output_in
from tts_cli.config.settings import Settings
from tts_cli.playback import queue

LONG = "This lasts a second. " + "And this one goes on and on, for three seconds, to its end. " * 20


@asynccontextmanager
async def connected(*flags):
    command = StdioServerParameters(command=PROGRAM, args=["mcp", *flags], env=dict(os.environ))
    async with Client(command) as client:
        yield client


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def result_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


@pytest.mark.posix("links")
def test_the_tools_are_listed_and_save_writes_only_in_its_folder(hub):
    Path("out").mkdir()
    Path("precious.wav").write_text("mine")
    Path("out/link.wav").symlink_to("../precious.wav")
    Path("out/dangling.wav").symlink_to("../absent.wav")
    Path("out/up").symlink_to("..")

    async def session():
        async with connected("-e", "tone", "--folder", "out") as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert tools.keys() == {"speak", "stop", "list_voices", "save"}
            assert list(tools["save"].input_schema["properties"]) == ["text", "name", "voice"]
            found = await result_of(client, "list_voices", search="eo")
            assert [voice["id"] for voice in found["voices"]] == ["piping"]
            saved = await result_of(
                client, "save", text="**Four**\n\n```\nx = 1\n```", name="a", voice="shrill"
            )
            assert soundfile.info(saved["path"]).duration == pytest.approx(0.32, abs=0.06)
            assert saved["voice"] == "shrill" and [each["kind"] for each in saved["notices"]] == ["left_out"]
            for name in (
                "../x.wav",
                os.path.abspath("x.wav"),
                "link.wav",
                "dangling.wav",
                "up/x.wav",
                "a.wav",
            ):
                assert "name" in await refusal(client, "save", text="Hi.", name=name)
            assert "--allow-downloads" in await refusal(client, "speak", text="Hi.", voice="af_heart")
            for voice in (os.path.abspath("precious.wav"), "some/repo", "piper:some/repo", f"{hub.url}/a"):
                await refusal(client, "speak", text="Hi.", voice=voice)
            assert "speed" in await refusal(client, "speak", text="Hi.", speed=2)
            assert "no words" in await refusal(client, "speak", text="...")
            assert "not spoken" in await refusal(client, "save", text="Fine. Then mute.", name="b.wav")

    asyncio.run(session())
    assert sorted(os.listdir()) == ["out", "precious.wav"] and Path("precious.wav").read_text() == "mine"
    assert sorted(os.listdir("out")) == ["a.wav", "dangling.wav", "link.wav", "up"] and not hub.requests


@pytest.mark.parametrize(
    "name", ["", ".", "..", ".hidden.wav", "a\\b.wav", "c:x.wav", "NUL.wav", "a.sh", "a\n.wav", "~"]
)
def test_a_name_is_only_a_name(name):
    with pytest.raises(RequestError, match="name must"):
        output_in(Path.cwd(), name, Settings.of({}))


def test_wrong_flags_are_refused_at_the_start(tts):
    assert tts("mcp", "--folder", "absent").fails(2, "--folder", "absent")
    assert tts("mcp", "-e", "tone", "-v", "nobody").fails(2, "nobody")


@pytest.mark.slow
@pytest.mark.needs(*NEEDS)
def test_whisper_hears_what_is_spoken_and_save_is_not_offered_with_no_folder(piper, recording):
    async def session():
        async with connected("-e", "piper", "--seed", "1") as client:
            assert "save" not in [tool.name for tool in (await client.list_tools()).tools]
            return await result_of(client, "speak", text=f"# {SENTENCES[0]}\n\n- *{SENTENCES[1]}*")

    result = asyncio.run(session())
    assert result["status"] == "done" and result["heard"] == list(SENTENCES[:2])
    time.sleep(0.2)
    assert word_errors(SENTENCES[:2], hear([np.trim_zeros(recording())], RATE)) <= 0.05


@pytest.mark.slow
@pytest.mark.needs(*NEEDS)
@pytest.mark.parametrize("how", ["tool", "command", "cancel"])
def test_speech_can_be_cut_off_and_says_what_was_heard(recording, shell, how):
    async def session():
        async with connected("-e", "tone") as client:
            calls = [asyncio.create_task(result_of(client, "speak", text=LONG)) for _ in range(2)]
            await asyncio.to_thread(until, lambda: sum(sounds(recording())) > 1.3)
            if how == "cancel":
                for call in reversed(calls):
                    call.cancel()
            elif how == "tool":
                assert await result_of(client, "stop") == {"stopped": 2}
            else:
                await asyncio.to_thread(queue.stop_all)
            results = await asyncio.gather(*calls, return_exceptions=True)
            await asyncio.to_thread(until, lambda: not queue.names())
            assert (await result_of(client, "speak", text="Still here"))["status"] == "done"
            return results

    results = asyncio.run(session())
    first, cut, last = sounds(recording())
    assert (first, last) == pytest.approx((1, 0.5), abs=0.06) and cut < 2.9
    if how != "cancel":
        told = sorted((result["status"], result["heard"]) for result in results)
        assert told == [("interrupted", []), ("interrupted", ["This lasts a second."])]


@pytest.mark.slow
@pytest.mark.needs(*NEEDS)
@pytest.mark.parametrize("is_signalled", [False, True])
def test_stdout_has_only_the_protocol_and_the_speech_ends_with_the_server(recording, shell, is_signalled):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "speak", "arguments": {"text": LONG}}},
    ]
    with shell.start("mcp", "-e", "tone", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        server.stdin.flush()
        until(lambda: sounds(recording()))
        if is_signalled:
            server.send_signal(signal.SIGTERM)
        else:
            server.stdin.close()
        assert server.wait(30) == 130 * is_signalled and not queue.names()
        assert {json.loads(line)["jsonrpc"] for line in server.stdout} == {"2.0"}
