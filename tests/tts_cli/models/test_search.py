import pytest

from engines import registry
from engines.contract import GENDERS, Voice
from engines.errors import RequestError
from engines.piper import GENDERS as PIPER_GENDERS
from tts_cli.models import listings
from tts_cli.models.search import search


@pytest.fixture
def rows():
    return list(listings.voices({}))


def names(rows):
    return [row["name"] for row in rows]


def test_a_gender_is_given_only_where_it_is_published(rows):
    genders = {row["name"]: row["gender"] for row in rows}
    assert {genders[name] for name in ("af_heart", "sohee", "vera", "en_GB-cori-high")} == {"female"}
    assert {genders[name] for name in ("bm_george", "uncle_fu", "jean", "en_US-john-medium")} == {"male"}
    assert {genders[name] for name in ("alba", "en_US-amy-low", "en_GB-vctk-medium")} == {None}
    assert set(genders.values()) == {*GENDERS, None}
    assert PIPER_GENDERS.keys() <= {name.rpartition("-")[0] for name in genders}


def test_a_blend_has_no_gender():
    kokoro = registry.get("kokoro")
    assert kokoro.find_voice(kokoro.models()[0], "af_heart+am_adam").gender is None


def test_a_voice_described_as_in_the_first_release_has_no_gender():
    voice = Voice("robot", "en", "MIT", "a note", (), True, "a card", "a caveat")
    assert (voice.gender, voice.card, voice.caveat) == (None, "a card", "a caveat")


@pytest.mark.parametrize("word", ["de", "DE", "German", "deutsch", "germ"])
def test_a_language_is_found_by_code_or_name(rows, word):
    assert search(rows, [word]) == [row for row in rows if row["language"] in ("de", "de-DE")]


@pytest.mark.parametrize(
    "words, expected",
    [
        ("LJSpeech", {"en_US-ljspeech-medium", "en_US-ljspeech-high"}),
        ("speech high", {"en_US-ljspeech-high"}),
        ("tugao", {"pt_PT-tugão-medium"}),
        ("sichuan dialect", {"eric"}),
        ("español kokoro female", {"ef_dora"}),
        ("british male piper", {"en_GB-northern_english_male-medium"}),
        ("en_gb cori high", {"en_GB-cori-high"}),
        ("hfc male", {"en_US-hfc_male-medium"}),
        ("af_heart, af_bella", {"af_heart", "af_bella"}),
        ("af_heart am_adam male", {"am_adam"}),
        ("qwen3:ryan", {"ryan"}),
        ("german french", set()),
        (".*", set()),
    ],
)
def test_every_word_must_match_but_whole_names_are_alternatives(rows, words, expected):
    assert set(names(search(rows, words))) == set(names(search(rows, words.split()))) == expected


def test_a_gender_narrows_the_search_and_a_wrong_one_is_refused(rows):
    assert names(search(rows, "chinese", "Female"))[:3] == ["vivian", "serena", "zf_xiaoxiao"]
    assert search(rows) == rows
    with pytest.raises(RequestError, match=r"--gender.*female"):
        search(rows, gender="tenor")
