"""The tensors that Chatterbox's checkpoints hold, from their sizes alone. Each part yields (name, shape)."""

from tests.support.layouts import gpt2, layer, parametrized


def english_t3(sizes):
    dim = sizes.dim
    yield from gpt2("tfmr", sizes.layers, dim, ("mlp.c_fc", "mlp.c_proj"), is_transposed=True)
    yield "tfmr.wpe.weight", (8196, dim)
    yield from ((f"{name}.weight", (sizes.words, dim)) for name in ("tfmr.wte", "text_emb", "text_head"))
    yield "speech_emb.weight", (6563, dim)
    yield from layer("speech_head", 6563, dim)
    yield from layer("cond_enc.spkr_enc", dim, 256)


def multilingual_t3(sizes):
    dim = sizes.dim
    for at in (f"tfmr.layers.{i}" for i in range(sizes.layers)):
        yield from ((f"{at}.{name}_layernorm.weight", (dim,)) for name in ("input", "post_attention"))
        yield from ((f"{at}.self_attn.{name}_proj.weight", (dim, dim)) for name in "qkvo")
        yield from ((f"{at}.mlp.{name}_proj.weight", (4 * dim, dim)) for name in ("gate", "up"))
        yield f"{at}.mlp.down_proj.weight", (dim, 4 * dim)
    yield "tfmr.norm.weight", (dim,)
    rows = {
        "tfmr.embed_tokens": 8,
        "text_emb": 2454,
        "text_head": 2454,
        "speech_emb": 8194,
        "speech_head": 8194,
    }
    rows |= {"text_pos_emb.emb": 2050, "speech_pos_emb.emb": 4100}
    yield from ((f"{name}.weight", (count, dim)) for name, count in rows.items())
    yield from layer("cond_enc.spkr_enc", dim, 256)
    yield "cond_enc.emotion_adv_fc.weight", (dim, 1)
    yield "cond_enc.perceiver.pre_attention_query", (1, 32, dim)
    yield from layer("cond_enc.perceiver.attn.norm", dim)
    for name in ("to_q", "to_k", "to_v", "proj_out"):
        yield from layer(f"cond_enc.perceiver.attn.{name}", dim, dim)


def voice_encoder():
    for i in range(3):
        yield f"lstm.weight_ih_l{i}", (1024, 256 if i else 40)
        yield f"lstm.weight_hh_l{i}", (1024, 256)
        yield from ((f"lstm.bias_{name}_l{i}", (1024,)) for name in ("ih", "hh"))
    yield from layer("proj", 256, 256)
    yield from ((f"similarity_{name}", (1,)) for name in ("weight", "bias"))


def _conformer(at, sizes):
    for prefix, count in zip(("", "up_"), sizes.conformer_layers, strict=True):
        yield from layer(f"{at}.{prefix}embed.out.0", 512, 512)
        yield from layer(f"{at}.{prefix}embed.out.1", 512)
        for block in (f"{at}.{prefix}encoders.{i}" for i in range(count)):
            for name in ("q", "k", "v", "out"):
                yield from layer(f"{block}.self_attn.linear_{name}", 512, 512)
            yield f"{block}.self_attn.linear_pos.weight", (512, 512)
            yield from ((f"{block}.self_attn.pos_bias_{name}", (8, 64)) for name in "uv")
            yield from layer(f"{block}.feed_forward.w_1", sizes.conformer_hidden, 512)
            yield from layer(f"{block}.feed_forward.w_2", 512, sizes.conformer_hidden)
            yield from layer(f"{block}.norm_ff", 512)
            yield from layer(f"{block}.norm_mha", 512)
    for name, kernel in (
        ("pre_lookahead_layer.conv1", 4),
        ("pre_lookahead_layer.conv2", 3),
        ("up_layer.conv", 5),
    ):
        yield from layer(f"{at}.{name}", 512, 512, kernel)
    yield from layer(f"{at}.after_norm", 512)


def _estimator(at, sizes, is_mean):
    dim, wide = sizes.flow, 2 * sizes.flow

    def block(name, inputs):
        yield from layer(f"{name}.block.0", dim, inputs, 3)
        yield from layer(f"{name}.block.2", dim)

    stages = {
        "down_blocks.0": 320,
        **{f"mid_blocks.{i}": dim for i in range(sizes.stages)},
        "up_blocks.0": wide,
    }
    for stage, inputs in stages.items():
        yield from block(f"{at}.{stage}.0.block1", inputs)
        yield from block(f"{at}.{stage}.0.block2", dim)
        yield from layer(f"{at}.{stage}.0.mlp.1", dim, 4 * dim)
        yield from layer(f"{at}.{stage}.0.res_conv", dim, inputs, 1)
        for name in (f"{at}.{stage}.1.{i}" for i in range(sizes.stage_layers)):
            yield from ((f"{name}.attn1.to_{part}.weight", (wide, dim)) for part in "qkv")
            yield from layer(f"{name}.attn1.to_out.0", dim, wide)
            yield from layer(f"{name}.ff.net.0.proj", 4 * dim, dim)
            yield from layer(f"{name}.ff.net.2", dim, 4 * dim)
            yield from layer(f"{name}.norm1", dim)
            yield from layer(f"{name}.norm3", dim)
        if "mid" not in stage:
            yield from layer(f"{at}.{stage}.2", dim, dim, 3)
    yield from block(f"{at}.final_block", dim)
    yield from layer(f"{at}.final_proj", 80, dim, 1)
    yield from layer(f"{at}.time_mlp.linear_1", 4 * dim, 320)
    yield from layer(f"{at}.time_mlp.linear_2", 4 * dim, 4 * dim)
    if is_mean:
        yield f"{at}.time_embed_mixer.weight", (4 * dim, 8 * dim)


