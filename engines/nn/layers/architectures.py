"""The transformer variants that several models share, and their sizes from a config."""

from dataclasses import replace
from typing import Any

from engines.nn.layers.shape import Architecture, Shape

KYUTAI = Architecture(
    norms=("norm1", "norm2"),
    qkv=("self_attn.in_proj",),
    out="self_attn.out_proj",
    up=("linear1",),
    down="linear2",
    activation="gelu_tanh",
    adjacent_pairs=True,
)
LLAMA = Architecture(
    norms=("input_layernorm", "post_attention_layernorm"),
    qkv=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    out="self_attn.o_proj",
    up=("mlp.gate_proj", "mlp.up_proj"),
    down="mlp.down_proj",
    activation="swiglu",
    rms=True,
    final_norm="norm",
)
GPT2 = Architecture(
    norms=("ln_1", "ln_2"),
    qkv=("attn.c_attn",),
    out="attn.c_proj",
    up=("mlp.c_fc",),
    down="mlp.c_proj",
    activation="gelu_tanh",
    stack="h",
    final_norm="ln_f",
    is_transposed=True,
    rope=None,
)
ARK = Architecture(
    norms=("attention_norm", "ffn_norm"),
    qkv=("attention.wqkv",),
    out="attention.wo",
    up=("feed_forward.w1", "feed_forward.w3"),
    down="feed_forward.w2",
    activation="swiglu",
    rms=True,
    final_norm="norm",
    adjacent_pairs=True,
    rope="bfloat16",
)
LFM3 = Architecture(
    norms=("operator_norm", "ffn_norm"),
    qkv=LLAMA.qkv,
    out=LLAMA.out,
    up=ARK.up,
    down=ARK.down,
    activation="swiglu",
    rms=True,
    qk_norms=("self_attn.q_norm", "self_attn.k_norm"),
    final_norm="embedding_norm",
    gate="self_attn.gate_proj",
    conv=("conv.in_proj", "conv.conv", "conv.out_proj"),
    post_norms=("post_operator_norm", "post_ffn_norm"),
)
SCALED_LLAMA = replace(LLAMA, layer_scales=("self_attn_layer_scale.scale", "mlp_layer_scale.scale"))
QWEN3 = replace(LLAMA, qk_norms=("self_attn.q_norm", "self_attn.k_norm"))


def shape_of(config: dict[str, Any], window: int | None = None) -> Shape:
    """From a config in the form that `transformers` writes."""
    return Shape(
        layers=config["num_hidden_layers"],
        dim=config["hidden_size"],
        hidden=config["intermediate_size"],
        heads=config["num_attention_heads"],
        kv_heads=config["num_key_value_heads"],
        head_dim=config["head_dim"],
        window=window,
        theta=config["rope_theta"],
        eps=config.get("rms_norm_eps") or config["norm_eps"],
    )
