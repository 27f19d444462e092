"""What the encoders of a clip hear: 100 frames a second of 16 kHz speech."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engines.contract import Samples
from engines.nn.signal.spectra import centred_stft, hann, mel_filters

RATE = 16_000
WINDOW, HOP = 400, 160
WHISPER_MELS = 128
DECADES = 8  # of power that Whisper keeps below the loudest
KALDI_MELS = 80
KALDI_SIZE = 512  # of its transform


def whisper_mel(samples: Samples) -> Samples:
    """[frames, 128]."""
    power = np.abs(centred_stft(samples, hann(WINDOW), HOP)[:-1]) ** 2
    levels = np.log10(np.maximum(power @ mel_filters(RATE, WINDOW, WHISPER_MELS, RATE / 2).T, 1e-10))
    return np.maximum(levels, levels.max() - DECADES) / 4 + 1


def kaldi_fbank(samples: Samples) -> Samples:
    """[frames, 80], with Kaldi's defaults, less each band's mean."""
    frames = sliding_window_view(samples, WINDOW)[::HOP]
    frames = frames - frames.mean(1, keepdims=True)
    frames = frames - 0.97 * np.concatenate([frames[:, :1], frames[:, :-1]], 1)
    power = np.abs(np.fft.rfft(frames * np.hanning(WINDOW) ** 0.85, KALDI_SIZE)) ** 2
    bins = np.log1p(np.fft.rfftfreq(KALDI_SIZE, 1 / RATE) / 700)
    corners = np.linspace(np.log1p(20 / 700), bins[-1], KALDI_MELS + 2)
    triangles = np.array([np.interp(bins, corners[i : i + 3], (0, 1, 0)) for i in range(KALDI_MELS)])
    levels = np.log(np.maximum(power @ triangles.T, np.finfo(np.float32).eps))
    return (levels - levels.mean(0)).astype(np.float32)
