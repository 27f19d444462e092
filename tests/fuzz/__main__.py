"""Coverage-guided fuzzing of a reader: python -m tests.fuzz NAME --seconds N

It needs atheris. An input that gives a traceback, or takes over ten seconds, is saved and named.
"""

import argparse
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tts_cli"]):
    from tests.fuzz import samples, targets
    from tts_cli.text import readers

    for module in pkgutil.walk_packages(readers.__path__, f"{readers.__name__}."):
        import_module(module.name)

HANG = 10  # seconds
LONGEST_INPUT = 16_000  # bytes


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("name", choices=targets.NAMES)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument(
        "--folder", type=Path, help="keeps the inputs found, so that a later run goes on from them"
    )
    parser.add_argument("--replay", type=Path, help="a saved input, to read once")
    options = parser.parse_args()
    if options.replay:
        targets.read(options.name, options.replay.read_bytes())
        return
    folder = options.folder or Path(tempfile.mkdtemp(prefix="tts-fuzz-"))
    corpus = folder / options.name
    corpus.mkdir(parents=True, exist_ok=True)
    for at, sample in enumerate(samples.of(options.name)):
        (corpus / f"sample-{at}").write_bytes(sample)
    dictionary = folder / "words"
    dictionary.write_text("".join(f'"{_escaped(word)}"\n' for word in samples.words()))
    flags = {
        "max_total_time": options.seconds,
        "timeout": HANG,
        "max_len": LONGEST_INPUT,
        "dict": dictionary,
        "artifact_prefix": folder / f"{options.name}-",
    }
    arguments = [sys.argv[0], str(corpus), *(f"-{flag}={value}" for flag, value in flags.items())]
    atheris.Setup(arguments, lambda data: targets.read(options.name, data))
    atheris.Fuzz()


def _escaped(word):
    return "".join(f"\\x{byte:02x}" for byte in word.encode())


main()