def hift(at, dim, *, is_causal=False):
    def residual(name, width, kernel):
        for part in (f"{number}.{i}" for number in (1, 2) for i in range(3)):
            yield from parametrized(f"{name}.convs{part}", width, width, kernel)
            yield f"{name}.activations{part}.alpha", (width,)

    for i in range(0, 10, 2):
        yield from parametrized(
            f"{at}.f0_predictor.condnet.{i}", dim, dim if i else 80, 4 if is_causal and not i else 3
        )
    yield from layer(f"{at}.f0_predictor.classifier", 1, dim)
    yield from layer(f"{at}.m_source.l_linear", 1, 9)
    yield from parametrized(f"{at}.conv_pre", dim, 80, 5 if is_causal else 7)
    for i, (up, down, source) in enumerate(((16, 30, 7), (11, 6, 7), (7, 1, 11))):
        dim //= 2
        yield from parametrized(
            f"{at}.ups.{i}", *((dim, 2 * dim) if is_causal else (2 * dim, dim)), up, outputs=dim
        )
        yield from layer(f"{at}.source_downs.{i}", dim, 18, down)
        yield from residual(f"{at}.source_resblocks.{i}", dim, source)
        for j, kernel in enumerate((3, 7, 11)):
            yield from residual(f"{at}.resblocks.{3 * i + j}", dim, kernel)
    yield from parametrized(f"{at}.conv_post", 18, dim, 7)


def _tokenizer(at, dim, layers):
    yield f"{at}._mel_filters", (128, 201)
    yield f"{at}.window", (400,)
    yield from layer(f"{at}.encoder.conv1", dim, 128, 3)
    yield from layer(f"{at}.encoder.conv2", dim, dim, 3)
    for block in (f"{at}.encoder.blocks.{i}" for i in range(layers)):
        for name in ("query", "value", "out"):
            yield from layer(f"{block}.attn.{name}", dim, dim)
        yield f"{block}.attn.key.weight", (dim, dim)
        yield f"{block}.attn.fsmn_block.weight", (dim, 1, 31)
        yield from layer(f"{block}.mlp.0", 4 * dim, dim)
        yield from layer(f"{block}.mlp.2", dim, 4 * dim)
        yield from layer(f"{block}.attn_ln", dim)
        yield from layer(f"{block}.mlp_ln", dim)
    yield from layer(f"{at}.quantizer._codebook.project_down", 8, dim)


def _batch_norm(name, dim, *, is_affine=True):
    yield from layer(name, dim) if is_affine else ()
    yield from ((f"{name}.running_{moment}", (dim,)) for moment in ("mean", "var"))
    yield f"{name}.num_batches_tracked", ()


def _camplus(at):
    for block in ("head", "head.layer1.0", "head.layer1.1", "head.layer2.0", "head.layer2.1"):
        for i in (1, 2):
            yield f"{at}.{block}.conv{i}.weight", (32, 1 if (block, i) == ("head", 1) else 32, 3, 3)
            yield from _batch_norm(f"{at}.{block}.bn{i}", 32)
        if block.endswith("0"):
            yield f"{at}.{block}.shortcut.0.weight", (32, 32, 1, 1)
            yield from _batch_norm(f"{at}.{block}.shortcut.1", 32)
    at, channels = f"{at}.xvector", 128
    yield f"{at}.tdnn.linear.weight", (128, 320, 5)
    yield from _batch_norm(f"{at}.tdnn.nonlinear.batchnorm", 128)
    for number, count in enumerate((12, 24, 16), 1):
        for name in (f"{at}.block{number}.tdnnd{i + 1}" for i in range(count)):
            yield from _batch_norm(f"{name}.nonlinear1.batchnorm", channels)
            yield f"{name}.linear1.weight", (128, channels, 1)
            yield from _batch_norm(f"{name}.nonlinear2.batchnorm", 128)
            yield f"{name}.cam_layer.linear_local.weight", (32, 128, 3)
            yield from layer(f"{name}.cam_layer.linear1", 64, 128, 1)
            yield from layer(f"{name}.cam_layer.linear2", 32, 64, 1)
            channels += 32
        yield from _batch_norm(f"{at}.transit{number}.nonlinear.batchnorm", channels)
        yield f"{at}.transit{number}.linear.weight", (channels // 2, channels, 1)
        channels //= 2
    yield from _batch_norm(f"{at}.out_nonlinear.batchnorm", channels)
    yield f"{at}.dense.linear.weight", (192, 2 * channels, 1)
    yield from _batch_norm(f"{at}.dense.nonlinear.batchnorm", 192, is_affine=False)


def s3gen(sizes, is_mean):
    yield "flow.input_embedding.weight", (6561, 512)
    yield from layer("flow.spk_embed_affine_layer", 80, 192)
    yield from layer("flow.encoder_proj", 80, 512)
    yield from _conformer("flow.encoder", sizes)
    yield from _estimator("flow.decoder.estimator", sizes, is_mean)
    yield from hift("mel2wav", sizes.vocoder)
    yield from _tokenizer("tokenizer", *sizes.tokenizer)
    yield from _camplus("speaker_encoder")
