"""Answers from the code in Audio8's repository. Runs in the oracle's environment."""

import itertools
import json
import re
import sys
import types
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import PreTrainedTokenizerFast

from tests.oracle.serve import import_folder, inject_draws, serve
from tests.support.seeded import uniform


def import_codec(code, stored):
    """Its sizes are constants, so they are rewritten to the file's. The published `post_module` differs too."""
    post = "quantizer.post_module.layers"
    latent, queries = stored[f"{post}.0.attention.wo.weight"].shape
    numbers = {
        r"dim = 64": f"dim = {latent // 16}",
        r"\b1024\b": latent,
        r"\b3072\b": 3 * latent,
        r"\b1536\b": len(stored["decoder.model.0.conv.bias"]),
        r"\b4096\b": len(stored["quantizer.semantic_quantizer.quantizers.0.codebook.weight"]),
        r"n_head=16": f"n_head={queries // 64}",
        r"n_layer=8": f"n_layer={len({name.split('.')[3] for name in stored if name.startswith(post)})}",
    }
    source = Path(code, "modeling_arktts_codec.py").read_text()
    for pattern, number in numbers.items():
        source = re.sub(pattern, str(number), source)
    codec = sys.modules["ark.modeling_arktts_codec"] = types.ModuleType("ark.modeling_arktts_codec")
    exec(source.replace("@torch.jit.script", ""), codec.__dict__)
    older = codec.ArkttsDownsampleQuantizer.__init__

    def newer(self):
        older(self)
        hidden = len(stored[f"{post}.0.feed_forward.w1.weight"])
        sizes = len(self.pre_module.layers), queries // 64, latent, hidden, queries // 128
        self.post_module = codec.ArkttsCodecWindowTransformer(
            codec.ArkttsCodecTransformerConfig(*sizes), latent, 128
        )

    codec.ArkttsDownsampleQuantizer.__init__ = newer


def load(folder, code):
    """In float32, as their command runs it on a CPU."""
    folder = Path(folder)
    import_folder("ark", code)
    import_codec(code, torch.load(folder / "codec.pth", weights_only=True, mmap=True))
    from ark.modeling_arktts import ArkttsConfig, ArkttsModel
    from ark.processing_arktts import ArkttsProcessor
    from transformers.modeling_utils import no_init_weights

    config = ArkttsConfig(**json.loads((folder / "config.json").read_text()), _name_or_path=str(folder))
    with no_init_weights():
        model = ArkttsModel(config).eval()
    model.load_state_dict(load_file(folder / "model.safetensors"))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), pad_token="<|endoftext|>"
    )
    return model, ArkttsProcessor(tokenizer, semantic_begin_id=config.semantic_begin_id)


def speak(model, inputs, case, longest):
    temperature = case.get("temperature")
    sampling = {"top_k": 50, "top_p": 0.95, "temperature": temperature or 0.8} | case["set"]
    return model.generate_audio(**inputs, max_new_tokens=longest, do_sample=temperature != 0, **sampling)[0][
        0
    ]


def encoded(model, processor, clip):
    inputs = processor("a", reference_text="a", reference_audio=str(clip))
    return model.encode_audio(inputs["reference_audio_values"], inputs["reference_audio_lengths"])[0][0]


def timed(folder, frames, speaker_file, speaker_text, code):
    """The clip is encoded once, as it is on our side."""
    model, processor = load(folder, code)
    voice = {"reference_text": speaker_text, "reference_codes": encoded(model, processor, speaker_file)}
    return lambda text: len(speak(model, processor(text, **voice), {"set": {}}, frames)) / 44_100


def answers(folder, cases, stride, longest, code):
    model, processor = load(folder, code)
    model._sample = lambda scores, generator: torch.multinomial(scores.softmax(-1), 1)[:, 0]
    codes = encoded(model, processor, Path(folder, "clip.wav"))
    found = {"clip/codes": codes.T.to(torch.int16).numpy()}
    for prefix, scale in itertools.product(("", "fast_"), (1, 0.01)):
        rows = uniform("rows", (1, 9, model.config.dim)) * scale
        for layer in getattr(model, f"{prefix}layers"):
            rows = layer(rows, model.freqs_cis[:9], torch.ones(9, 9).tril().bool())
        found[f"{prefix}layers@{scale}"] = getattr(model, f"{prefix}norm")(rows)[0, -1:].numpy()
    for name, case in cases.items():
        inject_draws(case["seed"])
        voice = (
            {"reference_text": case["speaker_text"], "reference_codes": codes}
            if "speaker_text" in case
            else {}
        )
        found[name] = speak(model, processor(case["text"], **voice), case, longest)[::stride].numpy()
    codec = model.load_codec()
    for scale in (1, 0.01):
        samples = uniform("samples", (1, 1, 140 * 2048)) * scale
        latents = codec.quantizer.pre_module(codec.quantizer.downsample(codec.encoder(samples)))
        found[f"encoder@{scale}"] = latents[0].T[-2:].numpy()
    frames = uniform("frames", (1, 10, 140), 0, model.config.codebook_size).long()
    found["long decode"] = codec.decode(frames)[0, 0, -4 * 2048 :: stride].numpy()
    return found


if __name__ == "__main__":
    serve(answers)
