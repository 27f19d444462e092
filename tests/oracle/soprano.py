"""Answers from `soprano-tts`. Runs in the oracle's environment."""

from functools import partial

import torch

from tests.oracle.serve import inject_draws, serve
from tests.support.seeded import uniform


def load(folder, longest):
    """Their decoder's sizes are defaults in the code, so it is built again to fit the file."""
    import soprano.tts
    from soprano.vocos.decoder import SopranoDecoder

    stored = torch.load(f"{folder}/decoder.pth", weights_only=True)
    width, _, kernel = stored["decoder.embed.weight"].shape
    decoder = SopranoDecoder(512, sum(name.endswith("gamma") for name in stored), width)
    decoder.decoder.embed = torch.nn.Conv1d(512, width, kernel, padding=kernel // 2)
    soprano.tts.SopranoDecoder = lambda: decoder
    infer = soprano.tts.SopranoTTS.infer
    soprano.tts.SopranoTTS.infer = lambda *arguments: None  # no warming up
    tts = soprano.tts.SopranoTTS("transformers", "cpu", model_path=folder)
    tts.infer = partial(infer, tts)
    generate = tts.pipeline.model.generate
    tts.pipeline.model.generate = lambda **given: generate(**given | {"max_new_tokens": longest})
    return tts


def timed(folder, frames):
    tts = load(folder, frames + 1)
    return lambda text: len(tts.infer(text)) / 32_000


def answers(folder, cases, stride, longest):
    from soprano.utils.text_normalizer import clean_text

    tts = load(folder, longest)
    found = {"json": {name: clean_text(case["text"]) for name, case in cases.items()}}
    for name, case in cases.items():
        inject_draws(case["seed"])
        found[name] = tts.infer(case["text"], temperature=case["temperature"], **case["set"])[
            ::stride
        ].numpy()
    for scale in (1, 0.01):
        rows = uniform("rows", (1, 20, 512)) * scale
        found[f"model@{scale}"] = (
            tts.pipeline.model.model(inputs_embeds=rows).last_hidden_state[0, -2:].numpy()
        )
        found[f"vocos@{scale}"] = tts.decoder.decoder(rows.transpose(1, 2))[0].T[-4:].numpy()
    return found


if __name__ == "__main__":
    serve(answers)
