"""Pocket against `pocket-tts`: tiny packs by their golden files, and the eight full-size layouts live."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch

from engines.nn.compute import Compute
from engines.pocket.packs import GATED_REPO, OPEN_REPO, PACKS
from engines.pocket.text import prepare
from tests.support import pocket
from tests.support.outside import GOLDEN, STRIDE, ask, published, read_answer
from tests.support.seeded import activations, snr, uniform


@pytest.fixture(
    scope="module",
    params=[f"tiny {name}" for name in pocket.TINY]
    + [pytest.param(f"full {n}", marks=pytest.mark.full) for n in pocket.PUBLISHED_LAYOUTS],
)
def subject(request, tmp_path_factory):
    size, name = request.param.split()
    folder = tmp_path_factory.mktemp("pocket") / name
    if size == "tiny":
        pack, stride = pocket.TINY[name][0], STRIDE
        pocket.build(pack, read_answer(GOLDEN / f"pocket-{name}-layout.safetensors")["json"], folder)
        answers = read_answer(GOLDEN / f"pocket-{name}.safetensors")
    else:
        pack, stride = PACKS[name], 1
        pocket.write_tokenizer(folder, sentencepiece=pack.tokenizer[0].endswith(".model"))
        if pack.tokenizer[0].endswith(".json"):
            shutil.copyfile(published("pocket/tokenizer.json"), folder / "tokenizer.json")
        pocket.build(pack, json.loads(published(f"pocket/tensors/{name}.json").read_text()), folder)
        answers = ask(
            "pocket",
            "answers",
            pack=name,
            folder=folder,
            changes={},
            cases=pocket.cases(pack, folder),
            stride=1,
        )
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PACKS, name, pack)
        yield SimpleNamespace(pack=pack, folder=folder, answers=answers, stride=stride)
    shutil.rmtree(folder)


def synth(tts, subject, text, temperature=0, voice="embeddings/alba.safetensors", steps=1):
    who = ["--speaker-file", subject.folder / voice] if voice == "clip.wav" else ["--voice", voice[11:-12]]
    exact = ["--verbatim", "--precision", "fp32", "--temperature", temperature, "--sample-format", "f32"]
    done = tts(
        "synth",
        text,
        "-m",
        subject.folder,
        *who,
        *exact,
        "--seed",
        pocket.SEED,
        "--set",
        f"steps={steps}",
        "-o",
        "a.wav",
    )
    assert done.status == 0, done.err
    return soundfile.read("a.wav", dtype="float32")[0]


def test_each_case_has_the_makers_length_and_waveform(tts, subject):
    for name in pocket.cases(subject.pack, subject.folder):
        samples = synth(tts, subject, **pocket.CASES[name])
        assert len(samples) == subject.answers["json"][name], name
        print(subject.pack.name, name, ratio := snr(subject.answers[name], samples[:: subject.stride]))
        assert ratio > 50, name


def test_the_makers_end_where_the_weights_were_made_to(subject):
    frames = {name: length / 1920 for name, length in subject.answers["json"].items()}
    assert (frames["short"], frames["voice"]) == (pocket.ENDS[pocket.SHORT] + 5, pocket.ENDS[pocket.LONG] + 3)


def test_another_text_voice_or_noise_would_not_pass(tts, subject):
    expected = subject.answers["short"][: 1920 * 7 // subject.stride]
    for change in (
        {"text": "Good evening."},
        {"voice": "embeddings/marius.safetensors"},
        {"temperature": 0.01},
    ):
        samples = synth(tts, subject, **pocket.CASES["short"] | change)[:: subject.stride]
        assert snr(expected, samples[: len(expected)]) < 40, change


@pytest.mark.parametrize("scale", [1, 0.01])
@torch.inference_mode()
def test_each_module_matches_closely(subject, scale, xp, monkeypatch):
    monkeypatch.setattr(Compute, "backend", xp)
    pack, model = subject.pack, pocket.load(subject.pack, subject.folder)
    flow, backbone, mimi = model.backbone.flow, model.backbone.transformer, model.decoder.transformer
    hidden, noise = (
        activations(xp, "hidden", (3, pack.condition_dim or pack.dim)) * scale,
        activations(xp, "noise", (3, 32)) * scale,
    )
    ours = {
        "flow": flow(hidden, noise, flow.schedule(1)) - noise * (pack.flow != "drifting"),
        "backbone": backbone.prefill(activations(xp, "rows", (9, pack.dim)) * scale, backbone.cache()),
        "mimi_transformer": mimi.prefill(
            activations(xp, "steps", (300, pack.decoder.dim)) * scale, mimi.cache()
        )[-9:],
        "decoder": model.decoder(activations(xp, "latents", (20, 32)) * scale, model.decoder.state())[-2000:],
        "encoder": model.encoder(uniform("samples", (40_000,)) * scale)[-4:],
    }
    for name, value in ours.items():
        assert snr(subject.answers[f"{name}@{scale}"], value) > 100, name  # a relative error of 1e-5


@torch.inference_mode()
def test_streamed_equals_whole(subject):
    decoder, latents = pocket.load(subject.pack, subject.folder).decoder, uniform("latents", (40, 32))
    whole = decoder(latents, decoder.state())
    for sizes in (1, 7, [1, 2, 20, 17]):
        state = decoder.state()
        assert snr(whole, np.concatenate([decoder(part, state) for part in latents.split(sizes)])) > 80


@pytest.mark.full
def test_the_pack_table_matches_all_the_makers_configs():
    texts = [
        '"hi?", she said',
        "one; two: (three) —",
        "«élan»",
        "¿qué tal?",
        "it’s  over,\nnow -'",
        "a b c d e",
        "'a' ",
        "x, )",
    ]
    configs = ask("pocket", "configs", texts=texts)["json"]
    assert configs.keys() == PACKS.keys() and len(PACKS) == 27
    for name, config in configs.items():
        pack, lm, mimi = PACKS[name], config["flow_lm"], config["mimi"]
        t, table, d = lm["transformer"], lm["lookup_table"], pack.decoder
        seanet, codec = (
            mimi["decoder_seanet"] or mimi["seanet"],
            mimi["decoder_transformer"] or mimi["transformer"],
        )
        weights = f"languages/{name}/model.safetensors"
        pairs = [
            (config["weights_path"], f"hf://{GATED_REPO}/{weights}@{pack.revisions[0]}"),
            (config["weights_path_without_voice_cloning"], f"hf://{OPEN_REPO}/{weights}@{pack.revisions[1]}"),
            (table["tokenizer_path"], f"hf://{OPEN_REPO}/{'@'.join(pack.tokenizer)}"),
            ((table["dim"], table["rank"], table["n_bins"]), (pack.dim, pack.text_rank, 4000)),
            ((t["d_model"], t["num_layers"], t["num_heads"]), (pack.dim, pack.layers, pack.heads)),
            (
                (t["attn_dim"] or t["d_model"], t["num_kv_heads"] or t["num_heads"]),
                (pack.heads * 64, pack.kv_heads),
            ),
            (t["dim_feedforward"] or t["d_model"] * t["hidden_scale"], pack.hidden),
            ((t["max_period"], codec["max_period"]), (10_000, 10_000)),
            ((lm["z_dim"], lm["insert_bos_before_voice"]), (pack.condition_dim, pack.voice_bos)),
            (lm["flow"], {"type": pack.flow, "dim": pack.flow_dim, "depth": pack.flow_depth}),
            ((config["default_eos_threshold"], config["default_temperature"]), (pack.end_threshold, 0.3)),
            ((mimi["inner_dim"], mimi["outer_dim"]), (pack.encoded_dim, d.dim)),
            ((codec["d_model"], codec["num_layers"], codec["num_heads"]), (d.dim, d.layers, d.heads)),
            ((codec["dim_feedforward"], codec["context"]), (d.hidden, d.window)),
            (
                (seanet["n_filters"], seanet["kernel_size"], seanet["ratios"]),
                (d.filters, d.kernel, [6, 5, 4]),
            ),
            (
                (mimi["seanet"], mimi["transformer"]),
                tuple(configs["english"]["mimi"][k] for k in ("seanet", "transformer")),
            ),
            ((config["replace_characters"], config["remove_semicolons"]), (pack.swaps, pack.no_semicolons)),
            (config["pad_with_spaces_for_short_inputs"], pack.pad_short_text),
            ((config["append_terminal_punctuation"], config["capitalize_first_letter"]), (True, True)),
            (config["model_recommended_frames_after_eos"], None),
            (config["prompts"], [prepare(text, pack) for text in texts]),
        ]
        assert [theirs for theirs, _ in pairs] == [ours for _, ours in pairs], name
