"""Seeded Pocket checkpoints in the published layout, and the cases that both sides run on them."""

import io
import itertools
import string
from dataclasses import replace

import soundfile
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from engines.contract import Runtime, Sampling, Segment, Speaker
from engines.nn.compute import choose_compute
from engines.pocket import Pocket
from engines.pocket.packs import PACKS, CodecShape
from engines.pocket.synthesizer import PocketSynthesizer
from tests.support import seeded
from tests.support.outside import GOLDEN, read_answer
from tts_cli.pipeline.stages.tries import segment_seed

SEED = 7
SHORT, LONG = "Good morning.", "the ferry leaves when the tide turns, and not before"
ENDS = {SHORT: 22, LONG: 27}  # the frame at which each text is made to end
CASES = {
    "voice": {"text": LONG, "temperature": 0, "voice": "embeddings/alba.safetensors"},
    "short": {"text": SHORT, "temperature": 0, "voice": "embeddings/alba.safetensors"},
    "clone": {"text": SHORT, "temperature": 0, "voice": "clip.wav"},
    "noise": {"text": SHORT, "temperature": 0.3, "voice": "embeddings/alba.safetensors"},
    "steps": {"text": SHORT, "temperature": 0.3, "voice": "embeddings/alba.safetensors", "steps": 3},
}
PUBLISHED_LAYOUTS = (  # every other pack has the layout of one of these
    "english",
    "english_2026-01",
    "english_2026-09_24l",
    "english_drifting_26-09",
    "german_24l",
    "english_18m_2026-10",
    "english_7m_2026-10",
    "english_2m_2026-10",
)
_NARROW = {
    "flow_lm.transformer.d_model": 128,
    "flow_lm.transformer.num_heads": 2,
    "flow_lm.transformer.num_layers": 2,
    "flow_lm.lookup_table.dim": 128,
    "flow_lm.flow.dim": 32,
    "flow_lm.flow.depth": 2,
}
_narrow = {"dim": 128, "heads": 2, "layers": 2, "flow_dim": 32, "flow_depth": 2}
TINY = {  # one for each flow head: our pack, and the same changes to the makers' config
    "english_2026-01": (replace(PACKS["english_2026-01"], **_narrow, kv_heads=2, hidden=512), _NARROW),
    "english_7m_2026-10": (
        replace(
            PACKS["english_7m_2026-10"],
            **_narrow,
            kv_heads=1,
            hidden=128,
            decoder=CodecShape(128, 2, 4, 384, 50, 32, 3),
        ),
        _NARROW
        | {
            "flow_lm.transformer.attn_dim": 128,
            "flow_lm.transformer.num_kv_heads": 1,
            "mimi.decoder_transformer.num_layers": 2,
        },
    ),
    "english_2m_2026-10": (PACKS["english_2m_2026-10"], {}),
}


def sampling(temperature=0, verbatim=True, **settings):
    return Sampling(temperature, {s.name: s.default for s in Pocket.settings} | settings, verbatim)


def cases(pack, folder):
    return {
        name: case | {"voice": folder / case["voice"], "seed": segment_seed(SEED, case["text"])}
        for name, case in CASES.items()
        if pack.flow == "lsd" or "steps" not in case
    }


def write_tokenizer(folder, sentencepiece=False, words=()):
    """4,000 tokens: bytes, letters, any `words`, and runs of two and three letters."""
    folder.mkdir(parents=True, exist_ok=True)
    runs = ["".join(run) for n in (2, 3) for run in itertools.product(string.ascii_lowercase, repeat=n)]
    if sentencepiece:
        from sentencepiece import SentencePieceTrainer

        lines = (" ".join(runs[i : i + 9]).capitalize() + ".,!?;:"[i % 6] for i in range(0, len(runs), 3))
        options = {"vocab_size": 4000, "model_type": "bpe", "byte_fallback": True, "minloglevel": 2}
        SentencePieceTrainer.train(sentence_iterator=lines, model_writer=(model := io.BytesIO()), **options)
        return (folder / "tokenizer.model").write_bytes(model.getvalue())
    pieces = ["<unk>", *(f"<0x{i:02X}>" for i in range(256)), *f"▁{string.ascii_letters}.,!?;:'"]
    pieces += [f"▁{word}" for word in dict.fromkeys(words)] + runs
    tokenizer = Tokenizer(models.Unigram([(p, -5 - i / 1e4) for i, p in enumerate(pieces[:4000])], 0, True))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Sequence([decoders.Metaspace(), decoders.ByteFallback()])
    tokenizer.save(str(folder / "tokenizer.json"))


def voice_tensors(pack, name="alba", form="pad", length=12):
    """A voice file in one of its three forms, with NaN past its end."""
    tensors = {}
    for i in range(pack.layers):
        at = f"transformer.layers.{i}.self_attn/"
        cache = seeded.uniform(name + at, (2, 1, length, pack.kv_heads, 64))
        tensors[at + "cache"] = torch.cat([cache, torch.full_like(cache[:, :, :3], torch.nan)], 2)
        tensors[at + ("current_end" if form == "current_end" else "offset")] = (
            torch.zeros(length) if form == "current_end" else torch.tensor([length])
        )
        if form == "pad":
            tensors[at + "pad"] = torch.tensor([0])
    return tensors


def load(pack, folder, precision="fp32"):
    compute = choose_compute(Runtime("cpu", precision, 2), lambda precision: 0)
    return PocketSynthesizer(pack, folder / "model.safetensors", next(folder.glob("tokenizer.*")), compute)


def alba(model, folder):
    return model.prepare(Speaker("en", "alba", (folder / "embeddings/alba.safetensors",)))


def build(pack, layout, folder, *, ends=True, voice_length=12):
    """Write a pack's folder. With `ends`, the texts in ENDS end at their frames; else nothing ends."""
    if not any(folder.glob("tokenizer.*")):
        write_tokenizer(folder)
    tensors = seeded.fill(layout)
    tensors["flow_lm.input_linear.weight"] *= 0.08  # a strong feedback loop would amplify rounding
    tensors["flow_lm.out_eos.bias"][:] = -30
    seeded.save(tensors, folder / "model.safetensors")
    for name in ("alba", "marius"):
        seeded.save(voice_tensors(pack, name, length=voice_length), folder / f"embeddings/{name}.safetensors")
    soundfile.write(folder / "clip.wav", seeded.voiced(2.5, silence=0.4), 24_000)
    if ends:
        weight, bias = _fit_end(pack, folder)
        tensors["flow_lm.out_eos.weight"][0], tensors["flow_lm.out_eos.bias"][:] = weight, bias
        seeded.save(tensors, folder / "model.safetensors")
    return folder


def build_small(parent, *, ends=True):
    """The smallest published pack."""
    name = "english_2m_2026-10"
    return build(
        TINY[name][0],
        read_answer(GOLDEN / f"pocket-{name}-layout.safetensors")["json"],
        parent / name,
        ends=ends,
    )


def _fit_end(pack, folder):
    """An end logit that is high at each text's frame, and also at frame 5, where it must be ignored."""
    model, rows, targets = load(pack, folder), [], []
    flow = model.backbone.flow
    model.backbone.flow = lambda hidden, *rest: rows.append(hidden) or flow(hidden, *rest)
    for text, end in ENDS.items():
        list(model.stream(Segment(text, text), alba(model, folder), sampling(frames=end + 1)))
        del rows[-end - 1 : -end + 4]
        targets += [1] + [-1] * (end - 6) + [1]
    inputs = torch.cat(rows).double()
    weight = torch.linalg.pinv(inputs) @ (10 * torch.tensor(targets).double())
    return weight, pack.end_threshold
