"""Whole commands, from the start of the process."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks import checkpoints
from benchmarks.timing import FIRST_AUDIO, FRAMES, PEAK_MEMORY, SENTENCE, TIME, Row, alternate, repeat
from engines import registry
from engines.storage import hub
from tests.support.hearing import SENTENCES
from tests.support.outside import ask, find_oracle
from tests.support.processes import PROGRAM
from tests.support.programs import require

SAY = (PROGRAM, "synth", SENTENCE)
FIRST_SAMPLE = 46  # bytes of a WAV stream
IMPORT_TORCH = (sys.executable, "-c", "import torch")
POCKET_FRAME = 3840  # bytes
BATCH_ROWS = 200
SCALING = (  # the work, its flags, and the copies of the text in the shorter run
    ("Piper", ("-e", "piper", "-o", "a.wav"), 1),
    ("Reading alone", ("--dry-run",), 1000),
)
BARE_LOOP = """
import sys, wave
from piper import PiperVoice
voice = PiperVoice.load(sys.argv[1])
for number, line in enumerate(open("rows.txt")):
    with wave.open(f"bare-{number}.wav", "wb") as file:
        voice.synthesize_wav(line, file)
"""


@contextmanager
def scratch():
    require("time")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield


def run(*command):
    """Seconds in all and to the first sample on stdout, and peak memory as GNU time reports it."""
    timed = ["time", "-f", "%M", "-o", "peak", *map(str, command)]
    started = time.perf_counter()
    with open("log", "w") as log, subprocess.Popen(timed, stdout=subprocess.PIPE, stderr=log) as process:
        process.stdout.read(FIRST_SAMPLE)
        first = time.perf_counter() - started
        process.stdout.read()
    wall = time.perf_counter() - started
    if process.returncode:
        sys.exit(f"{command} failed:\n{Path('log').read_text()[-3000:]}")
    return {"wall": wall, "first": first, "peak": int(Path("peak").read_text()) * 1024}


def after_a_rest(*command):
    time.sleep(0.3)  # for the warm process's threads to stop spinning
    return run(*command)


def piper_graph():
    model = registry.get("piper").models()[0]
    run(PROGRAM, "models", "pull", model.name)
    return hub.locate(model.files["graph"])


def their_pocket_command(folder):
    Path("english.yaml").write_text(
        json.dumps(ask("pocket", "config", pack="english", folder=folder)["json"])
    )
    program = find_oracle().with_name("pocket-tts")
    model = "--config", "english.yaml", "--voice", folder / "embeddings/alba.safetensors"
    return partial(run, program, "generate", "--text", SENTENCE, *model, "--output-path", "b.wav")


def cold_pocket():
    folder = checkpoints.pocket_english()
    them = None
    frames = FRAMES
    if find_oracle():
        them = their_pocket_command(folder)
        them()
        # A seeded model runs to their cap, and they add 0.2 s.
        frames = os.path.getsize("b.wav") // POCKET_FRAME - 2
    us = partial(run, *SAY, "-m", folder, "--set", f"frames={frames}", "-o", "a.wav")
    us()
    results = alternate(5, us, them)
    for measure in (TIME, PEAK_MEMORY):
        yield measure.row("Cold Pocket", *results, "pocket-tts generate")


def cold_piper():
    us = partial(run, *SAY, "-e", "piper", "-o", "a.wav")
    them = partial(run, Path(PROGRAM).with_name("piper"), "-m", piper_graph(), "-f", "b.wav", "--", SENTENCE)
    us()
    results = alternate(9, us, them)
    for measure in (TIME, PEAK_MEMORY):
        yield measure.row("Cold Piper", *results, "piper")


def cold_start(work, folder):
    """To the first sample on a pipe, with the weights prepared and in the page cache."""
    us = partial(run, *SAY, "-m", folder, "--set", f"frames={FRAMES}", "-o", "-")
    us()
    ours, importing = alternate(5, us, partial(run, *IMPORT_TORCH))
    yield FIRST_AUDIO.row(work, ours)
    share = ours["first"] / importing["wall"]
    yield Row(work, "first audio / importing torch", f"{share:.2f}", f"{TIME.text(importing)} (import torch)")
    yield PEAK_MEMORY.row(work, ours)


def cold():
    with scratch():
        yield from cold_pocket()
        yield from cold_start("Cold Pocket, to a pipe", checkpoints.pocket_english())
        yield from cold_piper()
        yield from cold_start("Cold Qwen3 0.6B, to a pipe", checkpoints.qwen3_preset("0.6B"))


def warm():
    choices = {"Piper": ("-e", "piper"), "Pocket": ("-m", checkpoints.pocket_english(), "--set", "frames=25")}
    with scratch():
        for name, flags in choices.items():
            say = *SAY, "-o", "-", *flags
            run(PROGRAM, "serve", "--stop")
            before = repeat(3, partial(run, *say))
            run(*say, "--keep-warm", "1m")
            after = repeat(15, partial(after_a_rest, *say))
            yield FIRST_AUDIO.row(f"Warm {name}", after, before, "cold")
        run(PROGRAM, "serve", "--stop")


def batch():
    desks = "sales billing support orders returns delivery accounts repairs bookings security".split()
    keys = "zero one two three four five six seven eight nine".split()
    rows = [f"For {a} or {b}, press {key}." for a, b, key in product(desks, desks, keys)][:BATCH_ROWS]
    work = f"Batch, {len(rows):,} rows"
    with scratch():
        us = partial(run, PROGRAM, "batch", "rows.txt", "-o", "out", "-e", "piper")
        them = partial(run, sys.executable, "-c", BARE_LOOP, piper_graph())
        Path("rows.txt").write_text("\n".join(rows[::10]))
        tenth = us()
        Path("rows.txt").write_text("\n".join(rows))
        ours, theirs = alternate(2, partial(us, "--force"), them)
        for measure in (TIME, PEAK_MEMORY):
            yield measure.row(work, ours, theirs, "piper-tts in a loop")
        yield PEAK_MEMORY.row(work, ours, tenth, "a tenth", is_alike=False)
        yield TIME.row(f"{work}, already made", us())


def scaling():
    page = re.sub(r"\. T", ".\n\nT", " ".join(SENTENCES)) + "\n"
    with scratch():
        for name, flags, copies in SCALING:
            us = partial(run, PROGRAM, "synth", "-f", "a.txt", *flags)
            Path("a.txt").write_text(page * copies)
            tenth = us()
            Path("a.txt").write_text(page * copies * 10)
            whole = us()
            work = f"{name}, {hub.size_text(os.path.getsize('a.txt'))} of text"
            for measure in (TIME, PEAK_MEMORY):
                yield measure.row(work, whole, tenth, "a tenth", is_alike=False)
