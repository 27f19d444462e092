"""Answers from the parler-tts package. Runs in the oracle's environment, with its own older transformers."""

import json
import sys
from functools import partial
from pathlib import Path
from unittest.mock import MagicMock

import torch
from safetensors.torch import load_file

from tests.oracle.serve import inject_draws, serve
from tests.support.seeded import uniform


def import_makers():
    """DAC takes only a base class from `audiotools`, which needs dozens of further packages."""
    sys.path.insert(0, str(Path(sys.prefix, "parler")))
    tools = MagicMock()
    tools.ml.BaseModel = type("BaseModel", (torch.nn.Module,), {"INTERN": [], "EXTERN": []})
    sys.modules.update({"audiotools": tools, "audiotools.ml": tools.ml, "argbind": MagicMock()})


def load(folder):
    import_makers()
    from parler_tts import ParlerTTSConfig, ParlerTTSForConditionalGeneration
    from parler_tts.dac_wrapper import modeling_dac
    from transformers import PreTrainedTokenizerFast, T5Tokenizer
    from transformers.modeling_utils import no_init_weights

    folder = Path(folder)
    stored = {
        name: tensor for path in folder.glob("model*.safetensors") for name, tensor in load_file(path).items()
    }
    config = ParlerTTSConfig(**json.loads((folder / "config.json").read_text()))
    if (first := stored.get("audio_encoder.model.decoder.model.0.weight_v")) is not None:
        modeling_dac.DAC = partial(modeling_dac.DAC, encoder_dim=first.shape[1] // 16, decoder_dim=len(first))
    with no_init_weights():
        model = ParlerTTSForConditionalGeneration(config).eval()
    tied = "text_encoder.shared.weight", "text_encoder.encoder.embed_tokens.weight"
    stored |= dict.fromkeys(tied, next(stored[name] for name in tied if name in stored))
    model.load_state_dict(stored, assign=True)
    marks = {name: getattr(config.decoder, name) for name in ("pad_token_id", "eos_token_id", "bos_token_id")}
    model.generation_config.update(**marks, decoder_start_token_id=marks["bos_token_id"])
    prompts = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
    descriptions = T5Tokenizer(str(folder / "spiece.model"), extra_ids=0, legacy=True)

    def speak(case, longest):
        temperature = case.get("temperature", 1.0)
        sampling = {"temperature": temperature, "top_k": 50} | case["set"] if temperature else {}
        return model.generate(
            input_ids=descriptions(case["instruct"], return_tensors="pt").input_ids,
            prompt_input_ids=prompts(case["text"], return_tensors="pt").input_ids,
            max_length=longest + 9,
            min_new_tokens=10,
            do_sample=bool(temperature),
            **sampling,
        ).flatten()

    return speak, model


def timed(folder, frames, instruct):
    speak, _ = load(folder)
    return lambda text: len(speak({"text": text, "instruct": instruct, "set": {}}, frames)) / 44_100


def answers(folder, cases, stride, longest):
    speak, model = load(folder)
    found = {}
    for name, case in cases.items():
        inject_draws(case["seed"])
        found[name] = speak(case, longest)[::stride].numpy()
    tokens = uniform("tokens", (1, 150), 3, 60).long()
    found["t5"] = model.text_encoder(tokens).last_hidden_state[0, ::30].numpy()
    for count in (3, 16, 50):
        codes = uniform("codes", (1, 9, count), 0, model.config.audio_encoder.codebook_size).long()
        given = (
            {"audio_codes": codes[None], "audio_scales": None}
            if model.use_audio_scales
            else {"audio_codes": codes}
        )
        found[f"dac@{count}"] = model.audio_encoder.decode(**given).audio_values.flatten()[::stride].numpy()
    decoder = model.decoder.model.decoder
    decoder.embed_positions.weights.zero_()
    for scale in (1, 0.01):
        rows, encoded = (
            uniform(name, (1, 9, decoder.config.hidden_size)) * scale for name in ("rows", "encoded")
        )
        found[f"decoder@{scale}"] = decoder(inputs_embeds=rows, encoder_hidden_states=encoded)[0][
            0, -1:
        ].numpy()
    return found


if __name__ == "__main__":
    serve(answers)
