import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from engines.errors import RequestError
from tts_cli.text.decode import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("感谢您的耐心等待，再见。\r\n", "gbk"),
        ("Доброе утро.\r\n", "koi8_r"),
        ("Спасибо за звонок.\r\n", "cp866"),
        ("こんにちは、世界。\n", "shift_jis"),
        ("It’s fine.\n", "cp1252"),
        ("Add ½ cup of milk.\n", "cp1252"),
        ("Mon cœur bat pour ma sœur.\n", "iso8859_15"),
        ("Właśnie wróciłem z pracy, bo świat jest dziś męczący.\n", "iso8859_2"),
        ("Все люди рождаются свободными и равными.\n", "iso8859_5"),
        ('<meta charset="iso-8859-2">Łódź\n', "iso8859_2"),
        ('<meta charset="iso-8859-1">Perché è così…\n', "cp1252"),
    ],
)
@pytest.mark.parametrize("size", [1, 1000])
def test_short_legacy_text_is_read_from_a_file_or_a_trickle(text, encoding, size):
    data = text.encode(encoding)
    opening = data.find(b">") + 1  # a declaration comes with the first letters
    blocks = [
        data[: opening + size + 8],
        *(data[at : at + size] for at in range(opening + size + 8, len(data), size)),
    ]
    assert "".join(decode(blocks, "test")) == text


def test_a_pipe_is_judged_by_its_first_block_that_is_not_ascii():
    def pipe():
        yield b"Plain so far.\n"
        yield "Добрый вечер, друзья.\n".encode("cp1251")
        raise AssertionError("read too far")

    pieces = decode(pipe(), "stdin")
    assert [next(pieces), next(pieces)] == ["Plain so far.\n", "Добрый вечер, друзья.\n"]


def test_a_guess_is_never_made_in_silence(tts):
    Path("a.txt").write_bytes("Доброе утро.".encode("koi8_r"))
    assert "as koi8-r. If that is wrong, name its --encoding" in tts("synth", "-f", "a.txt", "--dry-run").err


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_bytes_that_do_not_decode_are_refused_with_their_place(encoding):
    with pytest.raises(RequestError, match=r"not utf-8 text, near 'it.s'\. Name its --encoding"):
        list(decode(["café ".encode(), b"it\x92s"], "test", encoding))


def test_rtf_is_refused_with_a_way_to_convert_it(tts):
    Path("a.rtf").write_text(r"{\rtf1\ansi Hello.\par}")
    assert tts("synth", "-f", "a.rtf", "--dry-run").fails(2, "RTF", "pandoc")


def test_odt_and_old_word_files_are_refused_with_a_way_to_convert_them(tts):
    with zipfile.ZipFile("a.odt", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.text")
    assert tts("synth", "-f", "a.odt", "--dry-run").fails(2, "ODT", "Save it as DOCX")
    Path("a.doc").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
    assert tts("synth", "-f", "a.doc", "--dry-run").fails(2, "old", "Save it as DOCX")


def test_plain_utf8_loads_no_library():
    Path("a.txt").write_text("Café.", "utf-8")
    code = (
        "import sys; from tts_cli.text.sources import from_file; from_file('a.txt');"
        "sys.exit(bool({'chardet', 'turbohtml', 'markdown_it'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_utf16_with_no_mark_and_only_ascii_is_not_taken_for_utf8():
    text = "The tide turns at noon.\n"
    assert "".join(decode([text.encode("utf-16-le")], "test")) == text
