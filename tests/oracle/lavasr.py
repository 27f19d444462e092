"""Answers from LavaSR's repository and its fork of Vocos. Runs in the oracle's environment."""

import sys
import types

import soundfile
import torch
import torchaudio

from tests.oracle.serve import layout_of, serve


def import_code(code):
    """Vocos imports encodec, and here makes no use of it."""
    sys.path += code
    sys.modules["encodec"] = types.SimpleNamespace(EncodecModel=None)


def layout(code):
    import_code(code)
    from LavaSR.denoiser.ulunas import ULUNAS

    return {"json": layout_of(ULUNAS())}


def answers(folder, sizes, clip, stride, code):
    """`clip` is at 16 kHz."""
    import_code(code)
    from LavaSR.model import LavaEnhance2
    from vocos import Vocos, feature_extractors, heads, models

    dim, blocks = sizes
    features = feature_extractors.MelSpectrogramFeatures(44_100, 2048, 512, 80, "same")
    network = Vocos(
        features, models.VocosBackbone(80, dim, 3 * dim, blocks), heads.ISTFTHead(dim, 2048, 512, "same")
    )
    Vocos.from_hparams = lambda path: network
    lava = LavaEnhance2(folder)
    lava.bwe_model.lr_refiner = lambda made, true: made  # the network alone
    samples = torch.from_numpy(soundfile.read(clip, dtype="float32")[0])[None]
    found = {}
    for scale in (1, 0.01):
        found[f"denoised@{scale}"] = lava.denoiser_model.infer(samples * scale)[0]
        found[f"extended@{scale}"] = lava.enhance(samples * scale, denoise=False)
    found["resampled"] = torchaudio.functional.resample(samples[0], 16_000, 22_050)
    return {name: value[::stride].numpy() for name, value in found.items()}


if __name__ == "__main__":
    serve(layout, answers)
