import json
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from engines.contract import Phonemes, Phonemizer, Segment
from tests.support.books import write_epub
from tests.tts_cli.text.marked import cut
from tts_cli.text.clauses import halves
from tts_cli.text.lexicon import reading_of
from tts_cli.text.marks import Chapter
from tts_cli.text.phonemes import Sounds, marked_up
from tts_cli.text.segments import Lengths, Segmenter
from tts_cli.text.sources import from_text
from tts_cli.text.spelling import Span
from tts_cli.text.word_errors import sounds_of, word_errors

PIPER = "-e", "piper"


class Anything(Phonemizer):
    def lacking(self, ipa):
        return ""

    def guess(self, word):
        return word


def segments(text, format=None, entries=None, lengths=Lengths(300)):  # noqa: B008
    segmenter = Segmenter("en", ["en"], entries or {}, sounds=Sounds("It", Anything))
    items = segmenter.split(from_text(text, format).pieces, lengths, 0, 0)
    return [item for item in items if isinstance(item, Segment)]


def shown(*arguments, **options):
    return [marked_up(each) for each in segments(*arguments, **options)]


def lexicon(text):
    Path("names.txt").write_text(text, "utf-8")
    return "--lexicon", "names.txt"


@pytest.mark.parametrize(
    ("typed", "reading"),
    [
        ("/niːv/", (None, "niːv")),
        ("/ niːv /", (None, "niːv")),
        ("Neev /nif/", ("Neev", "nif")),
        ("/niːv/ Neev", ("Neev", "niːv")),
        ("[niːv]", (None, "niːv")),
        *((plain, (plain, "")) for plain in ("", "and / or", "a / b /", "/usr/bin/", "/a/ b", "[laugh]")),
    ],
)
def test_a_reading_is_a_respelling_or_ipa_or_both(typed, reading):
    assert reading_of(typed) == reading


def test_an_entry_matches_in_capitals_in_emphasis_and_before_an_ending():
    entries = {"Niamh": "Neev /niːv/", "Tadhg": "Tige"}
    assert shown("NIAMH, _Niamh_, Niamh’s, niamh and TADHG.", entries=entries) == [
        "[Neev](/niːv/), [Neev](/niːv/), [Neev](/niːv/)’s, niamh and Tige."
    ]
    assert "Tige" not in shown("Tadhg_x and x_Tadhg.", entries=entries)[0]


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_phonemes_in_the_text_end_no_sentence_and_stand_over_the_lexicon(format):
    text = "Ask [Niamh](/niːv/)'s 2 [dogs. Now](/dɒɡz naʊ/) or Niamh. [R2](/ɑː tuː/) left."
    wanted = ["Ask [Niamh](/niːv/)'s two [dogs. Now](/dɒɡz naʊ/) or Neev.", "[R two](/ɑː tuː/) left."]
    for given in (text, iter(text)):
        assert shown(given, format, {"Niamh": "Neev"}) == wanted
    assert [each.written for each in segments(text, format)] == [
        "Ask Niamh's 2 dogs. Now or Niamh.",
        "R2 left.",
    ]


def test_a_chapters_title_has_the_word_alone():
    pieces = from_text("# Ask [Niamh](/niːv/)\n\nNow.", "markdown").pieces
    assert [piece.title for piece in pieces if isinstance(piece, Chapter)] == ["Ask Niamh"]


def test_a_link_is_not_phonemes():
    assert shown("See [this](/docs/), [that](/über/) and [*Ben*](/'ben/).", "markdown") == [
        "See this, that and [Ben](/'ben/)."
    ]
    assert shown("See [our blog](/blog/), [it](/my-page/) and [Zorb](/kat/).") == [
        "See our blog, it and [Zorb](/kat/)."
    ]


def test_ssml_gives_phonemes_in_ipa_and_names_any_other_alphabet(notices):
    text = """<speak><phoneme alphabet="ipa" ph="nɔːθ">N. </phoneme>Then <phoneme ph="niːv"/> and
        <phoneme alphabet="x-sampa" ph="ni:v">Niamh</phoneme>.</speak>"""
    assert " ".join(shown(text)) == "[N.](/nɔːθ/) Then [niːv](/niːv/) and Niamh."
    assert 'alphabet="x-sampa"' in notices.text


@pytest.mark.parametrize("seed", range(20))
def test_phonemes_stay_on_their_words_however_the_text_is_cut_and_joined(seed):
    draw = random.Random(seed)
    fillers = ["we", "12", "No.", "Go!", "é", "ﬁne,", "well-\nknown", "\n\n", "$3", "-", "Ж", "Dr.", '"So"']
    names = [f"[Zor{letter} Bo](/{letter}ɪ/)" for letter in "bdfklmnp"]
    text = " ".join(f"{' '.join(draw.choices(fillers, k=draw.randrange(7)))} {name}" for name in names)
    lengths = Lengths(draw.choice([5, 30, 300]), joined=draw.choice([0, 60]))
    found = segments(iter(cut(text, seed)), lengths=lengths)
    for parts in (found, [half for each in found for half in draw.choice(halves(each) or [[each]])]):
        given = [
            f"[{part.spoken[each.start : each.end]}](/{each.ipa}/)"
            for part in parts
            for each in part.phonemes
        ]
        assert given == names


