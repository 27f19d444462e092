"""What an engine is: a light description (`Engine`) and the heavy part it loads (`Synthesizer`).

`Family` is the part of a description that any kind of model has, whether or not it speaks.

Importing this module, or any engine's description, must not import numpy, torch or onnxruntime.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from engines.errors import RequestError
from engines.setting import Setting as Setting
from engines.setting import Value as Value
from engines.shards import shards_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Samples: TypeAlias = "NDArray[np.float32]"  # mono, within -1 to 1
Encoding: TypeAlias = "Mapping[str, NDArray[Any]]"  # what a model extracts from a clip
Loaded = TypeVar("Loaded", covariant=True)
GENDERS = ("female", "male")


@dataclass(frozen=True)
class HubFile:
    """One file of a Hugging Face repo. `size` is an estimate in bytes, for listings.

    The index of a sharded checkpoint brings its shards with it, and its `size` counts them.
    """

    repo: str
    path: str
    revision: str
    size: int = field(default=0, compare=False)


ModelFile: TypeAlias = HubFile | Path


def size_of(source: ModelFile) -> int:
    if isinstance(source, HubFile):
        return source.size
    return sum(path.stat().st_size for path in (source, *shards_of(source)) if path.exists())


@dataclass(frozen=True)
class Voice:
    name: str
    language: str | None = None  # the speaker's own; the model decides what can be spoken
    licence: str = "unconfirmed"
    note: str = ""
    files: tuple[ModelFile, ...] = ()  # fetched only when this voice is used
    is_monolingual: bool = False  # it speaks only `language`, whatever else its model does
    card: str | None = None  # the address of a page that gives its source and licence
    caveat: str | None = None  # a known fault, to follow its name in a warning
    gender: str | None = None  # one of GENDERS, only where the voice's publisher states it
    quality_of: str | None = None  # the speaker, where several voices are the same one at other qualities


@dataclass(frozen=True, eq=False)
class Model:
    """One set of weights, and the requests it can honour."""

    name: str
    languages: tuple[str, ...]  # tags such as "de" or "en-US", and "auto" if it has that
    licence: str
    files: Mapping[str, ModelFile]  # by role; `Family.load` gets them as paths under the same keys
    voices: tuple[Voice, ...] = ()  # in order of preference as the default
    accepts: frozenset[str] = frozenset()  # of "speaker_file", "speaker_text", "instruct"
    requires: str | None = None  # one of `accepts` without which it has no voice
    aliases: tuple[str, ...] = ()  # may be shared: the flags then pick among the models
    preflight: tuple[HubFile, ...] = ()  # small files to fetch, then validate again, before the weights
    details: Any = None  # the engine's own
    tags: tuple[str, ...] = ()  # such as "[laugh]": it performs them, so they reach it as they are written
    terms: str | None = None  # what its licence asks of the user, shown before it is downloaded
    shortest_clip: float = 0.0  # seconds that a clip to clone must exceed
    needs_transcript: bool = False  # of any clip that it clones
    instruct_excludes_transcript: bool = False  # it takes either with a clip, but not both
    describes: bool = False  # "instruct" says who speaks, so it takes the place of the default voice
    # Its settings' defaults for a voice whose own language is not the text's.
    across_languages: Mapping[str, Value] = field(default_factory=dict)
    # Each is fetched only for its language.
    language_files: Mapping[str, ModelFile] = field(default_factory=dict)
    max_speakers: int = 1  # in one call; with more than one, `Synthesizer.converse` gets consecutive turns


@dataclass(frozen=True)
class Runtime:
    device: str = "auto"
    precision: str = "auto"
    threads: int = 1


@dataclass(frozen=True)
class Speaker:
    """Who is to speak, and in which language."""

    language: str
    voice: str | None = None
    files: tuple[Path, ...] = ()  # the voice's, or a speaker file in the engine's own format
    encoding: Encoding | None = None  # from `Synthesizer.encode`
    transcript: str | None = None
    instruct: str | None = None
    language_file: Path | None = None  # the model's, for this language
    saved: Path | None = None  # the saved voice that `encoding` is from. What is derived from it goes with it


@dataclass(frozen=True)
class Sampling:
    temperature: float | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # every one of `Engine.settings`
    verbatim: bool = False
    live: bool = True  # someone is waiting for the first sound, so small first chunks are worth their cost

    def get(self, name: str, default: Any) -> Any:
        """A setting, or `temperature`: what the user gave, or else the model's own."""
        value = self.temperature if name == "temperature" else self.settings[name]
        return default if value is None else value


