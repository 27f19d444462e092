import numpy as np
import pytest
import torch
import transformers

from engines.nn.generation.sampling import Sampler
from tests.support.seeded import uniform


@pytest.mark.parametrize(("temperature", "top_k", "top_p"), [(0.9, 50, 1.0), (0.5, 20, 0.7), (2.0, 0, 0.9)])
def test_penalty_temperature_top_k_and_top_p_apply_in_the_makers_order(temperature, top_k, top_p):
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
    sampler.penalise(ours := logits[0].numpy(), seen)
    tokens, probabilities = sampler.distribution(ours)
    assert set(tokens) == set(theirs.nonzero()[:, 0].tolist())
    assert probabilities == pytest.approx(theirs.numpy()[tokens], rel=1e-4)


def test_draws_follow_the_distribution_and_never_take_a_barred_token():
    logits, random = np.float32([np.log(0.7), -np.inf, np.log(0.2), np.log(0.1)]), np.random.default_rng(0)
    counts = np.bincount([Sampler(1.0)(logits, random) for _ in range(4000)]) / 4000
    assert counts == pytest.approx([0.7, 0, 0.2, 0.1], abs=0.025) and counts[1] == 0
