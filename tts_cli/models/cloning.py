"""Settle what is cloned: which seconds of the recording, and what they say. Warn of what would spoil the clone."""

import hashlib
import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from engines.errors import RequestError, TtsError
from engines.recognition import Transcript
from engines.storage import hub
from tts_cli.config.request import Request
from tts_cli.models.pool import Pool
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
_results: dict[object, Any] = {}
log = logging.getLogger(__name__)


def settle(plan: Plan, clip: Clip, pool: Pool) -> tuple[Plan, Clip]:
    """The plan is then as if its --clip and --speaker-text had been typed."""
    request = plan.request
    path = Path(request.speaker_file or "").expanduser()
    transcribes = request.transcribe and pool.may_load
    if clip.stretches:
        window = clip.stretches[0]
        if transcribes:
            window = _once("stretch", clip, request, partial(_clearest, path, clip.stretches, request, pool))
        request = replace(request, clip=str(window))
        clip = read(path, window.start, window.seconds)
        _notice(logging.INFO, f"Cloning seconds {window} of {path}. To choose others, add --clip START-END.")
    for flaw in flaws(path, clip, request.speaker_text, is_denoised=request.denoise):
        _notice(logging.WARNING, flaw)
    if transcribes:
        request = replace(request, speaker_text=_transcript(path, clip, request, pool), transcribe=False)
        _notice(logging.INFO, f"The clip says: {request.speaker_text}")
    elif request.speaker_text and pool.may_load:
        try:
            _check_transcript(path, clip, request, pool)
        except TtsError as error:  # nobody asked for this check
            log.debug("%s", error)
    language = (
        _language(clip, request, pool) if plan.choice.model.across_languages and pool.may_load else None
    )
    gain = 0.0 if request.verbatim else gain_for(clip)
    if gain:
        clip = replace(clip, samples=clip.samples * 10 ** (gain / 20))
    if request.denoise and pool.may_load:
        clip = pool.enhancer(request).denoise(clip)
    return replace(plan, request=request, clip_language=language, clip_gain=gain), clip


def _language(clip: Clip, request: Request, pool: Pool) -> str | None:
    """Nobody asked for this, so it needs a recognizer that is on disk."""
    try:
        if hub.missing(choose_recognizer(request.recognizer).sources):
            return None
        heard = _heard(clip, request, pool)
    except TtsError as error:
        log.debug("%s", error)
        return None
    return heard.language if heard.text else None


def _notice(level: int, message: str) -> None:
    log.log(level, "%s", message, extra={"once": message})


def _once(kind: str, clip: Clip, request: Request, find: Callable[[], T]) -> T:
    key = kind, hashlib.sha256(clip.samples.tobytes()).digest(), clip.start, request.recognizer
    found = _results.get(key) or find()
    if len(_results) >= REMEMBERED:
        _results.clear()
    _results[key] = found
    return found


def _heard(clip: Clip, request: Request, pool: Pool) -> Transcript:
    """The clip need not be in the language that is to be spoken."""

    def listen() -> Transcript:
        return pool.listener(request).transcribe(clip.samples, clip.rate, None, thorough=True)

    return _once("transcript", clip, request, listen)


def _transcript(path: Path, clip: Clip, request: Request, pool: Pool) -> str:
    heard = _heard(clip, request, pool)
    if not any(map(str.isalnum, heard.text)):
        raise RequestError(
            f"--transcribe hears no words in {path}. Choose another part with --clip START-END."
        )
    check_hears(choose_recognizer(request.recognizer), heard.language, "--transcribe")
    return heard.text


def _clearest(path: Path, candidates: Sequence[Window], request: Request, pool: Pool) -> Window:
    """The first whose transcript is sure, or else the surest."""
    confidences = {}
    for candidate in candidates:
        window = _whole_sentences(path, candidate, request, pool)
        heard = _heard(read(path, window.start, window.seconds), request, pool)
        confidences[window] = heard.confidence if heard.text else 0.0
        if confidences[window] >= SURE:
            break
    return max(confidences, key=confidences.__getitem__)


def _whole_sentences(path: Path, best: Window, request: Request, pool: Pool) -> Window:
    """A long pause may be at a comma. This is the best stretch nearby at whose ends a sentence ends too."""
    allowed = parse_window(request.clip) if request.clip else WHOLE
    start = max(allowed.start, best.start - CONTEXT)
    around = read(path, start, min(allowed.end, best.end + CONTEXT) - start)
    heard = _heard(around, request, pool)
    words = pool.listener(request).align(
        around.samples, around.rate, written_words(heard.text), heard.language
    )

    def is_between_sentences(time: float) -> bool:
        before = [word for word in words if (word.start + word.end) / 2 < time - start]
        if not before or len(before) == len(words):  # what lies beyond was not heard
            return time in best
        return bool(SENTENCE_END.search(before[-1].text))

    return next((each for each in (best, *stretches(around)) if all(map(is_between_sentences, each))), best)


def _check_transcript(path: Path, clip: Clip, request: Request, pool: Pool) -> None:
    recognizer = choose_recognizer(request.recognizer)
    if hub.missing(recognizer.sources):
        return
    heard = _heard(clip, request, pool)
    if not heard.text or not recognizer.hears(heard.language):
        return
    say = Segmenter(heard.language, [heard.language], {}).say
    given, found = (Span(text, say(text)) for text in (request.speaker_text or "", heard.text))
    errors, words = error_count(given.spoken, found.spoken)
    if word_errors(given, found, heard.language) or errors > max(2, words / 2):
        _notice(
            logging.WARNING,
            f"--speaker-text is not what {path} seems to say: {heard.text!r}. Mend it, or use --transcribe.",
        )