@dataclass(frozen=True)
class Phonemes:
    """How to say `spoken[start:end]` of a segment."""

    start: int
    end: int
    ipa: str  # as the user wrote it, without its slashes


@dataclass(frozen=True)
class Segment:
    written: str
    spoken: str
    pause: float = 0.0  # seconds of silence after it
    seed: int = 0
    speed: float = 1.0  # within `Engine.speeds`
    phonemes: tuple[Phonemes, ...] = ()  # in order; only for an engine that has a `phonemizer`
    # The stretches of `spoken` that spell out a number, an abbreviation or the like.
    readings: tuple[str, ...] = field(default=(), compare=False, repr=False)
    cuts: tuple[float, ...] = ()  # shares of its length, after each of which a chunk is wanted; see `Slicing`


@dataclass(frozen=True)
class SpeakerTurn:
    """One speaker's part in a conversation."""

    segment: Segment
    voice: Any  # from `Synthesizer.prepare`; the same object is the same speaker


@dataclass(frozen=True)
class Slicing:
    """For a model that makes a segment whole: live speech then opens with one that is made in slices.

    The figures are seconds of work on two cores. They decide the cuts, so that the machine's load does not.
    """

    rtf: float  # for each second of a slice
    overhead: float = 0.0  # for each slice
    prosody_rtf: float = 0.0  # for each second of the whole segment, before its first slice
    takes_cuts: bool = False  # it follows `Segment.cuts`. If not, each slice is a clause, given as a segment


@dataclass(frozen=True)
class Utterance:
    samples: Samples
    ended: bool  # False if the length cap cut it off


Stream: TypeAlias = "Generator[Samples, None, bool]"


class Phonemizer(ABC):
    """What a voice that takes phonemes can tell without its weights."""

    @abstractmethod
    def lacking(self, ipa: str) -> str:
        """The symbols for which it has no sound. --dry-run calls it too, perhaps before any download."""

    @abstractmethod
    def guess(self, word: str) -> str:
        """How it says a word for which it is given no phonemes, in IPA."""


class Synthesizer(ABC):
    """A loaded model. It holds no per-utterance state, so a stream can be abandoned at any point."""

    sample_rate: int
    device: str = "cpu"
    precision: str = "fp32"
    width: int = 1  # how many segments `synthesize` decodes side by side; at 1, only `stream` is used

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        """Extract a voice from a clip at `sample_rate`. Needed by models that accept "speaker_file".

        Saved voices keep the result, and `tts voices export --xvector` writes its "xvector".
        """
        raise RequestError("This model cannot clone a voice from --speaker-file.")

    def prepare(self, speaker: Speaker) -> Any:
        """Do the work that all segments in this voice share. The result is never changed."""
        return speaker

    @abstractmethod
    def stream(self, segment: Segment, voice: Any, sampling: Sampling) -> Stream:
        """Yield audio as it is made. Return True if the model ended, False if it was capped."""

    def synthesize(self, segments: Sequence[Segment], voice: Any, sampling: Sampling) -> Iterator[Utterance]:
        """Speak several segments, in order. An engine may decode them side by side."""
        for segment in segments:
            yield collect(self.stream(segment, voice, sampling))

    def converse(self, turns: Sequence[SpeakerTurn], sampling: Sampling) -> Stream:
        """Speak all the turns in one call, seeded by the first. Needed by models with `max_speakers`."""
        raise NotImplementedError("A model that states max_speakers needs converse")


class Pending(ABC):
    """A segment whose frames may be made ahead, in the steps of another. Its audio is the same either way."""

    @property
    @abstractmethod
    def is_made(self) -> bool:
        """Whether it needs no more steps."""

    @abstractmethod
    def stream(self, beside: Callable[[], Sequence[Pending]]) -> Stream:
        """Its audio, once. Each step that it needs also advances those that `beside` then gives."""


class SteppedSynthesizer(Synthesizer):
    """One read of its weights can serve `width` segments, in any voices, each at its own frame."""

    @abstractmethod
    def begin(self, segment: Segment, voice: Any, sampling: Sampling) -> Pending:
        """This does no work yet."""

    def stream(self, segment: Segment, voice: Any, sampling: Sampling) -> Stream:
        return self.begin(segment, voice, sampling).stream(beside=list)

    def synthesize(self, segments: Sequence[Segment], voice: Any, sampling: Sampling) -> Iterator[Utterance]:
        begun = [self.begin(segment, voice, sampling) for segment in segments]
        return map(collect, side_by_side(begun, self.width))


def unmade(later: Iterable[Pending], count: int) -> list[Pending]:
    """The first `count` that still need steps."""
    return [pending for pending in later if not pending.is_made][:count]


