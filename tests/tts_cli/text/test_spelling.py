import pytest

from tts_cli.text.spelling import rules_for, spell

READINGS = """
en | $48.75 | forty-eight dollars and seventy-five cents
en | €1 and £0.05 | one euro and five pence
en | $2.5 million | two point five million dollars
en | 1,204,000 bees | one million two hundred four thousand bees
en | in 1905 and the 1980s | in nineteen oh five and the nineteen eighties
en | the 22nd time | the twenty-second time
en | 3/4 of it | three quarters of it
en | pages 5–7 | pages five to seven
en | at 9:05 am | at nine oh five AM
en | on 2024-03-09 | on March ninth, twenty twenty-four
en | 1 kg at -4 °C | one kilogram at minus four degrees Celsius
en | Chapter IV | Chapter four
en | Elizabeth II | Elizabeth the second
en | Then I had an IV | Then I had an IV
en | Dr. Lee of Main St. | Doctor Lee of Main Street.
en | jo@example.com | jo at example dot com
en | https://example.com/help | example dot com slash help
en | R2D2 and H2O | R2D2 and H2O
de | 3,5 % um 14:30 Uhr | drei Komma fünf Prozent um vierzehn Uhr dreißig
de | 1.200 € | eintausendzweihundert Euro
fr | 2,5 % à 14h30 | deux virgule cinq pour cent à quatorze heures trente
fr | 80 € | quatre-vingts euros
es | 21 % de 3,5 € | veintiuno por ciento de tres euros con cincuenta
it | 12,5% alle 9:15 | dodici virgola cinque per cento alle nove e quindici
pt | 10% de 200 | dez por cento de duzentos
nl | 2,5% van € 40 | twee komma vijf procent van veertig euro
"""


@pytest.mark.parametrize(
    ("lang", "written", "said"), [line.split(" | ") for line in READINGS.strip().splitlines()]
)
def test_text_is_spelled_as_a_person_reads_it(lang, written, said):
    spans = list(spell(written, rules_for(lang)))
    assert " ".join("".join(span.spoken for span in spans).split()) == said
    assert "".join(span.written for span in spans) == written


def test_a_lexicon_replaces_whole_words_in_one_pass(spoken, tmp_path, home):
    (tmp_path / "words").write_text("# names\ncat = dog\ndog = wolf\nC# = C sharp\nK3 = K 3\n")
    expected = ["dog, wolf, category, C sharp and K three."]
    assert spoken("Cat, dog, category, C# and K3.", "--lexicon", "words") == expected
    (home / "config.toml").write_text(f"lexicon = '{tmp_path / 'words'}'")
    assert spoken("Cat, dog, category, C# and K3.") == expected


def test_a_bad_lexicon_line_is_named(tts, tmp_path):
    (tmp_path / "words").write_text("a = b\nnonsense\n")
    assert tts("synth", "Hi", "--dry-run", "--lexicon", "words").fails(2, "Line 2", "nonsense")
