"""What Qwen3 and Pocket give when they are fed fixed frames, at any precision. It imports no torch of its own.

As a script, it saves both at the default precision: python -P forced.py QWEN3 POCKET OUT.npz
"""

import sys
from pathlib import Path

import numpy as np

from engines import native
from engines.contract import Runtime, Sampling, Segment, Speaker
from engines.pocket import Pocket
from engines.qwen3 import Qwen3

SEGMENT = Segment("", "The ferry leaves when the tide turns.")


def _load(engine, folder, precision):
    (model,) = engine.find_models(str(folder), {})
    return engine.load(model, model.files, Runtime("cpu", precision, 2))


def qwen3(folder, precision, count=10):
    """The logits of both language models, and the sound of the frames."""
    model = _load(Qwen3(), folder, precision)
    xp, talker, predictor = model.xp, model.talker, model.talker.predictor
    frames = np.random.default_rng(0).integers(0, 128, (count, 16))
    sampling = Sampling(0, {setting.name: setting.default for setting in Qwen3.settings}, True)
    row = model.start(SEGMENT, model.prepare(Speaker("en", "ryan")), sampling)
    first, others = [], []
    for frame in frames:
        first.append(talker.head(row.hidden[None])[0])
        tables = [talker.table, *predictor.tables]
        x = xp.stack(
            [row.hidden, *(xp.floats(table[code]) for table, code in zip(tables, frame, strict=True))]
        )
        x = predictor.narrow(x) if predictor.narrow else x
        x = predictor.transformer.prefill(x, predictor.transformer.cache())
        others += [head(each[None])[0] for head, each in zip(predictor.heads, x[1:], strict=False)]
        row.hidden = talker.transformer.step(talker.embed_frames(frame[None]) + row.text[-1], [row.cache])[0]
    return {
        "talker": xp.numpy(xp.stack(first)),
        "predictor": xp.numpy(xp.stack(others)),
        "qwen3 sound": np.asarray(model.decoder(frames, model.decoder.state())),
    }


def pocket(folder, precision, count=30):
    model = _load(Pocket(), folder, precision)
    xp, backbone = model.xp, model.backbone
    latents, noise = map(xp.array, np.random.default_rng(0).uniform(-1, 1, (2, count + 1, 32)).astype("f"))
    cache = model.prepare(Speaker("en", "alba", (folder / "embeddings/alba.safetensors",))).fork(0)
    hidden = [backbone.start(model.prompter.tokenize(SEGMENT.spoken), cache)]
    hidden = xp.concat(hidden + [backbone.advance(latent[None], [cache]) for latent in latents[:count]])
    return {
        "latents": xp.numpy(backbone.flow(hidden, noise, backbone.flow.schedule(1))),
        "end": xp.numpy(backbone.end(hidden)),
        "pocket sound": np.asarray(model.decoder(latents[:count], model.decoder.state())),
    }


def briefly(qwen3_folder, pocket_folder, precision):
    return qwen3(Path(qwen3_folder), precision, 3) | pocket(Path(pocket_folder), precision, 3)


if __name__ == "__main__":
    np.savez(sys.argv[3], **briefly(*sys.argv[1:3], "auto"))
    print(native.choose())
