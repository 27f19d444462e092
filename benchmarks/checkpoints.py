"""Full-size seeded checkpoints, made once and kept in the cache. Speed does not depend on their values."""

import re

from benchmarks.timing import SENTENCE
from engines.machine import folder
from engines.pocket.packs import PACKS
from tests.support import (
    audio8,
    chatterbox,
    cosyvoice3,
    lavasr,
    layouts,
    lfm3,
    moss,
    moss_large,
    parler,
    pocket,
    qwen3,
    soprano,
    soundeffect,
)
from tests.support.hearing import SENTENCES

HOME = folder("cache") / "benchmarks"
TEXTS = [SENTENCE, *SENTENCES]  # a prompt's length sets the time to first audio, so each word is one token


def pocket_english():
    checkpoint = HOME / "english"
    if not (checkpoint / "clip.wav").exists():
        pack = PACKS["english"]
        pocket.write_tokenizer(checkpoint, words=re.findall(r"\w+", " ".join(TEXTS)))
        pocket.build(pack, layouts.pocket(pack), checkpoint, ends=False, voice_length=126)
    return checkpoint


def qwen3_preset(size):
    checkpoint = HOME / f"{size}-CustomVoice"
    if not (checkpoint / "clip.wav").exists():
        qwen3.build_full(checkpoint.name, checkpoint, TEXTS)
    return checkpoint


def soprano_80m():
    checkpoint = HOME / "soprano"
    if not (checkpoint / "decoder.pth").exists():
        soprano.build(soprano.FULL, checkpoint, ends=False, words=re.findall(r"\w+", SENTENCE.lower()))
    return checkpoint


def moss_nano():
    checkpoint = HOME / "moss"
    if not (checkpoint / "clip.wav").exists():
        moss.build(moss.FULL, checkpoint, ends=False, seconds=8)
    return checkpoint


def moss_delay(name, layers=None):
    """An 8B model's layers after its fourth are zeros, which are as slow as any and take no disk."""
    home = HOME / "moss-large"
    if not (home / "clip.wav").exists():
        moss_large.build_codec(moss_large.FULL_CODEC, home, seconds=4)
    checkpoint = home / (f"{name}-{layers}-layers" if layers else name)
    if not (checkpoint / "built").exists():
        sizes = moss_large.FULL[name]
        sizes = sizes._replace(layers=layers or sizes.layers)
        filled = sizes.layers if name == moss_large.DESIGN else 4
        moss_large.build(sizes, checkpoint, ends=False, texts=TEXTS, filled=filled)
        (checkpoint / "built").touch()
    return checkpoint


def lava():
    checkpoint = HOME / "lavasr"
    if not (checkpoint / "denoiser/denoiser.bin").exists():
        lavasr.build(lavasr.FULL, checkpoint)
    return checkpoint


def chatterbox_model(name):
    checkpoint = HOME / f"chatterbox-{name}"
    if not (checkpoint / "clip.wav").exists():
        chatterbox.build(name, chatterbox.FULL[name], checkpoint, ends=False, voice_seconds=10)
    return checkpoint


def audio8_air():
    checkpoint = HOME / "audio8"
    if not (checkpoint / "clip.wav").exists():
        audio8.build(audio8.FULL, checkpoint, ends=False, seconds=8, texts=TEXTS)
    return checkpoint


def lfm3_audio():
    checkpoint = HOME / "lfm3"
    if not (checkpoint / "model.safetensors").exists():
        lfm3.build(lfm3.FULL, checkpoint, ends=False, texts=TEXTS)
    return checkpoint


def sound_effect():
    """At full width, on 3 of its 30 layers."""
    checkpoint = HOME / "soundeffect"
    if not (checkpoint / "model_index.json").exists():
        soundeffect.build(soundeffect.SHALLOW, checkpoint)
    return checkpoint


def parler_model(name):
    checkpoint = HOME / f"parler-{name}"
    if not any(checkpoint.glob("model.safetensors*")):
        parler.build(
            parler.FULL[name], checkpoint, ends=False, texts=TEXTS, shards=2 if name == "large" else 0
        )
    return checkpoint


def cosyvoice():
    checkpoint = HOME / "cosyvoice3"
    if not (checkpoint / "clip.wav").exists():
        texts = [*TEXTS, "You are a helpful assistant."]
        cosyvoice3.build(cosyvoice3.FULL, checkpoint, ends=False, seconds=3, texts=texts)
    return checkpoint
