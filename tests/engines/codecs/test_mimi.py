import numpy as np
import pytest

from engines.codecs import mimi
from engines.codecs.seanet import SeanetShape
from engines.nn.layers.shape import Shape
from engines.pocket import codec
from engines.pocket.packs import PACKS
from tests.support import layouts, qwen3_configs, seeded
from tests.support.seeded import activations, snr

CONFIG = qwen3_configs.codec_config(qwen3_configs.TINY)


def seeded_part(xp, layout, prefix):
    part = {name: spec for name, spec in layout.items() if name.startswith(prefix)}
    return seeded.weights(seeded.fill(part), xp)


def test_a_decoder_streams_what_it_makes_whole(xp):
    pack = PACKS["english_2m_2026-10"]
    weights = seeded_part(xp, layouts.pocket(pack), ("mimi.decoder", "mimi.quantizer", "mimi.upsample"))
    decoder = codec.decoder(weights / "mimi", pack)
    latents = activations(xp, "latents", (6, 32))
    whole = decoder(latents, decoder.state())
    state = decoder.state()
    assert whole.shape == (6 * 1920,)
    assert (
        snr(whole, xp.concat([decoder(part, state) for part in (latents[:1], latents[1:4], latents[4:])]))
        > 80
    )


@pytest.fixture(scope="module")
def encoder_weights(xp):
    return seeded_part(xp, layouts.qwen3_codec(CONFIG), "encoder.") / "encoder"


def test_sizes_come_from_a_config():
    shape = mimi.shape_of(CONFIG["encoder_config"], window=9)
    assert shape.seanet == SeanetShape(32, 4, (8, 6, 5, 4))
    assert shape.transformer == Shape(2, 32, 64, 4, 4, 16, window=9)
    assert shape.frame == 1920


@pytest.mark.parametrize("window", [None, 3])
def test_an_encoders_block_changes_nothing(xp, encoder_weights, window):
    shape = mimi.shape_of(CONFIG["encoder_config"], window)
    small = mimi.Encoder(encoder_weights, shape, mimi.TRANSFORMERS, block=shape.frame)
    large = mimi.Encoder(encoder_weights, shape, mimi.TRANSFORMERS, block=9 * shape.frame)
    samples = activations(xp, "samples", (5 * shape.frame,))
    assert snr(large(samples), small(samples)) > 100


def test_an_encoder_that_pads_ends_its_last_frame_with_silence(xp, encoder_weights):
    shape = mimi.shape_of(CONFIG["encoder_config"], None)
    plain = mimi.Encoder(encoder_weights, shape, mimi.TRANSFORMERS, block=shape.frame)
    padding = mimi.Encoder(encoder_weights, shape, mimi.TRANSFORMERS, block=shape.frame, pads=True)
    samples = activations(xp, "samples", (shape.frame + 100,))
    assert np.array_equal(padding(samples), plain(xp.concat([samples, xp.zeros(shape.frame - 100)])))
    assert not np.array_equal(padding(samples), plain(samples))
