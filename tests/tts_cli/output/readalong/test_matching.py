import random

import pytest

from tts_cli.output.readalong import matching


def placed(sentences, printed):
    spans, said = [], []
    for sentence in sentences:
        spans.append(range(len(said), len(said) + len(sentence.split())))
        said += sentence.split()
    return matching.places(said, printed.split(), spans)


def test_a_word_that_is_not_printed_matches_nothing_by_chance():
    printed = "one two three four " + "and so on " * 5 + "the five six seven eight"
    found = placed(["one two three four", "x squared plus the root", "five six seven eight"], printed)
    assert found == [0, 1, 2, 3, None, None, None, None, None, 20, 21, 22, 23]


def test_a_few_words_stand_for_those_that_are_printed_in_their_place():
    assert placed(["we saw the 4 th ship go by"], "we saw the iv ship go by") == [0, 1, 2, 3, None, 4, 5, 6]


def test_a_heading_is_found_before_its_text_and_not_in_long_contents():
    contents = "chapter one " + " ".join(f"entry{number}" for number in range(3000))
    found = placed(["chapter one", "it was a dark night"], f"{contents} chapter one it was a dark night")
    assert found == list(range(3002, 3009))


@pytest.mark.parametrize("seed", range(20))
def test_sentences_are_found_among_notes_that_are_left_out_or_said_later(seed):
    chance = random.Random(seed)
    printed, said, wanted = [], [], []

    def write(count):
        printed.extend(f"w{int(chance.paretovariate(0.3)) % 5000}" for _ in range(count))
        return list(range(len(printed) - count, len(printed)))

    for _ in range(60):
        sentence = write(chance.randint(4, 20))
        note = write(chance.choice([0, 0, 6, 40, 1500 * (chance.random() < 0.1)]))
        sentence += write(chance.randint(4, 20))
        for places in (sentence, note) if 0 < len(note) < 100 and chance.random() < 0.5 else (sentence,):
            said.append(" ".join(printed[place] for place in places))
            wanted += places
    found = placed(said, " ".join(printed))
    taken = [place for place in found if place is not None]
    assert len(set(taken)) == len(taken)
    assert sum(a == b for a, b in zip(found, wanted, strict=True)) > 0.98 * len(wanted)


@pytest.mark.parametrize("kind", ["repeated", "unrelated"])
def test_the_work_grows_as_the_text_does(kind, monkeypatch):
    compared = []
    matcher = matching.SequenceMatcher

    def counted(junk, ours, theirs, **options):
        compared[-1] += len(ours) * len(theirs)
        return matcher(junk, ours, theirs, **options)

    monkeypatch.setattr(matching, "SequenceMatcher", counted)
    for size in (1000, 4000):
        compared.append(1)
        found = placed(["la di da"] * size, ("la di da " if kind == "repeated" else "fa so ") * size)
        assert found == (list(range(3 * size)) if kind == "repeated" else [None] * 3 * size)
    assert compared[1] < 6 * compared[0]
