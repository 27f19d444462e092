"""The language model: it reads a voice and a text, then makes one latent per frame."""

from engines.nn.backends.arrays import Array
from engines.nn.generation.stepped import batch_for
from engines.nn.layers.architectures import KYUTAI
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.linear import linear
from engines.nn.layers.matmul import Dense
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.norms import Norm
from engines.nn.layers.shape import Shape
from engines.nn.weights.checkpoint import Weights
from engines.pocket.flow import LATENT, FlowHead
from engines.pocket.packs import Pack
from engines.pocket.text import VOCABULARY


class Backbone:
    def __init__(self, weights: Weights, pack: Pack) -> None:
        dim = pack.dim
        rank = pack.text_rank
        narrow = pack.condition_dim
        exact = weights.at("fp32")
        self.xp = weights.backend
        self.transformer = transformer(
            weights / "transformer",
            Shape(pack.layers, dim, pack.hidden, pack.heads, pack.kv_heads, 64),
            KYUTAI,
        )
        self.batch = batch_for(weights, self.transformer)
        self.tokens = weights.mapped("conditioner.embed.weight", VOCABULARY + 1, rank or dim)
        self.widen = linear(exact / "conditioner.proj", rank, dim, bias=False) if rank else None
        self.speaker = Dense(self.xp, weights.take("speaker_proj_weight", dim, pack.encoded_dim))
        self.voice_bos = weights.take("bos_before_voice", 1, 1, dim)[0] if pack.voice_bos else None
        self.first_latent = weights.take("bos_emb", LATENT)
        self.mean = weights.take("emb_mean", LATENT)
        self.std = weights.take("emb_std", LATENT)
        self.input = linear(exact / "input_linear", LATENT, dim, bias=False)
        self.norm = Norm(weights / "out_norm", dim, 1e-5)
        self.narrow = linear(exact / "z_proj", dim, narrow, bias=False) if narrow else None
        self.end = linear(exact / "out_eos", narrow or dim, 1)
        self.flow = FlowHead(weights.for_codec() / "flow_net", pack)

    def prefill_voice(self, encoded: Array) -> KVCache:
        """The state after a voice prompt: [frames, encoded_dim]."""
        rows = self.speaker(encoded)
        if self.voice_bos is not None:
            rows = self.xp.concat([self.voice_bos, rows])
        cache = self.transformer.cache()
        self.transformer.prefill(rows, cache)
        return cache

    def start(self, tokens: list[int], cache: KVCache) -> Array:
        """Read the text and the opening latent in one pass. Return the first frame's condition."""
        text = self.xp.floats(self.tokens[tokens])
        rows = self.xp.concat([self.widen(text) if self.widen else text, self.input(self.first_latent[None])])
        return self._condition(self.transformer.step(rows, [cache]))

    def advance(self, latents: Array, caches: list[KVCache]) -> Array:
        """Read each sequence's last latent, still normalised. Return its next frame's condition."""
        return self._condition(self.batch.advance(self.input.singly(latents), caches))

    def _condition(self, hidden: Array) -> Array:
        hidden = self.norm(hidden)
        return self.narrow.singly(hidden) if self.narrow else hidden
