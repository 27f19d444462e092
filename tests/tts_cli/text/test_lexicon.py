import os

import pytest

from tts_cli.text import lexicon
from tts_cli.text.spelling import rules_for, spell


def said(text, entries, rules=()):
    return "".join(span.spoken for span in spell(text, [lexicon.as_rule(entries, rules)]))


def test_a_lexicon_replaces_whole_words_in_one_pass(spoken, tmp_path, home):
    (tmp_path / "words").write_text("# names\ncat = dog\ndog = wolf\nC# = C sharp\nK3 = K 3\n")
    expected = ["dog, wolf, category, C sharp and K three."]
    assert spoken("Cat, dog, category, C# and K3.", "--lexicon", "words") == expected
    (home / "config.toml").write_text(f"lexicon = '{tmp_path / 'words'}'")
    assert spoken("Cat, dog, category, C# and K3.") == expected


def test_a_bad_lexicon_line_is_named(tts, tmp_path):
    (tmp_path / "words").write_text("a = b\nnonsense\n")
    assert tts("synth", "Hi", "--dry-run", "--lexicon", "words").fails(2, "Line 2", "nonsense")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("New York, New Yorker, New", "A, B Yorker, B"),
        ("sql SQL Sql", "C D C"),
        ("O’Neil .NET", "E F"),
        ("去银行了", "去G了"),
        ("new Newt", "new Newt"),
    ],
)
def test_the_longest_entry_in_the_closest_case_wins(text, expected):
    entries = {"New York": "A", "New": "B", "sql": "C", "SQL": "D", "O'Neil": "E", ".NET": "F", "银行": "G"}
    assert said(text, entries) == expected


def test_only_a_reading_that_is_used_is_spelled_and_only_once(monkeypatch):
    spelled = []
    monkeypatch.setattr(lexicon, "spell", lambda text, rules: spelled.append(text) or spell(text, rules))
    entries = {f"part{number}": f"item {number}" for number in range(5000)}
    for _ in range(2):
        assert said("part12 and part12", dict(entries), rules_for("en")) == "item twelve and item twelve"
    assert spelled == ["item 12"]


def test_changed_entries_give_a_new_rule():
    entries = {"cat": "dog"}
    assert said("cat", entries) == "dog"
    entries["cat"] = "fox"
    assert said("cat", entries) == "fox"


@pytest.mark.posix("/dev/fd")
def test_a_pipe_serves_every_reader_and_the_next_pipe_is_read_anew():
    for reading in ("dog", "fox"):
        out, into = os.pipe()
        os.write(into, f"cat = {reading}\n".encode())
        os.close(into)
        assert [lexicon.read_lexicon(f"/dev/fd/{out}") for _ in range(2)] == [{"cat": reading}] * 2
        os.close(out)


def test_an_edited_file_is_read_again(tmp_path):
    for reading in ("dog", "fox"):
        (tmp_path / "words").write_text(f"cat = {reading}\n")
        assert lexicon.read_lexicon("words") == {"cat": reading}
