"""Run the named benchmarks, or all, and print Markdown. Run nothing else meanwhile."""

import argparse
import re
import sys
from functools import partial
from pathlib import Path

import pytest

from benchmarks import commands, models, ports, sharing, sound
from benchmarks.timing import compile_source
from engines import machine, native
from tests.support.outside import NO_ORACLE, ROOT, find_oracle

BENCHMARKS = {
    "pocket": models.pocket,
    "qwen3-0.6b": partial(models.qwen3, "0.6B"),
    "qwen3-1.7b": partial(models.qwen3, "1.7B"),
    "live-0.6b": partial(sharing.live, "0.6B"),
    "live-1.7b": partial(sharing.live, "1.7B"),
    "clients": sharing.clients,
    "newcomer": sharing.newcomer,
    "piper": models.piper,
    "kokoro": models.kokoro,
    "kokoro-graph": models.kokoro_graph,
    **ports.BENCHMARKS,
    "sound": sound.against_makers,
    "cold": commands.cold,
    "warm": commands.warm,
    "batch": commands.batch,
    "scaling": commands.scaling,
}
USE_ORACLE = {"pocket", "qwen3-0.6b", "qwen3-1.7b", "kokoro", "cold", "sound", *ports.BENCHMARKS} - {
    "lfm3",
    "lfm3-live",
    "moss-8b",
}


def chosen():
    listed = ", ".join(BENCHMARKS)
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=listed)
    names = parser.parse_args().names
    unknown = [name for name in names if name not in BENCHMARKS]
    if unknown:
        parser.error(f"there is no benchmark {unknown[0]!r}. Choose from {listed}.")
    return names or list(BENCHMARKS)


def hardware():
    facts = dict(re.findall(r"(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    processor = f"{facts.get('model name')} (family {facts.get('cpu family')})"
    return f"{processor}, {machine.usable_cores()} cores, kernel {native.start(1)}"


def main():
    names = chosen()
    compile_source(ROOT)
    if USE_ORACLE.intersection(names) and not find_oracle():
        print(f"Some comparisons are skipped, as {NO_ORACLE}.", file=sys.stderr)
    print(f"{hardware()}\n")
    print("| Work | Measure | tts | Other | Other / tts |\n|---|---|---|---|---|")
    for name in names:
        try:
            for row in BENCHMARKS[name]():
                print("|", " | ".join(row), "|", flush=True)
        except pytest.skip.Exception as reason:  # how the tests' helpers say that a program is missing
            print(f"Skipped {name}: {reason}.", file=sys.stderr)


if __name__ == "__main__":
    main()
