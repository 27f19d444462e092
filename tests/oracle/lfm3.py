"""Answers from LFM3-Audio's makers' code. It needs a new transformers, so it runs in the tests' own environment.

The two stacks and the codec are those that the makers put in transformers. The depth decoder, the embedding of a frame
and the sampler are taken by name from their `modeling_lfm3_audio.py`.
The rest of that file is not run: the chat's text, and the loop in `speak`, are ours, after their documents.
"""

import ast
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
import transformers
from safetensors.torch import load_file
from transformers.initialization import no_init_weights
from transformers.utils import torch_compilable_check
from transformers.utils.import_utils import is_tracing

from tests.oracle.serve import inject_draws, serve
from tests.support import lfm3
from tests.support.seeded import uniform

CLASSES = "Lfm3AudioRMSNorm", "Lfm3AudioCodebookEmbedding", "Lfm3AudioDepthDecoder"
METHODS = {
    "Lfm3AudioModel": ["get_audio_out_embeds"],
    "Lfm3AudioForConditionalGeneration": ["_build_warpers", "_sample", "sample_audio_frame"],
}
CHAT = (
    "<|startoftext|><|im_start|>system\n{}<|im_end|>\n<|im_start|>user\n{}<|im_end|>\n"
    "<|im_start|>assistant\n<|audio_start|>"
)
NAMES = {  # the released ones, and the modules'
    r"^lfm\.model\.": "language_model.",
    r"^depthformer\.": "depth_decoder.",
    r"^(depth_linear|depth_embeddings|mask_embedding)": r"depth_decoder.\1",
    r"^decoder\.lfm\.": "decoder.",
    r"^decoder\.lin\.": "decoder.head.linear.",
    r"^from_quantizer\.": "decoder.upsampler.proj.",
    r"^quantizer\.project_out\.": "decoder.quantizer_out_proj.",
    r"self_attn\.gate_proj": "self_attn.g_proj",
}


def their_classes(code):
    """Those of METHODS become plain modules with only those methods."""
    tree = ast.parse(Path(code, "modeling_lfm3_audio.py").read_text("utf-8"))
    tree.body = [node for node in tree.body if getattr(node, "name", None) in (*CLASSES, *METHODS)]
    for node in (node for node in tree.body if node.name in METHODS):
        node.body = [each for each in node.body if getattr(each, "name", None) in METHODS[node.name]]
        node.bases = [ast.parse("nn.Module", mode="eval").body]
        node.decorator_list = []
    names = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "Lfm3AudioConfig": object}
    names |= {"is_tracing": is_tracing, "torch_compilable_check": torch_compilable_check}
    for name in ("Temperature", "TopK", "TopP", "MinP"):
        names[f"{name}LogitsWarper"] = getattr(transformers, f"{name}LogitsWarper")
    for name in ("Lfm3Model", "RepetitionPenaltyLogitsProcessor"):
        names[name] = getattr(transformers, name)
    exec(compile(tree, "modeling_lfm3_audio.py", "exec"), names)
    return SimpleNamespace(**names)


def stack_config(stated):
    """transformers reads `partial_rotary_factor` as the makers' own code does only under this `rope_type`."""
    ropes = {kind: rope | {"rope_type": "proportional"} for kind, rope in stated["rope_parameters"].items()}
    tokens = dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"))
    kept = {key: value for key, value in stated.items() if key not in ("dtype", "model_type", "is_causal")}
    return transformers.Lfm3Config(**kept | tokens | {"rope_parameters": ropes}, attn_implementation="sdpa")


def read(path, dtype):
    tensors = {}
    for name, tensor in load_file(path).items():
        if not name.startswith(lfm3.UNUSED) and "to_logits" not in name:
            for pattern, replacement in NAMES.items():
                name = re.sub(pattern, replacement, name)
            tensors[name] = tensor.to(dtype)
    return tensors


def load_codec(folder):
    """Its sizes are transformers' defaults, but in the tiny checkpoint."""
    stated = json.loads((folder / "config.json").read_text())
    sizes = {}
    if stated["quantizer_dim"] == lfm3.TINY.quantizer:
        kinds, dim, hidden, heads, kv_heads, head_dim = lfm3.TINY.codec
        sizes = {"num_hidden_layers": len(kinds), "hidden_size": dim, "intermediate_size": hidden}
        sizes |= {"num_attention_heads": heads, "num_key_value_heads": kv_heads, "head_dim": head_dim}
    config = transformers.LiquidCodecConfig(
        encoder_config=None,
        decoder_config=sizes | {"quantization_dim": stated["quantizer_dim"]},
        quantization_levels=stated["fsq_levels"],
    )
    codec = transformers.LiquidCodecModel(config).eval()
    tensors = read(folder / "model.safetensors", torch.float32)
    codec.decoder.head.window.copy_(tensors.pop("decoder.istft.window"))
    codec.load_state_dict(tensors)
    return codec


