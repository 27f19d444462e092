"""Seeded Parler-TTS checkpoints in the two published layouts, and the cases that both sides run on them."""

import io
import json
import re
from typing import NamedTuple

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from tests.support import layouts, seeded
from tests.support.outside import published, seeded_cases


class Sizes(NamedTuple):
    is_indic: bool  # the layout: fused heads, and the DAC of `transformers`
    words: int
    t5: tuple  # layers, dim, heads, hidden, words
    decoder: tuple  # layers, dim, hidden, positions
    heads: tuple  # of queries, of keys, and of the description's keys
    codes: int
    dac: tuple  # its latent and its widest


_MINI = Sizes(
    False, 32_128, (24, 1024, 16, 2816, 32_128), (24, 1024, 4096, 4096), (16, 16, 16), 1024, (1024, 1536)
)
FULL = {
    "mini": _MINI,
    "indic": _MINI._replace(is_indic=True, words=90_714),
    # Flan-T5-XL, and the decoder of its makers' script with the feed-forward that gives the published size
    "large": _MINI._replace(
        t5=(24, 2048, 32, 5120, 32_128), decoder=(30, 1536, 4096, 4096), heads=(24, 24, 24)
    ),
}
TINY = {
    "mini": Sizes(False, 90, (2, 64, 2, 48, 90), (2, 64, 96, 3000), (2, 2, 2), 32, (64, 32)),
    "indic": Sizes(True, 400, (2, 48, 2, 48, 90), (2, 64, 96, 3000), (4, 2, 1), 32, (64, 32)),
}
STRIDE = 13
LONGEST = 60  # frames
DESCRIPTION = "A woman speaks slowly, with very clear audio. " * 3 + "The recording is close."
CORPUS = (
    f"{DESCRIPTION} The quick brown fox jumps over the lazy dog today. The ferry leaves at noon. Hi, Jon!"
)
CASES = {
    "greedy": {"text": "The ferry leaves at noon.", "instruct": DESCRIPTION, "temperature": 0},
    "sampled": {"text": "The fox jumps.", "instruct": "Jon speaks.", "voice": "jon"},
    "narrow": {"text": "Hi.", "instruct": DESCRIPTION, "temperature": 1.3, "set": {"top_k": 9, "top_p": 0.8}},
}


def cases():
    return seeded_cases(CASES, {"set": {}})


def config_of(sizes):
    t5 = dict(zip(("num_layers", "d_model", "num_heads", "d_ff", "vocab_size"), sizes.t5, strict=True))
    keys = "num_hidden_layers", "hidden_size", "ffn_dim", "max_position_embeddings"
    keys += "num_attention_heads", "num_key_value_heads", "num_cross_attention_key_value_heads"
    marks = {"pad_token_id": sizes.codes, "eos_token_id": sizes.codes, "bos_token_id": sizes.codes + 1}
    decoder = dict(zip(keys, sizes.decoder + sizes.heads, strict=True)) | marks
    decoder |= {"vocab_size": sizes.codes + 64, "num_codebooks": 9, "use_fused_lm_heads": sizes.is_indic}
    dac = {"model_type": "dac_on_the_hub", "latent_dim": sizes.dac[0]}
    if sizes.is_indic:
        dac = {
            "model_type": "dac",
            "encoder_hidden_size": sizes.dac[0] // 16,
            "decoder_hidden_size": sizes.dac[1],
        }
        dac |= {"downsampling_ratios": [2, 4, 8, 8], "sampling_rate": 44_100}
    return {
        "model_type": "parler_tts",
        "vocab_size": sizes.words,
        "text_encoder": t5 | {"model_type": "t5", "d_kv": 64, "feed_forward_proj": "gated-gelu"},
        "audio_encoder": dac | {"codebook_size": sizes.codes},
        "decoder": decoder,
    }


def _t5(at, layers, dim, heads, hidden, words):
    yield f"{at}.shared.weight", (words, dim)
    yield f"{at}.encoder.final_layer_norm.weight", (dim,)
    yield f"{at}.encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight", (32, heads)
    shapes = {f"0.SelfAttention.{name}": (64 * heads, dim) for name in "qkv"}
    shapes |= {"0.SelfAttention.o": (dim, 64 * heads), "0.layer_norm": (dim,), "1.layer_norm": (dim,)}
    shapes |= {f"1.DenseReluDense.wi_{i}": (hidden, dim) for i in range(2)} | {
        "1.DenseReluDense.wo": (dim, hidden)
    }
    for i in range(layers):
        yield from ((f"{at}.encoder.block.{i}.layer.{name}.weight", shape) for name, shape in shapes.items())


def _decoder(at, sizes):
    layers, dim, hidden, positions = sizes.decoder
    yield f"{at}.embed_positions.weights", (positions, dim)
    yield from ((f"{at}.embed_tokens.{i}.weight", (sizes.codes + 65, dim)) for i in range(9))
    yield from layouts.layer(f"{at}.layer_norm", dim)
    for layer in (f"{at}.layers.{i}" for i in range(layers)):
        for kind, heads in zip(("self_attn", "encoder_attn"), sizes.heads[1:], strict=True):
            keys = dim // sizes.heads[0] * heads
            for name, rows in (("q", dim), ("k", keys), ("v", keys), ("out", dim)):
                yield f"{layer}.{kind}.{name}_proj.weight", (rows, dim)
            yield from layouts.layer(f"{layer}.{kind}_layer_norm", dim)
        yield f"{layer}.fc1.weight", (hidden, dim)
        yield f"{layer}.fc2.weight", (dim, hidden)
        yield from layouts.layer(f"{layer}.final_layer_norm", dim)


