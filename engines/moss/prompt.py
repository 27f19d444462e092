"""The chat in which the model is asked to speak. Each of its pieces is tokenised alone, as in training."""

from pathlib import Path
from typing import Any

from engines.errors import ModelError
from engines.nn.tokenizers.files import read_sentencepiece

FIELDS = ("Instruction", "Tokens", "Quality", "Sound Event", "Ambient Sound", "Language")  # Nano uses none


class Prompter:
    def __init__(self, path: Path, config: dict[str, Any]) -> None:
        self.pieces = read_sentencepiece(path)
        encode = self.pieces.encode
        request = encode("<user_inst>\n- Reference(s):\n")
        if self.pieces.vocab_size() > config["gpt2_config"]["vocab_size"]:
            raise ModelError(f"{path} is not this model's tokenizer.")
        turn = config["im_start_token_id"]
        self.audio_start = config["audio_start_token_id"]
        self.audio_end = config["audio_end_token_id"]
        self.opening = [turn, *encode("user\n"), *request]
        self.no_reference = encode("None")
        self.fields = encode("".join(f"\n- {name}:\nNone" for name in FIELDS) + "\n- Text:\n")
        self.closing = [*encode("\n</user_inst>"), config["im_end_token_id"], *encode("\n")]
        self.closing += [turn, *encode("assistant\n"), self.audio_start]

    def text(self, text: str) -> list[int]:
        """A marker such as <|im_end|> in a user's text becomes its words."""
        tokens: list[int] = []
        for token in self.pieces.encode(text):
            piece = self.pieces.id_to_piece(token)
            is_marker = piece.startswith("<") and piece.endswith(">") and not self.pieces.is_byte(token)
            tokens += self.pieces.encode(piece.strip("</|>")) if is_marker else [token]
        return tokens
