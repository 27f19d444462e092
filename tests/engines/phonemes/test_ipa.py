import json
import random
import re
import unicodedata

import pytest
import soxr
from piper import PiperConfig, PiperVoice

import tts_cli
from engines import registry
from engines.contract import Phonemes, Runtime, Segment
from engines.kokoro import phonemizer as kokoro_phonemizer
from engines.kokoro.phonemes import respell
from engines.phonemes.ipa import strays
from engines.piper import phonemes as piper_phonemes
from engines.piper.phonemizer import from_ipa

ENGLISH = {  # as dictionaries print them
    "teacher": ["ˈtiː.tʃə(r)", "ˈtit͡ʃɚ", "'ti:tʃər", "/ˈtiːʧəʳ/", "tˈiːtʃɚ", "[ˈtʰiːt͡ʃə˞]"],
    "goat": ["ɡəʊt", "goʊt", "ɡoʊ̯t", "got", "gOt"],
    "bird": ["bɜːrd", "bɝd", "bɜː(ɹ)d", "bərd"],
    "square": ["skwɛər", "skweə(r)", "skwɛɹ"],
    "judge": ["d͡ʒʌd͡ʒ", "ʤʌʤ", "\u2060dʒəd\u200bʒ"],
    "yellow": ["ˈjɛloʊ", "ˈyel.əʊ"],
    "simple": ["ˈsɪmp(ə)l", "ˈsɪmpl̩", "ˈsɪmpᵊl"],
    "understand": ["ˌʌndərˈstænd", ",ʌn.dɚ'stand"],
    "north": ["nɔːrθ", "nɔɹθ"],
    "choice": ["tʃɔɪs", "t͡ʃɔ͡ɪs"],
}


@pytest.fixture
def piper_voice(piper):
    path = next(path for path in piper.values() if path.suffix == ".json")

    def speaking(espeak_voice):
        config = json.loads(path.read_text("utf-8")) | {"espeak": {"voice": espeak_voice}}
        return PiperVoice(None, PiperConfig.from_dict(config))

    return speaking


def segment(text):
    spoken = ""
    given = []
    for before, word, ipa in re.findall(r"([^\[]*)(?:\[(.*?)\]\(/(.*?)/\))?", text):
        spoken += before + word
        if ipa:
            given.append(Phonemes(len(spoken) - len(word), len(spoken), ipa))
    return Segment(spoken, spoken, phonemes=tuple(given))


def unaided(text):
    return Segment("", segment(text).spoken)


@pytest.mark.parametrize("accent", ["en", "en-us"])
def test_every_form_of_a_word_becomes_what_piper_gets_for_its_spelling(piper_voice, accent):
    for word, forms in ENGLISH.items():
        (own,) = piper_voice(accent).phonemize(word)
        assert {form: from_ipa(form, accent) for form in forms} == dict.fromkeys(forms, "".join(own))


@pytest.mark.parametrize("accent", ["en-GB", "en-US"])
def test_every_form_of_a_word_becomes_what_kokoro_gets_for_its_spelling(accent):
    for word, forms in ENGLISH.items():
        found = {form: kokoro_phonemizer.from_ipa(form, accent) for form in forms}
        assert found == dict.fromkeys(forms, respell(word, accent))


SENTENCES = [
    ("en-us", "en-US", "Is the [apple](/ˈæpəl/) for a [dog](/dɒg/), or is it the [cat](/kæt/)'s?"),
    (
        "en",
        "en-GB",
        '[Cat](/kæt/)! "[Dog](/dɒg/)," he said (to [Tom](/tɒm/)). Then… [Tom](/tɒm/)’s car—[Tom](/tɒm/).',
    ),
    ("en", "en-GB", "Ask [Tom](/tɒm/) [Rose](/roʊz/)'s [cat](/kæt/)s."),
    ("fr", "fr", "Les [amis](/a.mi/) d'[Anne](/an/) et l’[homme](/ɔm/) sont [rouges](/ruʒ/)."),
    ("es", "es", "¿[Pedro](/ˈpe.ðɾo/) baila con el [rey](/ˈrei̯/)?"),
    ("it", "it", "La [pizza](/ˈpit.t͡sa/) dell'[amico](/aˈmi.ko/) è qui."),
    ("pt-br", "pt-BR", "O [pai](/ˈpaj/) vem."),
    ("hi", "hi", "यह [भारत](/bʱɑː.ɾət̪/) है।"),
    ("de", None, "Der [Vater](/ˈfaːtɐ/) ist [heute](/ˈhɔɪ̯tə/) [rot](/ʁoːt/), mit [Büchern](/ˈbyːçɐn/)."),
    (None, "ja", "[東京](/to̞ːkʲo̞ː/)は[寿司](/sɯ̟ᵝɕi/)と[抹茶](/mat̚t͡ɕa̠/)です。"),
    (None, "zh", "我在[北](/peɪ̯²¹⁴⁻²¹/)，[中](/ʈ͡ʂʊŋ˥/)，很大。"),
]


