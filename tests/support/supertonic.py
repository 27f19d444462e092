"""Stand-ins for Supertonic's graphs, with the published inputs and outputs, and the cases that both sides run.

Each output depends on every input that carries values, so a wrong feed shows in those that follow.
"""

import json
import string

import numpy as np
import onnx
import onnx.parser

from tests.support.outside import seeded_cases
from tests.support.seeded import uniform

CONFIGS = {
    1: {"tts_version": "v1.5.0", "split": "opensource-en"},
    2: {"tts_version": "v1.6.0", "split": "opensource-multilingual"},
    3: {"tts_version": "v1.7.3", "split": "opensource-multilingual"},
}
SIZES = {
    "ae": {"sample_rate": 44_100, "base_chunk_size": 512},
    "ttl": {"latent_dim": 24, "chunk_compress_factor": 6},
}
KNOWN = string.ascii_letters + string.digits + " !\"$%&'()*+,-./:;<>?«»¿\u0301\u0303\u0308"
KNOWN += "".join(map(chr, range(0x1100, 0x11C3)))
GRAPHS = {
    "duration_predictor": """(int64[B,T] text_ids, float[B,8,16] style_dp, float[B,1,T] text_mask)
        => (float[B] duration) <int64[2] inner = {1, 2}, float pace = {0.0625}> {
        letters = ReduceSum<keepdims=0>(text_mask, inner)
        extra = ReduceMax<keepdims=0>(style_dp, inner)
        total = Add(letters, extra)
        duration = Mul(total, pace)""",
    "text_encoder": """(int64[B,T] text_ids, float[B,50,256] style_ttl, float[B,1,T] text_mask)
        => (float[B,256,T] text_emb) <int64[1] one = {1}, int64 row = {7}, int64[1] two = {2}> {
        numbers = Cast<to=1>(text_ids)
        wide = Unsqueeze(numbers, one)
        masked = Mul(wide, text_mask)
        picked = Gather<axis=1>(style_ttl, row)
        column = Unsqueeze(picked, two)
        text_emb = Mul(masked, column)""",
    "vector_estimator": """(float[B,144,L] noisy_latent, float[B,256,T] text_emb, float[B,50,256] style_ttl,
        float[B,1,T] text_mask, float[B,1,L] latent_mask, float[B] current_step, float[B] total_step)
        => (float[B,144,L] denoised_latent) <int64[2] inner = {1, 2}> {
        size = Abs(text_emb)
        text = ReduceMean(size, inner)
        time = Div(current_step, total_step)
        shift = Add(text, time)
        moved = Add(noisy_latent, shift)
        wave = Sin(moved)
        denoised_latent = Mul(wave, latent_mask)""",
    "vocoder": """(float[B,144,L] latent) => (float[B,S] wav_tts)
        <int64[1] from = {0}, int64[1] to = {128}, int64[1] one = {1}, int64[3] times = {1, 1, 24},
        int64[2] flat = {0, -1}, float gain = {0.25}> {
        part = Slice(latent, from, to, one)
        frames = Transpose<perm=[0, 2, 1]>(part)
        tiled = Tile(frames, times)
        samples = Reshape(tiled, flat)
        wav_tts = Mul(samples, gain)""",
}
STRIDE = 997
AWKWARD = 'She said “no” — twice , e.g., at_home/#3 [sic] @ noon ♥ … it’s ""done"" \\ ﬁne'
CASES = {
    1: {"plain": {"text": "Café at noon"}, "awkward": {"text": AWKWARD, "voice": "F2", "steps": 2}},
    2: {"korean": {"text": "안녕하세요?", "lang": "ko", "steps": 2}},
    3: {
        "tags": {"text": "Well <laugh> fine!", "steps": 3},
        "marks, and faster": {"text": "¿Mañana, pingüino?", "lang": "es", "speed": 1.5, "steps": 2},
        "from a file, and slower": {"text": "«Oui»", "lang": "fr", "file": True, "speed": 0.75, "steps": 1},
    },
}


def write_style(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shapes = {"style_ttl": (1, 50, 256), "style_dp": (1, 8, 16)}
    tensors = {name: uniform(path.stem + name, shape).numpy() for name, shape in shapes.items()}
    style = {name: {"data": x.tolist(), "dims": x.shape, "type": "float32"} for name, x in tensors.items()}
    path.write_text(json.dumps(style))
    return path


def build(version, folder):
    (folder / "onnx").mkdir(parents=True)
    for name, body in GRAPHS.items():
        model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 18]> {name} {body} }}')
        onnx.save(model, folder / f"onnx/{name}.onnx")
    table = np.full(65_536, -1)
    table[[ord(each) for each in KNOWN]] = range(len(KNOWN))
    (folder / "onnx/unicode_indexer.json").write_text(json.dumps(table.tolist()))
    (folder / "onnx/tts.json").write_text(json.dumps(CONFIGS[version] | SIZES))
    for path in ("voice_styles/M1.json", "voice_styles/F2.json", "mine.json"):
        write_style(folder / path)
    return folder


def cases(version):
    return seeded_cases(
        CASES[version], {"voice": "M1", "lang": "en", "steps": 8, "speed": 1.0, "file": False}
    )


def record_feeds(patch, stride):
    """From now on, each tensor that goes into any graph is added to the result, by its place, name and form."""
    import onnxruntime

    run = onnxruntime.InferenceSession.run
    feeds = {}

    def recorded(session, outputs, inputs, *rest):
        for name, value in sorted(inputs.items()):
            kept = value.ravel()[:: stride if value.size > 200 else 1]
            feeds[f"{len(feeds)} {name} {value.dtype}{list(value.shape)}"] = kept.copy()
        return run(session, outputs, inputs, *rest)

    patch(onnxruntime.InferenceSession, "run", recorded)
    return feeds