def test_verifying_does_not_judge_a_word_by_its_letters_but_still_misses_it():
    text = "Ask Featherstonehaughshire now."
    sounds = sounds_of(Segment(text, text, phonemes=(Phonemes(4, 26, "ˈfænʃəʃə"),)))

    def errors(heard, sounds):
        return word_errors(Span(text, text), Span(heard, heard), "en", sounds)

    assert errors("Ask Fanshaw now.", None) and not errors("Ask Fanshaw now.", sounds)
    assert errors("Ask now.", sounds)


def test_verifying_allows_phonemes_to_say_more_than_is_written():
    text = "Go north now, and rest."
    sounds = sounds_of(Segment(text, text, phonemes=(Phonemes(3, 8, "nɔːθ baɪ wɛst"),)))

    def errors(heard):
        return word_errors(Span(text, text), Span(heard, heard), "en", sounds)

    assert not errors("Go north by west now, and rest.") and errors("Go north now, and rest by west.")


def test_another_engine_says_the_respelling_or_else_the_word_with_one_notice(tts):
    flags = "synth", "--dry-run", "-e", "tone", *lexicon("Niamh = Neev /niːv/\nTadhg = /taɪɡ/")
    done = tts(*flags, "Ask [Niamh](/niːv/), Tadhg and [Oisin](/ʌˈʃiːn/).")
    assert done.out == "Ask Neev, Tadhg and Oisin.\n" and done.err.count("takes no phonemes") == 1
    assert "takes no phonemes" not in tts(*flags, "Ask Niamh.").err


def test_ipa_without_its_slashes_gets_a_warning(tts):
    assert "Line 1 of" in tts("synth", "--dry-run", "-e", "tone", *lexicon("Niamh = niːv"), "Hi.").err


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.txt", "One.\n\nAsk Xo.", "names.txt, line 2"),
        ("a.txt", "One.\n\nAsk [it](/ɪ☃/).", "a.txt, line 3"),
        ("a.md", "# One\n\nTwo\n[it](/ɪ☃/).", "a.md, line 4"),
        ("a.ssml", '<speak>One.\n<phoneme ph="ɪ☃">it</phoneme></speak>', "a.ssml, line 2"),
    ],
)
def test_a_symbol_that_the_voice_lacks_is_refused_with_its_line_before_any_speech(
    tts, piper, name, text, place
):
    Path(name).write_text(text, "utf-8")
    flags = *PIPER, *lexicon("# Names\nXo = /ɪ☃/"), "-f", name
    assert tts("synth", *flags, "--dry-run").fails(2, place, "'☃'", "U+2603")
    assert tts("synth", *flags, "--format", "pcm", "-o", "-").fails(2, place)


def test_kokoro_lacks_symbols_that_piper_has_and_an_unused_entry_does_no_harm(tts, piper, kokoro):
    flags = "synth", "--dry-run", *lexicon("Kung = /ǃʊŋ/")
    assert tts(*flags, "-m", kokoro, "Ask the Kung.").fails(2, "names.txt, line 1", "U+01C3")
    assert tts(*flags, "-m", kokoro, "Ask them.").status == tts(*flags, *PIPER, "Ask the Kung.").status == 0


PLS = """<lexicon alphabet="ipa" xmlns="http://www.w3.org/2005/01/pronunciation-lexicon">
<lexeme><grapheme>Macon</grapheme><grapheme>Mâcon</grapheme><phoneme>a</phoneme>
  <phoneme prefer="true">ˈmeɪkən</phoneme></lexeme>
<lexeme><grapheme>Ga</grapheme><alias>Georgia</alias></lexeme>
<lexeme><grapheme>Xo</grapheme><phoneme>☃</phoneme></lexeme></lexicon>"""
LINK = '<link rel="pronunciation" type="application/pls+xml" href="en.pls"/>'


def book(*chapters):
    write_epub("a.epub", chapters)
    with zipfile.ZipFile("a.epub", "a") as archive:
        archive.writestr("text/en.pls", PLS)
    return *PIPER, "-f", "a.epub"