def side_by_side(begun: Sequence[Pending], width: int) -> Iterator[Stream]:
    """Each one's audio in turn, with every step as wide as it can be."""
    for at, pending in enumerate(begun):
        yield pending.stream(partial(unmade, begun[at + 1 :], width - 1))


def collect(stream: Stream) -> Utterance:
    import numpy as np

    chunks = [np.zeros(0, np.float32)]
    while True:
        try:
            chunks.append(next(stream))
        except StopIteration as stop:
            return Utterance(np.concatenate(chunks), stop.value)


class Family(ABC, Generic[Loaded]):
    """Models of one kind that share their code: how to find, check and load them."""

    name: str
    summary: str
    rank: int = 100  # the lowest that can serve a request is the default
    settings: tuple[Setting, ...] = ()
    devices: tuple[str, ...] = ("cpu",)
    device_advice: Mapping[str, str] = {}  # for a device that this install lacks: how to get it
    precisions: tuple[str, ...] = ("fp32",)

    @abstractmethod
    def models(self) -> Sequence[Model]:
        """The published models, in order of preference."""

    def find_models(self, name: str, settings: Mapping[str, object]) -> Sequence[Model]:
        """The models that `-m NAME` may mean. Override to take local paths."""
        name = name.casefold()
        return [m for m in self.models() if name in map(str.casefold, (m.name, *m.aliases))]

    def find_in_repo(
        self, repo: str, files: Mapping[str, HubFile], settings: Mapping[str, object]
    ) -> Sequence[Model]:
        """The models in a hub repo that nobody lists, given its files by path. Each is named `repo`."""
        return []

    def check(self, model: Model, settings: Mapping[str, object]) -> None:
        """Raise RequestError if this model cannot honour a setting that the user gave."""

    def memory(self, model: Model, precision: str) -> float:
        """About the fewest bytes of memory in which the model runs on the CPU."""
        return 1e8 + 1.5 * sum(map(size_of, model.files.values()))

    @abstractmethod
    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Loaded:
        """Import the heavy part and load the weights."""


class Engine(Family[Synthesizer]):
    """A family that speaks: the description from which validation, listings and help derive."""

    rtf: float | None = None  # of its first model, as measured on two cores
    verified: str = "unknown"  # for users, in a few words: how its code has been checked
    recommended: Mapping[str, str] = {}  # what we advise it for, such as "a book", and with which model
    yields: bool = False  # unless it is named, it leaves to the others any request or name that they have
    speeds: tuple[float, float] = (1.0, 1.0)  # how much of --speed it does itself; the rest is stretched
    is_random: bool = True  # another seed gives other audio
    max_chars: int = 300  # the longest segment it speaks reliably
    max_conversation_chars: int = 1000  # of all the turns that `converse` gets
    min_chars: int = 0  # a shorter sentence is joined to the next on its line
    join_chars: int = 0  # where the text is all there, sentences on a line are joined up to this length
    reads_digits: tuple[str, ...] = ()  # the languages in which it reads them better, from their context
    extras: tuple[str, ...] = ()  # the languages that it speaks only with tts's extra of that name
    max_tokens: int | None = None  # the longest segment again, as `token_counter` counts

    def token_counter(self, model: Model, files: Mapping[str, Path]) -> Callable[[str], int]:
        """Needed with `max_tokens`. It loads only the tokenizer, as --dry-run calls it too."""
        raise NotImplementedError(f"{self.name} states max_tokens, and so needs a token_counter")

    def phonemizer(self, model: Model, language: str) -> Phonemizer | None:
        """For a model that honours `Segment.phonemes`."""
        return None

    def slicing(self, model: Model) -> Slicing | None:
        """For a model that does not stream, and is well ahead of real time."""
        return None

    def encoding_memory(self, model: Model) -> float:
        """The bytes that it needs beyond `memory` while it encodes a clip."""
        return 0.0

    def precision_for(self, model: Model, runtime: Runtime) -> str:
        """What "auto" comes to on this machine, without loading. Stored audio is known by it."""
        return self.precisions[0] if len(self.precisions) == 1 else runtime.precision

    def find_voice(self, model: Model, name: str) -> Voice | None:
        """The voice that `--voice NAME` means. Override to take names that are not listed."""
        return next((v for v in model.voices if v.name.casefold() == name.casefold()), None)

    def cloner(self, model: Model, settings: Mapping[str, object]) -> str | None:
        """For a model that invents a new voice at each call: the model that can carry one on.

        It may be the same one, which then invents only when it has no clip.
        """
        return None

    def reads(self, model: Model, speaker_file: Path) -> bool:
        """Whether this is not a clip but a voice in the model's own format."""
        return False
