import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from tts_cli.playback import bookmarks
from tts_cli.playback.bookmarks import Bookmark, Bookmarks, mark
from tts_cli.text.letters import letters

FORMATS = Path(__file__).parents[2] / "formats"


def prose(seed, count=200):
    chance = random.Random(seed)
    words = ["".join(chance.choices("abcdefghij", k=chance.randint(2, 8))) for _ in range(300)]
    return [" ".join(chance.choices(words, k=chance.randint(6, 20))) + "." for _ in range(count)]


def place(sentences, index):
    return len(letters(" ".join(sentences[:index])))


def keep(name, sentences, index):
    Bookmarks(name).keep(mark(letters(" ".join(sentences)), place(sentences, index)))


def find(name, sentences):
    return Bookmarks(name).find(letters(" ".join(sentences)))


@pytest.mark.parametrize("seed", range(20))
def test_the_sentence_is_found_after_edits_anywhere_and_under_a_new_name(seed):
    chance = random.Random(seed)
    sentences = prose(seed)
    index = chance.randrange(len(sentences))
    keep("/old", sentences, index)
    for new in prose(-1 - seed, 10):
        at = chance.randrange(len(sentences))
        if chance.random() < 0.5:
            sentences.insert(at, new)
            index += at <= index
        elif at != index:
            del sentences[at]
            index -= at < index
    assert find("/old", sentences) == find("/new", sentences) == place(sentences, index)


def test_if_the_sentence_itself_was_rewritten_what_took_its_place_is_found():
    sentences = prose(0)
    keep("/book", sentences, 100)
    sentences[100] = "Quite other words."
    assert find("/book", sentences[5:]) == place(sentences[5:], 95)


def test_of_sentences_that_are_alike_the_right_one_is_found():
    sentences = prose(0)
    sentences[50] = sentences[120] = sentences[150] = "And the refrain comes round again, as it always does."
    keep("/song", sentences, 120)
    assert find("/song", sentences[60:]) == place(sentences[60:], 60)


def test_another_text_has_no_place_even_under_the_same_name():
    keep("/article", prose(0), 100)
    assert find("/article", prose(1)) is None and find("/other", prose(1)) is None


def test_a_text_that_was_finished_has_no_place_though_its_old_name_had_one():
    keep("/old", prose(0), 100)
    os.utime(Bookmarks("/old").path, (1, 1))
    Bookmarks("/new").keep(Bookmark(0, []))
    assert find("/new", prose(0)) is None


def test_the_store_is_private_and_bounded_and_holds_no_text(monkeypatch):
    monkeypatch.setattr(bookmarks, "MOST", 3)
    for number in range(5):
        keep(f"/secret-{number}", ["Secret words.", *prose(number)], 1)
        os.utime(Bookmarks(f"/secret-{number}").path, (number, number))
    folder = Bookmarks("").folder
    assert [find(f"/secret-{number}", prose(number)) for number in range(5)] == [None, None, 0, 0, 0]
    assert sys.platform == "win32" or not folder.stat().st_mode & 0o77
    assert "secret" not in "".join(path.name + path.read_text() for path in folder.iterdir()).lower()


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1, "offset": 1, "windows": [[7, -1]]}', "\0"])
def test_a_damaged_bookmark_is_passed_over(content):
    keep("/book", prose(0), 100)
    Bookmarks("/other").path.write_text(content)
    assert find("/book", prose(0)) == place(prose(0), 100)


def test_version_1_opens():
    Bookmarks("").folder.mkdir(parents=True)
    shutil.copy(FORMATS / "bookmark-v1.json", Bookmarks("/tale").path)
    tale = ["The ferry left at dawn.", "Nobody on board knew the way.", "By noon the fog had lifted."]
    assert find("/tale", tale) == place(tale, 1)
