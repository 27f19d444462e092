import pytest

from tts_cli.playback.throughput import Throughput


@pytest.mark.parametrize(("rtf", "pace", "starts"), [(0.7, 1, True), (1.0, 1, False), (0.7, 1.5, False)])
def test_a_sentence_starts_early_if_its_larger_chunks_keep_up(rtf, pace, starts):
    throughput = Throughput()
    chunks = 0.08, 0.16, 0.24, 0.32, 0.48
    for seconds in chunks:
        throughput.add(seconds, 0.08 + rtf * seconds)
    assert throughput.keeps_up(sum(chunks), pace) == starts


def test_work_on_later_sentences_does_not_make_an_engine_that_kept_up_seem_slow():
    throughput = Throughput()
    throughput.add(1, 0.7)
    assert throughput.keeps_up(1)
    throughput.add(1, 2.0)
    assert throughput.cost > throughput.made and throughput.keeps_up(2)
