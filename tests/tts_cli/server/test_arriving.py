from queue import Empty

import pytest

from engines.errors import TtsError
from engines.notices import Notices
from tts_cli.server import arriving
from tts_cli.server.arriving import EagerText


def read(monkeypatch, *steps):
    """What the reader gets of these pieces, between which a number is the seconds that pass."""
    text, steps, now = EagerText(), list(steps), 0.0
    queue = text.pieces

    class Pieces:
        put = queue.put

        def get(self, timeout=None):
            nonlocal now
            if steps and not isinstance(steps[0], str):
                seconds = steps.pop(0)
                if timeout is not None and timeout < seconds:
                    raise Empty
                now += seconds
            text.add(steps.pop(0)) if steps else text.end()
            return queue.get()

    text.pieces = Pieces()
    monkeypatch.setattr(arriving, "time", type("Clock", (), {"monotonic": lambda: now}))
    return "".join(text)


@pytest.mark.parametrize(
    "text", ["It is here.", "Hi.", "Is it 5?", "Go!", "So **bold**.", "你好。", "Voilà."]
)
def test_a_pause_at_a_stop_ends_the_sentence(monkeypatch, text):
    assert read(monkeypatch, *text, 0.1) == f"{text} "


@pytest.mark.parametrize("text", ["Pi is 3.", "See www.example.", "The U.", "At a@b.", "Use `os.", "And"])
def test_a_point_that_may_be_within_a_word_waits_for_what_follows(monkeypatch, text):
    assert read(monkeypatch, text, 9, "x") == f"{text}x"


def test_a_slow_client_must_pause_for_longer_and_a_wrong_guess_is_told(monkeypatch):
    with (notices := Notices()).collecting():
        assert read(monkeypatch, "See", 0.3, " example", 0.3, ".", 0.5, "com") == "See example.com"
        assert read(monkeypatch, "One.", 9, "Two.", 0.1, "Three") == "One. Two. Three"
        assert not notices.kept
        assert read(monkeypatch, "See", 0.3, " example", 0.3, ".", 0.7, "com") == "See example. com"
    assert "'example.'" in notices.kept[0].message


def test_an_abandoned_text_does_not_end_as_a_whole_one_would():
    text = EagerText()
    text.add("Half of")
    text.abandon()
    with pytest.raises(TtsError):
        list(text)
