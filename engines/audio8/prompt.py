"""The chat in which the model is asked to speak. Each of its pieces is tokenised alone, as in training."""

import re
from pathlib import Path

from engines.nn.tokenizers.bpe import Bpe
from engines.nn.tokenizers.qwen2 import tokenizer_of

TASK = "convert the provided text to speech"
SPEAKER = re.compile(r"<\|(speaker:\d+)\|>")  # it is no token of its own, yet the model obeys it


def _plain(text: str) -> str:
    return " ".join(SPEAKER.sub(r" \1 ", text).split())


class Prompter:
    def __init__(self, path: Path) -> None:
        bpe = Bpe(path)
        self.encode = tokenizer_of(bpe)
        start, end, voice = map(bpe.added, ("<|im_start|>", "<|im_end|>", "<|voice|>"))
        self.system = [start, *self.encode("system\n")]
        self.user = [end, *self.encode("\n"), start, *self.encode("user\n")]
        self.assistant = [end, *self.encode("\n"), start, *self.encode("assistant\n"), voice]

    def opening(self, transcript: str | None) -> list[int]:
        """The clip's frames follow, if there are any, and then `user`."""
        if transcript is None:
            return self.system + self.encode(TASK)
        task = self.encode(f"{TASK} reference to the following:\n\nText:\n")
        return (
            self.system
            + task
            + self.encode(f"<|speaker:0|>{_plain(transcript)}")
            + self.encode("\n\nSpeech:\n")
        )

    def request(self, text: str) -> list[int]:
        return self.encode(_plain(text)) + self.assistant
