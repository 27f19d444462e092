"""The command's messages, as a client is told them: with its fields for the flags, and without the server's folders."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engines.errors import RequestError, TtsError
from engines.machine import folder
from engines.notices import Notice
from engines.storage import hub
from tts_cli.config.options import flag
from tts_cli.config.settings import Settings
from tts_cli.models.worker import BusyError
from tts_cli.server.fields import SURROGATE, FieldError

FIELDS = {  # any other flag is one of `tts serve`, and stays
    "--model": "model",
    "--engine": "model",
    "-m": "model",
    "-e": "model",
    "--voice": "voice",
    "--lang": "lang",
    "--instruct": "instructions",
    "--speed": "speed",
    "--seed": "seed",
    "--verify": "verify",
    "--enhance": "enhance",
    "--denoise": "denoise",
    "--sample-rate": "sample_rate",
    "--speaker-file": "speaker_ref",
    "--speaker-text": "speaker_text",
}
ADVICE = {  # that a client could not follow
    r"-e \S+ (?=-m )": "",
    r"(?<=--speaker-file) (?:speaker_ref\w*|ref_audio)": "",  # the field is the clip's name too
    r"with --lexicon": "with hotwords",
    r"the other flags": "the other fields",
    r"the flag out": "it out",
    r"`tts voices(?: --lang \S+| -m [^`]+)?`": "/v1/audio/voices",
    r"`tts models`": "/v1/models",
    r"Name the part with --clip START-END, .*": "Send only that part.",
    r"add --clip START-END": "send only those",
    r",? or (?:use )?--transcribe": "",
}
LITERAL = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|`[^`]*`"""  # as `repr` quotes it, or a command
FLAG = r"(?<![^\s(])(?P<flag>--?[a-z][a-z-]*)(?![\w-])"
TOKEN = re.compile("|".join([*(f"({advice})" for advice in ADVICE), LITERAL, FLAG]))
AFTER_A_MODEL = re.compile(r"(?:^| )-[em] \S+ $")
OPENING = re.compile(r"(?:Unknown )?(\w+)")
CLIP = "speaker_ref"  # the name of the file that holds a client's clip


class Wording:
    def __init__(self, settings: Settings, text_field: str) -> None:
        self.settings = settings
        self.names = dict(FIELDS)
        self.given: Mapping[str, Any] = {}  # the client's fields
        self.text = ""  # that it has sent apart from them
        self.text_field = text_field

    def learn(self, fields: Mapping[str, Any], synonyms: Mapping[str, str]) -> None:
        """`synonyms` are what this client calls the fields that have another name."""
        self.names = {each: synonyms.get(name, name) for each, name in FIELDS.items()}
        self.given = fields

    def notice(self, notice: Notice) -> dict[str, str] | None:
        if notice.kind == "setup":  # the server's own affair
            return None
        return notice._replace(message=self._reworded(notice.message)[0]).as_json()

    def error(self, error: TtsError) -> TtsError:
        """A wrong request's has the field at fault, if that can be told."""
        message, named = self._reworded(str(error))
        if not isinstance(error, RequestError):
            return BusyError(message) if isinstance(error, BusyError) else TtsError(message)
        param = self._field(error.param) if isinstance(error, FieldError) else self._at_fault(message, named)
        return FieldError(param, message) if param else RequestError(message)

    @contextmanager
    def of_errors(self) -> Iterator[None]:
        try:
            yield
        except TtsError as error:
            raise self.error(error) from error

    def _field(self, option: str) -> str:
        if option in self.given:
            return option
        return self.text_field if option == "input" else self.names.get(flag(option), option)

    def _at_fault(self, message: str, named: list[str]) -> str | None:
        """In "voice x does not speak lang y", it is the later."""
        opening = OPENING.match(message)
        subject = opening[1] if opening else ""
        if subject == self.text_field or message.startswith("The text"):
            return self.text_field
        given = [name for name in (subject, *named) if name in self.given]
        return given[-1] if given else next(iter(named), None)

    def _reworded(self, message: str) -> tuple[str, list[str]]:
        """With the fields that its first sentence names."""
        message = self._without_paths(SURROGATE.sub("?", message))
        named = []

        def reworded(token: re.Match[str]) -> str:
            before = message[: token.start()]
            if not token.lastindex or self._is_echo(before, token[0]):
                return token[0]
            if not token["flag"]:
                return list(ADVICE.values())[token.lastindex - 1]
            name = self.names.get(token[0])
            if not name:
                return token[0]
            if ". " not in before:
                named.append(name)
            return f"with {name}" if token[0] == "--lang" and AFTER_A_MODEL.search(before) else name

        return TOKEN.sub(reworded, message), named

    def _is_echo(self, before: str, token: str) -> bool:
        """Whether it is the client's own though not in quotes: a flag's value, or sent with the same word before."""
        word = "".join(before.split()[-1:])
        is_value = word in FIELDS and token.startswith("-")
        return is_value or (bool(word) and self._was_sent(f"{word} {token}"))

    def _was_sent(self, words: str) -> bool:
        return any(isinstance(sent, str) and words in sent for sent in (self.text, *self.given.values()))

    def _without_paths(self, message: str) -> str:
        """Of a path in one of the server's folders, only the last name is left."""

        def shortened(path: re.Match[str]) -> str:
            if self._was_sent(path[0].rstrip(".,:;…")):
                return path[0]
            name = Path(path[0]).name
            return name.replace(CLIP, self.names["--speaker-file"])

        if "/" not in message and "\\" not in message:
            return message
        roots = "|".join(map(re.escape, sorted(self._roots(), key=len, reverse=True)))
        return re.sub(rf"(?<![\w/])(?:{roots})(?![\w-])[^\s'\"`]*", shortened, message)

    def _roots(self) -> set[str]:
        settings = self.settings
        named = filter(None, (*settings.files, settings.get("recognizer"), settings.get("enhancer")))
        paths = [Path(name).expanduser() for name in named if not hub.is_repo(name) or Path(name).exists()]
        paths += [folder("config"), folder("data"), folder("cache"), hub.cache()]
        paths += [Path.home(), Path(tempfile.gettempdir())]
        roots = {form for path in paths for form in (path, path.resolve()) if len(form.parts) > 1}
        # On Windows a path may have either slash, and `repr` doubles its own.
        return {text for root in roots for text in (str(root), root.as_posix(), repr(str(root))[1:-1])}