class Makers:
    def __init__(self, folder, code, dtype=torch.float32):
        folder = Path(folder)
        stated = json.loads((folder / "config.json").read_text())
        theirs = their_classes(code)
        books, size, passes = stated["codebooks"], stated["audio_vocab_size"], stated["maskgit_steps"]
        self.config = SimpleNamespace(
            text_config=stack_config(stated["lfm"]),
            depth_config=stack_config(stated["depthformer"]),
            num_codebooks=books,
            codebook_size=size,
            maskgit_schedule=[books // passes] * passes,
        )
        self.model = theirs.Lfm3AudioModel()
        with no_init_weights():
            self.model.language_model = transformers.Lfm3Model(self.config.text_config)
            self.model.depth_decoder = theirs.Lfm3AudioDepthDecoder(self.config)
            self.model.codebook_embedding = torch.nn.Embedding(books * size, stated["lfm"]["hidden_size"])
        self.model.load_state_dict(read(folder / "model.safetensors", dtype), assign=True)
        self.generator = theirs.Lfm3AudioForConditionalGeneration()
        self.generator.model = self.model.eval()
        self.generator.config = self.model.config = self.config
        self.codec = load_codec(folder / "audio_tokenizer")
        self.defaults = json.loads((folder / "generation_config.json").read_text())
        self.tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))

    @torch.no_grad()
    def speak(self, task, case, longest):
        given = case["set"] | {key: case[key] for key in case.keys() & {"temperature"}}
        names = "temperature", "top_k", "repetition_penalty"
        sampling = [given.get(name, self.defaults[f"audio_{name}"]) for name in names]
        tokens = self.tokenizer.encode(CHAT.format(task, case["text"]), add_special_tokens=False)
        x = self.model.language_model.embed_tokens(torch.tensor([tokens]))
        cache = transformers.DynamicCache(config=self.config.text_config)
        frames = []
        while len(frames) < longest:
            hidden = self.model.language_model(inputs_embeds=x, cache=cache).last_hidden_state[0, -1]
            codes = self.generator.sample_audio_frame(
                hidden, *sampling, torch.stack(frames) if frames else None
            )
            if (codes == self.config.codebook_size - 1).any():
                break
            frames.append(codes)
            x = self.model.get_audio_out_embeds(codes[None])[None]
        return self.codec.decode(torch.stack(frames).T[None]).audio_values[0]


def timed(folder, frames, code):
    """In the faster of the two formats."""
    makers = Makers(folder, code, torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32)
    return lambda text: len(makers.speak(lfm3.TASKS["greedy"], {"text": text, "set": {}}, frames)) / 24_000


def answers(folder, cases, stride, code):
    makers = Makers(folder, code)
    config, found = makers.config, {}
    dim, size = config.text_config.hidden_size, config.codebook_size
    for scale in (1, 0.01):
        rows = uniform("rows", (1, config.text_config.sliding_window + 9, dim)) * scale
        hidden = makers.model.language_model(inputs_embeds=rows).last_hidden_state
        found[f"backbone@{scale}"] = hidden[0, -2:].numpy()
        slots = uniform("slots", (2, lfm3.BOOKS, config.depth_config.hidden_size)) * scale
        found[f"depth@{scale}"] = makers.model.depth_decoder.trunk(slots)[1, :3].numpy()
    frames = uniform("frames", (1, lfm3.BOOKS, 20), 0, size - 1).long()
    found["long decode"] = makers.codec.decode(frames).audio_values[0, ::stride].numpy()
    for name, case in cases.items():
        random = np.random.default_rng(case["seed"])
        inject_draws(random)
        torch.randperm = lambda count, device, random=random: torch.from_numpy(random.permutation(count))
        found[name] = makers.speak(lfm3.TASKS[name], case, lfm3.LONGEST)[::stride].numpy()
    return found


if __name__ == "__main__":
    serve(answers)
