import numpy as np
import pytest
import torch
import transformers

from engines.nn.generation.sampling import (
    NO_TOKEN,
    CutFirstSampler,
    PenaltyLastSampler,
    RepetitionAwareSampler,
    Sampler,
    marked,
)
from tests.support.seeded import BACKENDS, uniform


@pytest.mark.parametrize(("temperature", "top_k", "top_p"), [(0.9, 50, 1.0), (0.5, 20, 0.7), (2.0, 0, 0.9)])
def test_penalty_temperature_top_k_and_top_p_apply_in_the_makers_order(xp, temperature, top_k, top_p):
    logits = uniform("logits", (1, 300), -4, 2)
    seen = [*logits[0].topk(5).indices.tolist() * 2, 0, 1]
    theirs = transformers.LogitsProcessorList(
        [
            transformers.RepetitionPenaltyLogitsProcessor(1.3),
            transformers.TemperatureLogitsWarper(temperature),
            transformers.TopKLogitsWarper(top_k or 300),
            transformers.TopPLogitsWarper(top_p),
        ]
    )(torch.tensor([seen]), logits.clone()).softmax(1)[0]
    sampler = Sampler(temperature, top_k, top_p, penalty=1.3)
    tokens, weights = sampler.distribution(xp, xp.array(logits.numpy()), xp.array(marked([seen], 300)))
    ours = np.zeros(300)
    ours[xp.numpy(tokens)] = xp.numpy(weights / weights.sum())
    assert ours == pytest.approx(theirs.numpy(), rel=1e-4, abs=0)


def test_draws_follow_the_distribution_and_never_take_a_barred_token(xp):
    logits = np.tile(np.log(np.float32([0.7, 5, 0.2, 0.1])), (4000, 1))
    uniforms = np.linspace(0, 1, 4000)[:, None]  # in float32, a uniform may round to 1
    tokens = Sampler(1.0)(xp, xp.array(logits), xp.array(uniforms), barred=xp.array(marked([[1]], 4)))
    assert np.bincount(xp.numpy(tokens)[:, 0]) == pytest.approx([2800, 0, 800, 400], rel=0.005, abs=0)


@pytest.mark.parametrize(
    ("top_k", "top_p", "seen", "shares"),
    [
        (0, 0.6, [], [4 / 7, 3 / 7, 0, 0]),  # the one that crosses top-p stays
        (2, 0.5, [], [4 / 7, 3 / 7, 0, 0]),  # which is judged among all, and not among the top k
        (1, 1.0, [1], [1, 0, 0, 0]),
        (1, 1.0, [0, 1], [0, 3 / 6, 2 / 6, 1 / 6]),  # the second draw is uncut, and may be a repeat
    ],
)
def test_a_repeat_is_drawn_again_from_all_the_other_tokens(xp, top_k, top_p, seen, shares):
    logits = np.tile(np.log(np.float32([0.4, 0.3, 0.2, 0.1, 9])), (1000, 1))
    uniforms = np.linspace((0, 1), (1, 0), 1000)
    given = map(xp.array, (logits, uniforms, marked([seen], 5), marked([[4]], 5)))
    tokens = xp.numpy(RepetitionAwareSampler(1.0, top_k, top_p)(xp, *given))
    assert np.bincount(tokens[:, 0], minlength=4) / 1000 == pytest.approx(shares, abs=0.002)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("kind", [Sampler, CutFirstSampler, PenaltyLastSampler])
@pytest.mark.parametrize(
    "rules", [(0,), (1e-60,), (0.9, 50), (1.2, 0, 0.7), (0.8, 20, 1e-60), (0.8, 0, 1, 0.05)]
)
def test_torch_draws_what_numpy_does_and_neither_draws_from_nan(kind, rules):
    logits = uniform("logits", (40, 300), -6, 6).numpy()
    logits[3, 7] = np.nan
    given = logits, np.random.default_rng(0).random((40, 1)), uniform("seen", (40, 300)).numpy() > 0.5
    on_host, on_torch = (
        xp.numpy(kind(*rules, penalty=1.3)(xp, *map(xp.array, given))) for xp in BACKENDS.values()
    )
    assert on_host.tolist() == on_torch.tolist() and np.flatnonzero(on_host == NO_TOKEN).tolist() == [3]
