"""The tensors that Pocket and Qwen3-TTS checkpoints hold, and the parts that others share, from their sizes alone.

Each part yields (name, shape). Nothing here asks our loaders, so a mistake in one cannot hide in both.
"""

from engines.pocket.packs import CodecShape


def layout(tensors, dtype):
    """A tensor with no axes is a count."""
    return {name: {"dtype": dtype if shape else "I64", "shape": list(shape)} for name, shape in tensors}


def layer(name, outputs, *inputs):
    """A product, convolution or LayerNorm, with its bias."""
    yield f"{name}.weight", (outputs, *inputs)
    yield f"{name}.bias", (outputs,)


def transposed(name, inputs, outputs, kernel):
    yield f"{name}.weight", (inputs, outputs, kernel)
    yield f"{name}.bias", (outputs,)


def parametrized(name, *shape, outputs=None):
    """A convolution with its bias, under torch's newer weight norm. If it is transposed, give `outputs`."""
    yield f"{name}.parametrizations.weight.original0", (shape[0], 1, 1)
    yield f"{name}.parametrizations.weight.original1", shape
    yield f"{name}.bias", (outputs or shape[0],)


def normed(name, *shape, outputs=None):
    """The same under the older one."""
    yield f"{name}.weight_g", (shape[0], 1, 1)
    yield f"{name}.weight_v", shape
    yield f"{name}.bias", (outputs or shape[0],)


def convnext(at, dim):
    yield from layer(f"{at}.dwconv.conv", dim, 1, 7)
    yield from layer(f"{at}.norm", dim)
    yield from layer(f"{at}.pwconv1", 4 * dim, dim)
    yield from layer(f"{at}.pwconv2", dim, 4 * dim)
    yield f"{at}.gamma", (dim,)


def _dac_units(at, first, width, convolution):
    for unit in range(first, first + 3):
        for i, kernel in ((0, 7), (2, 1)):
            yield f"{at}.{unit}.block.{i}.alpha", (1, width, 1)
            yield from convolution(f"{at}.{unit}.block.{i + 1}", width, width, kernel)


def dac_encoder(at, dim, convolution):
    width = dim // 16
    yield from convolution(f"{at}.block.0", width, 1, 7)
    for i, stride in enumerate((2, 4, 8, 8), 1):
        yield from _dac_units(f"{at}.block.{i}.block", 0, width, convolution)
        yield f"{at}.block.{i}.block.3.alpha", (1, width, 1)
        yield from convolution(f"{at}.block.{i}.block.4", 2 * width, width, 2 * stride)
        width *= 2
    yield f"{at}.block.5.alpha", (1, dim, 1)
    yield from convolution(f"{at}.block.6", dim, dim, 3)


