"""Our watermark, with its trained weights, before the makers' detector."""

import pytest
import soundfile

from engines.chatterbox.watermark import Watermark, weights_path
from engines.contract import Runtime
from engines.nn.compute import choose_compute
from tests.support.outside import ask
from tests.support.seeded import snr
from tts_cli import Audio


def marked(samples, precision):
    compute = choose_compute(Runtime("cpu", precision, 2), lambda precision: 0)
    mark = compute.load_codec(weights_path(), Watermark)
    return compute.backend.inference(mark)(samples, 24_000)


def test_the_mark_is_small_and_our_kernels_keep_it(speech):
    samples = soundfile.read(speech(24_000), dtype="float32")[0][:96_000]
    exact, fast = (marked(samples, precision) for precision in ("fp32", "auto"))
    assert 8 < snr(samples, exact) < 40 and snr(exact - samples, fast - samples) > 30


@pytest.mark.full
def test_the_makers_detector_finds_it_on_real_speech_and_not_without(speech, tmp_path):
    samples = soundfile.read(speech(24_000), dtype="float32")[0]
    paths = [tmp_path / name for name in ("plain.wav", "marked.wav", "marked.mp3", "marked.flac")]
    Audio(samples, 24_000).save(paths[0])
    for path in paths[1:]:
        Audio(marked(samples, "auto"), 24_000).save(path)
    plain, *others = ask("chatterbox", "detect", paths=paths)["json"]
    print(plain, others)
    assert plain < 0.5 < min(others)