@pytest.mark.parametrize(("espeak_voice", "language", "text"), SENTENCES)
def test_a_sentence_is_the_same_with_its_words_given_as_without(piper_voice, espeak_voice, language, text):
    if espeak_voice:
        voice = piper_voice(espeak_voice)
        given, own = (list(piper_phonemes.sentences(voice, each(text))) for each in (segment, unaided))
        assert given == own
    if language:
        given, own = (kokoro_phonemizer.symbols_of(each(text), language) for each in (segment, unaided))
        assert given == own


def test_the_phonemes_are_said_and_not_the_word(piper_voice):
    given = segment("Ask the [zorb](/ˈæpəl/), please.")
    assert kokoro_phonemizer.symbols_of(given, "en-US") == respell("Ask the apple, please.", "en-US")
    voice = piper_voice("en")
    assert list(piper_phonemes.sentences(voice, given)) == voice.phonemize("Ask the apple, please.")


def test_accents_may_be_joined_or_apart():
    assert {from_ipa(unicodedata.normalize(form, "ˈsĩç"), "pt") for form in ("NFC", "NFD")} == {
        "sˈi\u0303c\u0327"
    }


@pytest.mark.parametrize(
    ("ipa", "stray"), [("Niːv", "N"), ("k^t$", "^$"), ("ni5v", "5"), ("a, b", ","), ("ˈ.", "ˈ.")]
)
def test_what_is_no_sound_is_found_though_a_voice_has_a_use_for_it(ipa, stray):
    assert strays(ipa, "en") == stray


def test_any_symbols_are_rewritten_without_a_crash_or_a_tie_left_over():
    draw = random.Random(1)
    for _ in range(1500):
        ipa = "".join(
            draw.choices("aeiouəɪʊɚɝrɹtdʃʒnlˈˌː.() '\u0361\u0329\u032f\u0303˥/\\", k=draw.randrange(9))
        )
        language = draw.choice(["en-US", "en-GB", "fr", "it", "ja", "zh"])
        assert "\u0361" not in kokoro_phonemizer.from_ipa(ipa, language)


NONSENSE = [
    ("The [zorblat](/ˈɛl.ɪ.fənt/) is in the garden.", "elephant"),
    ("He forgot his [quix](/ʌmˈbrɛlə/) this morning.", "umbrella"),
    ("We ate some [fnerg](/ˈt͡ʃɒk(ə)lət/) after lunch.", "chocolate"),
    ("It is the [blorp](/'ti:tʃər/)'s house.", "teacher's"),
]


@pytest.mark.slow
@pytest.mark.parametrize("voice", ["en_US-ljspeech-medium", "af_heart", "bm_george"])
def test_whisper_hears_a_nonsense_word_as_the_word_that_its_ipa_spells(voice, piper, whisper_files, request):
    whisper = registry.RECOGNIZERS.get("whisper")
    model = whisper.models()[0]
    listener = whisper.load(
        model, {role: whisper_files[file] for role, file in model.files.items()}, Runtime()
    )
    options = {} if "-" in voice else {"model": str(request.getfixturevalue("kokoro"))}
    control = segment(NONSENSE[0][0]).spoken  # without its phonemes, it adds no second elephant
    made = tts_cli.synthesize(" ".join([*dict(NONSENSE), control]), voice=voice, seed=1, **options)
    heard = listener.transcribe(soxr.resample(made.samples, made.sample_rate, 16_000), "en").text.lower()
    assert [heard.count(word) for _, word in NONSENSE] == [1] * len(NONSENSE), heard
