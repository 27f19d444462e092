import dataclasses
import json
from pathlib import Path

import mutagen
import numpy as np
import pytest
import soundfile

import tts_cli
from tests.support.books import png, write_epub
from tests.support.tone import said
from tts_cli.config.request import Request


def test_the_stream_joins_up_to_the_whole_and_to_the_commands_file(tts):
    whole = tts_cli.synthesize("First this. Then that.", engine="tone", seed=3)
    chunks = list(tts_cli.stream(iter(["First th", "is. Then that."]), engine="tone", seed=3))
    assert len(chunks) > 2 and np.array_equal(
        np.concatenate([chunk.samples for chunk in chunks]), whole.samples
    )
    whole.save("api.wav")
    tts("synth", "First this. Then that.", "-e", "tone", "--seed", 3, "-o", "cli.wav")
    assert np.array_equal(soundfile.read("api.wav")[0], soundfile.read("cli.wav")[0])


def test_a_wrong_request_raises_at_the_call():
    with pytest.raises(tts_cli.RequestError, match="alba"):
        tts_cli.stream("Hi.", voice="alab")
    with pytest.raises(TypeError, match="voice"):
        tts_cli.stream("Hi.", vioce="alba")


def test_a_request_survives_json():
    request = Request(voice="alba", settings={"steps": 2})
    assert Request(**json.loads(json.dumps(dataclasses.asdict(request)))) == request


@pytest.fixture
def book():
    chapters = [f"<h1>Part {name}</h1><p>It is {name}. It goes on.</p>" for name in ("red", "green", "blue")]
    write_epub("book.epub", chapters, cover=png())
    return Path("book.epub")


def test_a_document_becomes_the_file_and_subtitles_that_the_command_makes(tts, book):
    result = tts_cli.synthesize_to_file(
        book,
        "api.mp3",
        engine="tone",
        seed=1,
        chapters=[1, 3],
        subtitles="api.srt",
        title="Mine",
        bitrate="48k",
    )
    flags = ["-e", "tone", "--seed", 1, "--chapters", "1,3", "--title", "Mine", "--bitrate", "48k"]
    printed = tts("synth", "-f", book, "-o", "cli.mp3", "--subtitles", "cli.srt", "--json", *flags).stdout
    assert Path("api.mp3").read_bytes() == Path("cli.mp3").read_bytes()
    subtitles = Path("api.srt").read_text()
    assert subtitles == Path("cli.srt").read_text()
    assert "blue" in subtitles and "green" not in subtitles
    assert result.keys() == json.loads(printed).keys()
    assert result["audio_seconds"] == json.loads(printed)["audio_seconds"]
    tags = mutagen.File("api.mp3").tags
    assert [mark.sub_frames["TIT2"].text[0] for mark in tags.getall("CHAP")] == ["Part red", "Part blue"]


def test_a_folder_gets_a_file_a_chapter(book):
    result = tts_cli.synthesize_to_file(book, "parts/", engine="tone", format="flac")
    assert result["files"] == [str(path) for path in sorted(Path("parts").glob("*.flac"))]
    assert len(result["files"]) == 3


def test_a_str_is_spoken_even_if_it_names_a_file(book, monkeypatch, home):
    monkeypatch.setenv("TONE_LOG", str(home / "log"))
    tts_cli.synthesize(str(book), engine="tone", verbatim=True)
    assert said(home / "log") == ["book.epub"]


def test_progress_climbs_through_the_chapters_to_the_whole(book):
    seen = []
    result = tts_cli.synthesize_to_file(book, "a.wav", engine="tone", progress=seen.append)
    assert all(isinstance(progress, tts_cli.Progress) for progress in seen)
    assert list(dict.fromkeys(progress.title for progress in seen)) == ["Part red", "Part green", "Part blue"]
    characters = [progress.characters for progress in seen]
    assert (
        characters == sorted(characters) and 0 < characters[0] < characters[-1] == seen[-1].total_characters
    )
    assert seen[-1].seconds == pytest.approx(result["audio_seconds"], abs=0.01)


def test_a_callback_that_raises_stops_the_run_and_it_can_be_resumed(book, monkeypatch, home):
    def cancel(progress):
        if progress.chapter == 3:
            raise InterruptedError

    monkeypatch.setattr("tts_cli.pipeline.resume.store.WORTH_KEEPING", 0)
    with pytest.raises(InterruptedError):
        tts_cli.synthesize_to_file(book, "a.wav", engine="tone", seed=1, progress=cancel)
    assert not Path("a.wav").exists()
    monkeypatch.setenv("TONE_LOG", str(home / "log"))
    tts_cli.synthesize_to_file(book, "a.wav", engine="tone", seed=1, resume=True)
    assert said(home / "log") and "It is red." not in " ".join(said(home / "log"))
    tts_cli.synthesize_to_file(book, "b.wav", engine="tone", seed=1)
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes()


def test_a_failed_segment_raises_and_names_what_was_kept():
    with pytest.raises(tts_cli.TtsError, match="incomplete"):
        tts_cli.synthesize_to_file("Fine.\n\nNow mute.", "a.wav", engine="tone")
    assert not Path("a.wav").exists()


@pytest.mark.parametrize(
    "output, options, mentions",
    [
        ("-", {}, "stream"),
        ("book.epub", {"format": "wav"}, "book.epub"),
        ("a.wav", {"title": "Mine"}, "mp3"),
        ("a.wav", {"subtitles": "a.txt"}, "srt"),
        ("a.wav", {"chapters": "9"}, "3"),
    ],
)
def test_a_wrong_request_for_a_file_writes_nothing(book, output, options, mentions):
    before = sorted(Path().iterdir())
    with pytest.raises(tts_cli.RequestError, match=mentions):
        tts_cli.synthesize_to_file(book, output, engine="tone", **options)
    assert sorted(Path().iterdir()) == before


def test_the_listings_are_the_commands(tts, book):
    def rows(*arguments):
        return [json.loads(line) for line in tts(*arguments, "--json").stdout.splitlines()]

    assert tts_cli.list_chapters(book, speed=2) == rows("chapters", book, "--speed", 2)
    assert tts_cli.list_voices(lang="eo") == rows("voices", "--lang", "eo")
    assert [row["name"] for row in tts_cli.list_voices(engine="tone", lang="eo")] == ["piping", "shrill"]
    found = tts_cli.list_voices("british", gender="male")
    assert found == rows("voices", "british", "--gender", "male")
    assert "bm_george" in [row["name"] for row in found]
    assert tts_cli.list_voices("martian") == []
