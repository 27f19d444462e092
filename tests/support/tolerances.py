"""How near to fp32 the results in forced.py must be, on any processor."""

import numpy as np

from tests.support.seeded import snr


def _least_cosine(a, b):
    return ((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)).min()


def check_qwen3(exact, fast):
    cosine = min(_least_cosine(exact[name], fast[name]) for name in ("talker", "predictor"))
    sound = snr(exact["qwen3 sound"], fast["qwen3 sound"])
    print(f"least cosine {cosine:.5f}, codec {sound:.1f} dB")
    assert 0.999 <= cosine < 1 and sound >= 35


def check_pocket(exact, fast):
    latents = snr(exact["latents"], fast["latents"])
    end = np.abs(exact["end"] - fast["end"]).max()
    sound = snr(exact["pocket sound"], fast["pocket sound"])
    print(f"latents {latents:.1f} dB, end logit {end:.3f}, codec {sound:.1f} dB")
    assert 30 <= latents < 80 and end <= 0.1 and sound >= 35
