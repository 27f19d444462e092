"""Who speaks each part of a text: the request's voice, one that the text names, or a language's own."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from engines import languages, notices
from engines.contract import Phonemizer, Sampling
from engines.errors import TtsError
from engines.storage import hub
from tts_cli.models import files
from tts_cli.models.fetch import Fetcher
from tts_cli.models.speakers import clip_of, sampling_of
from tts_cli.models.store import ModelStore
from tts_cli.pipeline.chunks import Who
from tts_cli.pipeline.stages.parts import Wishes, divided
from tts_cli.planning import others
from tts_cli.planning.plan import Plan
from tts_cli.planning.recognizers import choose_recognizer
from tts_cli.text import lexicon
from tts_cli.text.marks import Break, Change, Piece, Pronunciation, Prosody, VoiceChange
from tts_cli.text.passes.passages import Passage, has_passages, with_passages
from tts_cli.text.phonemes import Sounds
from tts_cli.text.segments import Segmenter
from tts_cli.text.sources import Source
from tts_cli.text.spelling import spell

if TYPE_CHECKING:
    from tts_cli.models.listener import Listener
    from tts_cli.voices.recordings import Clip

NAMING = ("voice", "speaker_file", "instruct", "model")  # typed, each says who is to speak
SPARE_TOKENS = 16  # a text has no more tokens than bytes, but for these that a model may add
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Role:
    """One voice in one language, on disk."""

    plan: Plan
    clip: Clip | None = None

    def __str__(self) -> str:
        choice = self.plan.choice
        return f"{choice.engine.name} {choice.voice_name or choice.model.name}"

    @cached_property
    def who(self) -> Who:
        choice = self.plan.choice
        return Who(choice.engine.name, choice.model.name, choice.voice_name, choice.language)

    @cached_property
    def identity(self) -> files.Hashes:
        return files.identity(self.plan)

    @cached_property
    def language(self) -> str:
        """With no region, or empty if it is not known."""
        return languages.family(self.plan.language)

    @cached_property
    def say(self) -> Callable[[str], str]:
        """Spells out a text as this voice's own is."""
        return self.segmenter(with_phonemes=False).say

    def token_load(self, text: str) -> float:
        """Its share of the engine's limit. A dry run cannot count before the model has been fetched."""
        limit = self.plan.choice.engine.max_tokens
        if not limit or len(text.encode(errors="replace")) < limit - SPARE_TOKENS or not self._count_tokens:
            return 0.0
        return self._count_tokens(text) / limit

    @cached_property
    def _count_tokens(self) -> Callable[[str], int] | None:
        choice = self.plan.choice
        if hub.missing(choice.model.files.values()):
            return None
        with files.with_remedy(choice):
            return choice.engine.token_counter(choice.model, files.paths_of(choice.model))

    def has_readings(self, text: str) -> bool:
        """Whether the lexicon puts all of it into Latin letters."""
        if not self.plan.lexicon:
            return False
        said = "".join(span.spoken for span in spell(text, [lexicon.as_rule(self.plan.lexicon)]))
        return all(languages.script_of_letter(char) in (None, "Latin") for char in said)

    def segmenter(self, *, with_phonemes: bool = True) -> Segmenter:
        choice = self.plan.choice
        reads_digits = self.language in choice.engine.reads_digits
        tags = choice.model.tags
        return Segmenter(
            self.plan.language,
            choice.readable,
            self.plan.lexicon,
            tags,
            reads_digits=reads_digits,
            sounds=Sounds(str(self), self.phonemizer) if with_phonemes else None,
            lexicons=self.plan.request.lexicon,
        )

    def phonemizer(self) -> Phonemizer | None:
        choice = self.plan.choice
        return choice.engine.phonemizer(choice.model, choice.language)

    @cached_property
    def sampling(self) -> Sampling:
        return sampling_of(self.plan)


@dataclass(frozen=True)
class Part:
    """How a stretch of text is spoken."""

    role: Role
    label: str | None = None
    prosody: Prosody = Prosody()  # noqa: RUF009  # it is frozen
    is_named: bool = False  # the text named the voice
    is_play: bool = True  # its label is fit to be shown


