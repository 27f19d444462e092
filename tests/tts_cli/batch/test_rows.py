from pathlib import Path

import pytest

ROWS = [("007", "Hello, café.", 1.25), ("b", 'Say "hi"\nagain.', 1.0)]
BODY = '007{0}"Hello, café."{0}{1}\nb{0}"Say ""hi""\nagain."{0}\n'


def check(tts, content, name="a.csv", *flags, encoding="utf-8"):
    Path(name).write_bytes(content.encode(encoding))
    return tts("batch", name, "-o", "out", "-e", "tone", "--dry-run", "--json", *flags)


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.csv", "id,text,speed\n" + BODY.format(",", "1.25"), "utf-8-sig"),
        (
            "a.csv",
            "sep=;\nPrompts, final;;\n\n ID ;Text; Speed\n;;\n" + BODY.format(";", "1,25") + ";;\n",
            "cp1252",
        ),
        ("a.txt", ("id\ttext\tspeed\tnotes\n" + BODY.format("\t", "1.25")).replace("\n", "\r\n"), "utf-16"),
        (
            "a.jsonl",
            '{"id":"007","text":"Hello, café.","speed":1.25}\n\n'
            '{"ID":"b","text":"Say \\"hi\\"\\nagain.","speed":null,"x":[]}',
            "utf-8",
        ),
    ],
)
def test_sheets_are_read_as_they_are_exported(tts, name, content, encoding):
    assert [
        (row["id"], row["text"], row["speed"]) for row in check(tts, content, name, encoding=encoding).rows
    ] == ROWS


def test_plain_lines_and_one_column_keep_their_commas_and_quotes(tts):
    lines = ["One, two, text, four.", '"Stop," she said.']
    for name, header in (("a.txt", ""), ("a.csv", "text\n")):
        rows = check(tts, header + "\n\n".join(lines), name).rows
        assert [(row["id"], row["text"]) for row in rows] == [("0001", lines[0]), ("0002", lines[1])]


def test_another_column_can_hold_the_text(tts):
    assert check(tts, "id,Prompt\na,Hi.").fails(2, "--text-column", "Prompt")
    assert check(tts, "id,Prompt,text\na,Hi.,no", "a.csv", "--text-column", "prompt").rows[0]["text"] == "Hi."


def test_every_fault_is_listed_with_its_line(tts):
    sheet = 'id,text,voice,speed\na,"Two\nlines.",,\nb,,,\nc,Hi.,hmu,9\nd,Hi, you,,1\ne,"Open,,\nf,Fine.,,\n'
    result = check(tts, sheet)
    faults = {row["line"]: row["error"] for row in result.rows}
    assert result.status == 1 and [line for line, fault in faults.items() if not fault] == [2, 8]
    assert "no text" in faults[4] and "hum" in faults[5] and "speed" in faults[5]
    assert "more cells" in faults[6] and "quote" in faults[7] and "a.csv, line 7" in result.err


@pytest.mark.parametrize("name", ["../x", "/tmp/x", "a/../../x", "a\\..\\x", ".tts/x", "link/x", "x" * 300])
def test_an_id_never_leaves_the_folder(tts, name):
    Path("out").mkdir()
    Path("out/link").symlink_to("..")
    assert [row["status"] for row in check(tts, f"id,text\n{name},Hi.\nsub/ok,Hi.").rows] == [
        "error",
        "valid",
    ]


def test_rows_that_would_share_a_file_anywhere_are_both_refused(tts):
    rows = check(tts, "id,text\nCafé,A.\ncafe\u0301.wav,B.\nc,C.").rows
    assert [row["status"] for row in rows] == ["error", "error", "valid"] and "line 3" in rows[0]["error"]


def test_a_template_names_the_files(tts):
    rows = check(
        tts, "id,text,lang\na,Hi.,de", "a.csv", "--name-template", "{lang}/{n:03}-{voice}-{id}.mp3"
    ).rows
    assert rows[0]["path"] == "out/de/001-hum-a.mp3"
    for template in ("{id.__class__}", "{voice}", "{id", "../{id}"):
        assert check(tts, "text\nHi.", "a.csv", "--name-template", template).fails(2)


def test_a_row_overrides_the_flags_and_a_wrong_flag_is_said_once(tts):
    rows = check(tts, "text,voice,seed\nA.,,\nB.,ryan,5.0", "a.csv", "--seed", 1).rows
    assert [(row["engine"], row["seed"]) for row in rows] == [("tone", 1), ("qwen3", 5)]
    assert check(tts, "A.\nB.", "a.txt", "-v", "hmu").fails(2, "hum")