def _dac(at, sizes):
    yield from layouts.dac_encoder(f"{at}.encoder", sizes.dac[0], layouts.normed)
    yield from layouts.dac_decoder(f"{at}.decoder", *sizes.dac, layouts.normed)
    for i in range(9):
        yield from layouts.codebook(
            f"{at}.quantizer.quantizers.{i}", sizes.codes, sizes.dac[0], layouts.normed
        )


def _in_transformers(name):
    """What `transformers` calls one of Descript's tensors."""
    found = re.fullmatch(r"audio_encoder\.model\.(encoder|decoder)\.\w+\.(\d)((?:\.block\.\d)*)\.(\w+)", name)
    if not found:
        return name.replace("audio_encoder.model.", "audio_encoder.")
    side, outer, inner, last = found.groups()
    units = ["res_unit1", "res_unit2", "res_unit3"]
    levels = [
        [*units, "snake1", "conv1"] if side == "encoder" else ["snake1", "conv_t1", *units],
        ["snake1", "conv1", "snake2", "conv2"],
    ]
    path = [["conv1", "block.0", "block.1", "block.2", "block.3", "snake1", "conv2"][int(outer)]]
    path += [names[int(i)] for names, i in zip(levels, re.findall(r"\d", inner), strict=False)]
    return ".".join(["audio_encoder", side, *path, last])


def _tensors(sizes):
    dim, rows = sizes.decoder[1], sizes.codes + 64
    yield from _t5("text_encoder", *sizes.t5)
    yield from _decoder("decoder.model.decoder", sizes)
    yield "embed_prompts.weight", (sizes.words, dim)
    if sizes.t5[1] != dim:
        yield from layouts.layer("enc_to_dec_proj", dim, sizes.t5[1])
    if sizes.is_indic:
        yield "decoder.lm_heads.weight", (9 * rows, dim)
    else:
        yield from ((f"decoder.lm_heads.{i}.weight", (rows, dim)) for i in range(9))
    yield from _dac("audio_encoder.model", sizes)


def layout(sizes):
    whole = layouts.layout(_tensors(sizes), "F32")
    if not sizes.is_indic:
        return whole
    kept = (name for name in whole if not name.endswith("weight_g"))
    return {_in_transformers(name).replace("weight_v", "weight"): whole[name] for name in kept}


def write_tokenizers(folder, pieces, template):
    """T5's, as SentencePiece's file and as the one that `transformers` makes of it."""
    (folder / "spiece.model").write_bytes(pieces)
    model = SentencePieceProcessor(model_proto=pieces)
    vocab = [(model.id_to_piece(token), model.get_score(token)) for token in range(model.vocab_size())]
    tokenizer = Tokenizer(models.Unigram(vocab, model.unk_id()))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(["<pad>", "</s>", "<unk>"])
    tokenizer.post_processor = processors.TemplateProcessing(
        template, special_tokens=[("<pad>", 0), ("</s>", 1)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))


def _pieces(count, texts):
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter([CORPUS, *texts] * 3),
        model_writer=model,
        **{"vocab_size": count, "hard_vocab_limit": False, "character_coverage": 1.0, "minloglevel": 2},
        **{"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1},
    )
    return model.getvalue()


def build(sizes, folder, *, ends=True, pieces=None, texts=(), shards=0):
    """Without `ends`, neither the end nor a code that the codec lacks is ever likely."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config_of(sizes)))
    template = "<pad> $A" if sizes.is_indic else "$A </s>"
    write_tokenizers(folder, pieces or _pieces(sizes.t5[4], texts), template)
    tensors = seeded.dac(layout(sizes))
    for name, tensor in tensors.items():
        if re.search(r"embed_(prompts|positions|tokens\.\d)\.weights?$|shared|relative_attention_bias", name):
            tensor.copy_(seeded.uniform(name, tensor.shape) * (0.3 if "tokens" in name else 1))
        elif name.endswith("SelfAttention.q.weight"):  # its scores are not scaled
            tensor /= 8
        elif "lm_heads" in name:
            heads = tensor.mul_(3).view(-1, sizes.codes + 64, sizes.decoder[1])
            heads[:, sizes.codes :, 0] = -12
            heads[:, sizes.codes : sizes.codes + 2, 0] = -0.3 if ends else -12
            if ends and not name.endswith(".0.weight"):  # as if trained, most end as soon as they may
                heads[1 if sizes.is_indic else 0 : 6, sizes.codes, 0] = 20
    tensors["decoder.model.decoder.layer_norm.weight"][0] = 0  # so that this channel is a bias for the heads
    tensors["decoder.model.decoder.layer_norm.bias"][0] = 1
    if shards:  # of two tied tensors, a checkpoint may keep either
        tensors["text_encoder.encoder.embed_tokens.weight"] = tensors.pop("text_encoder.shared.weight")
        seeded.save_in_shards(tensors, folder, shards)
    else:
        seeded.save(tensors, folder / "model.safetensors")
    return folder


def build_published(name, folder):
    """At full size, around T5's published vocabulary."""
    pieces = published("parler/spiece.model").read_bytes()
    return build(FULL[name], folder, ends=False, pieces=pieces, shards=2 if name == "large" else 0)
