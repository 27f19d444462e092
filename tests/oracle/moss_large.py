"""Answers from the code of MOSS-TTS, MOSS-TTSD and their codec. Runs in the oracle's environment."""

import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import torch

from tests.oracle.serve import import_folder, inject_draws, serve, use_soundfile
from tests.support.seeded import uniform

CHAT = (  # as their llama.cpp front end writes it out
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
DEFAULTS = {  # temperature, top-p, top-k and penalty, from their apps and TTSD's command
    "MOSS-TTS-v1.5": (1.7, 0.8, 25, 1.0),
    "MOSS-TTSD-v1.0": (1.1, 0.9, 50, 1.1),
    "MOSS-VoiceGenerator": (1.5, 0.6, 50, 1.1),
}
LANGUAGES = {"en": "English", "de": "German", "fa": "Persian (Farsi)"}  # as their app lists them


def import_makers(code):
    """The copy of TTSD's code asks ComfyUI, at each step, whether to stop."""
    sys.path.insert(0, str(Path(sys.prefix, "moss")))
    host = SimpleNamespace(model_management=SimpleNamespace(interrupt_processing=False))
    sys.modules.update({"comfy": host, "comfy.model_management": host.model_management})
    use_soundfile()
    for name, folder in code.items():
        import_folder(name, folder)


def load_codec(folder):
    from codec.modeling_moss_audio_tokenizer import MossAudioTokenizerModel

    return MossAudioTokenizerModel.from_pretrained(Path(folder, "MOSS-Audio-Tokenizer")).eval()


class Makers:
    """In float32, as their apps run on a CPU."""

    def __init__(self, folder, code):
        import_makers(code)
        from transformers import PreTrainedTokenizerFast

        self.folder = Path(folder)
        self.name = next(name for name in DEFAULTS if self.folder.name.startswith(name))
        self.is_dialogue = "TTSD" in self.name
        package = "dialogue" if self.is_dialogue else "speech"
        network = import_module(f"{package}.modeling_moss_tts").MossTTSDelayModel
        self.model = network.from_pretrained(folder, dtype=torch.float32).eval()
        tokenizer = PreTrainedTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json", chat_template=CHAT)
        processor = import_module(f"{package}.processing_moss_tts").MossTTSDelayProcessor
        self.processor = processor(tokenizer, load_codec(self.folder.parent), self.model.config)

    def messages(self, case):
        if self.is_dialogue:
            speaker = case.get("speaker_file"), case.get("speaker_text")
            return self.conversation([speaker], [(0, case["text"])])
        clips = [case["speaker_file"]] if "speaker_file" in case else None
        request = self.processor.build_user_message(
            text=case.get("speaker_text", "") + case["text"],
            reference=clips,
            instruction=case.get("instruct"),
            language=LANGUAGES.get(case.get("lang")),
        )
        return (
            [request, self.processor.build_assistant_message(clips)] if "speaker_text" in case else [request]
        )

    def conversation(self, speakers, turns):
        """By TTSD's command, which wants a transcript even in the mode that does not use it."""
        from command.generation_utils import prepare_sample

        sample = {"text": "".join(f"[S{who + 1}]{said}" for who, said in turns)}
        mode = "generation"
        for number, (clip, transcript) in enumerate(speakers, 1):
            if clip:
                sample[f"prompt_audio_speaker{number}"] = str(self.folder.parent / clip)
                sample[f"prompt_text_speaker{number}"] = transcript or "unused"
                mode = "voice_clone_and_continuation" if transcript else "voice_clone"
        return prepare_sample(1, sample, mode, self.processor, 24_000, False, False)[2]

    def speak(self, messages, longest, case):
        temperature, top_p, top_k, penalty = DEFAULTS[self.name]
        given = case.get("set", {})
        batch = self.processor([messages], mode="continuation" if len(messages) > 1 else "generation")
        outputs = self.model.generate(
            **batch,
            max_new_tokens=longest + self.model.config.n_vq,
            audio_temperature=case.get("temperature", temperature),
            audio_top_p=given.get("top_p", top_p),
            audio_top_k=given.get("top_k", top_k),
            audio_repetition_penalty=given.get("repetition_penalty", penalty),
            **({"text_temperature": 0} if case.get("temperature") == 0 else {}),
        )
        samples = self.processor.decode(outputs)[0].audio_codes_list[0]
        return samples[len(samples) % 1920 :].numpy()  # their cut after a clip is sometimes a sample early


def draw_as_we_do(seed, messages):
    """Where the model opens its own answer, that draw takes no uniform: we put audio_start in the prompt."""

    def first(probabilities, num_samples):
        inject_draws(seed)
        return probabilities.argmax(-1, keepdim=True)

    inject_draws(seed)
    if len(messages) == 1:
        torch.multinomial = first


def answers(folder, cases, talks, stride, longest, code):
    makers = Makers(folder, code)
    wanted = {name: (makers.messages(case), case) for name, case in cases.items()}
    wanted |= {name: (makers.conversation(**talk), {"seed": 5}) for name, talk in talks.items()}
    found = {}
    for name, (messages, case) in wanted.items():
        draw_as_we_do(case["seed"], messages)
        found[name] = makers.speak(messages, longest, case)[::stride]
    clip = str(makers.folder.parent / "clip.wav")
    found["clip/codes"] = makers.processor.encode_audios_from_path(clip)[0].to(torch.int16).numpy()
    for scale in (1, 0.01):
        rows = uniform("rows", (1, 9, makers.model.config.hidden_size)) * scale
        hidden = makers.model.language_model(inputs_embeds=rows).last_hidden_state
        found[f"backbone@{scale}"] = hidden[0, -1:].numpy()
    return found


def codec(folder, codes, samples, stride, code):
    """Each side on more than its windows hold, in one pass."""
    import_makers(code)
    model = load_codec(folder)
    found = {"samples": model.batch_decode([torch.tensor(codes).T]).audio[0, 0, ::stride].numpy()}
    for scale in (1, 0.01):
        hidden = model.batch_encode([uniform("samples", (samples,)) * scale]).encoder_hidden_states
        found[f"encoder@{scale}"] = hidden[0].T[-2:].numpy()
    return found


def cleaned(texts, code):
    import_makers(code)
    from command.generation_utils import normalize_text
    from speech.tts_robust_normalizer_single_script import normalize_tts_text

    return {"json": {text: [normalize_tts_text(text), normalize_text(text)] for text in texts}}


def timed(folder, frames, code, **voice):
    """A clip is encoded once, as it is on our side."""
    makers = Makers(folder, code)
    encode, kept = makers.processor.encode_audios_from_wav, {}
    makers.processor.encode_audios_from_wav = lambda *given, **more: (
        kept.get(0) or kept.setdefault(0, encode(*given, **more))
    )
    return lambda text: len(makers.speak(makers.messages(voice | {"text": text}), frames, {})) / 24_000


if __name__ == "__main__":
    serve(answers, codec, cleaned)
