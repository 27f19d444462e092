"""Remake tests/golden from the makers' packages: python -m tests.oracle.remake_golden [ENGINE...]"""

import subprocess
import sys
import tempfile
from pathlib import Path

import soundfile

from tests.support import (
    audio8,
    chatterbox,
    cosyvoice3,
    lavasr,
    lfm3,
    moss,
    moss_large,
    parler,
    pocket,
    qwen3,
    soprano,
    soundeffect,
    supertonic,
)
from tests.support.outside import GOLDEN, ROOT, STRIDE, ask, oracle_python


def remake_pocket(scratch):
    for name, (pack, changes) in pocket.TINY.items():
        job = {"pack": name, "folder": scratch / name, "changes": changes}
        pocket.write_tokenizer(scratch / name)
        layout = ask("pocket", "layout", GOLDEN / f"pocket-{name}-layout.safetensors", **job)["json"]
        cases = pocket.cases(pack, pocket.build(pack, layout, scratch / name))
        ask("pocket", "answers", GOLDEN / f"pocket-{name}.safetensors", **job, cases=cases, stride=STRIDE)


def remake_qwen3(scratch):
    for name in qwen3.TINY:
        folder = qwen3.write_tiny_configs(name, scratch / name)
        layout = ask("qwen3", "layout", GOLDEN / f"qwen3-{name}-layout.safetensors", folder=folder)["json"]
        qwen3.build(layout["model"], layout["codec"], folder, ends=True)
        job = {"folder": folder, "cases": qwen3.cases(name, folder), "stride": qwen3.STRIDE}
        ask("qwen3", "answers", GOLDEN / f"qwen3-{name}.safetensors", **job)


def remake_kokoro(scratch):
    answers = GOLDEN / "kokoro-phonemes.json", GOLDEN / "kokoro-ja-zh.json"
    subprocess.run([oracle_python(), "-m", "tests.oracle.kokoro", *answers], cwd=ROOT, check=True)


def remake_chatterbox(scratch):
    for name in ("nano", "multilingual"):
        folder = chatterbox.build(name, chatterbox.TINY, scratch / name)
        job = chatterbox.job(name, folder, chatterbox.STRIDE) | {"tiny": chatterbox.TINY._asdict()}
        ask("chatterbox", "answers", GOLDEN / f"chatterbox-{name}.safetensors", **job)


def remake_chatterbox_han(scratch):
    chatterbox.write_multilingual_text(scratch)
    job = {"folder": scratch, "texts": chatterbox.HAN_TEXTS, **chatterbox.makers_code()}
    ask("chatterbox", "han", GOLDEN / "chatterbox-han.safetensors", **job)


def remake_lavasr(scratch):
    ask("lavasr", "layout", GOLDEN / "lavasr-layout.safetensors", **lavasr.makers_code())
    folder = lavasr.build(lavasr.TINY, scratch / "lavasr")
    soundfile.write(folder / "clip.wav", lavasr.signal(1.024), 16_000, "FLOAT")
    job = {"folder": folder, "sizes": lavasr.TINY, "clip": folder / "clip.wav", "stride": lavasr.STRIDE}
    ask("lavasr", "answers", GOLDEN / "lavasr.safetensors", **job, **lavasr.makers_code())


def remake_moss(scratch):
    folder = moss.build(moss.TINY, scratch / "moss")
    job = {"folder": folder, "cases": moss.cases(folder), "stride": moss.STRIDE, "longest": moss.LONGEST}
    ask("moss", "answers", GOLDEN / "moss.safetensors", **job, **moss.makers_code())


def remake_moss_large(scratch):
    folder = moss_large.build_tiny(scratch / "moss-large")
    for name in moss_large.TINY:
        job = moss_large.job(name, folder, moss_large.STRIDE)
        ask("moss_large", "answers", GOLDEN / f"{name.lower()}.safetensors", **job)
    code = moss_large.makers_code()
    job = moss_large.codec_job(folder, moss_large.STRIDE)
    ask("moss_large", "codec", GOLDEN / "moss-audio-tokenizer.safetensors", **job, **code)
    ask("moss_large", "cleaned", GOLDEN / "moss-large-text.safetensors", texts=moss_large.TEXTS, **code)


def remake_audio8(scratch):
    folder = audio8.build(audio8.TINY, scratch / "audio8")
    job = {
        "folder": folder,
        "cases": audio8.cases(folder),
        "stride": audio8.STRIDE,
        "longest": audio8.LONGEST,
    }
    ask("audio8", "answers", GOLDEN / "audio8.safetensors", **job, **audio8.makers_code())


def remake_lfm3(scratch):
    job = lfm3.job(lfm3.build(lfm3.TINY, scratch / "lfm3"), lfm3.STRIDE)
    ask("lfm3", "answers", GOLDEN / "lfm3.safetensors", sys.executable, **job)


def remake_cosyvoice3(scratch):
    folder = cosyvoice3.build(cosyvoice3.TINY, scratch / "cosyvoice3")
    job = cosyvoice3.job(folder, cosyvoice3.TINY, cosyvoice3.STRIDE)
    ask("cosyvoice3", "answers", GOLDEN / "cosyvoice3.safetensors", **job)


def remake_parler(scratch):
    job = {"cases": parler.cases(), "stride": parler.STRIDE, "longest": parler.LONGEST}
    for name, sizes in parler.TINY.items():
        folder = parler.build(sizes, scratch / name)
        ask("parler", "answers", GOLDEN / f"parler-{name}.safetensors", folder=folder, **job)


def remake_soprano(scratch):
    for version, sizes in soprano.SIZES.items():
        job = {
            "folder": soprano.build(sizes, scratch / version),
            "cases": soprano.cases(),
            "stride": soprano.STRIDE,
        }
        ask("soprano", "answers", GOLDEN / f"soprano-{version}.safetensors", **job, longest=soprano.LONGEST)


def remake_soundeffect(scratch):
    job = soundeffect.job(soundeffect.build(soundeffect.TINY, scratch / "soundeffect"))
    ask("soundeffect", "answers", GOLDEN / "soundeffect.safetensors", **job)


def remake_supertonic(scratch):
    for version in supertonic.CASES:
        folder = supertonic.build(version, scratch / f"supertonic-{version}")
        job = {"folder": folder, "version": version, "cases": supertonic.cases(version)}
        ask("supertonic", "answers", GOLDEN / f"{folder.name}.safetensors", **job, stride=supertonic.STRIDE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        known = [name.removeprefix("remake_") for name in list(globals()) if name.startswith("remake_")]
        for engine in sys.argv[1:] or known:
            globals()[f"remake_{engine}"](Path(folder))
