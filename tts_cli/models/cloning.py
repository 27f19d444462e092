"""Decide what is cloned: which seconds of the recording, and what they say. Warn of what would spoil the clone."""

import hashlib
import logging
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from engines import notices
from engines.errors import RequestError, TtsError
from engines.recognition import Transcript
from engines.storage import hub
from tts_cli.config.request import Request
from tts_cli.models.fetch import Fetcher
from tts_cli.models.listener import Listener
from tts_cli.models.store import ModelStore
from tts_cli.planning.plan import Plan
from tts_cli.planning.recognizers import check_hears, choose_recognizer
from tts_cli.text.segments import Segmenter
from tts_cli.text.spelling import Span
from tts_cli.text.word_errors import error_count, word_errors
from tts_cli.text.words import written_words
from tts_cli.voices.clip import WHOLE, flaws, gain_for
from tts_cli.voices.recordings import Clip, read
from tts_cli.voices.stretches import stretches
from tts_cli.voices.window import Window, parse_window

T = TypeVar("T")
CONTEXT = 6.0  # seconds on each side of a stretch that are heard, to find where its sentences end
SENTENCE_END = re.compile(r"(?<!\.)(?<!\b[A-Z])(?<!\b[DM]r)(?<!\bMrs)[.!?。！？؟।][^\w.]*$")
SURE = 0.9  # of a transcript
REMEMBERED = 64  # results, as a server is given the same clip with every request
log = logging.getLogger(__name__)


def resolve_clip(plan: Plan, clip: Clip, store: ModelStore, fetcher: Fetcher) -> tuple[Plan, Clip]:
    """The plan is then as if its --clip and --speaker-text had been typed."""
    request = plan.request
    path = Path(request.speaker_file or "").expanduser()
    listener = None
    if request.transcribe and not fetcher.is_dry:
        listener = store.listener(fetcher.recognizer(request), request)
    if clip.stretches:
        window = clip.stretches[0]
        if listener:
            window = _once("stretch", clip, listener, partial(_clearest, path, clip, request, listener))
        request = replace(request, clip=str(window))
        clip = read(path, window.start, window.seconds)
        notices.inform(
            "voice", f"Cloning seconds {window} of {path}. To choose others, add --clip START-END."
        )
    for flaw in flaws(path, clip, request.speaker_text, is_denoised=request.denoise):
        notices.warn("voice", flaw)
    is_checked = request.speaker_text and not listener
    if listener:
        request = replace(request, speaker_text=_transcript(path, clip, listener), transcribe=False)
        notices.inform("voice", f"The clip says: {request.speaker_text}")
    language = None
    if (is_checked or plan.choice.model.across_languages) and not fetcher.is_dry:
        heard = _overheard(clip, request, store)
        if heard and is_checked:
            _check_transcript(path, heard, request)
        if heard and plan.choice.model.across_languages:
            language = heard.language
    gain = 0.0 if request.verbatim else gain_for(clip)
    if gain:
        clip = replace(clip, samples=clip.samples * 10 ** (gain / 20))
    if request.denoise and not fetcher.is_dry:
        clip = store.enhancer(fetcher.enhancer(request), request).denoise(clip)
    return replace(plan, request=request, clip_language=language, clip_gain=gain), clip


def _overheard(clip: Clip, request: Request, store: ModelStore) -> Transcript | None:
    """Nobody asked for this, so it needs a recognizer that is on disk, and may fail."""
    try:
        recognizer = choose_recognizer(request.recognizer)
        if hub.missing(recognizer.sources):
            return None
        heard = _heard(clip, store.listener(recognizer, request))
    except TtsError as error:
        log.debug("%s", error)
        return None
    return heard if heard.text else None


def _once(kind: str, clip: Clip, listener: Listener, find: Callable[[], T]) -> T:
    key = kind, hashlib.sha256(clip.samples.tobytes()).digest(), clip.start
    found = listener.known.get(key) or find()
    if len(listener.known) >= REMEMBERED:
        listener.known.clear()
    listener.known[key] = found
    return found


def _heard(clip: Clip, listener: Listener) -> Transcript:
    """The clip need not be in the language that is to be spoken."""
    listen = partial(listener.transcribe, clip.samples, clip.rate, None, thorough=True)
    return _once("transcript", clip, listener, listen)


def _transcript(path: Path, clip: Clip, listener: Listener) -> str:
    heard = _heard(clip, listener)
    if not any(map(str.isalnum, heard.text)):
        raise RequestError(
            f"--transcribe hears no words in {path}. Choose another part with --clip START-END."
        )
    check_hears(listener.choice, heard.language, "--transcribe")
    return heard.text


def _clearest(path: Path, clip: Clip, request: Request, listener: Listener) -> Window:
    """The first of its stretches whose transcript is sure, or else the surest."""
    confidences = {}
    for candidate in clip.stretches:
        window = _whole_sentences(path, candidate, request, listener)
        heard = _heard(read(path, window.start, window.seconds), listener)
        confidences[window] = heard.confidence if heard.text else 0.0
        if confidences[window] >= SURE:
            break
    return max(confidences, key=confidences.__getitem__)


def _whole_sentences(path: Path, best: Window, request: Request, listener: Listener) -> Window:
    """A long pause may be at a comma. This is the best stretch nearby at whose ends a sentence ends too."""
    allowed = parse_window(request.clip) if request.clip else WHOLE
    start = max(allowed.start, best.start - CONTEXT)
    around = read(path, start, min(allowed.end, best.end + CONTEXT) - start)
    heard = _heard(around, listener)
    words = listener.align(around.samples, around.rate, written_words(heard.text), heard.language)

    def is_between_sentences(time: float) -> bool:
        before = [word for word in words if (word.start + word.end) / 2 < time - start]
        if not before or len(before) == len(words):  # what lies beyond was not heard
            return time in best
        return bool(SENTENCE_END.search(before[-1].text))

    return next((each for each in (best, *stretches(around)) if all(map(is_between_sentences, each))), best)


def _check_transcript(path: Path, heard: Transcript, request: Request) -> None:
    if not choose_recognizer(request.recognizer).hears(heard.language):
        return
    say = Segmenter(heard.language, [heard.language], {}).say
    given, found = (Span(text, say(text)) for text in (request.speaker_text or "", heard.text))
    errors, words = error_count(given.spoken, found.spoken)
    if word_errors(given, found, heard.language) or errors > max(2, words / 2):
        notices.warn(
            "voice",
            f"--speaker-text is not what {path} seems to say: {heard.text!r}. Mend it, or use --transcribe.",
        )
