"""Whisper as the listener."""

import re
from functools import cache

import jiwer
import numpy as np
import soxr
import torch

SENTENCES = [
    "The kettle is boiling in the kitchen.",
    "Please close the window before you leave.",
    "A small boat drifted past the old stone wall.",
    "She planted roses along the garden path.",
    "We will meet at the station after lunch.",
    "The children laughed at the funny story.",
    "He forgot to bring his umbrella this morning.",
    "Fresh bread smells wonderful on a cold day.",
    "The library opens early during the summer.",
    "My brother is learning to play the piano.",
    "Heavy rain fell across the valley all night.",
    "Would you like some milk with your coffee?",
    "The train to the city was nearly empty.",
    "They painted the front door a bright yellow.",
    "Remember to water the plants every evening.",
    "The doctor asked him to take a deep breath.",
    "Our neighbors bought a new house near the river.",
    "I found your glasses under the newspaper.",
    "The mountain looks beautiful in the winter.",
    "Thank you for waiting so patiently.",
]


@cache
def _whisper():
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    name = "openai/whisper-base"
    return WhisperProcessor.from_pretrained(name), WhisperForConditionalGeneration.from_pretrained(name)


def hear(clips, rate):
    """What is said in each clip of up to 30 seconds."""
    processor, model = _whisper()
    heard = []
    for start in range(0, len(clips), 8):
        batch = [soxr.resample(clip, rate, 16_000) for clip in clips[start : start + 8]]
        features = processor(batch, sampling_rate=16_000, return_tensors="pt").input_features
        with torch.inference_mode():
            tokens = model.generate(features, language="en", task="transcribe")
        heard += processor.batch_decode(tokens, skip_special_tokens=True)
    return heard


def hear_together(clips, rate):
    """The same, with as many clips at once as fit. Whisper takes as long over a short clip as a long one."""
    runs = [np.zeros(0, np.float32)]
    for clip in clips:
        if len(runs[-1]) + len(clip) > 22 * rate:
            runs.append(runs[-1][:0])
        runs[-1] = np.concatenate([runs[-1], clip, np.zeros(rate // 2, np.float32)])
    return hear(runs, rate)


def words(text):
    return re.findall(r"[\w']+", text.lower())


def word_errors(said, heard):
    return jiwer.wer(" ".join(words(" ".join(said))), " ".join(words(" ".join(heard))))
