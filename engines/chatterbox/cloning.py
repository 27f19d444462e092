"""A 24 kHz clip to a voice. Three networks hear it, each through the front end that it was trained with."""

import numpy as np
import soxr
import torch.nn.functional as F
from numpy.lib.stride_tricks import sliding_window_view
from torch import nn

from engines.codecs.campplus import CamPlus
from engines.codecs.hift import FRAME, RATE
from engines.codecs.s3 import Tokenizer
from engines.contract import Encoding, Samples
from engines.nn.layers.modules import filled
from engines.nn.signal.resample import resample
from engines.nn.signal.spectra import centred_stft, hann, mel_filters, vocoder_mel
from engines.nn.weights.checkpoint import Weights

LOW_RATE = 16_000
FLOW_SECONDS = 10
LOUDNESS = -27  # LUFS
# The weighting of BS.1770 as pyloudnorm designs it, at 24 kHz: a shelf and a high pass, as numerator and denominator.
WEIGHTING = (
    ((1.488207226244, -2.248480633311, 0.906192133612), (1.0, -1.391770252342, 0.537688978887)),
    ((0.990125280822, -1.980250561644, 0.990125280822), (1.0, -1.980201564387, 0.9802995589)),
)
SPAN, STEP = 160, 77  # frames that the speaker encoder hears at once, and from one such span to the next
LEAST_COVERED = 0.8  # of the last span


def levelled(clip: Samples) -> Samples:
    size = len(clip) + RATE  # room for the filters to ring out
    z = np.exp(2j * np.pi * np.fft.rfftfreq(size))
    response = np.prod([np.polyval(b, z) / np.polyval(a, z) for b, a in WEIGHTING], 0)
    weighted = np.fft.irfft(np.fft.rfft(clip.astype(np.float64), size) * response, size)[: len(clip)]
    tenths = round(len(clip) / RATE * 10)
    powers = np.square(np.pad(weighted, (0, RATE))[: tenths * RATE // 10]).reshape(tenths, -1).mean(1)
    blocks = np.convolve(powers, np.full(4, 0.25), "valid")
    blocks = blocks[blocks > 10 ** ((-70 + 0.691) / 10)]
    if not len(blocks):
        return clip
    loudness = -0.691 + 10 * np.log10(blocks[blocks > blocks.mean() / 10].mean())
    return clip * np.float32(10 ** ((LOUDNESS - loudness) / 20))


def _trimmed(samples: Samples) -> Samples:
    """Without the ends that are over 20 dB below the loudest part."""
    powers = np.square(sliding_window_view(np.pad(samples, 1024), 2048)[::512]).mean(1)
    loud = np.flatnonzero(powers >= powers.max() / 100)
    return samples[loud[0] * 512 : (loud[-1] + 1) * 512]


class SpeakerEncoder:
    """An LSTM over overlapping spans, whose vectors are averaged."""

    def __init__(self, weights: Weights) -> None:
        self.xp = weights.backend
        self.lstm = filled(weights / "lstm", nn.LSTM(40, 256, 3, batch_first=True))
        self.project = filled(weights / "proj", nn.Linear(256, 256))
        weights.skip("similarity_")
        weights.check_all_used()

    def __call__(self, samples: Samples) -> np.ndarray:
        power = np.abs(centred_stft(_trimmed(samples), hann(400), 160)) ** 2
        mel = power @ mel_filters(LOW_RATE, 400, 40, LOW_RATE / 2).T
        starts = [at for at in range(0, len(mel), STEP) if not at or len(mel) - at >= LEAST_COVERED * SPAN]
        mel = np.pad(mel, ((0, SPAN), (0, 0)))
        spans = self.xp.array(np.stack([mel[at : at + SPAN] for at in starts]))
        vectors = F.normalize(self.project(self.lstm(spans)[0][:, -1]).relu())
        return self.xp.numpy(F.normalize(vectors.mean(0), dim=0))


def clone(s3gen: Weights, voice_encoder: Weights, clip: Samples, prompt_seconds: int) -> Encoding:
    """The language model is given the first `prompt_seconds`."""
    tokenize = Tokenizer(s3gen / "tokenizer")
    low = soxr.resample(clip, RATE, LOW_RATE)
    low = np.pad(low, (0, -(-len(clip) * LOW_RATE // RATE) - len(low)))
    start = clip[: FLOW_SECONDS * RATE]
    low_start = resample(start, RATE, LOW_RATE)
    mel = vocoder_mel(start, mel_filters(RATE, 4 * FRAME, 80, 8000), FRAME)
    return {
        "speaker": SpeakerEncoder(voice_encoder)(low),
        "tokens": tokenize(low[: prompt_seconds * LOW_RATE]),
        "flow_speaker": CamPlus(s3gen / "speaker_encoder")(low_start),
        "flow_tokens": tokenize(low_start)[: len(mel) // 2],
        "mel": mel,
    }
