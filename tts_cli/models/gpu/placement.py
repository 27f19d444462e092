"""Load a model on the GPU that was named, or on the device that a trial chose."""

import gc
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from engines import notices
from engines.contract import Runtime, Sampling, Speaker, Synthesizer
from engines.errors import TtsError
from engines.storage import hub
from tts_cli.models.files import path_of
from tts_cli.models.gpu.handover import Handover
from tts_cli.models.gpu.protocols import Layered
from tts_cli.models.gpu.thread import described, is_lack_of_memory, on_gpu_thread
from tts_cli.models.gpu.trial import Subject, Verdict, judge
from tts_cli.models.gpu.verdicts import KeptVerdict
from tts_cli.planning.choice import Choice

UNFINISHED = Verdict(False, "the GPU's trial did not finish")
AGAIN = "`tts doctor --speed` tries it again."
log = logging.getLogger(__name__)


class Placement:
    def __init__(
        self, choice: Choice, sampling: Sampling, files: Mapping[str, Path], runtime: Runtime
    ) -> None:
        """The graphs for `sampling` are made as the model loads."""
        self.choice = choice
        self.engine = choice.engine
        self.sampling = sampling
        self.files = files
        self.runtime = runtime
        self.is_named = runtime.device != "auto"
        self.device = runtime.device if self.is_named else "cuda"
        self.kept = KeptVerdict(files, runtime)

    def load(self) -> Synthesizer:
        if self.is_named:
            return self._trusted() or self.on_cpu()
        verdict = self.kept.read()
        if not verdict:
            return self._tried()
        log.debug("In its trial, %s.", verdict.reason)
        return (verdict.use_gpu and self._trusted()) or self.on_cpu()

    def on(self, device: str) -> Any:
        return self.engine.load(self.choice.model, self.files, replace(self.runtime, device=device))

    def on_cpu(self) -> Any:
        return self.on("cpu")

    def subject(self, model: Synthesizer) -> Subject:
        """In the chosen voice if that is a listed one, as its numbers are those of real use."""
        choice = self.choice
        speaker = None
        if choice.voice and not hub.missing(choice.voice.files) and not choice.language_file:
            speaker = Speaker(
                choice.model_language, choice.voice.name, tuple(map(path_of, choice.voice.files))
            )
        return Subject.warmed(model, speaker, self.sampling)

    def _trusted(self) -> Synthesizer | None:
        """On the GPU, with its graphs made."""
        try:
            return on_gpu_thread(self._ready)
        except Exception as error:
            if self.is_named and isinstance(error, TtsError | OSError):
                raise
            message = self.failed(error)
        self.free()
        notices.warn("fallback", message)
        return None

    def _ready(self) -> Synthesizer:
        model = self.on(self.device)
        Subject.warmed(model, None, self.sampling)
        return Handover(model, self)

    def _tried(self) -> Synthesizer:
        if not self.kept.write(UNFINISHED):
            message = (
                "The GPU is not tried, as the answer could not be kept. Set TTS_HOME, or use --device cuda."
            )
            notices.inform("setup", message)
            return self.on_cpu()
        with self.on_trial():
            obstacle = self.obstacle()
            if obstacle:
                self.kept.write(Verdict(False, obstacle))
                notices.inform("setup", f"Using the CPU, as {obstacle}.")
                return self.on_cpu()
            notices.inform("setup", f"Trying {self.choice} on the GPU against the CPU, once.")
            reference = self.subject(self.on_cpu())
            verdict, model = self._compared(reference)
        if model:
            notices.inform("setup", f"Using the GPU, as {verdict.reason}.")
            return Handover(model, self)
        self.free()
        notices.warn("setup", f"Using the CPU, as {verdict.reason}. {AGAIN}")
        return reference.model

    @contextmanager
    def on_trial(self) -> Iterator[None]:
        """A trial that kills the process leaves a verdict against the GPU, and so does not do it twice."""
        self.kept.write(UNFINISHED)
        try:
            yield
        except BaseException:
            self.kept.forget()
            raise

    def obstacle(self) -> str | None:
        assert isinstance(self.engine, Layered)
        return on_gpu_thread(self.engine.gpu_obstacle, self.choice.model, self.runtime.precision)

    def _compared(self, reference: Subject) -> tuple[Verdict, Any]:
        """With the model on the GPU, if that won."""
        try:
            subject = on_gpu_thread(lambda: self.subject(self.on(self.device)))
            agreement = reference.agreement(*on_gpu_thread(subject.lead))
            verdict = judge(agreement, on_gpu_thread(subject.timed), reference.timed())
        except Exception as error:
            self.kept.forget()
            self.failed(error)
            return Verdict(False, described(error)), None
        self.kept.write(verdict)
        return verdict, subject.model if verdict.use_gpu else None

    def failed(self, error: Exception) -> str:
        """Memory may be free next time. Any other failure is held against the GPU."""
        log.debug("The GPU failed.", exc_info=error)
        if self.is_named:
            graphs = ", or set TTS_CUDA_GRAPHS=0" if self.device == "cuda" else ""
            remedy = ", or close what else is using it" if is_lack_of_memory(error) else graphs
            raise TtsError(
                f"--device {self.device}: {described(error)}. Use --device cpu{remedy}."
            ) from error
        message = f"Speaking on the CPU, as {described(error)}."
        if is_lack_of_memory(error):
            return message
        self.kept.write(Verdict(False, described(error)))
        return f"{message} It is set aside for this model, until `tts doctor --speed` tries it again."

    def free(self) -> None:
        gc.collect()
        if isinstance(self.engine, Layered):
            on_gpu_thread(self.engine.free_gpu, self.device)