def dac_decoder(at, dim, width, convolution):
    yield from convolution(f"{at}.model.0", width, dim, 7)
    for i, stride in enumerate((8, 8, 4, 2), 1):
        yield f"{at}.model.{i}.block.0.alpha", (1, width, 1)
        yield from convolution(f"{at}.model.{i}.block.1", width, width // 2, 2 * stride, outputs=width // 2)
        width //= 2
        yield from _dac_units(f"{at}.model.{i}.block", 2, width, convolution)
    yield f"{at}.model.5.alpha", (1, width, 1)
    yield from convolution(f"{at}.model.6", 1, width, 7)


def codebook(at, size, dim, convolution):
    yield f"{at}.codebook.weight", (size, 8)
    yield from convolution(f"{at}.in_proj", 8, dim, 1)
    yield from convolution(f"{at}.out_proj", dim, 8, 1)


def gpt2(at, layers, dim, mlp, *, is_transposed=False):
    sizes = {
        "attn.c_attn": (3 * dim, dim),
        "attn.c_proj": (dim, dim),
        mlp[0]: (4 * dim, dim),
        mlp[1]: (dim, 4 * dim),
    }
    for i in range(layers):
        for name, shape in sizes.items():
            yield f"{at}.h.{i}.{name}.weight", shape[::-1] if is_transposed else shape
            yield f"{at}.h.{i}.{name}.bias", shape[:1]
        yield from layer(f"{at}.h.{i}.ln_1", dim)
        yield from layer(f"{at}.h.{i}.ln_2", dim)
    yield from layer(f"{at}.ln_f", dim)


def vocos(at, inputs, dim, blocks, kernels):
    """`kernels` are the first layer's and the blocks'."""
    yield from layer(f"{at}.embed", dim, inputs, kernels[0])
    yield from layer(f"{at}.norm", dim)
    for i in range(blocks):
        block = f"{at}.convnext.{i}"
        yield from layer(f"{block}.dwconv", dim, 1, kernels[1])
        yield from layer(f"{block}.norm", dim)
        yield from layer(f"{block}.pwconv1", 3 * dim, dim)
        yield from layer(f"{block}.pwconv2", dim, 3 * dim)
        yield f"{block}.gamma", (dim,)
    yield from layer(f"{at}.final_layer_norm", dim)
    yield from layer("head.out", 2050, dim)
    yield "head.istft.window", (2048,)


def _seanet_residual(at, width):
    yield from layer(f"{at}.block.1.conv", width // 2, width, 3)
    yield from layer(f"{at}.block.3.conv", width, width // 2, 1)


def _seanet_encoder(at, dim, width, ratios):
    yield from layer(f"{at}.0.conv", width, 1, 7)
    for i, ratio in enumerate(reversed(ratios)):
        yield from _seanet_residual(f"{at}.{3 * i + 1}", width)
        yield from layer(f"{at}.{3 * i + 3}.conv", 2 * width, width, 2 * ratio)
        width *= 2
    yield from layer(f"{at}.{3 * len(ratios) + 2}.conv", dim, width, 3)


def _seanet_decoder(at, side, ratios):
    width = side.filters << len(ratios)
    yield from layer(f"{at}.0.conv", width, side.dim, side.kernel)
    for i, ratio in enumerate(ratios):
        yield from transposed(f"{at}.{3 * i + 2}.convtr", width, width // 2, 2 * ratio)
        width //= 2
        yield from _seanet_residual(f"{at}.{3 * i + 3}", width)
    yield from layer(f"{at}.{3 * len(ratios) + 2}.conv", 1, width, 3)


def _kyutai_transformer(at, sizes, queries, keys, scales=()):
    for i in range(sizes.layers):
        block = f"{at}.transformer.layers.{i}"
        yield from layer(f"{block}.norm1", sizes.dim)
        yield from layer(f"{block}.norm2", sizes.dim)
        yield f"{block}.self_attn.in_proj.weight", (queries + 2 * keys, sizes.dim)
        yield f"{block}.self_attn.out_proj.weight", (sizes.dim, queries)
        yield f"{block}.linear1.weight", (sizes.hidden, sizes.dim)
        yield f"{block}.linear2.weight", (sizes.dim, sizes.hidden)
        for scale in scales:
            yield f"{block}.{scale}.scale", (sizes.dim,)


def _pocket_flow(at, pack):
    dim = pack.flow_dim
    yield from layer(f"{at}.cond_embed", dim, pack.condition_dim or pack.dim)
    yield from layer(f"{at}.input_proj", dim, 32)
    for i in range(2 if pack.flow == "lsd" else 0):
        yield f"{at}.time_embed.{i}.freqs", (128,)
        yield from layer(f"{at}.time_embed.{i}.mlp.0", dim, 256)
        yield from layer(f"{at}.time_embed.{i}.mlp.2", dim, dim)
        yield f"{at}.time_embed.{i}.mlp.3.alpha", (dim,)
    for i in range(pack.flow_depth):
        yield from layer(f"{at}.res_blocks.{i}.adaLN_modulation.1", 3 * dim, dim)
        yield from layer(f"{at}.res_blocks.{i}.in_ln", dim)
        yield from layer(f"{at}.res_blocks.{i}.mlp.0", dim, dim)
        yield from layer(f"{at}.res_blocks.{i}.mlp.2", dim, dim)
    yield from layer(f"{at}.final_layer.adaLN_modulation.1", 2 * dim, dim)
    yield from layer(f"{at}.final_layer.linear", 32, dim)


def _pocket_backbone(at, pack):
    yield f"{at}.conditioner.embed.weight", (4001, pack.text_rank or pack.dim)
    if pack.text_rank:
        yield f"{at}.conditioner.proj.weight", (pack.dim, pack.text_rank)
    if pack.voice_bos:
        yield f"{at}.bos_before_voice", (1, 1, pack.dim)
    if pack.condition_dim:
        yield f"{at}.z_proj.weight", (pack.condition_dim, pack.dim)
    for name in ("bos_emb", "emb_mean", "emb_std"):
        yield f"{at}.{name}", (32,)
    yield f"{at}.speaker_proj_weight", (pack.dim, pack.encoded_dim)
    yield f"{at}.input_linear.weight", (pack.dim, 32)
    yield from _kyutai_transformer(at, pack, 64 * pack.heads, 64 * pack.kv_heads)
    yield from layer(f"{at}.out_norm", pack.dim)
    yield from layer(f"{at}.out_eos", 1, pack.condition_dim or pack.dim)
    yield from _pocket_flow(f"{at}.flow_net", pack)


def _pocket_mimi(at, pack):
    encoder = CodecShape()
    ratios = (6, 5, 4)
    scales = ("layer_scale_1", "layer_scale_2")
    for name, side in (("encoder", encoder), ("decoder", pack.decoder)):
        yield from _kyutai_transformer(f"{at}.{name}_transformer", side, side.dim, side.dim, scales)
    yield from _seanet_encoder(f"{at}.encoder.model", encoder.dim, encoder.filters, ratios)
    yield from _seanet_decoder(f"{at}.decoder.model", pack.decoder, ratios)
    yield f"{at}.downsample.conv.conv.weight", (pack.encoded_dim, encoder.dim, 32)
    yield f"{at}.quantizer.output_proj.weight", (pack.decoder.dim, 32, 1)
    yield f"{at}.upsample.convtr.convtr.weight", (pack.decoder.dim, 1, 32)


def pocket(pack):
    """The small packs are stored in fp32, and so are the backbones of the deep English ones."""
    codec_dtype = "BF16" if pack.decoder == CodecShape() else "F32"
    backbone_dtype = "F32" if pack.language == "en" and pack.layers == 24 else codec_dtype
    backbone = layout(_pocket_backbone("flow_lm", pack), backbone_dtype)
    return backbone | layout(_pocket_mimi("mimi", pack), codec_dtype)


def qwen_transformer(at, config, *, in_codec=False):
    """A codec's has layer scales in place of norms on its heads. With GELU it is Mimi's, which has no gate."""
    dim = config["hidden_size"]
    hidden = config["intermediate_size"]
    queries = config["num_attention_heads"] * config["head_dim"]
    keys = config["num_key_value_heads"] * config["head_dim"]
    is_mimi = config["hidden_act"] == "gelu"
    shapes = {
        "input_layernorm.weight": (dim,),
        "post_attention_layernorm.weight": (dim,),
        "self_attn.q_proj.weight": (queries, dim),
        "self_attn.k_proj.weight": (keys, dim),
        "self_attn.v_proj.weight": (keys, dim),
        "self_attn.o_proj.weight": (dim, queries),
    }
    if in_codec:
        shapes |= {f"{part}_layer_scale.scale": (dim,) for part in ("self_attn", "mlp")}
    else:
        shapes |= {f"self_attn.{part}_norm.weight": (config["head_dim"],) for part in "qk"}
    if is_mimi:
        shapes |= {f"{part}_layernorm.bias": (dim,) for part in ("input", "post_attention")}
        shapes |= {"mlp.fc1.weight": (hidden, dim), "mlp.fc2.weight": (dim, hidden)}
    else:
        shapes |= {f"mlp.{part}_proj.weight": (hidden, dim) for part in ("gate", "up")}
        shapes |= {"mlp.down_proj.weight": (dim, hidden)}
        yield f"{at}.norm.weight", (dim,)
    for i in range(config["num_hidden_layers"]):
        for name, shape in shapes.items():
            yield f"{at}.layers.{i}.{name}", shape


def _qwen_talker(at, config):
    dim = config["hidden_size"]
    text_dim = config["text_hidden_size"]
    yield from qwen_transformer(f"{at}.model", config)
    yield f"{at}.model.text_embedding.weight", (config["text_vocab_size"], text_dim)
    yield from layer(f"{at}.text_projection.linear_fc1", text_dim, text_dim)
    yield from layer(f"{at}.text_projection.linear_fc2", dim, text_dim)
    yield f"{at}.model.codec_embedding.weight", (config["vocab_size"], dim)
    yield f"{at}.codec_head.weight", (config["vocab_size"], dim)
    inner = config["code_predictor_config"]
    yield from qwen_transformer(f"{at}.code_predictor.model", inner)
    for i in range(inner["num_code_groups"] - 1):
        yield f"{at}.code_predictor.model.codec_embedding.{i}.weight", (inner["vocab_size"], dim)
        yield f"{at}.code_predictor.lm_head.{i}.weight", (inner["vocab_size"], inner["hidden_size"])
    if inner["hidden_size"] != dim:
        yield from layer(f"{at}.code_predictor.small_to_mtp_projection", inner["hidden_size"], dim)


def _qwen_speaker_encoder(at, config):
    dim, *_, wide = config["enc_channels"]
    yield from layer(f"{at}.blocks.0.conv", dim, 128, 5)
    for i in (1, 2, 3):
        block = f"{at}.blocks.{i}"
        yield from layer(f"{block}.tdnn1.conv", dim, dim, 1)
        for link in range(7):
            yield from layer(f"{block}.res2net_block.blocks.{link}.conv", dim // 8, dim // 8, 3)
        yield from layer(f"{block}.tdnn2.conv", dim, dim, 1)
        yield from layer(f"{block}.se_block.conv1", 128, dim, 1)
        yield from layer(f"{block}.se_block.conv2", dim, 128, 1)
    yield from layer(f"{at}.mfa.conv", wide, wide, 1)
    yield from layer(f"{at}.asp.tdnn.conv", 128, 3 * wide, 1)
    yield from layer(f"{at}.asp.conv", wide, 128, 1)
    yield from layer(f"{at}.fc", config["enc_dim"], 2 * wide, 1)


def qwen3_model(config):
    tensors = list(_qwen_talker("talker", config["talker_config"]))
    if config["tts_model_type"] == "base":
        tensors += _qwen_speaker_encoder("speaker_encoder", config["speaker_encoder_config"])
    return layout(tensors, "BF16")


def _projections(at, dim, narrow):
    yield f"{at}.input_proj.weight", (narrow, dim, 1)
    yield f"{at}.output_proj.weight", (dim, narrow, 1)


def _qwen_encoder(at, config):
    dim = config["hidden_size"]
    size = config["codebook_size"]
    narrow = config["codebook_dim"]
    yield from _seanet_encoder(
        f"{at}.encoder.layers", dim, config["num_filters"], config["upsampling_ratios"]
    )
    yield from qwen_transformer(f"{at}.encoder_transformer", config, in_codec=True)
    yield f"{at}.downsample.conv.weight", (dim, dim, 4)
    for part, count in (("semantic", 1), ("acoustic", config["num_quantizers"] - 1)):
        quantizer = f"{at}.quantizer.{part}_residual_vector_quantizer"
        yield from _projections(quantizer, dim, narrow)
        for i in range(count):
            yield f"{quantizer}.layers.{i}.codebook.embed_sum", (size, narrow)
            yield f"{quantizer}.layers.{i}.codebook.cluster_usage", (size,)
            yield f"{quantizer}.layers.{i}.codebook.initialized", (1,)


def _snake(at, width):
    yield f"{at}.alpha", (width,)
    yield f"{at}.beta", (width,)


def _qwen_upsampler(at, config):
    latent = config["latent_dim"]
    for i, ratio in enumerate(config["upsampling_ratios"]):
        yield from transposed(f"{at}.upsample.{i}.0.conv", latent, latent, ratio)
        yield from convnext(f"{at}.upsample.{i}.1", latent)
    width = config["decoder_dim"]
    yield from layer(f"{at}.decoder.0.conv", width, latent, 7)
    for i, ratio in enumerate(config["upsample_rates"], 1):
        block = f"{at}.decoder.{i}.block"
        yield from _snake(f"{block}.0", width)
        yield from transposed(f"{block}.1.conv", width, width // 2, 2 * ratio)
        width //= 2
        for unit in (2, 3, 4):
            for half, kernel in ((1, 7), (2, 1)):
                yield from _snake(f"{block}.{unit}.act{half}", width)
                yield from layer(f"{block}.{unit}.conv{half}.conv", width, width, kernel)
    last = len(config["upsample_rates"]) + 1
    yield from _snake(f"{at}.decoder.{last}", width)
    yield from layer(f"{at}.decoder.{last + 1}.conv", 1, width, 7)


def _qwen_decoder(at, config):
    dim = config["codebook_dim"]
    size = config["codebook_size"]
    latent = config["latent_dim"]
    for part, count in (("rvq_first", 1), ("rvq_rest", config["num_quantizers"] - 1)):
        quantizer = f"{at}.quantizer.{part}"
        yield from _projections(quantizer, dim, dim // 2)
        for i in range(count):
            yield f"{quantizer}.vq.layers.{i}._codebook.embedding_sum", (size, dim // 2)
            yield f"{quantizer}.vq.layers.{i}._codebook.cluster_usage", (size,)
    yield from layer(f"{at}.pre_conv.conv", latent, dim, 3)
    yield from layer(f"{at}.pre_transformer.input_proj", config["hidden_size"], latent)
    yield from qwen_transformer(f"{at}.pre_transformer", config, in_codec=True)
    yield from layer(f"{at}.pre_transformer.output_proj", latent, config["hidden_size"])
    yield from _qwen_upsampler(at, config)


def qwen3_codec(config):
    encoder = _qwen_encoder("encoder", config["encoder_config"])
    decoder = _qwen_decoder("decoder", config["decoder_config"])
    return layout([*encoder, *decoder], "F32")
