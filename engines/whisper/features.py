"""The log-mel spectrogram that Whisper was trained on."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engines.contract import Samples
from engines.nn.signal.spectra import mel_filters

RATE = 16_000
WINDOW = 400
HOP = 160
DECADES = 8  # of power that are kept below the loudest


def log_mel(clip: Samples, frames: int, mels: int) -> Samples:
    """[frames, mels], of the clip and then silence."""
    whole = np.pad(clip, (0, frames * HOP - len(clip)))
    centred = np.pad(whole, WINDOW // 2, "reflect")
    sounding = min(frames, (len(clip) + WINDOW) // HOP)
    pieces = sliding_window_view(centred, WINDOW)[::HOP][:sounding]
    spectrum = np.fft.rfft(pieces * np.hanning(WINDOW + 1)[:-1])
    power = (spectrum.real**2 + spectrum.imag**2).astype(np.float32)
    bands = np.zeros((frames, mels), np.float32)
    bands[:sounding] = np.einsum("tb,mb->tm", power, mel_filters(RATE, WINDOW, mels, RATE / 2))
    levels = np.log10(np.maximum(bands, 1e-10))
    return np.maximum(levels, levels.max() - DECADES) / 4 + 1