class Cast:
    def __init__(
        self,
        main: Plan,
        source: Source,
        store: ModelStore,
        fetcher: Fetcher,
        *,
        is_timed: bool = False,
        live: bool = True,
    ) -> None:
        """Checks every voice in the text that has been read, and only then fetches those that speak."""
        self.main = main
        self.store = store
        self.fetcher = fetcher
        self.is_timed = is_timed  # each word is to be found in the audio
        self.roles: list[Role] = []  # in the order of their first words
        self._by_who: dict[object, Role] = {}
        self._voices: dict[str | None, Role] = {}
        self._languages: dict[tuple[Role, str, bool, bool], Role] = {}
        self._passages: dict[tuple[Role, str, bool], Role] = {}
        has_changes = any(isinstance(piece, Change) for piece in source.head)
        if has_changes and hub.missing(main.choice.model.preflight):  # its voices are not known yet
            self.main = self._voice(VoiceChange(None)).plan
        others.check_cast(self.main)
        self._plans = others.named_in(self.main, source.head, source.samples) if has_changes else {}
        for plan in self._plans.values():
            plan.check_can_be_heard()
        if has_changes or has_passages(source.head, self.main.language):
            for _ in self.parts(source.head):
                pass
        if not self.roles:
            self._part_for(Wishes())
        if self.main.lexicon or any(isinstance(piece, Pronunciation) for piece in source.head):
            for role, pieces in self.by_role(source.head).items():
                role.segmenter().check(pieces)
        # A conversation is heard whole, to find its turns, so a listener would wait too long for it.
        self.converses = not live and sum(role.plan.choice.model.max_speakers > 1 for role in self.roles) > 1
        listens = main.request.verify or is_timed or self.converses
        self.recognizer = fetcher.recognizer(main.request) if listens else None
        self.verifier = self.recognizer if main.request.verify else None
        self.enhancer = fetcher.enhancer(main.request) if main.request.enhance else None

    @cached_property
    def listener(self) -> Listener:
        assert self.recognizer
        return self.store.listener(self.recognizer, self.main.request)

    @property
    def primary(self) -> Role:
        """The request's voice if it speaks, or else the first."""
        own = self._voices.get(None)
        return own if own in self.roles and own else self.roles[0]

    def parts(self, pieces: Iterable[Piece]) -> Iterator[Piece | Part]:
        """The text, with a Part wherever the way of speaking changes."""
        return divided(with_passages(pieces, self.main.language), self._part_for)

    def by_role(self, pieces: Iterable[Piece]) -> dict[Role, list[Piece]]:
        """All that each one says."""
        found: dict[Role, list[Piece]] = {}
        own: list[Piece] = []
        for item in self.parts(pieces):
            if isinstance(item, Part):
                own = found.setdefault(item.role, [])
            own.append(Break.LINE if isinstance(item, Part) else item)
        return found

    def _part_for(self, wishes: Wishes) -> Part:
        role = self._role_for(wishes)
        if wishes.passage.language:
            is_named = bool(wishes.voice.name or self.main.settings.typed.keys() & NAMING)
            role = self._for_passage(role, wishes.passage, may_swap=not is_named)
        if role not in self.roles:
            self._check_hearing(role)
            self.roles.append(role)
        return Part(role, wishes.voice.label, wishes.prosody, bool(wishes.voice.name), wishes.voice.is_play)

    def _check_hearing(self, role: Role) -> None:
        role.plan.check_can_be_heard()
        if self.is_timed and role.language:
            recognizer = choose_recognizer(self.main.request.recognizer)
            if not recognizer.hears(role.language):
                name = languages.name_of(role.language)
                notices.warn("timing", f"{recognizer} is weak in {name}, so the words' times are rough.")

    def _role_for(self, wishes: Wishes) -> Role:
        """A document's attribute never overrides what was named. Of two tags, the later one wins."""
        role = self._voice(wishes.voice)
        typed = self.main.settings.typed
        asked = others.language_of(wishes.asked)
        if asked:
            may_swap = not (wishes.voice.name and wishes.is_voice_newer)
            return self._in_language(role, asked, may_swap, is_attribute=False)
        attribute = others.language_of(wishes.attribute)
        if attribute and typed.get("lang", "auto") == "auto":
            may_swap = not wishes.voice.name and not typed.keys() & NAMING
            return self._in_language(role, attribute, may_swap, is_attribute=True)
        return role

    def _for_passage(self, role: Role, passage: Passage, *, may_swap: bool) -> Role:
        """Nobody asked for its language, so nothing is downloaded. If `role` stays, it romanises what it must."""
        tag = passage.language or ""
        script = languages.script_of(passage.text)
        if languages.written_in(role.plan.choice.model_language, script) or role.has_readings(passage.text):
            return role
        key = role, tag, may_swap
        if key not in self._passages:
            self._passages[key] = role
            plan = others.in_language(role.plan, tag)
            is_same = bool(plan and plan.is_on_disk)
            if not is_same:
                plan = others.on_disk_for(self.main, tag) if may_swap else None
            try:
                if plan:
                    plan.check_can_be_heard()
                    self._passages[key] = other = self._fetched(plan)
                    if not is_same:
                        notices.inform("voice", f"{other} speaks the text in {tag}, which {role} cannot.")
            except TtsError as error:
                log.debug("%s", error)
        return self._passages[key]

    def _voice(self, change: VoiceChange) -> Role:
        if change.name not in self._voices:
            plan = self.main
            if change.name:
                plan = self._plans.get(change.name) or others.for_voice(self.main, change)
            self._voices[change.name] = self._fetched(plan)
        return self._voices[change.name]

    def _fetched(self, plan: Plan) -> Role:
        """Plans that come to the same voice share a role."""
        clip = clip_of(plan)
        plan = self.fetcher.plan(plan)
        if clip:
            from tts_cli.models.cloning import resolve_clip

            plan, clip = resolve_clip(plan, clip, self.store, self.fetcher)
        role = Role(plan, clip)
        request = role.plan.request
        key = role.who, role.plan.choice.model_language, request.speaker_file, request.instruct
        return self._by_who.setdefault(key, role)

    def _in_language(self, role: Role, tag: str, may_swap: bool, *, is_attribute: bool) -> Role:
        key = role, tag, may_swap, is_attribute
        if key not in self._languages:
            try:
                self._languages[key] = self._speaker_of(role, tag, may_swap, is_attribute)
            except TtsError as error:
                message = f"No voice for {tag} can be had, so {role} reads that text."
                notices.warn("voice", f"{message} {error}", topic=message)
                self._languages[key] = role
        return self._languages[key]

    def _speaker_of(self, role: Role, tag: str, may_swap: bool, is_attribute: bool) -> Role:
        same = others.in_language(role.plan, tag)
        if same is role.plan:
            return role
        if same:
            try:
                return self._fetched(same)
            except TtsError as error:
                if not may_swap:
                    raise
                log.debug("%s", error)
        if not may_swap:
            notices.warn("voice", f"{role} cannot speak {tag}, but was named, so it reads that text.")
            return role
        other = self._fetched(others.for_language(self.main, tag, keeps_engine=is_attribute))
        notices.inform("voice", f"{other} speaks the text in {tag}, which {role} cannot.")
        return other