def test_a_book_brings_its_own_pronunciations_and_the_users_stand_over_them(spoken, piper):
    body = '<p><b>M</b>acon, Ga is <i ssml:ph="nɔrθ">N.</i> of <i ssml:ph="ɪt">old <b>Mâcon</b></i>.</p>'
    flags = book(LINK + body, "<p>Macon.</p>")
    assert spoken(*flags) == ["[Macon](/ˈmeɪkən/), Georgia is [N.](/nɔrθ/) of [old Mâcon](/ɪt/).", "Macon."]
    assert spoken(*flags, *lexicon("Macon = Bacon"))[0].startswith("Bacon, Georgia")
    assert spoken(*flags, "-e", "tone")[0].startswith("Macon, Georgia")


def test_a_books_bad_symbol_is_refused_with_its_line_until_the_user_gives_a_reading(tts, piper):
    flags = "synth", "--dry-run", *book(f"{LINK}<p>Ask Xo.</p>")
    assert tts(*flags).fails(2, "text/en.pls in a.epub, line 5")
    assert tts(*flags, *lexicon("Xo = Zo")).out == "Ask Zo.\n"
    assert tts("synth", "--dry-run", *book('<p>A\n<i ssml:ph="☃">b</i></p>')).fails(
        2, "c 0.xhtml in a.epub, line 2"
    )


def test_phonemes_are_no_letters_of_the_text(tts, piper):
    flags = "synth", "--dry-run", "--json", *PIPER, "Ask [Niamh](/nif/) now. Go. Then [Tadhg](/taɪɡ/) came."
    (row,) = tts(*flags, "--from", "then tadhg came").rows
    assert (row["written"], row["spoken"]) == ("Then Tadhg came.",) * 2
    assert row["with_phonemes"] == "Then [Tadhg](/taɪɡ/) came."
    assert tts(*flags, "--from", "nif").fails(2, "no such words")


def test_phonemes_go_with_labels_quotations_and_a_script(tts, spoken, piper):
    Path("a.txt").write_text(
        '[Ann](/æn/): Hi.\n\n[Ann](/æn/) said, "[Tadhg](/taɪɡ/), ask [Mr. X](/ɛks/)."', "utf-8"
    )
    voice = "en_US-ljspeech-medium"
    flags = *PIPER, "--cast", f"Ann={voice}", "--dialogue-voice", voice
    said = " ".join(spoken("-f", "a.txt", *flags))
    assert said == 'Hi. [Ann](/æn/) said, "[Tadhg](/taɪɡ/), ask [Mister X](/ɛks/)."'
    Path("b.txt").write_bytes(tts("script", "a.txt", "--cast", f"Ann={voice}").stdout)
    assert " ".join(spoken("-f", "b.txt", *flags)) == said


def test_a_changed_phoneme_is_not_served_from_a_kept_take(tts, piper):
    def build(ipa, *more):
        done = tts(
            "synth", "Ask Niamh. Then go home.", *PIPER, "--seed", 1, *lexicon(f"Niamh = /{ipa}/"), *more
        )
        assert done.status == 0, done.err
        return Path(more[-1]).read_bytes()

    first = build("niːv", "--keep", "-o", "a.wav")
    assert first != build("ˈnaɪæm", "-o", "a.wav") == build("ˈnaɪæm", "--keep", "-o", "b.wav")


def test_a_dry_run_checks_phonemes_with_nothing_heavy(piper):
    code = (
        "import sys; from tts_cli.main import run; "
        "status = run(['synth', '--dry-run', '-e', 'piper', '[a](/\\u2603/)']); "
        "sys.exit(status != 2 or 'onnxruntime' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_changed_phoneme_makes_a_batch_row_again(tts, piper):
    Path("rows.txt").write_text("Ask Niamh.\n")
    made = []
    for ipa in ("niːv", "niːv", "ˈnaɪæm"):
        done = tts(
            "batch", "rows.txt", "-o", "out", *PIPER, "--seed", 1, "--json", *lexicon(f"Niamh = /{ipa}/")
        )
        assert done.status == 0, done.err
        made.append(next(Path("out").glob("*.wav")).read_bytes())
    assert made[0] == made[1] != made[2]


@pytest.mark.slow
def test_a_word_in_ipa_is_verified_and_timed_as_it_is_written(tts, piper, whisper):
    text = "The [Featherstonehaugh](/kæt/) is in the [Q](/ˈɡɑːdən/) today."
    done = tts(
        "synth",
        text,
        *PIPER,
        "--seed",
        1,
        "--verify",
        "--timings",
        "a.jsonl",
        "--subtitles",
        "a.srt",
        "-o",
        "a.wav",
    )
    assert done.status == 0, done.err
    assert "Featherstonehaugh is in" in Path("a.srt").read_text() and "kæt" not in Path("a.srt").read_text()
    timed = json.dumps([json.loads(line) for line in Path("a.jsonl").read_text().splitlines()])
    assert '"Featherstonehaugh"' in timed and '"Q"' in timed
