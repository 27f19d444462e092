import csv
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


@pytest.mark.parametrize(
    "name",
    [
        "../x",
        "/tmp/x",
        "a/../../x",
        "a\\..\\x",
        ".tts/x",
        pytest.param("link/x", marks=pytest.mark.posix("links")),
        "x" * 300,
    ],
)
def test_an_id_never_leaves_the_folder(tts, name):
    Path("out").mkdir()
    if "link" in name:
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
    assert Path(rows[0]["path"]) == Path("out/de/001-hum-a.mp3")
    for template in ("{id.__class__}", "{voice}", "{id", "../{id}"):
        assert check(tts, "text\nHi.", "a.csv", "--name-template", template).fails(2)


def test_a_row_overrides_the_flags_and_a_wrong_flag_is_said_once(tts):
    rows = check(tts, "text,voice,seed\nA.,,\nB.,ryan,5.0", "a.csv", "--seed", 1).rows
    assert [(row["engine"], row["seed"]) for row in rows] == [("tone", 1), ("qwen3", 5)]
    assert check(tts, "A.\nB.", "a.txt", "-v", "hmu").fails(2, "hum")


def texts(result):
    return [row["text"] for row in result.rows]


@pytest.mark.parametrize("line", ["Text, voice, or video?", "Voice, text, other", "Text; voice; both."])
@pytest.mark.parametrize("at", [0, 2])
def test_a_plain_line_that_names_columns_is_no_header(tts, line, at):
    lines = ["Welcome.", "Pick one.", "Thank you."]
    lines.insert(at, line)
    assert texts(check(tts, "\n".join(lines), "a.txt")) == lines


def test_a_header_below_other_lines_needs_rows_that_fit_it(tts):
    assert len(check(tts, "Hello.\nspeed,text\nGoodbye.", "a.txt").rows) == 3
    assert texts(check(tts, "Prompts\nspeed,text\n1,Goodbye.", "a.txt")) == ["Goodbye."]


def test_a_row_of_prose_does_not_outbid_the_header(tts):
    lines = ["Welcome.", "Text, voice, or video?"]
    assert texts(check(tts, "\n".join(["text", *lines]))) == lines


def test_lines_above_the_header_are_reported(tts):
    assert "header is line 2" in check(tts, "Prompts\nid,text\na,Hi.").err


ANKI = (
    "#separator:Semicolon\n#html:true\n#guid column:1\n#columns:Id;Front;Back\n"
    'g1;"A {{c1::red {{c2::fox}}::animal}}&nbsp;ran. [sound:a.mp3]";<div>Ein</div><b>Fuchs</b>\n'
)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ((), "A red fox ran."),
        (("--text-column", 3), "Ein\n\nFuchs"),
        (("--text-column", "back"), "Ein\n\nFuchs"),
    ],
)
def test_an_anki_export_gives_one_field_without_its_markup(tts, flags, said):
    assert texts(check(tts, ANKI, "a.txt", *flags)) == [said]


def test_a_column_that_is_not_there_is_refused(tts):
    assert check(tts, ANKI, "a.txt", "--text-column", 9).fails(2, "--text-column", "1 to")


@pytest.mark.parametrize("column", ["Front", "1"])
def test_html_in_a_cell_is_not_spoken_and_other_angles_are(tts, column):
    sheet = "Front,Back\nthe <b>pot</b>&nbsp;boils,x\n<i>List<String></i>,x\na <b and R&D &amp; c,x"
    said = texts(check(tts, sheet, "a.csv", "--text-column", column))
    assert said == ["the pot boils", "List<String>", "a <b and R&D & c"]


def test_what_a_cell_leaves_out_is_counted_or_kept(tts):
    sheet = "text\nA <img alt='red fox'> ran."
    assert "a.csv: left out 1 picture's text (2 words)" in check(tts, sheet).err
    assert texts(check(tts, sheet, "a.csv", "--everything")) == ["A red fox ran."]


def test_lj_speech_metadata_needs_no_header(tts):
    sheet = 'B-01|"On 2 hills|"On two hills\nB-02|it snowed."|it snowed."\n'
    rows = check(tts, sheet).rows
    assert [(row["id"], row["text"]) for row in rows] == [("B-01", '"On two hills'), ("B-02", 'it snowed."')]
    assert texts(check(tts, sheet, "a.csv", "--text-column", 2))[0] == '"On 2 hills'


def test_an_id_before_a_pipe_needs_no_digit(tts):
    assert texts(check(tts, "clip_a|Hello.\nclip_b|Bye.")) == ["Hello.", "Bye."]


def test_a_column_by_number_needs_no_header(tts):
    assert texts(check(tts, 'dog,"Hund, der"\ncat,Katze', "a.csv", "--text-column", 2)) == [
        "Hund, der",
        "Katze",
    ]


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("a.tsv", 'id\ttext\na\t"Stop, he said.\nb\tSecond row.\nc\tShe ended it."\nd\tLast.\n'),
        ("a.csv", 'text,id\n"Stop.,a\nSecond row.,b\nShe ended it.",c\nLast.,d\n'),
        ("a.csv", 'id; text\na; "Stop.\n\nc; She ended it."\nd; Last.\n'),
    ],
)
def test_a_quote_that_swallows_rows_is_named(tts, name, sheet):
    Path(name).write_text(sheet)
    done = tts("batch", name, "-o", "out", "-e", "tone", "--dry-run", "--json")
    assert done.status == 1 and [row["status"] for row in done.rows] == ["error", "valid"]
    assert "line 2: A quote that opens here closes only on line 4" in done.err


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann, hello;\n\tit cost 1,000 pounds; or more, I think,\nBob",
        "Line one,\nline two;\nend",
        'She left.\n"Wait," he said.',
        "你好,世界;朋友\n再见,朋友",
    ],
)
def test_a_cell_may_hold_lines_of_prose(tts, delimiter, text):
    with open("a.csv", "w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), ("a", text)])
    assert [row["text"] for row in tts("batch", "a.csv", "-o", "out", "--dry-run", "--json").rows] == [text]


def test_the_text_column_is_one_column(tts):
    Path("a.csv").write_text("front,back\nHund,dog\n")
    done = tts("batch", "a.csv", "-o", "out", "--text-column", "front,back", "--dry-run")
    assert done.fails(2, "takes one column", "--text-column back")
    Path("a.csv").write_text("Phrase, in English\nThe dog.\nThe cat.\n")
    assert tts("batch", "a.csv", "-o", "out", "--text-column", "Phrase, in English", "--dry-run").status == 0
