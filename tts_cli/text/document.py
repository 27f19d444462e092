"""What every reader is given besides its input."""

from dataclasses import dataclass

from tts_cli.text.marks import Metadata
from tts_cli.text.passes.labels import Labels
from tts_cli.text.passes.places import Places


@dataclass(frozen=True)
class Document:
    name: str  # for messages
    metadata: Metadata
    cast: Labels
    places: Places
    is_guessed: bool = False  # whether its format was told from its opening, and not named
