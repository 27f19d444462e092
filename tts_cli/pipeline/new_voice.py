"""Make a saved voice from a clip, a description or an exported voice."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

import safetensors.numpy
import soundfile

from engines import languages, registry
from engines.errors import RequestError
from tts_cli.config.options import flag
from tts_cli.config.request import OF_A_CLIP
from tts_cli.config.settings import Settings
from tts_cli.models.cloning import resolve_clip
from tts_cli.models.fetch import Fetcher
from tts_cli.models.files import fingerprint
from tts_cli.models.speakers import clip_of, encode
from tts_cli.models.store import ModelStore
from tts_cli.planning.plan import Plan, make_plan
from tts_cli.voices import saved
from tts_cli.voices.recordings import Clip
from tts_cli.voices.saved import SavedVoice

AUDITIONS = {  # what a designed voice says for its clip
    "en": "Good morning. I walked down to the river today, and the view from the old bridge was just beautiful.",
    "zh": "早上好。今天我沿着河边走了一会儿，从那座老桥上看到的风景真是美极了。",
    "ja": "おはようございます。今日は川沿いを散歩しました。古い橋から見た景色が、とてもきれいでした。",
    "ko": "안녕하세요. 오늘은 강가를 따라 산책했는데, 오래된 다리에서 본 풍경이 정말 아름다웠어요.",
    "de": "Guten Morgen. Ich bin heute zum Fluss gegangen, und der Blick von der alten Brücke war wunderschön.",
    "fr": "Bonjour. Ce matin, j'ai marché jusqu'à la rivière, et la vue depuis le vieux pont était magnifique.",
    "ru": "Доброе утро. Сегодня мы гуляли у реки, и вид со старого моста был просто прекрасным.",
    "pt": "Bom dia. Hoje caminhei até o rio, e a vista da ponte velha estava simplesmente linda.",
    "es": "Buenos días. Hoy he caminado hasta el río, y la vista desde el puente viejo era preciosa.",
    "it": "Buongiorno. Oggi ho camminato fino al fiume, e la vista dal vecchio ponte era bellissima.",
}


def add(name: str, settings: Settings, store: ModelStore, fetcher: Fetcher, *, force: bool) -> SavedVoice:
    typed = settings.typed
    path = saved.path_for(name)
    saved.check_free(path, force)
    for engine in registry.installed():
        names = (voice.name.casefold() for model in engine.models() for voice in model.voices)
        if not engine.yields and name.casefold() in names:
            raise RequestError(f"{engine.name} already has a voice named {name}. Choose another name.")
    if ("speaker_file" in typed) == ("instruct" in typed):
        raise RequestError("Give either --speaker-file, to clone a voice, or --instruct, to design one.")
    if "instruct" not in typed and typed.keys() & {"seed", "temperature"}:
        raise RequestError("--seed and --temperature are for designing with --instruct. Leave them out.")
    source = Path(typed.get("speaker_file", "")).expanduser()
    if zipfile.is_zipfile(source) or source.suffix == saved.SUFFIX:
        extra = typed.keys() & {*OF_A_CLIP, "engine", "model", "lang"}
        if extra:
            raise RequestError(
                f"{source} is a whole voice. Leave out {settings.layers[0].label(extra.pop())}."
            )
        voice, parts = saved.read_whole(source)
        voice = replace(voice, path=path)
    elif "instruct" in typed:
        voice, parts = _design(path, settings, store, fetcher)
    else:
        plan, clip = _to_clone(settings, store, fetcher)
        voice, parts = _clone(path, fetcher.plan(plan), clip, plan.request.speaker_text, store)
    saved.write(voice, parts, force=force)
    return voice


def _to_clone(settings: Settings, store: ModelStore, fetcher: Fetcher) -> tuple[Plan, Clip | None]:
    """The transcript tells the voice's language, so the plan is made again once there is one."""
    plan = make_plan(settings, settings.typed.get("speaker_text", ""))
    clip = clip_of(plan)
    if not clip:
        return plan, None
    plan, clip = resolve_clip(plan, clip, store, fetcher)
    text = plan.request.speaker_text
    if text and settings.typed.get("transcribe"):
        plan = make_plan(settings.with_typed(speaker_text=text, transcribe=False), text)
    return plan, clip


def _design(
    path: Path, settings: Settings, store: ModelStore, fetcher: Fetcher
) -> tuple[SavedVoice, dict[str, bytes]]:
    import numpy as np

    from tts_cli.pipeline.job import Job
    from tts_cli.pipeline.runner import Runner
    from tts_cli.text.sources import from_text

    top, *lower = settings.layers
    given = {name: value for name, value in top.values.items() if name != "speaker_text"}
    text = top.values.get("speaker_text", "")
    plan = make_plan(Settings((replace(top, values=given), *lower)), text)
    plan = replace(
        plan,
        request=replace(plan.request, speed=1.0, volume=1.0, preview=None, verbatim=False, enhance=False),
    )
    text = text or AUDITIONS.get(languages.family(plan.choice.language), AUDITIONS["en"])
    if len(text) > plan.choice.engine.max_chars:
        raise RequestError(
            f"--speaker-text is what the new voice says. Keep it within {plan.choice.engine.max_chars} characters."
        )
    if not (plan.choice.model.preflight or plan.choice.model.describes or plan.choice.designs):
        raise RequestError(f"{plan.choice} cannot design a voice from --instruct. Leave out --model.")
    plan = fetcher.plan(plan)
    if plan.choice.model.describes and not plan.choice.designs:
        return _described(path, plan, settings, store), {}
    cloning = fetcher.cloner(plan)
    run = Runner(Job(settings, from_text(text), plan, live=False), store, fetcher).start()
    clip = Clip(np.concatenate([chunk.samples for chunk in run.chunks()]), run.sample_rate)
    run.check()
    del run  # so that only one model is in memory
    voice, parts = _clone(path, cloning, clip, text, store)
    return replace(voice, instruct=plan.request.instruct), parts


def _clone(
    path: Path, plan: Plan, clip: Clip | None, transcript: str | None, store: ModelStore
) -> tuple[SavedVoice, dict[str, bytes]]:
    choice = plan.choice
    if clip:
        encoding = encode(store.model(plan).synthesizer, plan, clip, transcript)
        wav = io.BytesIO()
        soundfile.write(wav, clip.samples, clip.rate, "FLOAT", format="WAV")
        parts = {saved.CLIP: wav.getvalue(), saved.ENCODING: safetensors.numpy.save(dict(encoding))}
    else:
        store.model(plan).voice(plan, None)  # refuse now what could not be used later
        parts = {saved.VOICE_FILE: Path(plan.request.speaker_file or "").expanduser().read_bytes()}
    voice = SavedVoice(path, choice.engine.name, _model_name(plan), choice.language, fingerprint(choice))
    return replace(voice, transcript=transcript), parts


def _described(path: Path, plan: Plan, settings: Settings, store: ModelStore) -> SavedVoice:
    """For a model that cannot clone, the description is all that there is to keep."""
    choice = plan.choice
    unused = settings.typed.keys() & {"seed", "temperature", "speaker_text"}
    if unused:
        raise RequestError(
            f"A voice of {choice} is only its description, so {flag(min(unused))} has no use. Leave it out."
        )
    store.model(plan).voice(plan, None)  # refuse now what could not be used later
    voice = SavedVoice(path, choice.engine.name, _model_name(plan), choice.language, fingerprint(choice))
    return replace(voice, instruct=plan.request.instruct, is_described=True)


def _model_name(plan: Plan) -> str:
    name = plan.choice.model.name
    return str(Path(name).absolute()) if Path(name).exists() else name
