"""A 24 kHz clip to a voice, by its makers' two ONNX graphs. Each is in memory only while it runs."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from engines.codecs.flow import MELS
from engines.codecs.hift import FRAME, RATE
from engines.contract import Encoding, Samples
from engines.cosyvoice3.model import SOUNDS
from engines.errors import ModelError
from engines.nn.backends.graphs import run_once
from engines.nn.signal import features
from engines.nn.signal.resample import resample
from engines.nn.signal.spectra import mel_filters, vocoder_mel


def clone(files: Mapping[str, Path], clip: Samples, threads: int) -> Encoding:
    low = resample(clip, RATE, features.RATE)
    levels = features.whisper_mel(low)
    length = np.array([len(levels)], np.int32)
    tokens = run_once(files["speech_tokenizer"], threads, levels.T[None].copy(), length).ravel()
    if not len(tokens) or not 0 <= tokens.min() <= tokens.max() < SOUNDS:
        raise ModelError(f"{files['speech_tokenizer']} is damaged: its tokens are out of range.")
    speaker = run_once(files["speaker_encoder"], threads, features.kaldi_fbank(low)[None]).ravel()
    mel = vocoder_mel(clip, mel_filters(RATE, 4 * FRAME, MELS, RATE / 2), FRAME)
    count = min(len(tokens), len(mel) // 2)
    return {"tokens": tokens[:count].astype(np.int64), "mel": mel[: 2 * count], "speaker": speaker}
